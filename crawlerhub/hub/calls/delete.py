"""Deletes a task or a dataset: all that shows it at once, and the rest of its rows later."""

from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.state import batches, datasets, leftovers, versions
from crawlerhub.hub.state.files import file_moves, removed_tasks
from crawlerhub.protocol.messages import Params
from crawlerhub.rules.files.moves import Move


def task(tx: Tx, name: str, moves: list[Move]) -> None:
    """A task that has never loaded may have only its file, or only the record of its error."""
    unloaded = tx.run("DELETE FROM unloaded WHERE task = ?", name)
    loaded = datasets.lock_task(tx, name)
    removed_tasks.record(tx, name, None)
    if loaded:
        drop(tx, name)
    elif not (unloaded or moves):
        raise versions.no_such_task(tx, name)
    file_moves.record(tx, name, moves)


def dataset(tx: Tx, name: str, params: Params) -> None:
    found = datasets.existing(tx, name, params)
    datasets.lock(tx, found)
    _drop_datasets(tx, "id", found)


def old_runs(name: str, params: Params | None, tx: Tx) -> bool:
    """Drop a batch of runs ahead of the rest, if there are too many to go at once with it."""
    sql = "SELECT r.id FROM datasets d JOIN runs r ON r.dataset = d.id WHERE r.ended IS NOT NULL"
    if params is None:
        ids = tx.column(sql + " AND d.task = ? LIMIT ?", name, batches.ROWS)
    else:
        dataset = datasets.existing(tx, name, params)
        ids = tx.column(sql + " AND d.id = ? LIMIT ?", dataset, batches.ROWS)
    if too_many := len(ids) == batches.ROWS:
        leftovers.drop_runs(tx, ids)
    return too_many


def drop(tx: Tx, name: str) -> None:
    """Take a task out of the hub. The caller holds its locks."""
    _drop_datasets(tx, "task", name)
    tx.run("DELETE FROM schedules WHERE task = ?", name)
    tx.run("DELETE FROM versions WHERE task = ?", name)
    tx.run("DELETE FROM tasks WHERE id = ?", name)


def _drop_datasets(tx: Tx, column: str, value: str | int) -> None:
    """No change is recorded and no cursor stays, so no output gets a removal."""
    chosen = f"SELECT id FROM datasets WHERE {column} = ?"
    runs = f"SELECT id FROM runs WHERE dataset IN ({chosen})"
    # Leases would take up their hosts' slots, which other tasks share.
    tx.run(
        f"DELETE FROM queue WHERE run IN ({runs} AND ended IS NULL)"
        " AND due > 0 AND token IS NOT NULL",
        value,
    )
    tx.run(f"DELETE FROM outputs WHERE dataset IN ({chosen})", value)
    tx.run(f"INSERT INTO deleted_runs {runs}", value)
    tx.run(f"INSERT INTO deleted_datasets {chosen}", value)
    tx.run(f"DELETE FROM runs WHERE dataset IN ({chosen})", value)
    tx.run(f"DELETE FROM datasets WHERE {column} = ?", value)
