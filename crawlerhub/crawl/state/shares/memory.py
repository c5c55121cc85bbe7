"""Keeps the responses and reports that a worker holds within a total, which runs share."""

import asyncio
from collections.abc import Callable
from time import monotonic

from crawlerhub.crawl.state.failures import AbandonedError, PageFailure

SMALL = 64 * 1024  # A run may always hold this many bytes, however full the others keep the worker.
POLL = 0.1
# A response gives up if memory has not moved for so many seconds, as when the hub is down.
PATIENCE = 60.0


class Memory:
    """A run may hold as much as it leaves free: half of the total if alone, a third beside one.

    So there is always room for another run. One page at a time may go beyond the total, which
    lets a page of any size through. So may one brief response, since that page may be waiting for
    what another has asked for, such as a login or a shared request.
    """

    def __init__(self, total: int) -> None:
        self.free = total
        self.by_run: dict[int, int] = {}
        self.beyond: list[Hold] = []  # These count towards nothing.
        self.moved = 0.0  # A page beyond the total has last ended at this time.

    def add(self, run: int, size: int) -> None:
        self.free -= size
        if held := self.by_run.pop(run, 0) + size:
            self.by_run[run] = held


class Hold:
    """The memory of one response or report."""

    __slots__ = ("_memory", "_run", "_size", "brief", "released")

    def __init__(self, memory: Memory, run: int) -> None:
        self._memory, self._run = memory, run
        self._size = 0
        self.brief = False  # It ends with its download.
        self.released = False

    def resize(self, size: int, arriving: bool = False) -> bool:
        """Hold this many bytes, if there is room. Bodies that are still arriving get less room."""
        memory = self._memory
        if self.released or self in memory.beyond:
            return True
        more = size - self._size
        room = (memory.free - more) // (2 if arriving else 1)
        if not size or memory.by_run.get(self._run, 0) + more <= max(room, SMALL):
            self._count(size)
            return True
        if all(other.brief != self.brief for other in memory.beyond):
            self._count(0)
            memory.beyond.append(self)
            return True
        return False

    def force(self, size: int) -> None:
        """Count what is in memory already."""
        if not self.resize(size):
            self._count(size)

    async def wait_for(self, size: int, on_wait: Callable[[], object] | None = None) -> None:
        """Hold this many bytes as soon as there is room. Raises if the page must be put off."""
        began = monotonic()
        while not self.resize(size):
            if on_wait:
                on_wait()
            if monotonic() > max(began, self._memory.moved) + PATIENCE:
                raise no_room()
            await asyncio.sleep(POLL)
        if self.released:
            raise AbandonedError

    def release(self, _: object = None) -> None:
        self.released = True
        self._count(0)
        if self in self._memory.beyond:
            self._memory.beyond.remove(self)
            self._memory.moved = monotonic()

    def _count(self, size: int) -> None:
        if size != self._size:
            self._memory.add(self._run, size - self._size)
            self._size = size


def no_room(cause: str = "") -> PageFailure:
    """The page is not at fault, so it loses no attempt."""
    reason = f"the worker has no memory for it (CRAWLERHUB_MEMORY_MB): {cause}"
    return PageFailure("deferred", reason.removesuffix(": "))
