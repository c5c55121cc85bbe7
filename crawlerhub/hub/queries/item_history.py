"""Reads the history of one item: its changes with their dates, and its numbers over time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.db import sized
from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import ChangeRow, ItemRow
from crawlerhub.hub.queries.search import SCREEN_BYTES, SCREENFUL
from crawlerhub.protocol.messages import Change, StoredItem

MOST_READINGS = 2000
_MOST_CHARACTERS = 20_000_000  # No more of an item's past values than this is read for its numbers.
_NEWEST = 2**62

LARGE_IN_CHANGE = ("key", "data", "before")
DATED_CHANGES = (
    "SELECT seq AS id, changes.*, (SELECT started FROM runs r WHERE r.id = changes.run) AS at"
    " FROM changes"
)


class DatedChangeRow(ChangeRow):
    id: int
    at: float | None


@dataclass(slots=True)
class DatedChange(Change):
    dataset: int
    item_id: int
    at: float | None  # Its run began then. Retention deletes a run before its changes.

    @classmethod
    def of(cls, row: DatedChangeRow) -> "DatedChange":
        place = row["seq"], row["run"], row["change"], row["page"], row["key"]
        values = parse(row["data"]), parse(row["before"])
        return cls(*place, *values, row["dataset"], row["item"], row["at"])


class ItemHistory(NamedTuple):
    item: StoredItem  # For a removed item, these are its last values.
    removal: DatedChange | None
    changes: list[DatedChange]  # This is a screenful, the newest first.
    older: bool


class Reading(NamedTuple):
    at: float
    numbers: dict[str, int | float]  # A nested number has a name such as `offer.price`.


class Readings(NamedTuple):
    rows: list[Reading]  # The oldest comes first.
    cut: bool  # The history goes further back.


def history(tx: Tx, dataset: int, number: int, before: int) -> ItemHistory:
    """An item, even a removed one, and its changes before change `before`."""
    changes = [DatedChange.of(row) for row in _changes(tx, dataset, number, before, SCREENFUL)]
    older = bool(changes and _changes(tx, dataset, number, changes[-1].seq, 1))
    if current := _current(tx, dataset, number):
        data = parse(current["data"])
        item = StoredItem(number, current["page"], current["key"], current["version"], data)
        return ItemHistory(item, None, changes, older)
    for last in _changes(tx, dataset, number, _NEWEST, 1):
        removal = DatedChange.of(last)
        item = StoredItem(number, last["page"], last["key"], last["version"], removal.item)
        return ItemHistory(item, removal, changes, older)
    raise NotFoundError(
        f"There is no item {number} here. A removed one is kept for the task's `retention`."
    )


def change(tx: Tx, dataset: int, seq: int) -> DatedChange:
    row = tx.one(DatedChangeRow, f"{DATED_CHANGES} WHERE dataset = ? AND seq = ?", dataset, seq)
    if row is None:
        raise NotFoundError(f"Change {seq} is past the task's `retention`, or never was.")
    return DatedChange.of(row)


def readings(tx: Tx, dataset: int, number: int) -> Readings:
    """An item's numbers at each of its latest changes, and when it was last extracted."""
    found: list[Reading] = []
    current = _current(tx, dataset, number)
    if current and (at := tx.value("SELECT started FROM runs WHERE id = ?", current["run"])):
        found.append(_reading(at, current["data"]))
    characters, oldest, cut = 0, None, False
    for count, row in enumerate(_every_change(tx, dataset, number)):
        characters += len(row["data"])
        if cut := count == MOST_READINGS or characters > _MOST_CHARACTERS:
            break
        if row["at"] is not None:
            found.append(_reading(row["at"], row["data"]))
            oldest = row
    # Where retention has deleted the earlier changes, the oldest one still tells what it replaced.
    if oldest and oldest["change"] == "changed" and not cut:
        sql = "SELECT MAX(started) FROM runs WHERE dataset = ? AND idle = 0 AND id < ?"
        found.append(
            _reading(tx.value(sql, dataset, oldest["run"]) or found[-1].at, oldest["before"])
        )
    found.sort(key=lambda reading: -reading.at)
    return Readings(found[::-1], cut)


def _current(tx: Tx, dataset: int, number: int) -> ItemRow | None:
    return tx.one(ItemRow, "SELECT * FROM items WHERE id = ? AND dataset = ?", number, dataset)


def _changes(tx: Tx, dataset: int, number: int, before: int, limit: int) -> list[DatedChangeRow]:
    sql = f"{DATED_CHANGES} WHERE dataset = ? AND item = ? AND seq < ? ORDER BY seq DESC"
    read = partial(sized.read, limit=limit, large=LARGE_IN_CHANGE, most_bytes=SCREEN_BYTES)
    return read(tx, DatedChangeRow, sql, dataset, number, before).rows


def _every_change(tx: Tx, dataset: int, number: int) -> Iterator[DatedChangeRow]:
    before = _NEWEST
    while rows := _changes(tx, dataset, number, before, SCREENFUL):
        yield from rows
        before = rows[-1]["seq"]


def _reading(at: float, data: str | None) -> Reading:
    return Reading(at, dict(_numbers(parse(data))))


def _numbers(data: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, int | float]]:
    for name, value in data.items():
        if isinstance(value, dict):
            yield from _numbers(value, f"{prefix}{name}.")
        elif isinstance(value, int | float) and not isinstance(value, bool):
            yield prefix + name, value
