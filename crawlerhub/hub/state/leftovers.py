"""Deletes, batch by batch, the rows that deleted datasets and runs have left in other tables.

No query reaches those rows, and their owners' ids are never used again. So any process may go on
with this at any time.
"""

import time
from functools import partial
from typing import NamedTuple

from crawlerhub.hub.db.database import CHUNK, Database, Tx, marks

ROWS = 2000  # One transaction deletes at most this many rows.
_LARGE_ROWS = {"snapshots": 100}


class Owners(NamedTuple):
    table: str
    condition: str  # This picks those that have been deleted.
    column: str  # It names an owner in the `tables`.
    tables: tuple[str, ...]


_OF_DATASET = ("added_hosts", "baselines", "newcomers", "snapshots", "changes", "items", "urls")
OWNERS = [
    Owners("deleted_runs", "id > 0", "run", ("lanes", "queue", "ticks")),
    Owners("deleted_datasets", "id > 0", "dataset", _OF_DATASET),
    Owners("logs", "run IS NULL", "log", ("log_lines",)),
]


def sweep(database: Database) -> None:
    while (pause := sweep_once(database)) is not None:
        time.sleep(pause)


def sweep_once(database: Database) -> float | None:
    """Delete one batch. Gives None if there was none, or else the seconds to leave to others.

    SQLite has no queue of writers: without the pause, a worker might never get its turn.
    """
    for owners in OWNERS:
        if database.read(partial(_some, owners, "")):
            began = time.monotonic()
            database.write(partial(_delete_batch, owners))
            return min((time.monotonic() - began) / 2, 0.5)
    return None


def _some(owners: Owners, lock: str, tx: Tx) -> list[int]:
    sql = f"SELECT id FROM {owners.table} WHERE {owners.condition} ORDER BY id LIMIT {CHUNK}"
    return tx.column(sql + lock)


def _delete_batch(owners: Owners, tx: Tx) -> None:
    # Without the lock, rows that another process is deleting would look like the last ones.
    if not (ids := _some(owners, tx.lock, tx)):
        return
    room = ROWS
    for table in owners.tables:
        limit = min(room, _LARGE_ROWS.get(table, room))
        some = f"SELECT {tx.row_id} FROM {table} WHERE {owners.column} IN ({marks(ids)}) LIMIT ?"
        count = tx.run(f"DELETE FROM {table} WHERE {tx.row_id} IN ({some})", *ids, limit)
        if count == limit:
            return
        room -= count
    tx.run_among(f"DELETE FROM {owners.table} WHERE id IN ({{}})", ids)
