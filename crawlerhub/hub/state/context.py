"""What all calls on one hub share: its database, clock and caches."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from crawlerhub.errors import RuleError
from crawlerhub.hub.db.database import Database, LockedError, Tx
from crawlerhub.hub.db.rows import RunRow, VersionedDataset
from crawlerhub.hub.state.pacer import Pacer
from crawlerhub.hub.state.rule_cache import RuleCache
from crawlerhub.rules import Clock, Rule

T = TypeVar("T")
# These are the run, the rule version, the page type, the URL as written and the carried values.
SeenLink = tuple[int, int, str, str, str | None]


@dataclass
class HubContext:
    """The parts of a hub that outlive a transaction."""

    database: Database
    clock: Callable[[], float]
    lease_seconds: float
    rules: RuleCache = field(default_factory=RuleCache)
    # This caches the links that were already dealt with, each with its depth, to save looking them
    # up.
    known: dict[SeenLink, int] = field(default_factory=dict)
    has_work_left: bool = False  # A transaction has left steps that no process has in hand.
    _locked: set[int] = field(default_factory=set)  # These datasets were last found locked.

    def __post_init__(self) -> None:
        self.pacer = Pacer(self.database)

    def note_work_left(self) -> None:
        self.has_work_left = True

    def write_unless_locked(self, dataset: int, work: Callable[[Tx], T]) -> T | None:
        """Write to a dataset, or give None if another transaction keeps it locked.

        Only the first such call waits, so a caller that goes through all datasets is not held up.
        """

        def attempt(tx: Tx) -> T | None:
            sql = "SELECT 1 FROM datasets WHERE id = ?" + tx.skip_locked
            if dataset in self._locked and not tx.exists(sql, dataset):
                return None
            self._locked.discard(dataset)
            return work(tx)

        try:
            return self.database.write(attempt, patience=0)
        except LockedError:
            self._locked.add(dataset)
            return None

    def rule_of(self, tx: Tx, dataset: VersionedDataset) -> Rule:
        """The dataset's current rules, with its params filled in, at its newest run's clock."""
        if self.rules.plain(tx, dataset["task"], dataset["version"]).uses_clock:
            sql = "SELECT * FROM runs WHERE id = (SELECT MAX(id) FROM runs WHERE dataset = ?)"
            if run := tx.one(RunRow, sql, dataset["id"]):
                with suppress(RuleError):  # The rules may have been edited since.
                    return self.rule_at(tx, dataset, clock_of(run))
        return self.rule_at(tx, dataset, self.next_clock(dataset))

    def rule_at(
        self, tx: Tx, dataset: VersionedDataset, clock: Clock, version: int | None = None
    ) -> Rule:
        number = dataset["version"] if version is None else version
        return self.rules.get(tx, dataset["task"], number, dataset["params"], clock)

    def next_clock(self, dataset: VersionedDataset) -> Clock:
        """The clock of a run that starts now."""
        now, last = self.clock(), dataset["last_run"]
        # A run during which the clock stepped back may have started in the future. A window that
        # began there would be empty.
        return Clock(now, None if last and last > now + 1 else last)


def clock_of(run: RunRow) -> Clock:
    return Clock(run["started"], run["last_run"])
