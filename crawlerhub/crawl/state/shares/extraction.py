"""Extracts an ordinary page on the event loop, and a heavy one in a process of the run's own."""

import asyncio
from collections.abc import Callable
from contextvars import Context, copy_context
from time import monotonic
from typing import TYPE_CHECKING, Protocol, TypeVar

from crawlerhub.crawl.state.failures import AbandonedError
from crawlerhub.crawl.state.panics import AS_ERROR
from crawlerhub.crawl.state.shares.loop_time import LoopTime
from crawlerhub.extract import Page
from crawlerhub.extract.base.limits import TRIAL_BYTES
from crawlerhub.extract.base.place import CHILD, TRIAL, Trial
from crawlerhub.protocol.async_client import in_thread

if TYPE_CHECKING:
    from crawlerhub.extract.child_process import ChildProcess

T = TypeVar("T")
# After a page that has kept the event loop for SLOW seconds, those of its type go straight to a
# process, until one takes less than QUICK there.
SLOW, QUICK = 0.6, 0.1
IDLE = 30.0  # An unused process ends after this many seconds, and so gives back its memory.


class Owner(Protocol):
    """The lease for which a page is read."""

    abandoned: bool

    @property
    def alone(self) -> bool: ...

    @property
    def processes(self) -> "Processes": ...


class RunReader:
    """Reads one run's pages. Its heavy ones wait for each other, and so for no other run's."""

    def __init__(self) -> None:
        self.loop_time = LoopTime()
        self._slow_types: set[str] = set()
        self._turn = asyncio.Lock()

    async def read(self, owner: Owner, read: Callable[[Page], T], page: Page) -> T:
        """`read` is a method of the run's extractor, and may be called twice."""
        kind = page.link.page
        if len(page.body) <= TRIAL_BYTES:
            await self.loop_time.begin(owner.alone)
            try:
                result = None if kind in self._slow_types else _try_here(read, page)
            finally:
                if self.loop_time.end() > SLOW:
                    self._slow_types.add(kind)
            if result:
                return result[0]
        async with self._turn:
            answer, seconds = await owner.processes.call(owner, read, page)
        if seconds < QUICK:
            self._slow_types.discard(kind)
        return answer


def _try_here(read: Callable[[Page], T], page: Page) -> tuple[T] | None:
    """What `read` makes of the page, or None if that would keep the event loop for too long."""
    token = TRIAL.set(trial := Trial())
    try:
        result = read(page)
    except Exception:
        if trial.failed:
            return None
        raise
    finally:
        TRIAL.reset(token)
    return None if trial.failed else (result,)


class Processes:
    """The worker's child processes. They start when they are first needed."""

    def __init__(self, most: int) -> None:
        self._places = asyncio.Semaphore(most)
        self._idle: dict[ChildProcess, asyncio.TimerHandle] = {}
        self._busy: dict[Owner, ChildProcess] = {}

    async def call(self, owner: Owner, read: Callable[[Page], T], page: Page) -> tuple[T, float]:
        """Gives the result, and the seconds for which the process has worked on it."""
        async with self._places:
            if owner.abandoned:
                raise AbandonedError
            child, began = self._take(), monotonic()
            self._busy[owner] = child
            try:
                result = await in_thread(copy_context().run, _read_in, child, read, page)
            except asyncio.CancelledError:
                child.kill()
                raise
            finally:
                del self._busy[owner]
                later = asyncio.get_running_loop().call_later
                self._idle[child] = later(IDLE, child.stop, context=Context())
        if owner.abandoned:
            raise AbandonedError
        return result, monotonic() - began

    def interrupt(self, owner: Owner) -> None:
        if child := self._busy.get(owner):
            child.kill()

    def _take(self) -> "ChildProcess":
        from crawlerhub.extract.child_process import ChildProcess

        if not self._idle:
            return ChildProcess()
        child, timer = self._idle.popitem()
        timer.cancel()
        return child


def _read_in(child: "ChildProcess", read: Callable[[Page], T], page: Page) -> T:
    CHILD.set(child)
    with AS_ERROR:
        return read(page)
