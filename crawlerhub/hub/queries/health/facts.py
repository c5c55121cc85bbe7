"""Reads what status and health rest on, in as few queries for all tasks as for one."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import DatasetRow, RunRow
from crawlerhub.hub.drift import alarms
from crawlerhub.hub.outputs import cursors
from crawlerhub.hub.state.datasets import FULL
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.protocol.drift import Alarm
from crawlerhub.protocol.messages import DECLINED, OutputStatus, Params

_RUNS = (
    "SELECT r.* FROM datasets d JOIN runs r ON r.id = (SELECT id FROM runs WHERE dataset = d.id"
    " AND idle = 0 {} ORDER BY id DESC LIMIT 1) WHERE {}"
)
# A run's next host is the one whose turn comes first. Another run holds it back there if that one
# wants the host too, or has stricter limits.
_QUEUES = """
SELECT s.*, h.rest_until, (
    SELECT MIN(od.task) FROM lanes l JOIN runs o ON o.id = l.run
    JOIN datasets od ON od.id = o.dataset WHERE l.host = s.host AND l.run <> s.run AND (
        (l.wake IS NOT NULL AND o.state = 'running') OR o.delay > s.delay
        OR o.concurrency < s.concurrency)
) AS neighbour FROM (
    SELECT r.id AS run, r.delay, r.concurrency,
    (SELECT COUNT(*) FROM queue WHERE run = r.id AND due > 0 AND token IS NOT NULL) AS leased,
    (SELECT reason FROM queue WHERE run = r.id AND reason IS NOT NULL LIMIT 1) AS put_off,
    (SELECT reason FROM queue WHERE run = r.id AND reason IS NOT NULL AND reason LIKE ? LIMIT 1)
        AS declined,
    (SELECT host FROM lanes WHERE run = r.id AND wake IS NOT NULL ORDER BY wake LIMIT 1) AS host,
    (SELECT MIN(l.host) FROM hosts h CROSS JOIN lanes l WHERE h.refusing = 1 AND l.host = h.name
        AND l.run = r.id AND l.rests > 0) AS refuser
    FROM runs r JOIN datasets d ON d.id = r.dataset WHERE r.ended IS NULL AND {}
) s LEFT JOIN hosts h ON h.name = s.host"""
_TASKS = (
    "SELECT t.*, v.created, v.undid_rollback, s.due, s.schedule, s.timezone,"
    " s.error AS schedule_error FROM tasks t JOIN versions v ON v.task = t.id"
    " AND v.number = t.version LEFT JOIN schedules s ON s.task = t.id WHERE {}"
)


class TaskRow(TypedDict):
    """A task, with its current version and its schedule."""

    id: str
    version: int
    error: str | None
    gone: int
    refusal: str | None
    description: str | None
    tags: str | None
    created: float
    undid_rollback: int
    due: float | None
    schedule: str | None
    timezone: str | None
    schedule_error: str | None


class QueueRow(TypedDict):
    """The queue of an unfinished run."""

    run: int
    delay: float
    leased: int
    put_off: str | None  # This says why one of its URLs has to be tried again.
    declined: str | None  # This says why a worker has given one of its URLs back.
    host: str | None
    rest_until: float | None
    neighbour: str | None  # This task holds it back on `host`.
    refuser: str | None  # This host has refused the run, and has not answered since.


class RunFacts(NamedTuple):
    row: RunRow
    progress: RunProgress


@dataclass(slots=True)
class DatasetFacts:
    row: DatasetRow
    params: Params
    latest: RunFacts | None = None
    full: RunFacts | None = None  # This is the last full run that went to its end.
    queue: QueueRow | None = None
    alarms: list[Alarm] = field(default_factory=list)
    outputs: list[OutputStatus] = field(default_factory=list)


class TaskFacts(NamedTuple):
    row: TaskRow
    datasets: list[DatasetFacts]  # The one that was used last comes first.

    @property
    def default(self) -> DatasetFacts | None:
        """The dataset with no overrides, which is the one that a schedule runs."""
        return next((one for one in self.datasets if not one.params), None)


def read(tx: Tx, task: str | None) -> list[TaskFacts]:
    """The facts of one task, or of all."""
    ours, args = ("1 = 1", ()) if task is None else ("d.task = ?", (task,))
    rows = tx.all(DatasetRow, f"SELECT * FROM datasets d WHERE {ours} ORDER BY used DESC", *args)
    # A dataset may be created between these queries, so their rows may name one that is unknown.
    found = {row["id"]: DatasetFacts(row, parse(row["params"])) for row in rows}
    queues = {r["run"]: r for r in tx.all(QueueRow, _QUEUES.format(ours), f"{DECLINED}%", *args)}
    for run in tx.all(RunRow, _RUNS.format("", ours), *args):
        if dataset := found.get(run["dataset"]):
            dataset.latest = RunFacts(run, RunProgress.parse(run["book"]))
            dataset.queue = queues.get(run["id"])
    for run in tx.all(RunRow, _RUNS.format(f"AND {FULL}", ours), *args):
        if (dataset := found.get(run["dataset"])) and (latest := dataset.latest):
            is_latest = latest.row["id"] == run["id"]
            dataset.full = latest if is_latest else RunFacts(run, RunProgress.parse(run["book"]))
    sql = "SELECT DISTINCT d.id FROM baselines b JOIN datasets d ON d.id = b.dataset"
    for number in found.keys() & tx.column(f"{sql} WHERE b.alarm IS NOT NULL AND {ours}", *args):
        found[number].alarms = alarms.standing(tx, number)
    for number, output in cursors.statuses(tx, task):
        if number in found:
            found[number].outputs.append(output)
    by_task = defaultdict(list)
    for dataset in found.values():
        by_task[dataset.row["task"]].append(dataset)
    tasks = tx.all(TaskRow, _TASKS.format("t.id = ?" if args else "1 = 1"), *args)
    return [TaskFacts(row, by_task[row["id"]]) for row in tasks]
