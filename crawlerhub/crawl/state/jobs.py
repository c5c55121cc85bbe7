"""What a worker keeps for each dataset: its compiled rules, cookies, proxy and login."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from cachetools import LRUCache

from crawlerhub.crawl.state.cookies import Cookies
from crawlerhub.crawl.state.credentials import Credentials
from crawlerhub.errors import CrawlerhubError, UsageError
from crawlerhub.extract import RuleExtractor
from crawlerhub.protocol.async_client import AsyncHub
from crawlerhub.protocol.messages import Job
from crawlerhub.rules import Clock, Rule, load

logger = logging.getLogger(__name__)

KEPT = 256


class Session:
    def __init__(self) -> None:
        self.cookies = Cookies()
        self.credentials = Credentials()
        self.proxy: str | None = None  # The one that a sticky session keeps.
        self.logins = 0
        self.expired = True
        self.proven = False  # A page has passed the rule's check since the last login.
        self.form_url: str | None = None  # Where the login page was found.
        self.refusal: tuple[int, int, str] | None = None  # A failed login's run, version and cause.
        self._pages = 0
        self._change = asyncio.Event()
        self._queue = asyncio.Lock()

    @asynccontextmanager
    async def admission(self) -> AsyncIterator[None]:
        """If the session has expired, waits until no page is under way. Call `leave` afterwards.

        A page that lands on the form during a login would replace the form's cookie and token.
        """
        async with self._queue:
            while self.expired and self._pages:
                self._change.clear()
                await self._change.wait()
            yield
            self._pages += 1

    def leave(self, _: object = None) -> None:
        self._pages -= 1
        self._change.set()


@dataclass(slots=True, eq=False)
class CompiledJob:
    rule: Rule
    extractor: RuleExtractor
    public: bool  # No start or added URL names a private address, so none may be reached.
    session: Session = field(default_factory=Session)  # A dataset's runs and versions share it.


class Jobs:
    def __init__(self, hub: AsyncHub, check: Callable[[Rule], None]) -> None:
        """`check` raises a UsageError for rules that this worker cannot obey."""
        self._hub, self._check = hub, check
        self._jobs: LRUCache[tuple[int, int | None], CompiledJob | UsageError] = LRUCache(KEPT)
        self._compiled: LRUCache[Hashable, CompiledJob] = LRUCache(KEPT)
        self._sessions: LRUCache[Hashable, Session] = LRUCache(KEPT)

    async def get(self, run: int, version: int | None = None) -> CompiledJob:
        if not (job := self._jobs.get((run, version))):
            job = self._jobs[run, version] = await self._compile(run, version)
        if isinstance(job, UsageError):
            raise job.with_traceback(None)
        return job

    async def _compile(self, run: int, version: int | None) -> CompiledJob | UsageError:
        try:
            job = await self._hub.call(self._hub.hub.job, run, version)
            # A schedule may start many runs a minute, all with the same rules.
            rules = (
                _dataset(job),
                job.task,
                job.bundle.digest,
                frozenset(job.params.items()),
                job.public,
            )
            compiled = self._compiled.get(rules) or self._build(job)
            if not compiled.rule.uses_clock:  # Each run has its own clock.
                self._compiled[rules] = compiled
            return compiled
        except UsageError as error:
            return error
        except CrawlerhubError:
            raise
        except Exception as error:  # A plug-in may raise anything, and other runs must go on.
            logger.exception("Cannot compile the rules of run %s", run)
            return UsageError(f"its rules do not compile: {error!r}")

    def _build(self, job: Job) -> CompiledJob:
        clock = Clock(job.started, job.last_run) if job.started else None
        rule = load(job.bundle, job.params, clock)
        self._check(rule)
        extractor = RuleExtractor(rule)
        logger.info(
            "Working on run %s of %s, with version %s of its rules", job.run, job.task, job.version
        )
        session = self._sessions.setdefault(_dataset(job), Session())
        return CompiledJob(rule, extractor, job.public, session)


def _dataset(job: Job) -> Hashable:
    """A name may pass to another task, which must not get the cookies and tokens of the first.

    An older hub gives no id, but neither does it rename or delete a task.
    """
    return job.dataset or (job.task, frozenset(job.params.items()))
