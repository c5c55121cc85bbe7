"""Keeps the changes that a target has refused, until they are overtaken or sent again.

An entry names an item and holds none of its values, so it is small however large the item is.
"""

from typing import TypedDict

from crawlerhub.hub.db.columns import line
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import ChangeRow, ItemRow, OutputRow
from crawlerhub.hub.db.sized import BATCH_BYTES
from crawlerhub.hub.outputs.batches import Batch, Source, Step, as_change
from crawlerhub.protocol.messages import ChangeKind, SetAside

MOST = 10_000  # An output that has set this many items aside waits at the next.

_OURS = "output_dataset = ? AND output_id = ?"
_INSERT = "INSERT INTO set_aside VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_LISTED = (
    "SELECT o.label AS output, s.id, s.page, s.key, s.change, s.at, s.reason FROM outputs o"
    " JOIN set_aside s ON s.output_dataset = o.dataset AND s.output_id = o.id"
    " WHERE o.dataset = ? AND o.active = 1 AND s.again = 0"
)


class _Entry(TypedDict):
    page: str
    key: str
    seq: int
    change: ChangeKind
    reason: str | None


class _Listed(TypedDict):
    output: str
    id: str
    page: str
    key: str
    change: ChangeKind
    at: float
    reason: str


def has_room(tx: Tx, cursor: OutputRow, step: Step) -> bool:
    sql = f"SELECT COUNT(*) FROM set_aside WHERE {_OURS} AND id <> ? AND reason IS NOT NULL"
    return bool(tx.value(sql, cursor["dataset"], cursor["id"], step.record["id"]) < MOST)


def add(tx: Tx, cursor: OutputRow, step: Step, reason: str, now: float) -> None:
    tx.run(
        f"{_INSERT} ON CONFLICT (output_dataset, output_id, id) DO UPDATE SET seq = excluded.seq,"
        " change = excluded.change, at = excluded.at, reason = excluded.reason, again = 0",
        *(*_columns(cursor, step), now, reason, 0),
    )


def clear(tx: Tx, cursor: OutputRow, steps: list[Step], is_resent: bool) -> None:
    """Forget the entries of items that the target has taken.

    A late batch may have been written after these changes, so its entries stay until resent.
    """
    ours = _OURS if is_resent else f"{_OURS} AND reason IS NOT NULL"
    place = cursor["dataset"], cursor["id"]
    if tx.exists(f"SELECT 1 FROM set_aside WHERE {ours} LIMIT 1", *place):
        ids = (step.record["id"] for step in steps)
        tx.run_among(f"DELETE FROM set_aside WHERE {ours} AND id IN ({{}})", ids, *place)


def add_overwritten(tx: Tx, cursor: OutputRow, steps: list[Step], now: float) -> None:
    """Have the items of a batch that may have been written after a takeover sent again."""
    sql = "SELECT 1 FROM outputs WHERE dataset = ? AND id = ?" + tx.lock
    if tx.exists(sql, cursor["dataset"], cursor["id"]):
        rows = [(*_columns(cursor, step), now, None, 1) for step in steps]
        tx.many(f"{_INSERT} ON CONFLICT DO NOTHING", rows)


def resend(tx: Tx, dataset: int) -> int:
    """Have all that a dataset's outputs have set aside sent again, and count it."""
    active = "SELECT id FROM outputs WHERE dataset = ? AND active = 1"
    return tx.run(
        "UPDATE set_aside SET again = 1 WHERE output_dataset = ? AND again = 0"
        f" AND output_id IN ({active})",
        *(dataset, dataset),
    )


def next_batch(tx: Tx, source: Source, cursor: OutputRow) -> Batch | None:
    """What is to be sent again. The cursor has caught up, so none of it has been overtaken."""
    sql = f"SELECT * FROM set_aside WHERE {_OURS} AND again = 1 ORDER BY seq LIMIT ?"
    steps: list[Step] = []
    total = 0
    for entry in tx.all(_Entry, sql, cursor["dataset"], cursor["id"], source.output.batch):
        step = source.step(_change(tx, cursor, entry), {})
        if not step.record["item"] and step.record["change"] == "removed":
            step.record["trimmed"] = True
        steps.append(step)
        if (total := total + step.size) >= BATCH_BYTES:
            break
    return Batch(steps, {}) if steps else None


def listing(tx: Tx, dataset: int, offset: int, limit: int) -> list[SetAside]:
    sql = f"{_LISTED} ORDER BY o.label, o.id, s.seq, s.id LIMIT ? OFFSET ?"
    return [SetAside(**row) for row in tx.all(_Listed, sql, dataset, limit, offset)]


def newest(tx: Tx, dataset: int, output: str, limit: int) -> list[SetAside]:
    """The last few of one output, with their keys cut short for display."""
    sql = f"{_LISTED} AND o.id = ? ORDER BY s.seq DESC, s.id LIMIT ?"
    found = [SetAside(**row) for row in tx.all(_Listed, sql, dataset, output, limit)]
    for one in found:
        one.key = line(one.key, 200)
    return found


def _columns(cursor: OutputRow, step: Step) -> tuple[object, ...]:
    record = step.record
    item = record["id"], record["page"], record["key"]
    return cursor["dataset"], cursor["id"], *item, step.seq, record["change"]


def _change(tx: Tx, cursor: OutputRow, entry: _Entry) -> ChangeRow:
    """The refused change while retention keeps it, or else one that gives the item as it is now."""
    dataset, page, key = cursor["dataset"], entry["page"], entry["key"]
    same = "WHERE dataset = ? AND key = ? AND page = ?"
    seq = cursor["seq"] if entry["reason"] is None else entry["seq"]
    sql = f"SELECT * FROM changes {same} AND seq = ?"
    if change := tx.one(ChangeRow, sql, dataset, key, page, seq):
        return change
    if item := tx.one(ItemRow, f"SELECT * FROM items {same}", dataset, key, page):
        return as_change(item, seq)
    return ChangeRow(
        dataset=dataset,
        seq=seq,
        run=tx.value("SELECT COALESCE(MAX(id), 0) FROM runs WHERE dataset = ?", dataset),
        change="removed",
        item=0,
        page=page,
        key=key,
        version=0,
        data="{}",
        before=None,
    )
