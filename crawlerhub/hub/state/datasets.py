"""Finds, creates and locks datasets. A dataset is a task with the params that were overridden."""

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.db.columns import dump
from crawlerhub.hub.db.database import ConflictError, Tx
from crawlerhub.hub.db.rows import DatasetRow, RunRow, VersionedDataset
from crawlerhub.hub.state import versions
from crawlerhub.protocol.messages import Params
from crawlerhub.rules import Clock, load

# This is true of a full run that has gone to its end. Health is judged by the last one.
FULL = "partial = 0 AND state IN ('finished', 'failed')"


def _name(tx: Tx, task: str, params: Params | None, clock: Clock | None = None) -> str:
    """The text that identifies a dataset: its params in order, less those that repeat a default."""
    overridden = load(versions.bundle(tx, task), params, clock).overridden if params else {}
    return dump(dict(sorted(overridden.items())))


def find(tx: Tx, task: str, params: Params | None) -> DatasetRow | None:
    """The dataset that `params` name, or None while the task has neither a run nor an added URL."""
    versions.current(tx, task)
    if params is None:
        return tx.one(
            DatasetRow, "SELECT * FROM datasets WHERE task = ? ORDER BY used DESC LIMIT 1", task
        )
    sql = "SELECT * FROM datasets WHERE task = ? AND params = ?"
    row = tx.one(DatasetRow, sql, task, dump(dict(sorted(params.items()))))
    row = row or tx.one(DatasetRow, sql, task, _name(tx, task, params))
    if row is None and params:
        named = " ".join(f"{name}={value}" for name, value in params.items())
        raise NotFoundError(f"{task} has never run with {named}.")
    return row


def existing(tx: Tx, task: str, params: Params | None) -> int:
    if (row := find(tx, task, params)) is None:
        raise NotFoundError(f"{task} has never run. Start with: crawlerhub run {task}")
    return row["id"]


def use(tx: Tx, task: str, params: Params | None, now: float) -> int:
    """Create a dataset if need be, lock it, and make it the one used last."""
    latest = find(tx, task, None)
    name = latest["params"] if latest and params is None else _name(tx, task, params, Clock(now))
    # The order of use holds even if the clock has stepped back.
    used = max(now, latest["used"] + 0.001) if latest else now
    update = "UPDATE datasets SET used = ? WHERE task = ? AND params = ?"
    insert = "INSERT INTO datasets (used, task, params) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    for sql in (update, insert):
        if found := tx.value(sql + " RETURNING id", used, task, name):
            return int(found)
    raise ConflictError(f"Another call has just made this dataset of {task}.")


def lock(tx: Tx, dataset: int) -> VersionedDataset:
    """Take a dataset's lock, and read it as it then stands, with its task's current version."""
    if tx.lock:
        tx.run("SELECT 1 FROM datasets WHERE id = ?" + tx.lock, dataset)
    return read(tx, dataset)


def read(tx: Tx, dataset: int) -> VersionedDataset:
    sql = "SELECT d.*, t.version FROM datasets d JOIN tasks t ON t.id = d.task WHERE d.id = ?"
    if (row := tx.one(VersionedDataset, sql, dataset)) is None:
        raise NotFoundError("The dataset has just been deleted.")
    return row


def lock_task(tx: Tx, task: str) -> bool:
    """Lock a task, its schedule and all its datasets. False if there is no such task."""
    if not tx.exists("SELECT 1 FROM tasks WHERE id = ?" + tx.lock, task):
        return False
    tx.exists("SELECT 1 FROM schedules WHERE task = ?" + tx.lock, task)
    tx.exists("SELECT 1 FROM datasets WHERE task = ? ORDER BY id" + tx.lock, task)
    return True


def unfinished_run(tx: Tx, dataset: int) -> RunRow | None:
    return tx.one(RunRow, "SELECT * FROM runs WHERE dataset = ? AND ended IS NULL", dataset)


def latest_run(tx: Tx, dataset: int) -> RunRow | None:
    """The unfinished run, or else the last one that was not a poll which found nothing."""
    sql = "SELECT * FROM runs WHERE dataset = ? AND idle = 0 ORDER BY id DESC LIMIT 1"
    return unfinished_run(tx, dataset) or tx.one(RunRow, sql, dataset)


def has_added_host(tx: Tx, dataset: int, host: str) -> bool:
    sql = "SELECT 1 FROM added_hosts WHERE dataset = ? AND host = ?"
    return tx.exists(sql, dataset, host)


def run_row(tx: Tx, run: int) -> RunRow:
    row = tx.one(RunRow, "SELECT * FROM runs WHERE id = ?", run)
    if row is None and 0 < run < (tx.value("SELECT MAX(id) FROM runs") or 0):
        raise NotFoundError(
            f"Run {run} is no longer kept: it changed nothing, is past its task's `retention`, "
            "or was deleted."
        )
    if row is None:
        raise NotFoundError(f"The hub has no run {run}.")
    return row
