"""Lets requests reach each host no faster, and no more at once, than is allowed."""

import asyncio
import sys
from collections import deque
from time import monotonic

from crawlerhub.crawl.state.shares.pool import FairPool

FORGET_AFTER = 60.0  # A host is forgotten after this many idle seconds.


class HostSlot:
    def __init__(self, total: FairPool, concurrency: int, delay: float) -> None:
        self.concurrency, self.delay = concurrency, delay
        self.crawl_delay = 0.0  # From robots.txt.
        self.active = 0
        self.waiting: deque[asyncio.Event] = deque()
        self._total = total
        self._sent = self._resting_until = self._refusing_until = float("-inf")

    @property
    def opens(self) -> float:
        """The earliest time for the next request, on the monotonic clock."""
        return max(self._sent + max(self.delay, self.crawl_delay), self._resting_until)

    def rest(self, seconds: float) -> None:
        self._resting_until = max(self._resting_until, monotonic() + seconds)

    @property
    def refusing_for(self) -> float:
        """For so many more seconds, the host's requests are given up instead of waiting."""
        return max(self._refusing_until - monotonic(), 0)

    def refuse(self, seconds: float) -> None:
        self._refusing_until = max(self._refusing_until, monotonic() + seconds)

    def note_sent(self) -> None:
        self._sent = monotonic()

    async def enter(self, run: int, urgent: bool = False) -> None:
        """Wait for a turn. An urgent request continues a page, and passes those not begun."""
        turn = asyncio.Event()
        (self.waiting.appendleft if urgent else self.waiting.append)(turn)
        try:
            while not await self._admit(turn, run):
                pass
        finally:
            self.waiting.remove(turn)
            self._wake_first()

    def leave(self, run: int) -> None:
        self.active -= 1
        self._total.give_back(run)
        self._wake_first()

    async def _admit(self, turn: asyncio.Event, run: int) -> bool:
        """Take a place, or else wait until one may be free."""
        if self.waiting[0] is not turn or self.active >= self.concurrency:
            turn.clear()
            await turn.wait()
        elif (early := self.opens - monotonic()) > 0:
            await asyncio.sleep(early)
        else:
            # Only a host's first request waits here, so hosts take turns when the worker is full.
            await self._total.take(run)
            if self.active < self.concurrency and self.opens <= monotonic():
                self.active += 1
                self.note_sent()
                return True
            self._total.give_back(run)
        return False

    def _wake_first(self) -> None:
        if self.waiting:
            self.waiting[0].set()


class HostSlots:
    """The slots of all hosts, which share the worker's own limit."""

    def __init__(self, total: int, per_host: int = 0) -> None:
        self._total, self._per_host = FairPool(total), per_host or sys.maxsize
        self._slots: dict[str, HostSlot] = {}
        self._swept = monotonic()

    def get(self, host: str, concurrency: int, delay: float) -> HostSlot:
        """A host's slot. The limits given count only for a host that has none yet."""
        if host not in self._slots:
            self._sweep()
            self._slots[host] = HostSlot(self._total, min(concurrency, self._per_host), delay)
        return self._slots[host]

    def limit(self, host: str, concurrency: int, delay: float) -> None:
        slot = self.get(host, concurrency, delay)
        slot.concurrency, slot.delay = min(concurrency, self._per_host), delay

    def refuse(self, host: str, seconds: float) -> None:
        if slot := self._slots.get(host):
            slot.refuse(seconds)

    def concurrency(self, host: str) -> int:
        return self._slots[host].concurrency if host in self._slots else 1

    def _sweep(self) -> None:
        long_ago = monotonic() - FORGET_AFTER
        if self._swept < long_ago:
            self._swept = monotonic()
            self._slots = {
                host: slot
                for host, slot in self._slots.items()
                if slot.active or slot.waiting or slot.refusing_for or slot.opens > long_ago
            }
