"""A number of places, such as requests under way or browser tabs, that runs share fairly."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import Context
from dataclasses import dataclass, field

REVIEW = 0.5  # The shares are worked out anew after this many seconds.


@dataclass(slots=True, eq=False)
class _Claim:
    """One run's use of the pool."""

    used: int = 0
    waiting: deque[asyncio.Future[None]] = field(default_factory=deque)
    # These are the most places that it has wanted at once, since the last review and before it.
    peak: int = 1
    earlier_peak: int = 0
    # At least so many of its places have been held since the last review, and the one before.
    old: int = 0
    overdue: int = 0


class FairPool:
    """A run that is alone gets every place. Otherwise it leaves what others have lately wanted.

    Places cannot be taken back. So those that a run holds for long beyond an equal share are made
    up for by extra ones, which only runs below that share get.
    """

    def __init__(self, size: int) -> None:
        self._size = self._share = self._ceiling = size
        self._used = self._extra = 0
        self._claims: dict[int, _Claim] = {}
        self._waiting: dict[_Claim, None] = {}  # The one that was served last is at the end.

    async def take(self, run: int) -> None:
        claim = self._claims.get(run) or self._add(run)
        claim.peak = max(claim.peak, claim.used + len(claim.waiting) + 1)
        if not claim.waiting and self._has_room(claim):
            self._grant(claim)
            return
        claim.waiting.append(turn := asyncio.get_running_loop().create_future())
        self._waiting[claim] = None
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.give_back(run)
            raise

    def give_back(self, run: int) -> None:
        claim = self._claims[run]
        claim.used -= 1
        self._used -= 1
        if claim.old:
            claim.old -= 1
            claim.overdue = max(claim.overdue - 1, 0)
        if self._extra:
            self._count_extra()
        self._serve()

    @asynccontextmanager
    async def place(self, run: int) -> AsyncIterator[None]:
        await self.take(run)
        try:
            yield
        finally:
            self.give_back(run)

    def _add(self, run: int) -> _Claim:
        if not self._claims:
            self._plan_review()
        claim = self._claims[run] = _Claim()
        self._divide()
        return claim

    def _has_room(self, claim: _Claim) -> bool:
        extra = self._extra if claim.used < self._share else 0
        return claim.used < self._ceiling and self._used < self._size + extra

    def _grant(self, claim: _Claim) -> None:
        claim.used += 1
        self._used += 1

    def _serve(self) -> None:
        """The run that holds the fewest places comes first."""
        while self._waiting:
            claim = min(self._waiting, key=lambda claim: claim.used)
            if not self._has_room(claim):
                return
            del self._waiting[claim]
            if not (turn := claim.waiting.popleft()).cancelled():
                self._grant(claim)
                turn.set_result(None)
            if claim.waiting:
                self._waiting[claim] = None

    def _plan_review(self) -> None:
        # The caller's context would keep its page alive for as long as the reviews go on.
        asyncio.get_running_loop().call_later(REVIEW, self._review, context=Context())

    def _review(self) -> None:
        for claim in self._claims.values():
            claim.earlier_peak, claim.peak = claim.peak, claim.used + len(claim.waiting)
            claim.overdue, claim.old = claim.old, claim.used
        self._claims = {run: claim for run, claim in self._claims.items() if claim.earlier_peak}
        if self._claims:
            self._divide()
            self._serve()
            self._plan_review()

    def _divide(self) -> None:
        """What a run does not want of its share goes to those that want more."""
        wants = sorted(max(claim.peak, claim.earlier_peak) for claim in self._claims.values())
        left, runs = self._size, len(wants)
        self._share = max(left // runs, 1)
        for want in wants[:-1]:
            if want * runs > left:
                break
            left, runs = left - want, runs - 1
        self._ceiling = -(-left // runs)
        self._count_extra()

    def _count_extra(self) -> None:
        beyond = (min(claim.overdue, claim.used - self._share) for claim in self._claims.values())
        self._extra = min(sum(count for count in beyond if count > 0), self._size)
