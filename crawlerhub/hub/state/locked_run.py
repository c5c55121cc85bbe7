"""A run as it stands inside one transaction that holds its dataset's lock."""

from collections.abc import Callable
from functools import cached_property

from crawlerhub.hub.db.columns import dump
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import RunRow, UrlColumns, VersionedDataset
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext, clock_of
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.hub.state.work import RunEnding, Work
from crawlerhub.protocol.messages import RunState
from crawlerhub.rules import Rule


class LockedRun:
    """A run with its dataset's counters. Changes to its attributes are stored only by `save`."""

    def __init__(
        self,
        context: HubContext,
        tx: Tx,
        dataset: VersionedDataset,
        run: RunRow,
        for_steps: bool = False,
    ) -> None:
        """A run that is ending raises `RunEnding`, unless the caller is there to take its steps."""
        self.work = Work.parse(run["work"])
        if self.is_ending and not for_steps:
            raise RunEnding(dataset["task"], run["id"])
        self.context, self.tx, self.now = context, tx, context.clock()
        self.dataset: int = dataset["id"]
        self.task: str = dataset["task"]
        self.version: int = self.work.version or dataset["version"]
        self.items: int = dataset["items"]
        self.seq: int = dataset["seq"]
        self.id: int = run["id"]
        self.started: float = run["started"]
        self.state: RunState = self.work.state or run["state"]
        self.reason: str | None = self.work.reason or run["reason"]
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

    @classmethod
    def open_unless_ending(cls, context: HubContext, tx: Tx, dataset: int) -> "LockedRun | None":
        try:
            return cls.open(context, tx, dataset)
        except RunEnding:
            return None

    @cached_property
    def rule(self) -> Rule:
        return self.rule_of(self.version)

    def rule_of(self, version: int) -> Rule:
        return self.context.rule_at(self.tx, self._dataset, self._clock, version)

    @property
    def unfinished(self) -> bool:
        return self.state in ("running", "paused")

    @property
    def is_ending(self) -> bool:
        return self.work.state is not None

    @property
    def leasing(self) -> bool:
        return not (self.work.steps and (self.work.starting or self.is_ending))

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

    def begin_ending(self, state: RunState, reason: str | None, ended: float | None = None) -> None:
        """Drop the steps that were left. Readers see a running run until the new ones are done."""
        self.state, self.reason = state, reason
        self.work = Work(state=state, ended=ended, version=self.version)

    def position(self) -> str:
        """A text that changes with every step."""
        return dump([self.work.steps, self.progress])

    def take_over(self, read: "LockedRun") -> None:
        """Take on what a step has made of this run in another transaction."""
        self.state, self.reason = read.state, read.reason
        self.progress, self.work = read.progress, read.work

    def save(self) -> None:
        work, state, reason = self.work, self.state, self.reason
        ended = None if self.unfinished else work.ended or self.now
        if work.steps and self.is_ending:
            work.state, work.reason = state, reason
            state, reason, ended = "running", None, None
        if work.steps and work.owner is None:
            work.saved = self.now
            self.tx.on_commit.append(self.context.note_work_left)
        self.tx.run(
            "UPDATE runs SET state = ?, reason = ?, partial = ?, ended = ?, holder = ?, served = ?,"
            " delay = ?, concurrency = ?, book = ?, work = ?, leasing = ? WHERE id = ?",
            state,
            reason,
            int(self.partial),
            ended,
            self.holder,
            self.served,
            self.rule.spec.fetch.delay,
            self.rule.spec.fetch.concurrency,
            dump(self.progress),
            dump(work) if work.steps else None,
            int(self.leasing),
            self.id,
        )
        if self.seq != self._dataset["seq"]:
            sql = "UPDATE datasets SET items = ?, seq = ? WHERE id = ?"
            self.tx.run(sql, self.items, self.seq, self.dataset)


# A step that only reads gives one of these, to store what it has found once the lock is held.
Write = Callable[[LockedRun], None]
