"""Stores the items of extracted pages, and notices what has changed.

Two kinds of change wait in `held` for the end of the run: values that have turned empty, which may
mean that the rule broke, and another page's item with the same key, which may be a collision.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from crawlerhub.hub.db.columns import dump, parse, short_hash
from crawlerhub.hub.db.database import marks
from crawlerhub.hub.db.rows import ItemRow
from crawlerhub.hub.items import held, history, same_pages
from crawlerhub.hub.items.blanks import blank_names, field_defaults, is_blank
from crawlerhub.hub.items.held import FoundItem, Held, hold_new_items
from crawlerhub.hub.state import batches
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.rules import is_empty

COLLISION = "items left out because another has the same key"
_LONGEST_KEY = 200
_MOST_FIELDS = 200  # At most this many fields are counted for one page type.

# Given an item's page type, its values and the held ones, this gives the values that must stay.
Guard = Callable[[str, dict[str, Any], Held], dict[str, Any]]


class _HeldItem(ItemRow):
    seen: int | None
    state: str


class PageItems(NamedTuple):
    """All the items of one page."""

    url: int
    page: str
    version: int
    items: list[tuple[str, dict[str, Any]]]
    first: bool  # The page has never been extracted before.


@dataclass(slots=True)
class _Item:
    id: int | None
    page: str
    key: str
    url: int
    run: int
    version: int
    missing: int
    data: str
    held: str | None = None

    @classmethod
    def of(cls, row: ItemRow) -> "_Item":
        source = row["url"], row["run"], row["version"]
        return cls(
            row["id"], row["page"], row["key"], *source, row["missing"], row["data"], row["held"]
        )


def store(run: LockedRun, extracted: list[PageItems]) -> None:
    revisited = {page_items.url for page_items in extracted if not page_items.first}
    run.tx.run_among("UPDATE items SET missing = 1 WHERE missing = 0 AND url IN ({})", revisited)
    found_items = [
        FoundItem(page_items.url, page_items.page, _key(key), page_items.version, data)
        for page_items in extracted
        for key, data in page_items.items
    ]
    for found in found_items:
        _tally(run, found.page, found.data)
    _take(run, found_items, revisited)


def confirm(run: LockedRun, pages: list[PageItems]) -> None:
    """Do what `store` would for pages that give just the items which they have in the hub."""
    for page_items in pages:
        for _, data in page_items.items:
            _tally(run, page_items.page, data)
    sql = "UPDATE items SET run = ?, version = ? WHERE missing = 0 AND url IN ({})"
    for version in {one.version for one in pages}:
        run.tx.run_among(sql, (one.url for one in pages if one.version == version), run.id, version)


def _take(run: LockedRun, found_items: list[FoundItem], revisited: set[int]) -> None:
    keys = dict.fromkeys(found.key for found in found_items)  # In this order, rows lie together.
    sql = "SELECT * FROM items WHERE dataset = ? AND key IN ({})"
    rows = run.tx.by_keys(ItemRow, sql, keys, run.dataset)
    batch = _Batch(run, rows)
    owners = {(row["page"], row["key"]): row["url"] for row in rows}
    if revisited:
        found_items = hold_new_items(run, found_items, revisited, owners)
    # The page that owns an item comes first, so that the order of reports decides no collision.
    if owners:
        found_items.sort(key=lambda one: owners.get((one.page, one.key), one.url) != one.url)
    for found in found_items:
        batch.take(found)
    batch.save()


def release_values(run: LockedRun, guard: Guard | None = None, pages: Collection[str] = ()) -> bool:
    """Apply a batch of the held values of known items, of all page types unless some are given.

    Another page's values for an item lose if its own page still gives it.
    """
    chosen = f" AND i.page IN ({marks([*pages])})" if pages else ""
    sql = (
        "SELECT i.*, u.run AS seen, u.state FROM items i JOIN urls u ON u.id = i.url"
        f" WHERE i.dataset = ? AND i.held IS NOT NULL{chosen} AND i.id"
    )
    rows, more = batches.read(
        run, batches.HELD_ITEMS, _HeldItem, sql, run.dataset, *pages, large=["data", "held"]
    )
    batch = _Batch(run, rows)
    for row, item in zip(rows, batch.items.values(), strict=True):
        new = Held(*parse(row["held"]))
        batch.unsettled |= {item.url, new.url}
        kept = not item.missing and row["seen"] == run.id and row["state"] == "done"
        if new.url != item.url and kept:
            item.held = None
            batch.collide(item, new)
        else:
            missing = item.missing and new.run != run.id
            staying = guard(item.page, parse(item.data), new) if guard else {}
            batch.replace(item, new._replace(data=new.data | staying))
            item.missing = int(missing)
            if staying:
                item.held = row["held"]
                batch.make_due(item, item.url)
    batch.save()
    return more


def release_new_items(run: LockedRun) -> bool:
    rows, more = held.next_new_items(run)
    found = [FoundItem(r["url"], r["page"], r["key"], r["version"], parse(r["data"])) for r in rows]
    _take(run, found, set())
    held.drop_new_items(run, rows)
    return more


def _key(key: str) -> str:
    return key if len(key) <= _LONGEST_KEY and key.isprintable() else short_hash(key)


def _tally(run: LockedRun, page: str, data: dict[str, Any]) -> None:
    tally = run.progress.tally(page)
    tally.items += 1
    filled = tally.filled
    for name, value in data.items():
        if name in filled:
            filled[name] += not is_empty(value)
        elif name not in ("_url", "_page") and len(filled) < _MOST_FIELDS:
            filled[name] = int(not is_empty(value))


def _differ(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Whether an item has changed. One that has only moved to another page of a list has not."""
    return {**old, "_url": None} != {**new, "_url": None}


