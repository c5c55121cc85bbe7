"""What a worker knows about one lease while it works on it."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scrapy import Request

    from crawlerhub.crawl.gates import Turn
    from crawlerhub.crawl.jobs import CompiledJob
    from crawlerhub.protocol import Lease
    from crawlerhub.rules.schema import Fetch


class Trip:
    job: CompiledJob
    fetch: Fetch  # the options of the lease's page type
    proxy: str | None = None  # the one that its requests take, for as long as it works

    def __init__(self, lease: Lease, not_before: float, on_begin: Callable[[Lease], None]) -> None:
        self.lease = lease
        self.not_before = not_before  # on the monotonic clock
        self.begun = False  # the page's own request has gone out
        self.fetched = False  # only the pipelines are left
        self.crawl_delay: float | None = None
        self._on_begin = on_begin

    def assign(self, job: CompiledJob) -> None:
        self.job = job
        TASK.set(job.rule.task)
        self.fetch = job.rule.fetch_for(self.lease.link.page)

    def begin(self) -> None:
        if not self.begun:
            self.begun = True
            self._on_begin(self.lease)


@dataclass(slots=True)
class Sending:
    """A request on its way through the downloader middlewares."""

    trip: Trip
    turn: Turn | None  # at the host's gate, until a request has used it
    meta: dict[str, Any]  # limits and guards for the download handler
    turns: dict[Request, Turn] = field(default_factory=dict)  # of the requests on the wire

    def end(self) -> None:
        for turn in filter(None, [self.turn, *self.turns.values()]):
            turn.end()
        self.turn = None


# Not in the request's meta, which a user's middleware loses when it builds a request of its own.
SENDING: ContextVar[Sending | None] = ContextVar("sending", default=None)
TASK: ContextVar[str] = ContextVar("task")  # of the lease that the current coroutine works on
