"""The history of items, in commit order: the dataset's lock is held while numbers are given out."""

from collections.abc import Sequence
from typing import NamedTuple

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.db.database import Row, Tx
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.protocol.messages import Change, StoredItem

_GROWTH = {"added": 1, "changed": 0, "removed": -1}


class Entry(NamedTuple):
    change: str
    item: int
    page: str
    key: str
    version: int
    data: str
    before: str | None


def record(run: LockedRun, entries: Sequence[Entry]) -> None:
    counts, rows = run.progress.stats.changes, []
    for entry in entries:
        run.seq += 1
        run.items += _GROWTH[entry.change]
        counts[entry.change] = counts.get(entry.change, 0) + 1
        rows.append((run.dataset, run.seq, run.id, *entry))
    run.tx.many("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def of_run(tx: Tx, dataset: int, run: int | None, after: int, limit: int) -> list[Change]:
    """By default those of the last run that had any, or of the run in which `after` lies."""
    if run is None:
        sql = "SELECT run FROM changes WHERE dataset = ? AND seq <= ? ORDER BY seq DESC LIMIT 1"
        run = tx.value(sql, dataset, after or 2**62)
        if after and not tx.one("SELECT 1 FROM runs WHERE id = ?", run or 0):
            raise NotFoundError(f"Change {after} is past the task's `retention`, or never was.")
    sql = "SELECT * FROM changes WHERE run = ? AND seq > ? ORDER BY seq LIMIT ?"
    return [change_of(row) for row in tx.all(sql, run, after, limit)]


def change_of(row: Row) -> Change:
    data, before = parse(row["data"]), parse(row["before"])
    return Change(row["seq"], row["run"], row["change"], row["page"], row["key"], data, before)


def items_after_run(tx: Tx, dataset: int, run: int, after: int, limit: int) -> list[StoredItem]:
    """An item stood as the first later change found it, or else as it stands now."""
    later = "FROM changes c WHERE c.dataset = ? AND c.item = {} AND c.run > ?"
    untouched = tx.all(
        "SELECT id, page, key, version, data FROM items i WHERE dataset = ? AND id > ?"
        f" AND NOT EXISTS (SELECT 1 {later.format('i.id')}) ORDER BY id LIMIT ?",
        *(dataset, after, dataset, run, limit),
    )
    last = untouched[-1]["id"] if len(untouched) == limit else 2**62
    undone = tx.all(
        "SELECT item AS id, page, key, version, before AS data FROM changes f"
        " WHERE dataset = ? AND item > ? AND item <= ? AND before IS NOT NULL"
        f" AND seq = (SELECT MIN(seq) {later.format('f.item')}) ORDER BY item LIMIT ?",
        *(dataset, after, last, dataset, run, limit),
    )
    rows = sorted(untouched + undone, key=lambda row: row["id"])
    return [item_of(row) for row in rows[:limit]]


def item_of(row: Row) -> StoredItem:
    return StoredItem(row["id"], row["page"], row["key"], row["version"], parse(row["data"]))
