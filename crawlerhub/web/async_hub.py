"""Makes the hub's blocking calls for the event loop, and keeps idle workers waiting."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any, TypeVar

from crawlerhub.hub.local import LocalHub
from crawlerhub.protocol.calls import ROUTES
from crawlerhub.protocol.messages import Ask, Grant

T = TypeVar("T")
_THREADS, _WAITING_THREADS = 4, 32
_MAY_WAIT = {
    *("start", "control", "control_many", "accept", "reextract"),
    *("add", "remove", "retry", "delete"),
}
_LEAST_PAUSE = (
    # The hub is asked for one idle worker at most once in this many seconds, however busy it is.
    0.05
)


class AsyncHub:
    def __init__(self, hub: LocalHub) -> None:
        self.hub = hub
        # SQLite gets one thread, because several would spend their time handing each other the GIL.
        self._for_workers = ThreadPoolExecutor(1 if hub.inline else _THREADS, "workers")
        self._for_others = ThreadPoolExecutor(_THREADS, "commands")
        # A call that has a large body, or waits for a large run, must not hold up the others.
        self._for_waiting = ThreadPoolExecutor(_WAITING_THREADS, "waiting")
        # By worker, this holds the event that wakes its newest call.
        self._wakeups: dict[str, asyncio.Event] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._closing = False
        hub.listeners.append(self._announce)

    async def do(self, work: Callable[[], T], for_worker: bool = False) -> T:
        threads = self._for_workers if for_worker else self._for_others
        return await asyncio.get_running_loop().run_in_executor(threads, work)

    async def call(self, name: str, work: Callable[[], T], is_large: bool) -> T:
        """Like `do`, for a call of the protocol."""
        if name in _MAY_WAIT or is_large:
            return await asyncio.get_running_loop().run_in_executor(self._for_waiting, work)
        return await self.do(work, ROUTES[name].for_workers)

    async def lease(self, ask: Ask, gone: Callable[[], Awaitable[Any]]) -> Grant:
        """Lease, waiting for work without holding a thread.

        `gone` returns once the caller hangs up.
        """
        self._loop = asyncio.get_running_loop()
        worker, wakeup = ask.worker.id, asyncio.Event()
        self._wakeups[worker] = wakeup
        hang_up = asyncio.ensure_future(gone()) if ask.wait else None
        try:
            grant = await self._look(ask)
            if hang_up:
                grant = await self._wait(ask, grant, wakeup, hang_up)
            return grant
        finally:
            if hang_up:
                hang_up.cancel()
            if self._wakeups.get(worker) is wakeup:
                del self._wakeups[worker]

    def end_waits(self) -> None:
        """Answer the workers that wait, as the server is about to stop."""
        self._closing = True
        self.hub.finisher.stop()
        self._announce()

    def close(self) -> None:
        self.hub.listeners.remove(self._announce)
        self._for_workers.shutdown()
        self._for_others.shutdown()
        self._for_waiting.shutdown()

    async def _look(self, ask: Ask) -> Grant:
        return await self.do(lambda: self.hub.lease(replace(ask, wait=0)), for_worker=True)

    async def _wait(
        self, ask: Ask, grant: Grant, wakeup: asyncio.Event, hang_up: "asyncio.Future[Any]"
    ) -> Grant:
        deadline, worker = monotonic() + ask.wait, ask.worker.id
        while not (grant.leases or grant.recalled) and grant.state in (None, "running", "paused"):
            pause = min(grant.retry_in, deadline - monotonic())
            if pause < 0 or self._closing:
                return replace(grant, retry_in=0 if pause < 0 else grant.retry_in)
            await asyncio.sleep(min(pause, _LEAST_PAUSE))
            # The wait has a timeout, because other processes that share the database cannot wake
            # it.
            with suppress(TimeoutError):
                await asyncio.wait_for(wakeup.wait(), max(pause - _LEAST_PAUSE, 0))
            wakeup.clear()
            # A call that a newer one has replaced must not ask again: its `held` lacks the newer
            # leases, which the hub would take back.
            if hang_up.done() or self._wakeups.get(worker) is not wakeup:
                return grant
            grant = await self._look(ask)
        if grant.leases and hang_up.done() and self._wakeups.get(worker) is wakeup:
            return await self._look(replace(ask, limit=0))
        return grant

    def _announce(self) -> None:
        if self._wakeups and self._loop:
            self._loop.call_soon_threadsafe(self._wake_all)

    def _wake_all(self) -> None:
        for wakeup in self._wakeups.values():
            wakeup.set()
