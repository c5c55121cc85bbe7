"""A worker's exchange with the hub: it reports the pages that are done, and leases more."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import closing, suppress
from functools import partial
from time import monotonic

from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider

from crawlerhub.config import Config
from crawlerhub.connect import (
    after_crawl,
    import_task,
    join_run,
    open_hub,
    recording_refusal,
    relayed,
)
from crawlerhub.crawl import validation
from crawlerhub.crawl.fetch.reports import Reports, WorkerHub
from crawlerhub.crawl.fetch.run_log import RunLog, logging_for
from crawlerhub.crawl.middlewares.retry import count_retry
from crawlerhub.crawl.state.failures import AbandonedError, HostRests, PageFailure
from crawlerhub.crawl.state.held import HeldLeases
from crawlerhub.crawl.state.jobs import CompiledJob, Jobs
from crawlerhub.crawl.state.lease import REASON_LENGTH, ActiveLease, Worker
from crawlerhub.crawl.state.shares.engine import lift_shared_limits
from crawlerhub.errors import CrawlerhubError, NotFoundError, UnavailableError, UsageError
from crawlerhub.extract import load_plugins
from crawlerhub.logs import hide_secrets, without_secrets
from crawlerhub.protocol.async_client import in_thread
from crawlerhub.protocol.messages import (
    DECLINED,
    MAX_BATCH,
    Ask,
    Lease,
    OutputStatus,
    Report,
    WorkerId,
)

logger = logging.getLogger(__name__)

# All in seconds.
HEARTBEAT = 0.5  # The longest silence while leases are held.
LINGER = 0.01  # The shortest, while more reports are on their way.
POLL = 10.0  # How long a remote hub may keep an idle worker waiting.
BACK_OFF = 2.0  # The longest pause between calls to a hub that is down.
GRACE = 3.0  # How long a stopping worker waits for downloads, and then for the hub.
COMPANY = 5.0  # For how long after two runs have held leases neither counts as alone.


class HubLoop:
    _worker: Worker

    def __init__(self, crawler: Crawler, task: str | None, params: dict[str, str]) -> None:
        """Opens the hub and, given a task, joins its unfinished run or starts one."""
        if params and task is None:
            raise UsageError(f"-a {min(params)}=... is a param of a task: add -a task=NAME")
        self.run: int | None = crawler.settings.getint("CRAWLERHUB_RUN") or None
        self.error: BaseException | None = None  # Why the worker stopped early.
        self.outputs: list[OutputStatus] = []  # As the crawl has left them.
        self._crawler, self._config = crawler, Config.read(crawler.settings.get)
        self._connect(task, params)
        self._me = WorkerId.here()
        self._hub = WorkerHub(self._relayed or self._opened)
        self._wake = asyncio.Event()
        self._reports = Reports(self._hub, self._me.id, self._wake.set)
        self._log = RunLog(self._hub, self._me.id, self.run, self._config)
        self._jobs = Jobs(self._hub, partial(validation.check_rule, crawler.settings))
        self._active = HeldLeases()
        self._shared_until = 0.0
        self._due: asyncio.Queue[ActiveLease | None] = asyncio.Queue()
        self._paused = self._stopping = self._closing = False
        self._task: asyncio.Task[None] | None = None

    def _connect(self, task: str | None, params: dict[str, str]) -> None:
        config = self._config
        load_plugins(config.plugins)
        if config.sqlite_path and not config.url:
            logger.info("The hub's database is %s", config.sqlite_path.resolve())
        self._opened = hub = open_hub(config)
        try:
            if task is not None and self.run is None:
                with recording_refusal(hub, config, task, params):
                    import_task(hub, config, task)
                    self.run = join_run(hub, config, task, params)
            self._relayed = relayed(hub, config, self.run)
        except BaseException:
            hub.close()
            raise

    async def leases(self, worker: Worker) -> AsyncIterator[ActiveLease]:
        """Each as its time comes, until the run ends or the worker stops."""
        hide_secrets()
        self._worker = worker
        if self.run is None:
            lift_shared_limits(self._crawler)
        self._task = asyncio.create_task(self._keep_exchanging())
        try:
            while lease := await self._due.get():
                if not lease.ended:
                    yield lease
        finally:  # Scrapy cancels this on Ctrl-C.
            self._stop()
        if self.error and not self._closing:
            raise CloseSpider("error")

    async def job(self) -> CompiledJob | None:
        """The rules of the worker's run, if it has one."""
        return None if self.run is None else await self._jobs.get(self.run)

    async def refusal(self, run: int, url: str) -> str | None:
        return await self._hub.call(self._hub.hub.refusal, run, url)

    async def close(self) -> None:
        self._closing = True
        self._stop()
        self._abandon(lambda _: True)
        if self._task:
            self._task.cancel()
        try:
            seconds = GRACE + len(self._reports) / 10
            async with asyncio.timeout(seconds) as limit:
                await self._leave(limit)
        except (CrawlerhubError, TimeoutError) as error:
            if self._reports and not self.error:
                logger.warning("Unreported pages will be fetched again: %s", error or "no answer")
        await self._reports.close()
        self._log.close()
        if self._relayed:
            self._relayed.close()
        with closing(self._opened):
            await self._deliver_outputs()

    def _stop(self, error: BaseException | None = None) -> None:
        """Pages in the pipelines finish. Downloads get a short time, and the rest none."""
        if error and not self.error:
            self.error = error
            foreseen = isinstance(error, CrawlerhubError)
            with logging_for(*{lease.terms.run for lease in self._active}):
                logger.error("The worker stops: %s", error, exc_info=None if foreseen else error)
        if not self._stopping:
            self._stopping = True
            self._due.put_nowait(None)
            self._abandon(lambda lease: not lease.begun)
            later = asyncio.get_running_loop().call_later
            later(GRACE, self._abandon, lambda lease: not lease.in_pipelines)

    def _abandon(self, chosen: Callable[[ActiveLease], bool]) -> None:
        for lease in filter(chosen, self._active):
            lease.abandon()

    async def _keep_exchanging(self) -> None:
        """It goes on while the worker stops, or the leases of the last pages could expire."""
        pause = 0.0
        try:
            while True:
                if self._engine_is_closing():
                    self._stop()
                try:
                    retry_in = await self._exchange()
                except UnavailableError as error:
                    if not pause:
                        logger.warning("Waiting for the hub: %s", error)
                    pause = min(2 * pause + 0.1, BACK_OFF)
                    await asyncio.sleep(pause)
                    continue
                if pause:
                    logger.warning("The hub answers again")
                    pause = 0.0
                await self._rest(retry_in)
        except Exception as error:
            self._stop(error)

    def _engine_is_closing(self) -> bool:
        """Scrapy sends no signal when it begins to close, but it starts to refuse requests."""
        engine = self._crawler.engine
        slot = engine.scraper.slot
        busy = engine.downloader.needs_backout() or (slot and slot.needs_backout())
        return engine.needs_backout() and not busy

    async def _exchange(self) -> float:
        """Gives the seconds after which the hub wants to be asked again."""
        self._wake.clear()
        # The log goes first, so that it is whole when the last report ends the run.
        await self._reports.deliver(self._log.deliver)
        ask = self._ask()
        if not (ask.held or self._log.pending or self._stopping or self._hub.hub.inline):
            ask.wait = POLL
        grant = await self._hub.call(self._hub.hub.lease, ask)
        for host, seconds in grant.resting.items():
            self._worker.hosts.refuse(host, seconds)
        for token in grant.recalled:
            if (lease := self._active.by_token.get(token)) and not lease.begun:
                lease.abandon()
        now = monotonic()
        for terms in grant.leases:
            await self._accept(terms, now)
        if len(self._active.by_run) > 1:
            self._shared_until = now + COMPANY
        self._worker.alone = now > self._shared_until
        if self.run is None:
            await self._jobs.forget_ended(self._active.by_run)
        if grant.state == "paused" and not self._paused:
            logger.warning("The run is paused; waiting for `crawlerhub resume`")
        self._paused = grant.state == "paused"
        if self.run is not None and grant.state in ("finished", "failed", "stopped"):
            self._stop()
        return grant.retry_in

    def _ask(self) -> Ask:
        now, reports = monotonic(), self._reports.tokens
        started = [lease.terms.token for lease in self._active if lease.frees_host(now)]
        ask = Ask(self._me, 0, self.run, [*self._active.by_token, *reports], started)
        if not self._stopping:
            capacity = 2 * self._worker.concurrency
            loads = self._active.loads(self._worker.hosts.concurrency)
            room = capacity - sum(load for _, load in loads) - len(reports)
            ask.limit = max(min(room, MAX_BATCH - len(ask.held)), 0)
            if self.run is None:
                ask.capacity, ask.loads = capacity, loads
        return ask

    async def _rest(self, seconds: float) -> None:
        if self._active or self._reports:
            seconds = min(seconds, HEARTBEAT)
        timer = asyncio.get_running_loop().call_later(seconds, self._wake.set)
        await asyncio.sleep(min(seconds, LINGER) if self._active.several_each else 0)
        await self._wake.wait()
        timer.cancel()

    async def _accept(self, terms: Lease, granted: float) -> None:
        try:
            with logging_for(terms.run):
                job = await self._jobs.get(terms.run, terms.version)
        except UsageError as error:
            self._decline(terms, error)
            return
        if self._stopping:
            return
        self._worker.hosts.limit(terms.host, terms.slots, terms.delay)
        self._active.add(lease := ActiveLease(self._worker, job, terms))
        lease.on_end.append(self._finish)
        if terms.wait > 0:
            early = granted + terms.wait - monotonic()
            asyncio.get_running_loop().call_later(early, self._due.put_nowait, lease)
        else:
            self._due.put_nowait(lease)

    def _finish(self, lease: ActiveLease) -> None:
        """A lease that is no longer held, and is not reported either, goes back to the hub."""
        terms, error = lease.terms, lease.error
        left = self._active.remove(lease)
        if lease.abandoned or isinstance(error, AbandonedError | UnavailableError):
            return
        if isinstance(error, UsageError):
            self._decline(terms, error)
        elif isinstance(error, CrawlerhubError):
            self._stop(error)
        else:
            if isinstance(error, PageFailure):
                logger.debug("%s is %s: %s", terms.link.url, error.outcome, error.reason)
                count_retry(lease, terms.link.url, error, terms.attempts, lease.options.retries)
            if isinstance(error, HostRests):
                lease.report.refused_by = error.refused_by
                self._wake.set()  # The other workers go on asking until the hub knows.
            report, size = lease.final_report()
            (hold := lease.hold()).force(size)
            self._reports.put(report, size, hold)
            if isinstance(error, PageFailure):
                self._log.add_failure(lease, error)
        # With so few leases left for the host, its slot may soon stand empty.
        if self._reports.full or 2 * left < 3 * self._worker.hosts.concurrency(terms.host):
            self._wake.set()

    def _decline(self, terms: Lease, error: UsageError) -> None:
        """This worker lacks something, such as a plug-in or a secret. Another may have it."""
        if isinstance(error, NotFoundError):  # The run has been deleted, and the lease with it.
            return
        reason = without_secrets(f"{DECLINED}{error}")[:REASON_LENGTH]
        self._reports.put(Report(terms.token, "deferred", reason), 0)
        if self.run is not None:
            self._stop(error)
        elif self._jobs.is_new_complaint(terms.run, str(error)):
            with logging_for(terms.run):
                logger.error("Leaving run %s to other workers: %s", terms.run, error)

    async def _leave(self, limit: asyncio.Timeout) -> None:
        while True:
            with suppress(UnavailableError):
                await self._reports.deliver_all(self._log.deliver, limit)
                ask = Ask(self._me, 0, self.run, leaving=True)
                await self._hub.call(self._hub.hub.lease, ask)
                return
            if not self._reports:
                return
            await asyncio.sleep(HEARTBEAT)

    async def _deliver_outputs(self) -> None:
        """With retention. A remote hub does both by itself."""
        wanted = self._crawler.settings.getbool("CRAWLERHUB_UPKEEP") and not self._config.url
        if not wanted or self.error or self.run is None:
            return
        try:
            if self._opened.run(self.run).ended is not None:
                self.outputs = await in_thread(after_crawl, self._opened, self._config, self.run)
        except NotFoundError:
            return  # The run has been deleted, so it has no outputs.
        except CrawlerhubError as error:
            self._stop(error)
        for status in self.outputs:
            if status.error:
                logger.error("The output %s is held up: %s", status.name, status.error)
