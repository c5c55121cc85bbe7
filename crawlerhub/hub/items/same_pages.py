"""Rebuilds the report of a page that a worker has found the same, and so has not extracted.

The page then counts in its run just as if it had been, in the notes and for drift.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypedDict

from crawlerhub.hub.db.columns import dump, parse, unpack_links
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import LibraryUrl
from crawlerhub.protocol.messages import Report


class _Stored(TypedDict):
    id: int
    digest: str | None
    links: bytes | None
    remarks: str | None


class _GivenItem(TypedDict):
    url: int
    key: str
    data: str


def remarks_of(report: Report) -> str | None:
    """What must be stored, beside its items and links, to rebuild a report."""
    return dump([report.notes, report.examples]) if report.checksum and report.notes else None


def forget(tx: Tx, urls: Iterable[int]) -> None:
    """Have these pages extracted when they are next fetched, even if they are the same."""
    tx.run_among("UPDATE urls SET checksum = NULL WHERE id IN ({})", urls)


def rebuilt(tx: Tx, pages: Sequence[tuple[LibraryUrl, Report]]) -> dict[int, Report]:
    """The whole reports by their URLs' ids, for those pages whose checksum still holds."""
    same = {
        row["id"]: one
        for row, one in pages
        if row["signature"] and one.checksum and row["checksum"] == one.checksum
        if one.final_url is None
    }
    whole, sql = {}, "SELECT id, digest, links, remarks FROM urls WHERE id IN ({})"
    for row in tx.among(_Stored, sql, same):
        one = whole[row["id"]] = replace(
            same[row["id"]], items=[], links=unpack_links(row["links"]), digest=row["digest"]
        )
        one.notes, one.examples = parse(row["remarks"]) or ({}, None)
    sql = "SELECT url, key, data FROM items WHERE missing = 0 AND url IN ({}) ORDER BY url, id"
    for item in tx.among(_GivenItem, sql, same):
        whole[item["url"]].items.append((item["key"], parse(item["data"])))
    return whole
