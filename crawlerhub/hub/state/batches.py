"""Takes a run's step through a table, one batch in each transaction."""

from collections.abc import Sequence
from typing import Any

from crawlerhub.hub.db import sized
from crawlerhub.hub.db.database import Numbered
from crawlerhub.hub.db.sized import Batch
from crawlerhub.hub.state.locked_run import LockedRun

ROWS = 2000  # One batch looks at this many rows at most, whether or not they are wanted.

# These are the rows that a step can go through. Each has an index that ends with its id.
URLS = "SELECT id FROM urls WHERE dataset = {dataset}"
ADDED_URLS = URLS + " AND added = 1"
ITEMS = "SELECT id FROM items WHERE dataset = {dataset}"
HELD_ITEMS = ITEMS + " AND held IS NOT NULL"
NEWCOMERS = "SELECT id FROM newcomers WHERE dataset = {dataset}"
QUEUE = "SELECT id FROM (SELECT url AS id, run FROM queue) q WHERE run = {run}"
_LAST_ID = 2**63 - 1


def urls_in(state: str) -> str:
    return f"{URLS} AND state = '{state}'"


def change(run: LockedRun, source: str, sql: str, *params: Any) -> tuple[int, bool]:
    """Run a statement on the next batch. Gives how many rows it changed, and whether more follow.

    The statement ends with the column of the ids, as in `... AND u.id`.
    """
    after, last = _advance(run, source)
    return run.tx.run(f"{sql} BETWEEN ? AND ?", *params, after + 1, last), last < _LAST_ID


def read(
    run: LockedRun, source: str, kind: type[Numbered], sql: str, *params: Any, large: Sequence[str]
) -> Batch[Numbered]:
    """A query's rows in the next batch. `full` says that more may follow, even if it has none.

    The query selects `id`, and ends with that column. `large` names its long text columns.
    """
    after, last = _advance(run, source)
    sql = f"{sql} BETWEEN ? AND ? ORDER BY {sql.rsplit(maxsplit=1)[1]}"
    batch = sized.read(run.tx, kind, sql, *params, after + 1, last, limit=ROWS, large=large)
    if batch.full:
        run.work.after = batch.rows[-1]["id"]
    return Batch(batch.rows, batch.full or last < _LAST_ID)


def delete(run: LockedRun, table: str, condition: str = "") -> bool:
    """Delete a batch of a run's rows, and say whether more may follow."""
    tx = run.tx
    some = f"SELECT {tx.row_id} FROM {table} WHERE run = ? {condition} LIMIT {ROWS}"
    return tx.run(f"DELETE FROM {table} WHERE {tx.row_id} IN ({some})", run.id) == ROWS


def is_small(run: LockedRun) -> bool:
    """Whether a query may go through the whole dataset while others wait."""
    most = 10 * ROWS
    sql = f"{URLS.format(dataset=run.dataset)} ORDER BY id LIMIT 1 OFFSET {most}"
    return run.items <= most and not run.tx.exists(sql)


def _advance(run: LockedRun, source: str) -> tuple[int, int]:
    """Move the step past its next batch. Gives the id before that batch, and its last one."""
    sql = source.format(dataset="?", run="?") + " AND id > ? ORDER BY id LIMIT 1 OFFSET ?"
    after, owner = run.work.after, run.id if "{run}" in source else run.dataset
    run.work.after = run.tx.value(sql, owner, after, ROWS - 1) or _LAST_ID
    return after, run.work.after
