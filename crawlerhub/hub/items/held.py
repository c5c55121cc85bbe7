"""Holds back new items that may be only old ones with a value missing.

A broken field can change an item's key. Such an item waits for the end of a healthy run, so that it
never stands beside the good one that it would replace.
"""

from collections import defaultdict
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from crawlerhub.hub.db.columns import dump, parse
from crawlerhub.hub.items.blanks import blank_names, stand_ins
from crawlerhub.hub.state.locked_run import LockedRun


class FoundItem(NamedTuple):
    """An item as a page has given it."""

    url: int
    page: str
    key: str
    version: int
    data: dict[str, Any]


def sift(
    ledger: LockedRun,
    finds: list[FoundItem],
    revisited: set[int],
    known: Container[tuple[str, str]],
) -> list[FoundItem]:
    """Store the finds that must wait, and give the others."""
    tx = ledger.tx
    tx.among("DELETE FROM newcomers WHERE url IN ({})", revisited)
    doubtful = {
        number: blank
        for number, find in enumerate(finds)
        if find.url in revisited
        and (find.page, find.key) not in known
        and (blank := blank_names(find.data, stand_ins(ledger.rule, find.page)))
    }
    if not doubtful:
        return finds
    lost: dict[int, set[str]] = defaultdict(set)  # the filled fields of the items that a page lost
    sql = "SELECT url, page, key, data FROM items WHERE url IN ({})"
    for row in tx.among(sql, {finds[number].url for number in doubtful}):
        if (row["page"], row["key"]) not in known:
            data = parse(row["data"])
            lost[row["url"]] |= data.keys() - blank_names(data, stand_ins(ledger.rule, row["page"]))
    waiting = {number for number, blank in doubtful.items() if blank & lost[finds[number].url]}
    tx.many(
        "INSERT INTO newcomers (dataset, run, url, page, key, version, data)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        [(ledger.dataset, ledger.id, *finds[n][:4], dump(finds[n].data)) for n in sorted(waiting)],
    )
    return [find for number, find in enumerate(finds) if number not in waiting]


def waiting(ledger: LockedRun) -> Iterator[list[FoundItem]]:
    for rows in ledger.tx.scan("SELECT * FROM newcomers WHERE dataset = ? AND id", ledger.dataset):
        yield [
            FoundItem(r["url"], r["page"], r["key"], r["version"], parse(r["data"])) for r in rows
        ]


def drain(ledger: LockedRun) -> Iterator[list[FoundItem]]:
    yield from waiting(ledger)
    ledger.tx.run("DELETE FROM newcomers WHERE dataset = ?", ledger.dataset)


def forget(ledger: LockedRun) -> None:
    """Drop those from earlier runs or rules, and make their pages due."""
    stale = "FROM newcomers WHERE dataset = ? AND (run <> ? OR version <> ?)"
    params = (ledger.dataset, ledger.id, ledger.version)
    ledger.tx.run(f"UPDATE urls SET signature = NULL WHERE id IN (SELECT url {stale})", *params)
    ledger.tx.run(f"DELETE {stale}", *params)
