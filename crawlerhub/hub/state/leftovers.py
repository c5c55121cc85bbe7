"""Deletes, batch by batch, the rows that deleted datasets and runs have left in other tables.

No query reaches those rows, and their owners' ids are never used again. So any process may go on
with this at any time.
"""

from functools import partial
from typing import NamedTuple

from crawlerhub.hub.db.database import CHUNK, HasId, Tx, marks
from crawlerhub.hub.state.context import HubContext

ROWS = 2000  # One transaction deletes at most this many rows.
# A row of these tables may be very large, and SQLite reads all of it to delete it.
_LARGE_ROWS = {"snapshots": 100, "items": 250, "changes": 250, "newcomers": 250, "urls": 500}


class Owners(NamedTuple):
    table: str
    condition: str  # This picks those that have been deleted.
    column: str  # It names an owner in the `tables`.
    tables: tuple[str, ...]


_OF_DATASET = ("added_hosts", "baselines", "newcomers", "snapshots", "changes", "items", "urls")
OWNERS = [
    Owners("deleted_runs", "id > 0", "run", ("lanes", "queue", "ticks", "hook_links")),
    Owners("deleted_datasets", "id > 0", "dataset", _OF_DATASET),
    Owners("logs", "run IS NULL", "log", ("log_lines",)),
]


def drop_runs(tx: Tx, ids: list[int]) -> None:
    """Delete runs that have ended, and leave their other rows to the sweep."""
    sql = "DELETE FROM runs WHERE ended IS NOT NULL AND id IN ({}) RETURNING id"
    tx.many("INSERT INTO deleted_runs VALUES (?)", [[r["id"]] for r in tx.among(HasId, sql, ids)])


def sweep(context: HubContext) -> None:
    while sweep_once(context):
        pass


def sweep_once(context: HubContext) -> bool:
    """Delete one batch, and say whether there was any."""
    for owners in OWNERS:
        if context.database.read(partial(_some, owners, "")):
            context.pacer.write(partial(_delete_batch, owners))
            return True
    return False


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