def _empties(old: dict[str, Any], new: dict[str, Any], defaults: dict[str, Any]) -> bool:
    blank = blank_names(new, defaults) | (old.keys() - new.keys())
    return any(not is_blank(old.get(name), defaults.get(name)) for name in blank)


class _Batch:
    """Stored items that are being brought up to date."""

    def __init__(self, run: LockedRun, rows: Sequence[ItemRow]) -> None:
        self.run = run
        self.items = {(row["page"], row["key"]): _Item.of(row) for row in rows}
        self._changed: list[history.Entry] = []
        self._due: set[int] = set()
        # The items of these pages may not be just what they gave, so they lose their checksums.
        self.unsettled: set[int] = set()

    def take(self, found: FoundItem) -> None:
        url, page, key, version, data = found
        item = self.items.get((page, key))
        if item is None:
            self.items[page, key] = _Item(None, page, key, url, self.run.id, version, 0, dump(data))
            return
        new = Held(url, self.run.id, version, data)
        if item.url != url and not item.missing:
            self.unsettled |= {item.url, url}
        if item.run == new.run and not item.missing:
            self.collide(item, new)
            return
        rival = Held(*parse(item.held)) if item.held else None
        if rival and rival.run == new.run and rival.url not in (new.url, item.url):
            self.collide(item, rival)
        if dump(data) == item.data:
            self._move(item, new)
            return
        old = parse(item.data)
        claims = item.url != new.url and not item.missing
        if claims and _differ(old, new.data):
            item.held = dump(new)
        elif _empties(old, new.data, field_defaults(self.run.rule, page)):
            item.url, item.run, item.missing, item.held = new.url, new.run, 0, dump(new)
            self.unsettled.add(url)
        else:
            self.replace(item, new)

    def replace(self, item: _Item, new: Held) -> None:
        before, data = item.data, dump(new.data)
        if item.id and data != before and _differ(parse(before), new.data):
            entry = history.Entry(
                "changed", item.id, item.page, item.key, new.version, data, before
            )
            self._changed.append(entry)
        item.data = data
        self._move(item, new)

    def _move(self, item: _Item, new: Held) -> None:
        """Give an item that has these values their source."""
        if item.url != new.url and not item.missing:
            self.make_due(item, item.url)
        item.url, item.run, item.version, _ = new
        item.missing, item.held = 0, None

    def collide(self, item: _Item, loser: Held) -> None:
        progress = self.run.progress
        progress.note(progress.stats.notes, COLLISION, f"{item.key} at {loser.data.get('_url')}")
        self.unsettled |= {item.url, loser.url}
        if loser.url != item.url:
            self.make_due(item, loser.url)

    def make_due(self, item: _Item, url: int) -> None:
        """Make due a page whose values for an item were not taken, as they may count later."""
        page = self.run.rule.pages.get(item.page)
        if page and page.revisit != math.inf:
            self._due.add(url)

    def save(self) -> None:
        run, tx = self.run, self.run.tx
        new = [item for item in self.items.values() if item.id is None]
        tx.many(
            "UPDATE items SET url = ?, run = ?, version = ?, missing = ?, data = ?, held = ?"
            " WHERE id = ?",
            [
                (item.url, item.run, item.version, item.missing, item.data, item.held, item.id)
                for item in self.items.values()
                if item.id is not None
            ],
        )
        history.record(run, self._changed)
        if new:
            rows = [(i.page, i.key, i.url, i.run, i.version, i.data) for i in new]
            last = tx.insert("items", run.dataset, "page, key, url, run, version, data", rows)
            history.record_added(run, last)
        tx.run_among("UPDATE urls SET signature = NULL WHERE id IN ({})", self._due)
        same_pages.forget(tx, self.unsettled)
