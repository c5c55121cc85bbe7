"""The worker's loop: report finished pages, lease more, and visit each in a task of its own."""

import asyncio
import logging
from collections import Counter
from contextlib import suppress
from functools import partial
from time import monotonic

from scrapy.crawler import Crawler

from crawlerhub.crawl.fetch.fetcher import Fetcher
from crawlerhub.crawl.page import PageProcessor
from crawlerhub.crawl.state.failures import ClosingError
from crawlerhub.crawl.state.host_slots import HostSlots
from crawlerhub.crawl.state.hub_client import AsyncHub
from crawlerhub.crawl.state.jobs import Jobs
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.crawl.state.reports import ReportQueue
from crawlerhub.errors import CrawlerhubError, UnavailableError, UsageError
from crawlerhub.protocol import messages
from crawlerhub.protocol.calls import Hub
from crawlerhub.protocol.messages import MAX_BATCH, Ask, Grant, Lease, Report, RunState

logger = logging.getLogger(__name__)

HEARTBEAT = 0.5  # the longest silence, in seconds, while leases are held
LINGER = 0.01  # the shortest, while more reports are on their way
POLL = 10.0  # how long a remote hub may keep an idle worker waiting
BACK_OFF = 2.0  # the longest pause between calls to a hub that is down
GRACE = 3.0  # how long a stopping worker waits for downloads, and then for the hub


class Worker:
    def __init__(self, crawler: Crawler, hub: Hub, run: int | None) -> None:
        self.run = run
        self.error: Exception | None = None  # why it stopped early
        total = crawler.settings.getint("CONCURRENT_REQUESTS") or MAX_BATCH
        self.gates = HostSlots(total, crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
        self._capacity = 2 * total
        self._me = messages.WorkerId.here()
        self._line = AsyncHub(hub)
        self._outbox = ReportQueue(self._line, self._me.id)
        self._jobs = Jobs(self._line)
        self._fetcher = Fetcher(crawler, self.gates)
        self._visitor = PageProcessor(crawler, self._fetcher, partial(self._line.call, hub.refusal))
        self._visits: dict[str, tuple[asyncio.Task[None], ActiveLease]] = {}
        self._state: RunState | None = None
        self._wake = asyncio.Event()
        self._stopping = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def start(self) -> asyncio.Task[None]:
        self._task = asyncio.create_task(self._work())
        return self._task

    def stop(self, error: Exception | None = None) -> None:
        self.error = self.error or error
        self._stopping.set()

    async def close(self) -> None:
        """Stop, and wait until finished pages are reported and the others handed back."""
        self.stop()
        if self._task:
            await self._task

    async def _work(self) -> None:
        loop = asyncio.create_task(self._loop())
        await self._stopping.wait()
        loop.cancel()
        self._line.hang_up()
        await self._end_visits()
        try:
            await asyncio.wait_for(self._leave(), GRACE + len(self._outbox) / 10)
        except (CrawlerhubError, TimeoutError) as error:
            if self._outbox and not self.error:
                logger.warning("Unreported pages will be fetched again: %s", error or "no answer")
        await self._visitor.close()
        self._line.hang_up()

    async def _loop(self) -> None:
        pause = 0.0
        try:
            while not self._fetcher.closing():
                try:
                    grant = await self._exchange()
                except UnavailableError as error:
                    if not pause:
                        logger.warning("Waiting for the hub: %s", error)
                    pause = min(2 * pause + 0.1, BACK_OFF)
                    await asyncio.sleep(pause)
                    continue
                if pause:
                    logger.warning("The hub answers again")
                    pause = 0.0
                if self._ended(grant.state):
                    break
                await self._rest(grant.retry_in)
        except Exception as error:
            self.stop(error)
        self.stop()

    async def _exchange(self) -> Grant:
        self._wake.clear()
        await self._outbox.deliver()
        held = [*self._visits, *self._outbox.tokens()]
        now = monotonic()
        started = [token for token, (_, trip) in self._visits.items() if trip.frees_host(now)]
        ask = Ask(self._me, self._room(len(held)), self.run, held, started)
        if not held and not self._line.hub.inline:
            ask.wait = POLL
        grant = await self._line.call(self._line.hub.lease, ask)
        for token in grant.recalled:
            if (visit := self._visits.get(token)) and not visit[1].begun:
                self._cancel(token)
        now = monotonic()
        for lease in grant.leases:
            self._accept(lease, now)
        return grant

    def _room(self, held: int) -> int:
        """Leases queued behind a host's slots take none, or slow hosts would fill the worker."""
        hosts = Counter(trip.lease.host for _, trip in self._visits.values())
        queued = sum(max(count - self.gates.slots(host), 0) for host, count in hosts.items())
        return max(min(self._capacity - held + queued, MAX_BATCH - held), 0)

    def _ended(self, state: RunState | None) -> bool:
        if state == "paused" != self._state:
            logger.warning("The run is paused; waiting for `crawlerhub resume`")
        self._state = state
        return self.run is not None and state in ("finished", "failed", "stopped")

    async def _rest(self, seconds: float) -> None:
        if self._visits or self._outbox:
            seconds = min(seconds, HEARTBEAT)
        timer = asyncio.get_running_loop().call_later(seconds, self._wake.set)
        await asyncio.sleep(min(seconds, LINGER) if len(self._visits) > 1 else 0)
        await self._wake.wait()
        timer.cancel()

    def _accept(self, lease: Lease, now: float) -> None:
        self.gates.limit(lease.host, lease.slots, lease.delay)
        trip = ActiveLease(lease, now + lease.wait)
        self._visits[lease.token] = asyncio.create_task(self._visit(trip)), trip

    async def _visit(self, trip: ActiveLease) -> None:
        lease = trip.lease
        try:
            trip.assign(await self._jobs.get(lease.run, lease.version))
            self._outbox.put(*await self._visitor.visit(trip))
        except ClosingError:
            self.stop()
        except UnavailableError:
            await asyncio.sleep(BACK_OFF)  # and then hand the lease back
        except UsageError as error:
            self._decline(lease, error)
        except Exception as error:
            self.stop(error)
        self._visits.pop(lease.token, None)
        if self._outbox.full or self.gates.hungry(lease.host):
            self._wake.set()

    def _decline(self, lease: Lease, error: UsageError) -> None:
        """This worker lacks a plug-in or a secret. Another may have it."""
        if self.run is not None:
            self.stop(error)
            return
        self._jobs.complain(lease.run, error)
        self._outbox.put(Report(lease.token, "deferred", f"a worker cannot run it: {error}"), 0)

    def _cancel(self, token: str) -> asyncio.Task[None]:
        task, _ = self._visits.pop(token)
        task.cancel()
        return task

    async def _end_visits(self) -> None:
        """Pages in the pipelines finish. Downloads get a short time, and the rest none."""
        tasks = [task for task, _ in self._visits.values()]
        for token in [token for token, (_, trip) in self._visits.items() if not trip.begun]:
            self._cancel(token)
        if tasks:
            await asyncio.wait(tasks, timeout=GRACE)
            for token in [token for token, (_, trip) in self._visits.items() if not trip.fetched]:
                self._cancel(token)
            await asyncio.wait(tasks)

    async def _leave(self) -> None:
        while True:
            with suppress(UnavailableError):
                await self._outbox.deliver()
                ask = Ask(self._me, 0, self.run, leaving=True)
                await self._line.call(self._line.hub.lease, ask)
                return
            if not self._outbox:
                return
            await asyncio.sleep(HEARTBEAT)
