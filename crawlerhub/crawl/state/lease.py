"""What a worker knows about one lease while it works on it."""

from __future__ import annotations

from contextvars import ContextVar
from dataclasses import dataclass, field
from time import monotonic
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scrapy import Request

    from crawlerhub.crawl.state.host_slots import Permit
    from crawlerhub.crawl.state.jobs import CompiledJob
    from crawlerhub.protocol.messages import Lease
    from crawlerhub.rules.schema.models import Fetch

SETTLED = 1.0  # seconds past the delay, after which a page is taken to make no further request


class ActiveLease:
    job: CompiledJob
    fetch: Fetch  # the options of the lease's page type
    proxy: str | None = None  # the one that its requests take, for as long as it works

    def __init__(self, lease: Lease, not_before: float) -> None:
        self.lease = lease
        self.not_before = not_before  # on the monotonic clock
        self.begun = False  # the page's own request has gone out
        self.fetched = False  # only the pipelines are left
        self.crawl_delay: float | None = None
        self._asked = 0.0  # when its latest request went out

    def assign(self, job: CompiledJob) -> None:
        self.job = job
        TASK.set(job.rule.task)
        self.fetch = job.rule.fetch_for(self.lease.link.page)

    def note_request(self, own: bool) -> None:
        self.begun |= own
        self._asked = monotonic()

    def frees_host(self, now: float) -> bool:
        """Whether another worker may take over a host with a delay, though this page is not done.

        A redirect or a download that followed would meet that worker's first request.
        """
        delay = self.lease.delay
        return self.begun and delay > 0 and now > self._asked + delay + SETTLED


@dataclass(slots=True)
class Sending:
    """A request on its way through the downloader middlewares."""

    trip: ActiveLease
    turn: Permit | None  # at the host's gate, until a request has used it
    meta: dict[str, Any]  # limits and guards for the download handler
    turns: dict[Request, Permit] = field(default_factory=dict)  # of the requests on the wire

    def end(self) -> None:
        for turn in filter(None, [self.turn, *self.turns.values()]):
            turn.end()
        self.turn = None


# Not in the request's meta, which a user's middleware loses when it builds a request of its own.
SENDING: ContextVar[Sending | None] = ContextVar("sending", default=None)
TASK: ContextVar[str] = ContextVar("task")  # of the lease that the current coroutine works on
