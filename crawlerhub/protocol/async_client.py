"""Calls any hub from a worker's event loop, and holds reports until it has stored them."""

import asyncio
from bisect import bisect_right
from collections.abc import Callable
from concurrent.futures import Future
from itertools import accumulate
from threading import Thread
from typing import Any, TypeVar

from crawlerhub.errors import UsageError
from crawlerhub.protocol import http
from crawlerhub.protocol.calls import Hub
from crawlerhub.protocol.messages import MAX_BATCH, Report
from crawlerhub.protocol.messages.sizes import PAGE_BYTES, PAGE_VALUES, TOO_LARGE, has_more_values
from crawlerhub.rules import Link

T = TypeVar("T")
BATCH_BYTES = 16_000_000


class AsyncHub:
    """Makes the hub's blocking calls one at a time. None waits for one that was cancelled."""

    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self._lock = asyncio.Lock()

    async def call(self, method: Callable[..., T], *args: Any) -> T:
        async with self._lock:
            return method(*args) if self.hub.inline else await in_thread(method, *args)


async def in_thread(function: Callable[..., T], *args: Any) -> T:
    """The threads of `asyncio.to_thread` are joined at exit, which a silent hub would block."""
    result: Future[T] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(function(*args))
            except Exception as error:
                result.set_exception(error)

    Thread(target=run, name="hub", daemon=True).start()
    return await asyncio.wrap_future(result)


class ReportQueue:
    def __init__(self, hub: AsyncHub, worker: str) -> None:
        self.waiting: list[Report] = []
        self.size = 0
        self._entries: list[tuple[int, Callable[[], None] | None]] = []
        self._hub, self._worker = hub, worker

    def put(self, report: Report, size: int, on_stored: Callable[[], None] | None = None) -> None:
        """Takes what `measured` has given."""
        self.waiting.append(report)
        self._entries.append((size, on_stored))
        self.size += size

    async def deliver(self, most: int | None = None) -> None:
        """Send what is here now, or the oldest. If the hub raises, what it has not stored stays."""
        due = len(self.waiting[:most])
        while due > 0:
            totals = [*accumulate(size for size, _ in self._entries[: min(due, MAX_BATCH)])]
            count = bisect_right(totals, BATCH_BYTES) or 1  # One that is too large goes alone.
            await self._send(self.waiting[:count])
            for _, on_stored in self._entries[:count]:
                if on_stored:
                    on_stored()
            del self.waiting[:count], self._entries[:count]
            self.size -= totals[count - 1]
            due -= count

    async def _send(self, batch: list[Report]) -> None:
        """A page that the hub cannot take fails alone. If it takes no failure either, raise."""
        call, report = self._hub.call, self._hub.hub.report
        try:
            await call(report, self._worker, batch)
        except UsageError as error:
            if len(batch) == 1:
                failure = Report(batch[0].token, "failed", f"refused by the hub: {error}")
                await call(report, self._worker, [failure])
            else:
                await self._send(batch[: len(batch) // 2])
                await self._send(batch[len(batch) // 2 :])


def measured(worker: str, report: Report, size: int) -> tuple[Report, int]:
    """A report with its whole size, or else the failure of a page that gives too much.

    `size` is roughly that of the report, less its links' URLs and what they carry.
    """
    try:
        size += _carried_bytes(report.links)
        # A value takes at least one byte, so a smaller report is within both limits.
        if size > PAGE_VALUES:
            body = http.encode({"worker": worker, "reports": [report]})
            if len(body) > PAGE_BYTES or has_more_values(body, PAGE_VALUES):
                raise UsageError(TOO_LARGE)
    except UsageError as error:
        return Report(report.token, "failed", str(error), report.status), 0
    return report, size


def _carried_bytes(links: list[Link]) -> int:
    """Links may share one value in memory, so they are given up on before all are encoded."""
    size = 0
    for link in links:
        size += len(link.url)
        if link.carry or link.extra:
            size += len(http.encode((link.carry, link.extra)))
            if size > PAGE_BYTES:
                raise UsageError(TOO_LARGE)
    return size
