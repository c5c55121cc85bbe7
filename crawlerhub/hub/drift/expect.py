"""Checks a run against its rule's `expect`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, TypedDict

from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.items import held
from crawlerhub.hub.items.held import Held
from crawlerhub.hub.items.removal import keep_below_marked
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.rules import is_empty
from crawlerhub.text import counted


class _ItemValues(TypedDict):
    id: int
    data: str
    held: str | None


def missed(run: LockedRun) -> list[str]:
    expect, urls = run.rule.spec.expect, run.progress.urls
    if expect is None:
        return []
    misses = []
    failed = urls["failed"] / (urls["failed"] + urls["done"])
    if expect.max_failed is not None and failed > expect.max_failed:
        most = _percent(expect.max_failed)
        misses.append(f"{failed:.1%} of pages failed, expected at most {most}")
    if expect.min_items is None and not expect.fill:
        return misses
    total, having, filled = _count(run, list(expect.fill))
    if expect.min_items is not None and total < expect.min_items:
        misses.append(f"{counted(total, 'item')}, expected at least {expect.min_items}")
    for name, least in expect.fill.items():
        share = filled[name] / having[name] if having[name] else 0
        if share < least:
            misses.append(f"{name} is filled in {share:.1%} of items, expected {_percent(least)}")
    return misses


def _percent(share: float) -> str:
    return f"{share * 100:.4g}%"


def _count(run: LockedRun, fields: list[str]) -> tuple[int, Counter[str], Counter[str]]:
    """Count the run's items, those that have each field, and those that fill it."""
    total, having, filled = 0, Counter[str](), Counter[str]()
    for data in _items(run):
        total += 1
        having.update(name for name in fields if name in data)
        filled.update(name for name in fields if not is_empty(data.get(name)))
    return total, having, filled


def _items(run: LockedRun) -> Iterator[dict[str, Any]]:
    keep_below_marked(run)
    sql = (
        "SELECT i.id, i.data, i.held FROM items i JOIN urls u ON u.id = i.url WHERE i.dataset = ?"
        " AND (i.missing = 0 OR i.held IS NOT NULL) AND u.state = 'done'"
        " AND (u.run >= ? OR u.kept = ?) AND i.id"
    )
    for rows in run.tx.scan(_ItemValues, sql, run.dataset, run.id, run.id):
        for row in rows:
            yield Held(*parse(row["held"])).data if row["held"] else parse(row["data"])
    for found_items in held.new_items(run):
        yield from (found.data for found in found_items)
