"""Reads items and their changes: lists and searches."""

from functools import partial
from typing import Any

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.db import sized
from crawlerhub.hub.db.columns import dump, parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import ChangeRow, ItemColumns
from crawlerhub.hub.queries.item_history import (
    DATED_CHANGES,
    LARGE_IN_CHANGE,
    DatedChange,
    DatedChangeRow,
)
from crawlerhub.hub.queries.search import SearchResult, id_span, scan
from crawlerhub.hub.queries.search_text import SearchText
from crawlerhub.protocol.messages import Change, StoredItem

_ITEMS = "SELECT id, page, key, version, data FROM items i"
_LARGE_IN_ITEM = ("key", "data")


class _NumberedItem(ItemColumns):
    id: int


def listing(tx: Tx, dataset: int, run: int | None, after: int, limit: int) -> list[StoredItem]:
    """The current items, or the items as they stood after a run."""
    if run is not None:
        return _after_run(tx, dataset, run, after, limit)
    sql = f"{_ITEMS} WHERE dataset = ? AND id > ? ORDER BY id"
    batch = sized.read(tx, _NumberedItem, sql, dataset, after, limit=limit, large=_LARGE_IN_ITEM)
    return [_item_of(row) for row in batch.rows]


def _after_run(tx: Tx, dataset: int, run: int, after: int, limit: int) -> list[StoredItem]:
    """The items as they stood after a run.

    An item that has changed since had the values that its first later change replaced.
    """
    later = "FROM changes c WHERE c.dataset = ? AND c.item = {} AND c.run > ?"
    read = partial(sized.read, tx, _NumberedItem, limit=limit, large=_LARGE_IN_ITEM)
    untouched = read(
        f"{_ITEMS} WHERE dataset = ? AND id > ?"
        f" AND NOT EXISTS (SELECT 1 {later.format('i.id')}) ORDER BY id",
        *(dataset, after, dataset, run),
    )
    last = untouched.rows[-1]["id"] if untouched.full else 2**62
    undone = read(
        "SELECT item AS id, page, key, version, before AS data FROM changes f"
        " WHERE dataset = ? AND item > ? AND item <= ? AND before IS NOT NULL"
        f" AND seq = (SELECT MIN(seq) {later.format('f.item')}) ORDER BY item",
        *(dataset, after, last, dataset, run),
    )
    last = undone.rows[-1]["id"] if undone.full else last
    rows = sorted(untouched.rows + undone.rows, key=lambda row: row["id"])
    return [_item_of(row) for row in rows[:limit] if row["id"] <= last]


def changes(tx: Tx, dataset: int, run: int | None, after: int, limit: int) -> list[Change]:
    """A run's changes.

    The default is the run that made change `after`, or else the last with any.
    """
    if run is None:
        sql = "SELECT run FROM changes WHERE dataset = ? AND seq <= ? ORDER BY seq DESC LIMIT 1"
        run = tx.value(sql, dataset, after or 2**62)
        if after and not tx.exists("SELECT 1 FROM runs WHERE id = ?", run or 0):
            raise NotFoundError(f"Change {after} is past the task's `retention`, or never was.")
    sql = "SELECT * FROM changes WHERE run = ? AND seq > ? ORDER BY seq"
    batch = sized.read(tx, ChangeRow, sql, run, after, limit=limit, large=LARGE_IN_CHANGE)
    return [_change_of(row) for row in batch.rows]


def search(tx: Tx, dataset: int, page: str, text: str, after: int) -> SearchResult[StoredItem]:
    """Items of a page type, with the text in one of their values."""
    sql, given = _narrowed(f"{_ITEMS} WHERE dataset = ?", dataset, "page", page, text)
    sought = SearchText(text)

    def take(row: _NumberedItem) -> StoredItem | None:
        item = _item_of(row)
        return item if sought.is_in(item.data) else None

    span = id_span(tx, "items", "id", "dataset", dataset)
    return scan(tx, _NumberedItem, sql, given, "id", span, after, take, _LARGE_IN_ITEM)


def search_changes(tx: Tx, run: int, kind: str, text: str, after: int) -> SearchResult[DatedChange]:
    sql, given = _narrowed(f"{DATED_CHANGES} WHERE run = ?", run, "change", kind, text)
    sought = SearchText(text)

    def take(row: DatedChangeRow) -> DatedChange | None:
        change = DatedChange.of(row)
        return change if sought.is_in(change.item) else None

    span = id_span(tx, "changes", "seq", "run", run)
    return scan(tx, DatedChangeRow, sql, given, "seq", span, after, take, LARGE_IN_CHANGE)


def last_changed_run(tx: Tx, dataset: int) -> int | None:
    sql = "SELECT run FROM changes WHERE dataset = ? ORDER BY seq DESC LIMIT 1"
    run: int | None = tx.value(sql, dataset)
    return run


def _narrowed(sql: str, owner: int, column: str, value: str, text: str) -> tuple[str, list[Any]]:
    given: list[Any] = [owner]
    if value:
        sql, given = f"{sql} AND {column} = ?", [*given, value]
    if text:
        condition, patterns = SearchText(text).condition("data", lambda one: dump(one)[1:-1])
        sql, given = f"{sql} AND {condition}", given + patterns
    return sql, given


def _item_of(row: _NumberedItem) -> StoredItem:
    return StoredItem(row["id"], row["page"], row["key"], row["version"], parse(row["data"]))


def _change_of(row: ChangeRow) -> Change:
    data, before = parse(row["data"]), parse(row["before"])
    return Change(row["seq"], row["run"], row["change"], row["page"], row["key"], data, before)
