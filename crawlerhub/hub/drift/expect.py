"""Checks a run against its rule's `expect`."""

from collections.abc import Iterable
from typing import Any, TypedDict

from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.items import held
from crawlerhub.hub.items.held import Held
from crawlerhub.hub.state import batches
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.rules import is_empty
from crawlerhub.text import counted


class _ItemValues(TypedDict):
    id: int
    data: str
    held: str | None


def concerns_items(run: LockedRun) -> bool:
    expect = run.rule.spec.expect
    return expect is not None and (expect.min_items is not None or bool(expect.fill))


def missed(run: LockedRun) -> list[str]:
    """If `expect` concerns items, they must have been counted."""
    expect, urls = run.rule.spec.expect, run.progress.urls
    if expect is None:
        return []
    misses = []
    failed = urls["failed"] / (urls["failed"] + urls["done"])
    if expect.max_failed is not None and failed > expect.max_failed:
        most = _percent(expect.max_failed)
        misses.append(f"{failed:.1%} of pages failed, expected at most {most}")
    total = run.work.found.get("items", 0)
    if expect.min_items is not None and total < expect.min_items:
        misses.append(f"{counted(total, 'item')}, expected at least {expect.min_items}")
    for name, least in expect.fill.items():
        having, filled = run.work.found["fill"][name]
        share = filled / having if having else 0
        if share < least:
            misses.append(f"{name} is filled in {share:.1%} of items, expected {_percent(least)}")
    return misses


def _percent(share: float) -> str:
    return f"{share * 100:.4g}%"


def count_items(run: LockedRun) -> bool:
    sql = (
        "SELECT i.id, i.data, i.held FROM items i CROSS JOIN urls u WHERE u.id = i.url"
        " AND i.dataset = ? AND (i.missing = 0 OR i.held IS NOT NULL) AND u.state = 'done'"
        " AND (u.run >= ? OR u.kept = ?) AND i.id"
    )
    rows, more = batches.read(
        run, batches.ITEMS, _ItemValues, sql, run.dataset, run.id, run.id, large=["data", "held"]
    )
    _count(run, (Held(*parse(r["held"])).data if r["held"] else parse(r["data"]) for r in rows))
    return more


def count_new_items(run: LockedRun) -> bool:
    rows, more = held.next_new_items(run)
    _count(run, (parse(row["data"]) for row in rows))
    return more


def _count(run: LockedRun, items: Iterable[dict[str, Any]]) -> None:
    """Count the items and, for each expected field, those that have it and those that fill it."""
    found, expect = run.work.found, run.rule.spec.expect
    fill = found.setdefault("fill", {name: [0, 0] for name in (expect.fill if expect else ())})
    for data in items:
        found["items"] = found.get("items", 0) + 1
        for name, counts in fill.items():
            counts[0] += name in data
            counts[1] += not is_empty(data.get(name))
