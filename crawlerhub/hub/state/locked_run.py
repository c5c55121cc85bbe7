"""A run as it stands inside one transaction that holds its dataset's lock."""

from functools import cached_property

from crawlerhub.hub.db.columns import dump
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import RunRow, UrlColumns, VersionedDataset
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext, clock_of
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.protocol.messages import RunState
from crawlerhub.rules import Rule


class LockedRun:
    """A run with its dataset's counters. Changes to its attributes are stored only by `save`."""

    def __init__(self, context: HubContext, tx: Tx, dataset: VersionedDataset, run: RunRow) -> None:
        self.context, self.tx, self.now = context, tx, context.clock()
        self.dataset: int = dataset["id"]
        self.task: str = dataset["task"]
        self.version: int = dataset["version"]
        self.items: int = dataset["items"]
        self.seq: int = dataset["seq"]
        self.id: int = run["id"]
        self.started: float = run["started"]
        self.state: RunState = run["state"]
        self.reason: str | None = run["reason"]
        self.partial = bool(run["partial"])
        self.holder: str | None = run["holder"]
        self.served: float = run["served"]
        self.progress = RunProgress.parse(run["book"])
        self.schedule_paused = bool(dataset["paused"])
        self._ended = run["ended"]
        self._dataset, self._clock = dataset, clock_of(run)
        self._added_hosts: dict[str, bool] = {}

    @classmethod
    def open(cls, context: HubContext, tx: Tx, dataset: int) -> "LockedRun | None":
        """Lock a dataset and give its unfinished run, or None if it has none."""
        locked = datasets.lock(tx, dataset)
        run = datasets.unfinished_run(tx, dataset)
        return None if run is None else cls(context, tx, locked, run)

    @cached_property
    def rule(self) -> Rule:
        return self.rule_of(self.version)

    def rule_of(self, version: int) -> Rule:
        return self.context.rule_at(self.tx, self._dataset, self._clock, version)

    @property
    def unfinished(self) -> bool:
        return self.state in ("running", "paused")

    def has_added_host(self, host: str) -> bool:
        if host not in self._added_hosts:
            self._added_hosts[host] = datasets.has_added_host(self.tx, self.dataset, host)
        return self._added_hosts[host]

    def has_seen(self, row: UrlColumns) -> bool:
        """Whether this run has met a URL.

        Later runs count too, as `retry` may reopen an earlier one.
        """
        return row["run"] is not None and row["run"] >= self.id

    def change_state(self, state: RunState) -> None:
        """Pause, resume, stop or reopen the run. The time for which it stood still is noted."""
        progress = self.progress
        if (halted := self._ended or progress.paused) is not None:
            progress.gap += max(self.now - halted, 0)
            progress.advanced = self.now
        progress.paused = self.now if state == "paused" else None
        self.state, self.reason, self._ended = state, None, None

    def save(self) -> None:
        self.tx.run(
            "UPDATE runs SET state = ?, reason = ?, partial = ?, ended = ?, holder = ?, served = ?,"
            " delay = ?, concurrency = ?, book = ? WHERE id = ?",
            self.state,
            self.reason,
            int(self.partial),
            None if self.unfinished else self.now,
            self.holder,
            self.served,
            self.rule.spec.fetch.delay,
            self.rule.spec.fetch.concurrency,
            dump(self.progress),
            self.id,
        )
        if self.seq != self._dataset["seq"]:
            sql = "UPDATE datasets SET items = ?, seq = ? WHERE id = ?"
            self.tx.run(sql, self.items, self.seq, self.dataset)
