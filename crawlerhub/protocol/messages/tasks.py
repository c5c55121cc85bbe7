"""How tasks, their runs, their outputs and the workers stand."""

from dataclasses import dataclass, field

from crawlerhub.protocol.drift import Alarm
from crawlerhub.protocol.messages.terms import ChangeKind, Origin, Params, RunState, UrlState


@dataclass(slots=True)
class Tally:
    """What the pages of one type gave in a run."""

    pages: int = 0  # This counts the pages that were extracted, with or without success.
    items: int = 0
    links: int = 0
    # This counts the items that have a value, by field.
    filled: dict[str, int] = field(default_factory=dict)


@dataclass(slots=True)
class Stats:
    types: dict[str, Tally] = field(default_factory=dict)
    # This counts URLs by reason, as does `skipped`.
    failed: dict[str, int] = field(default_factory=dict)
    skipped: dict[str, int] = field(default_factory=dict)
    # This counts the links outside the scope, by reason.
    outside: dict[str, int] = field(default_factory=dict)
    notes: dict[str, int] = field(default_factory=dict)
    # These are a few examples for each reason or note.
    samples: dict[str, list[str]] = field(default_factory=dict)
    # This counts the added, changed and removed items.
    changes: dict[str, int] = field(default_factory=dict)
    unchanged: int = 0  # So many pages kept their items without being extracted.
    # By note, this is a text that gave rise to it, on the page of the note's first sample.
    examples: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Run:
    id: int
    task: str
    params: Params
    state: RunState
    reason: str | None  # This says why the run failed.
    partial: bool
    started: float
    ended: float | None
    urls: dict[UrlState, int]
    items: int  # Its dataset holds this many items now.
    stats: Stats
    # These were raised by this run or an earlier one, and still stand.
    alarms: list[Alarm] = field(default_factory=list)
    # For so many seconds it was paused, or had ended before `retry` took it up again.
    gap: float = 0

    def took(self, now: float = 0) -> float:
        """Its seconds of work until it ended or, if it has not, until `now`."""
        return (self.ended or now) - self.started - self.gap


@dataclass(slots=True)
class SetAside:
    """An item whose last change the target of an output cannot store."""

    output: str
    id: str  # Targets know the item by this.
    page: str
    key: str
    change: ChangeKind
    at: float
    reason: str


@dataclass(slots=True)
class OutputStatus:
    name: str
    delivered: int  # So many changes, or notices, have been delivered.
    waiting: int  # So many changes have yet to be delivered.
    sent: float | None  # The target last took a batch at this time.
    error: str | None  # This says why the last try failed.
    set_aside: int = 0  # The target cannot store the last change of so many items.
    last_set_aside: list[SetAside] = field(default_factory=list)  # These are the newest few.


@dataclass(slots=True)
class Status:
    task: str
    version: int
    params: Params
    items: int
    # These are the URLs of the latest full run and the partial ones since. Those that wait for a
    # run count as pending.
    urls: dict[UrlState, int]
    run: Run | None
    # This is what is wrong with the rule file. The last good version stays in use.
    error: str | None
    # The schedule is next due at this time, which lies in the past while no hub is serving.
    next_run: float | None = None
    outputs: list[OutputStatus] = field(default_factory=list)
    # These sentences say what is wrong with any of the task's datasets. Empty means all is well.
    attention: list[str] = field(default_factory=list)
    waiting: str | None = None  # This says why the unfinished run fetches nothing just now.
    schedule_paused: bool = False
    file_gone: bool = False  # Its rule file has been deleted or renamed.
    datasets: int = 0  # The task has this many datasets, of which `params` names one.
    description: str | None = None
    tags: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Controlled:
    """What an action on many tasks did to one of them. It may have had nothing to do."""

    task: str
    runs: list[Run] = field(default_factory=list)
    error: str | None = None


@dataclass(slots=True)
class Version:
    number: int
    origin: Origin
    created: float
    current: bool
    # It came from the rule file, and replaced a rollback that the file never had.
    undid_rollback: bool = False


@dataclass(slots=True)
class WorkerStatus:
    id: str
    machine: str
    pid: int
    started: float
    seen: float
    leases: int
    pages: int


@dataclass(slots=True)
class Files:
    """What a rename or a delete has done in the hub's folder of rule files."""

    paths: list[str]  # These were moved or deleted.
