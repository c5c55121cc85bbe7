"""A gate for each host, which lets requests through no faster and no more at once than allowed."""

from __future__ import annotations

import asyncio
import sys
from collections import deque
from time import monotonic

FORGET_AFTER = 60.0  # seconds of idleness


class HostSlot:
    def __init__(self, gates: HostSlots, slots: int, delay: float) -> None:
        self.slots, self.delay = slots, delay
        self.crawl_delay = 0.0
        self.active = 0
        self.last = float("-inf")  # when a request last went out
        self.written = float("-inf")  # and when one last reached the wire
        self.waiting: deque[tuple[float, asyncio.Future[Permit]]] = deque()
        self._resting_until = float("-inf")
        self._gates = gates
        self._timer: asyncio.TimerHandle | None = None

    @property
    def gap(self) -> float:
        return max(self.delay, self.crawl_delay)

    @property
    def opens(self) -> float:
        return max(self.last + self.gap, self._resting_until)

    def rest(self, seconds: float) -> None:
        self._resting_until = max(self._resting_until, monotonic() + seconds)

    async def enter(self, not_before: float = 0, urgent: bool = False) -> Permit:
        """Wait for a turn. An urgent request continues a page, and passes those not begun."""
        future: asyncio.Future[Permit] = asyncio.get_running_loop().create_future()
        (self.waiting.appendleft if urgent else self.waiting.append)((not_before, future))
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
        while self.waiting and self.active < self.slots:
            not_before, future = self.waiting[0]
            if not future.cancelled():
                now = monotonic()
                if (early := max(not_before, self.opens) - now) > 0:
                    if self._timer:
                        self._timer.cancel()
                    self._timer = future.get_loop().call_later(early, self.admit)
                    return
                if not self._gates.take(self):
                    return
                self.active += 1
                self.last = now
                future.set_result(Permit(self))
            self.waiting.popleft()

    def leave(self) -> None:
        self.active -= 1
        self._gates.give_back()
        self.admit()


class Permit:
    """One request's right to be on the wire."""

    def __init__(self, gate: HostSlot) -> None:
        self.gate = gate
        self._gap = gate.gap
        self._ended = False

    async def keep_gap(self) -> None:
        """A last wait at the wire, as the request before may have been held up on its way there."""
        while (early := self.gate.written + self._gap - monotonic()) > 0:
            await asyncio.sleep(early)
        self.gate.written = monotonic()

    def end(self) -> None:
        if not self._ended:
            self._ended = True
            self.gate.leave()


class HostSlots:
    """All gates. When the worker's own limit is reached, hosts take turns."""

    def __init__(self, total: int, per_host: int = 0) -> None:
        self._free, self._per_host = total, per_host or sys.maxsize
        self._gates: dict[str, HostSlot] = {}
        self._queue: dict[HostSlot, None] = {}
        self._swept = monotonic()

    def get(self, host: str, slots: int, delay: float) -> HostSlot:
        """A host's gate. The limits given count only for a host that has none yet."""
        if host not in self._gates:
            self._sweep()
            self._gates[host] = HostSlot(self, min(slots, self._per_host), delay)
        return self._gates[host]

    def limit(self, host: str, slots: int, delay: float) -> None:
        gate = self.get(host, slots, delay)
        gate.slots, gate.delay = min(slots, self._per_host), delay

    def slots(self, host: str) -> int:
        return self._gates[host].slots if host in self._gates else 1

    def hungry(self, host: str) -> bool:
        """Whether so few requests wait for a host that its slots may soon stand empty."""
        gate = self._gates.get(host)
        return gate is None or 2 * len(gate.waiting) < gate.slots

    def take(self, gate: HostSlot) -> bool:
        if not self._free:
            self._queue[gate] = None
            return False
        self._free -= 1
        return True

    def give_back(self) -> None:
        self._free += 1
        while self._free and self._queue:
            gate = next(iter(self._queue))
            del self._queue[gate]
            gate.admit()

    def _sweep(self) -> None:
        long_ago = monotonic() - FORGET_AFTER
        if self._swept < long_ago:
            self._swept = monotonic()
            self._gates = {
                host: gate
                for host, gate in self._gates.items()
                if gate.active or gate.waiting or gate.opens > long_ago
            }
