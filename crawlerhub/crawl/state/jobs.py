"""What a worker keeps for each run until it ends, and for each dataset a while longer."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Container, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from time import monotonic

from cachetools import LRUCache

from crawlerhub.crawl.state.checksums import code_checksum, rule_checksum
from crawlerhub.crawl.state.cookies import Cookies
from crawlerhub.crawl.state.credentials import Credentials
from crawlerhub.crawl.state.records import Recent, Records
from crawlerhub.crawl.state.shares.extraction import RunReader
from crawlerhub.errors import CrawlerhubError, NotFoundError, UsageError
from crawlerhub.extract import RuleExtractor
from crawlerhub.protocol.async_client import AsyncHub
from crawlerhub.protocol.messages import Job
from crawlerhub.rules import Clock, Rule, load

logger = logging.getLogger(__name__)

KEPT = 256  # The compiled rules and the sessions of so many datasets outlast their runs.
SESSION_SECONDS = 25 * 3600.0  # Any session lasts this long, and so from one daily run to the next.
# The hub is asked whether a run has ended when it has been idle for some seconds, and then ever
# more rarely. One look asks about at most ASKED runs, and one more for each that has come since the
# last look, or ended runs would pile up where many start each second.
FIRST_IDLE, LONGEST_IDLE, ASKED = 5.0, 600.0, 20


class Session:
    def __init__(self) -> None:
        self.cookies = Cookies()
        self.credentials = Credentials()
        self.records = Records()  # The runs of a schedule share these.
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
class RunWork:
    """What all versions of a run's rules share."""

    records: Records = field(default_factory=Records)
    reader: RunReader = field(default_factory=RunReader)


@dataclass(slots=True, eq=False)
class CompiledJob:
    rule: Rule
    extractor: RuleExtractor
    public: bool  # No start or added URL names a private address, so none may be reached.
    session: Session = field(default_factory=Session)  # A dataset's runs and versions share it.
    run: RunWork = field(default_factory=RunWork)
    checksum: str | None = None  # Without one, a page is extracted even if it is the same.


@dataclass(slots=True)
class _Run:
    work: RunWork = field(default_factory=RunWork)
    # By version. None stands for the one that was current when it was asked for.
    jobs: dict[int | None, CompiledJob | UsageError] = field(default_factory=dict)
    session: tuple[Hashable, Session] | None = None  # With its dataset.
    complaints: set[str] = field(default_factory=set)
    leased: float = 0
    asked: float = 0


class Jobs:
    def __init__(self, hub: AsyncHub, check: Callable[[Rule], None]) -> None:
        """`check` raises a UsageError for rules that this worker cannot obey."""
        self._hub, self._check = hub, check
        self._runs: dict[int, _Run] = {}
        self._compiled: LRUCache[Hashable, RuleExtractor] = LRUCache(KEPT)
        self._sessions = Recent(Session, KEPT, SESSION_SECONDS)
        self._looked = 0.0
        self._arrivals = 0
        code_checksum()  # By the first job, an upgrade may have changed the files that are running.

    async def get(self, run: int, version: int | None = None) -> CompiledJob:
        if not (kept := self._runs.get(run)):
            kept = self._runs[run] = _Run()
            self._arrivals += 1
        kept.leased = kept.asked = monotonic()
        if not (job := kept.jobs.get(version)):
            job = await self._compile(kept, run, version)
            # The leases of an earlier version keep their own job.
            kept.jobs = {number: one for number, one in kept.jobs.items() if number is None}
            kept.jobs[version] = job
            await asyncio.sleep(0)  # One grant may bring hundreds of rules to compile.
        if isinstance(job, UsageError):
            raise job.with_traceback(None)
        return job

    def is_new_complaint(self, run: int, cause: str) -> bool:
        complaints = self._runs[run].complaints if run in self._runs else set()
        known = cause in complaints
        complaints.add(cause)
        return not known

    async def forget_ended(self, busy: Container[int]) -> None:
        """Drop what is kept for the runs that the hub says have ended. `busy` ones have leases."""
        if (now := monotonic()) < self._looked + 1:
            return
        most = ASKED + self._arrivals
        self._looked, self._arrivals = now, 0
        due = [
            run
            for run, kept in self._runs.items()
            if now - kept.asked > min(max(kept.asked - kept.leased, FIRST_IDLE), LONGEST_IDLE)
            and run not in busy
        ]
        for run in sorted(due, key=lambda run: self._runs[run].asked)[:most]:
            self._runs[run].asked = now
            if await self._has_ended(run) and (ended := self._runs.pop(run).session):
                self._sessions[ended[0]] = ended[1]

    async def _has_ended(self, run: int) -> bool:
        try:
            return (await self._hub.call(self._hub.hub.run, run)).ended is not None
        except NotFoundError:
            return True

    async def _compile(self, kept: _Run, run: int, version: int | None) -> CompiledJob | UsageError:
        try:
            job = await self._hub.call(self._hub.hub.job, run, version)
            # A schedule may start many runs a minute, all with the same rules.
            dataset = _dataset(job)
            rules = dataset, job.task, job.bundle.digest, frozenset(job.params.items())
            extractor = self._compiled.get(rules) or self._build(job)
            if not extractor.rule.uses_clock:  # Each run has its own clock.
                self._compiled[rules] = extractor
        except UsageError as error:
            return error
        except CrawlerhubError:
            raise
        except Exception as error:  # A plug-in may raise anything, and other runs must go on.
            logger.exception("Cannot compile the rules of run %s", run)
            return UsageError(f"its rules do not compile: {error!r}")
        if not (kept.session and kept.session[0] == dataset):
            kept.session = dataset, self._sessions[dataset]
        rule, session = extractor.rule, kept.session[1]
        return CompiledJob(rule, extractor, job.public, session, kept.work, rule_checksum(rule))

    def _build(self, job: Job) -> RuleExtractor:
        clock = Clock(job.started, job.last_run) if job.started else None
        rule = load(job.bundle, job.params, clock)
        self._check(rule)
        extractor = RuleExtractor(rule)
        logger.info(
            "Working on run %s of %s, with version %s of its rules", job.run, job.task, job.version
        )
        return extractor


def _dataset(job: Job) -> Hashable:
    """A name may pass to another task, which must not get the cookies and tokens of the first.

    An older hub gives no id, but neither does it rename or delete a task.
    """
    return job.dataset or (job.task, frozenset(job.params.items()))
