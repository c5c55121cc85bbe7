"""Holds back changes that a broken rule may have caused, until a run ends healthy.

New values for a known item wait in its column `held`. A new item waits in the table `newcomers` if
it may be an old one whose key a broken field has changed, so that it never stands beside the good
item that it would replace.
"""

from collections import defaultdict
from collections.abc import Container
from typing import Any, NamedTuple, TypedDict

from crawlerhub.hub.db.columns import dump, parse
from crawlerhub.hub.db.rows import NewcomerRow
from crawlerhub.hub.db.sized import Batch
from crawlerhub.hub.items import same_pages
from crawlerhub.hub.items.blanks import blank_names, field_defaults
from crawlerhub.hub.items.removal import PAST
from crawlerhub.hub.state import batches
from crawlerhub.hub.state.locked_run import LockedRun


class _KnownItem(TypedDict):
    url: int
    page: str
    key: str
    data: str


class FoundItem(NamedTuple):
    """An item as a page has given it."""

    url: int
    page: str
    key: str
    version: int
    data: dict[str, Any]


class Held(NamedTuple):
    url: int
    run: int
    version: int
    data: dict[str, Any]


class _HeldColumn(TypedDict):
    id: int
    held: str


def hold_new_items(
    run: LockedRun,
    found_items: list[FoundItem],
    revisited: set[int],
    known: Container[tuple[str, str]],
) -> list[FoundItem]:
    """Hold the new items that lack a value which a lost item of their page had.

    Gives the others.
    """
    tx = run.tx
    tx.run_among("DELETE FROM newcomers WHERE url IN ({})", revisited)
    doubtful = {
        number: blank
        for number, found in enumerate(found_items)
        if found.url in revisited
        and (found.page, found.key) not in known
        and (blank := blank_names(found.data, field_defaults(run.rule, found.page)))
    }
    if not doubtful:
        return found_items
    # By page, these are the fields that were filled in the items that it no longer gives.
    lost: dict[int, set[str]] = defaultdict(set)
    sql = "SELECT url, page, key, data FROM items WHERE missing <> ? AND url IN ({})"
    for row in tx.among(_KnownItem, sql, {found_items[number].url for number in doubtful}, PAST):
        if (row["page"], row["key"]) not in known:
            data = parse(row["data"])
            lost[row["url"]] |= data.keys() - blank_names(
                data, field_defaults(run.rule, row["page"])
            )
    waiting = {
        number for number, blank in doubtful.items() if blank & lost[found_items[number].url]
    }
    tx.many(
        "INSERT INTO newcomers (dataset, run, url, page, key, version, data)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (run.dataset, run.id, *found_items[n][:4], dump(found_items[n].data))
            for n in sorted(waiting)
        ],
    )
    same_pages.forget(tx, {found_items[number].url for number in waiting})
    return [found for number, found in enumerate(found_items) if number not in waiting]


def next_new_items(run: LockedRun) -> Batch[NewcomerRow]:
    sql = "SELECT * FROM newcomers WHERE dataset = ? AND id"
    return batches.read(run, batches.NEWCOMERS, NewcomerRow, sql, run.dataset, large=["data"])


def drop_new_items(run: LockedRun, rows: list[NewcomerRow]) -> None:
    run.tx.run_among("DELETE FROM newcomers WHERE id IN ({})", (row["id"] for row in rows))


def forget_new_items(run: LockedRun) -> bool:
    """Drop the new items that earlier runs or rules left waiting, and make their pages due."""
    rows, more = next_new_items(run)
    stale = [row for row in rows if (row["run"], row["version"]) != (run.id, run.version)]
    run.tx.run_among("UPDATE urls SET signature = NULL WHERE id IN ({})", {r["url"] for r in stale})
    drop_new_items(run, stale)
    return more


def forget_values(run: LockedRun) -> bool:
    """Drop the values that earlier runs or rules have left held, and make their pages due."""
    tx, sql = run.tx, "SELECT id, held FROM items WHERE dataset = ? AND held IS NOT NULL AND id"
    rows, more = batches.read(
        run, batches.HELD_ITEMS, _HeldColumn, sql, run.dataset, large=["held"]
    )
    held = {row["id"]: Held(*parse(row["held"])) for row in rows}
    stale = {id: one.url for id, one in held.items() if one[1:3] != (run.id, run.version)}
    tx.run_among("UPDATE items SET held = NULL WHERE id IN ({})", stale)
    tx.run_among("UPDATE urls SET signature = NULL WHERE id IN ({})", set(stale.values()))
    return more


def has_values(run: LockedRun, page: str) -> bool:
    """Whether new values wait for a known item of a type."""
    sql = "SELECT 1 FROM items WHERE dataset = ? AND page = ? AND held IS NOT NULL LIMIT 1"
    return run.tx.exists(sql, run.dataset, page)


def at_stake(run: LockedRun, page: str) -> bool:
    """Whether an item of a type would lose a value, or go, at the end of a healthy run."""
    sql = "SELECT 1 FROM items WHERE dataset = ? AND page = ? AND (held IS NOT NULL OR missing = 1)"
    return run.tx.exists(sql + " LIMIT 1", run.dataset, page)
