"""Keeps the work that one run does on the event loop from holding up all else."""

import asyncio
from time import monotonic

BURST = 0.2  # A run may work for this many seconds on end.
# Then it pauses for this part of that time: beside other runs, and alone, for the heartbeat.
BESIDE_OTHERS, ALONE = 1.0, 0.05
LONGEST_PAUSE = 2.0


class LoopTime:
    """Counts one run's steps that cannot be interrupted, such as extraction and decompression."""

    def __init__(self) -> None:
        self._owed = 0.0  # The seconds of pause that its steps have earned.
        self._counted = self._resumes = 0.0
        self._began: float | None = None
        self._ratio = ALONE

    async def begin(self, alone: bool) -> None:
        """Wait until the run may take a step, which must follow with no further wait."""
        self.end()
        while (early := self._resumes - (now := monotonic())) > 0:
            await asyncio.sleep(early)
            self.end()
        self._began, self._ratio = now, ALONE if alone else BESIDE_OTHERS

    def end(self, _: object = None) -> float:
        """Gives the seconds that the step has taken."""
        if (began := self._began) is None:
            return 0
        now, paused = monotonic(), began - self._counted
        self._owed = max(self._owed - paused, 0) + (now - began) * self._ratio
        self._began, self._counted = None, now
        if self._owed > BURST * self._ratio:
            # A step that a freeze has drawn out must not be paid for in full.
            self._owed = min(self._owed, LONGEST_PAUSE)
            self._resumes = now + self._owed
        return now - began
