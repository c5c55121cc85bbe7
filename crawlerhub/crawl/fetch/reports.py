"""Takes reports to the hub: small ones between calls for leases, and large ones beside them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from time import monotonic
from typing import Any, TypeVar

from crawlerhub.crawl.state.shares.memory import Hold
from crawlerhub.errors import CrawlerhubError
from crawlerhub.protocol.async_client import AsyncHub, ReportQueue, in_thread, measured
from crawlerhub.protocol.calls import Hub
from crawlerhub.protocol.messages import Report

T = TypeVar("T")

QUICK_BYTES = 4_000_000  # A hub stores this much within a fraction of a second.
SLOWEST = 500_000  # A stopping worker waits while the hub stores this many bytes in a second.


class WorkerHub(AsyncHub):
    """While `threaded`, it keeps even the calls to a hub in this process off the event loop."""

    def __init__(self, hub: Hub, threaded: bool = False) -> None:
        super().__init__(hub)
        self.threaded = threaded

    async def call(self, method: Callable[..., T], *args: Any) -> T:
        if self.threaded and self.hub.inline:
            return await in_thread(method, *args)
        return await super().call(method, *args)


class Reports:
    def __init__(self, hub: WorkerHub, worker: str, on_stored: Callable[[], None]) -> None:
        """`on_stored` is called when the delivery of large reports has ended, well or not."""
        self._hub, self._worker, self._on_stored = hub, worker, on_stored
        self._small = ReportQueue(hub, worker)
        self._large = ReportQueue(WorkerHub(hub.hub, threaded=True), worker)
        self._sending: asyncio.Task[None] | None = None

    @property
    def tokens(self) -> list[str]:
        return [report.token for report in (*self._small.waiting, *self._large.waiting)]

    def __len__(self) -> int:
        return len(self._small.waiting) + len(self._large.waiting)

    @property
    def full(self) -> bool:
        return bool(self._large.waiting) and not self._sending

    def put(self, report: Report, size: int, hold: Hold | None = None) -> None:
        report, size = measured(self._worker, report, size)
        quick = self._small.size + size <= QUICK_BYTES
        (self._small if quick else self._large).put(report, size, hold.release if hold else None)

    async def deliver(self, first: Callable[[], Any]) -> None:
        """Await `first`, then send the reports that were here before. Large ones only set out."""
        if self._sending and self._sending.done():
            sent, self._sending, self._hub.threaded = self._sending, None, False
            sent.result()
        small, large = len(self._small.waiting), len(self._large.waiting)
        await first()
        if small:
            await self._small.deliver(small)
        if large and not self._sending:
            # A call on the event loop would wait there for the database that this one has locked.
            self._hub.threaded = True
            self._sending = asyncio.create_task(self._large.deliver(large), context=Context())
            self._sending.add_done_callback(lambda _: self._on_stored())

    async def deliver_all(self, first: Callable[[], Any], limit: asyncio.Timeout) -> None:
        """For a worker that stops. Only while the hub works on large reports, `limit` is later."""
        await self.deliver(first)
        while self._sending:
            deadline = limit.when() or 0
            limit.reschedule(deadline + self._large.size / SLOWEST)
            began = monotonic()
            await asyncio.wait([self._sending])
            stored = not self._sending.exception()
            limit.reschedule(deadline + stored * (monotonic() - began))
            await self.deliver(first)

    async def close(self) -> None:
        if self._sending:
            self._sending.cancel()
            with suppress(asyncio.CancelledError, CrawlerhubError):
                await self._sending
