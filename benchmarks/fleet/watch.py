"""Follows a crawl in its database, which answers when no hub does, and notes what it costs."""

import time
from collections import defaultdict
from dataclasses import dataclass, field

import psycopg

from fleet.members import Fleet
from fleet.processes import BrokenError, Process

_PROGRESS = """
    SELECT d.items, r.ended IS NOT NULL, COALESCE(o.delivered, 0), COALESCE(o.seq, 0) >= d.seq
    FROM datasets d JOIN runs r ON r.dataset = d.id LEFT JOIN outputs o ON o.dataset = d.id"""


@dataclass
class Count:
    """A number that should keep growing."""

    value: int = 0
    grew: float = field(default_factory=time.monotonic)

    def update(self, value: int) -> float:
        """Gives the seconds of the standstill that has just ended, or 0."""
        if value <= self.value:
            return 0
        before, self.value, self.grew = self.grew, value, time.monotonic()
        return self.grew - before


class Watch:
    def __init__(self, fleet: Fleet, patience: float) -> None:
        self.began = time.monotonic()
        self.items, self.delivered = Count(), Count()
        self.done = False  # The run has ended, and the output has all its changes.
        self.standstills: dict[str, float] = defaultdict(float)  # The longest, by cause.
        self.output_standstill = 0.0
        # These are each process's MB at each percent of the crawl.
        self.memory: dict[Process, list[float]] = {process: [] for process in fleet.processes}
        self._cpu_before = {process: process.cpu() for process in fleet.processes}
        self._fleet, self._patience = fleet, patience
        self._connection: psycopg.Connection | None = None

    def look(self, cause: str) -> None:
        """A standstill that ends now is put down to `cause`."""
        for process in self._fleet.processes:
            process.check()
        if progress := self._progress():
            items, ended, delivered, caught_up = progress
            self.done = ended and caught_up
            self.standstills[cause] = max(self.standstills[cause], self.items.update(items))
            self.output_standstill = max(self.output_standstill, self.delivered.update(delivered))
        now = time.monotonic()
        if now - max(self.items.grew, self.delivered.grew) > self._patience:
            raise BrokenError(f"Nothing has advanced for {self._patience:.0f} s.")
        percent = 100 if self.done else 100 * self.items.value // self._fleet.site.pages
        for process, samples in self.memory.items():
            if (missing := percent - len(samples)) > 0:
                samples += [process.memory()] * missing

    def cpu(self) -> dict[str, float]:
        """The seconds that each role has used since the watch began."""
        spent: dict[str, float] = defaultdict(float)
        for process, before in self._cpu_before.items():
            spent[process.role] += process.cpu() - before
        return spent

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _progress(self) -> tuple[int, bool, int, bool] | None:
        try:
            if self._connection is None:
                url = self._fleet.postgres.url("hub")
                self._connection = psycopg.connect(url, autocommit=True)
            return self._connection.execute(_PROGRESS).fetchone()
        except psycopg.OperationalError:
            self.close()
            return None
