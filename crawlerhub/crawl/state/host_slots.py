"""Lets requests reach each host no faster, and no more at once, than is allowed."""

from __future__ import annotations

import asyncio
import sys
from collections import deque
from time import monotonic

FORGET_AFTER = 60.0  # A host is forgotten after this many idle seconds.


class HostSlot:
    def __init__(self, owner: HostSlots, concurrency: int, delay: float) -> None:
        self.concurrency, self.delay = concurrency, delay
        self.crawl_delay = 0.0  # From robots.txt.
        self.active = 0
        self.waiting: deque[asyncio.Future[Permit]] = deque()
        self._sent = self._resting_until = float("-inf")
        self._owner = owner
        self._timer: asyncio.TimerHandle | None = None

    @property
    def gap(self) -> float:
        return max(self.delay, self.crawl_delay)

    @property
    def opens(self) -> float:
        """The earliest time for the next request, on the monotonic clock."""
        return max(self._sent + self.gap, self._resting_until)

    def rest(self, seconds: float) -> None:
        self._resting_until = max(self._resting_until, monotonic() + seconds)

    def note_sent(self) -> None:
        self._sent = monotonic()

    async def enter(self, urgent: bool = False) -> Permit:
        """Wait for a permit. An urgent request continues a page, and passes those not begun."""
        free = self.active < self.concurrency and self.opens <= monotonic()
        if free and not self.waiting and self._owner.take(self):
            return self._permit()
        future: asyncio.Future[Permit] = asyncio.get_running_loop().create_future()
        (self.waiting.appendleft if urgent else self.waiting.append)(future)
        self.admit()
        try:
            return await future
        except asyncio.CancelledError:
            if future.cancelled():
                self.admit()
            else:
                future.result().end()
            raise

    def admit(self) -> None:
        while self.waiting and self.active < self.concurrency:
            future = self.waiting[0]
            if not future.cancelled():
                if (early := self.opens - monotonic()) > 0:
                    if self._timer:
                        self._timer.cancel()
                    self._timer = future.get_loop().call_later(early, self.admit)
                    return
                if not self._owner.take(self):
                    return
                future.set_result(self._permit())
            self.waiting.popleft()

    def _permit(self) -> Permit:
        self.active += 1
        self.note_sent()
        return Permit(self)

    def leave(self) -> None:
        self.active -= 1
        self._owner.give_back()
        self.admit()


class Permit:
    """One request's right to be on the network."""

    def __init__(self, slot: HostSlot) -> None:
        self.slot = slot
        self._ended = False

    def end(self, _: object = None) -> None:
        if not self._ended:
            self._ended = True
            self.slot.leave()


class HostSlots:
    """The slots of all hosts. When the worker's own limit is reached, hosts take turns."""

    def __init__(self, total: int, per_host: int = 0) -> None:
        self._free, self._per_host = total, per_host or sys.maxsize
        self._slots: dict[str, HostSlot] = {}
        self._queue: dict[HostSlot, None] = {}
        self._swept = monotonic()

    def get(self, host: str, concurrency: int, delay: float) -> HostSlot:
        """A host's slot. The limits given count only for a host that has none yet."""
        if host not in self._slots:
            self._sweep()
            self._slots[host] = HostSlot(self, min(concurrency, self._per_host), delay)
        return self._slots[host]

    def limit(self, host: str, concurrency: int, delay: float) -> None:
        slot = self.get(host, concurrency, delay)
        slot.concurrency, slot.delay = min(concurrency, self._per_host), delay

    def concurrency(self, host: str) -> int:
        return self._slots[host].concurrency if host in self._slots else 1

    def take(self, slot: HostSlot) -> bool:
        if not self._free:
            self._queue[slot] = None
            return False
        self._free -= 1
        return True

    def give_back(self) -> None:
        self._free += 1
        while self._free and self._queue:
            slot = next(iter(self._queue))
            del self._queue[slot]
            slot.admit()

    def _sweep(self) -> None:
        long_ago = monotonic() - FORGET_AFTER
        if self._swept < long_ago:
            self._swept = monotonic()
            self._slots = {
                host: slot
                for host, slot in self._slots.items()
                if slot.active or slot.waiting or slot.opens > long_ago
            }
