"""Reads stored pages, each with the last good items and links that it gave."""

from typing import TypedDict

from crawlerhub.hub.db.columns import dump, link_of, parse, unpack_links
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import LinkColumns
from crawlerhub.hub.db.sized import BATCH_BYTES
from crawlerhub.hub.items.removal import PAST
from crawlerhub.hub.state import datasets
from crawlerhub.protocol.messages import Snapshot, StoredPage

MOST_STORED = 100
_SITEMAP = '%"sitemap":true%'
# A page that has left the site, or the crawl, must not bring its items back.
_CURRENT = (
    "u.dataset = ? AND u.gone = 0 AND u.removed = 0 AND COALESCE(u.extra, '') NOT LIKE ?"
    " AND (u.run >= ? OR ABS(u.kept) >= ? OR EXISTS (SELECT 1 FROM items i WHERE i.url = u.id))"
)


class _Page(LinkColumns):
    failed: int
    fetched: float
    confirmed: float
    final_url: str
    content_type: str
    encoding: str | None
    body: bytes
    context: bytes | None
    links: bytes | None


class _PageItem(TypedDict):
    data: str
    earlier: str | None


class _PageCount(TypedDict):
    page: str
    n: int


class PageEntry(TypedDict):
    id: int
    url: str
    failed: int


def listing(tx: Tx, dataset: int, after: int, limit: int) -> list[StoredPage]:
    """The stored pages with ids above `after`.

    During an alarm, a page type's older copies are left out: they have the old markup, so a rule
    that is fixed for the new one would spoil their items.
    """
    sql = "SELECT started FROM runs WHERE dataset = ? AND idle = 0 AND partial = 0"
    began = tx.value(sql + " AND ended IS NOT NULL ORDER BY id DESC LIMIT 1", dataset) or 0
    ids = tx.column(
        "SELECT s.url FROM snapshots s CROSS JOIN urls u"
        f" WHERE u.id = s.url AND s.dataset = ? AND {_CURRENT}"
        " AND (s.fetched >= ? OR u.fetched >= ? OR s.page NOT IN"
        " (SELECT page FROM baselines b WHERE b.dataset = s.dataset AND b.alarm IS NOT NULL"
        " AND b.kind <> 'removal'))"
        " AND s.url > ? ORDER BY s.url LIMIT ?",
        *(dataset, *_current(tx, dataset), began, began, after, min(limit, MOST_STORED)),
    )
    alarm = tx.value("SELECT MIN(alarm) FROM baselines WHERE dataset = ?", dataset)
    pages, total = [], 0
    # They are read one by one, as the size of a page's links shows only once they are unpacked.
    for url in ids:
        page, size = _read(tx, url, began, alarm)
        pages.append(page)
        if (total := total + size) >= BATCH_BYTES:
            break
    return pages


def _read(tx: Tx, url: int, began: float, alarm: int | None) -> tuple[StoredPage, int]:
    """A stored page and its size in bytes."""
    [row] = tx.all(
        _Page,
        "SELECT u.id, u.url, u.page, u.carry, u.priority, u.extra, s.failed, s.fetched,"
        " COALESCE(u.fetched, 0) AS confirmed, s.context,"
        " s.final_url, s.content_type, s.encoding, s.body, COALESCE(s.links, u.links) AS links"
        " FROM snapshots s JOIN urls u ON u.id = s.url WHERE s.url = ?",
        url,
    )
    items = _items(tx, url, alarm)
    page = StoredPage(
        *(row["id"], link_of(row), row["final_url"], bool(row["failed"]), row["fetched"]),
        snapshot=Snapshot(row["body"], row["content_type"], row["encoding"], row["context"]),
        current=max(row["fetched"], row["confirmed"]) >= began,
        items=[parse(item["data"]) for item in items],
        earlier=[parse(item["earlier"] or item["data"]) for item in items],
        links=unpack_links(row["links"]),
    )
    size = len(row["body"]) + len(row["context"] or b"") + len(dump([page.link, *page.links]))
    return page, size + sum(len(one["data"]) + len(one["earlier"] or one["data"]) for one in items)


def newest(tx: Tx, dataset: int, page: str, limit: int) -> list[PageEntry]:
    """A page type's newest stored pages, good and failed, without their bodies."""
    sql = (
        "SELECT url AS id, final_url AS url, failed FROM snapshots"
        " WHERE dataset = ? AND page = ? AND failed = ? ORDER BY fetched DESC LIMIT ?"
    )
    return [
        row for failed in (0, 1) for row in tx.all(PageEntry, sql, dataset, page, failed, limit)
    ]


def count_unread(tx: Tx, dataset: int, run: int) -> dict[str, int]:
    """By page type, the number of pages of which a re-extraction had no stored copy."""
    rows = tx.all(
        _PageCount,
        f"SELECT u.page, COUNT(*) AS n FROM urls u WHERE {_CURRENT} AND u.fetched IS NOT NULL"
        " AND COALESCE(u.reason, '') NOT LIKE ?"
        " AND NOT EXISTS (SELECT 1 FROM snapshots s WHERE s.url = u.id AND s.run = ?)"
        " GROUP BY u.page",
        *(*_current(tx, dataset), "redirects to %", run),
    )
    return {row["page"]: row["n"] for row in rows}


def _current(tx: Tx, dataset: int) -> tuple[int, str, int, int]:
    complete = datasets.read(tx, dataset)["complete"]
    return dataset, _SITEMAP, complete, complete


def _items(tx: Tx, url: int, alarm: int | None) -> list[_PageItem]:
    """The items of a page, less those that were added during an alarm.

    `earlier` holds an item's values before its last change, if the site made that change. It is
    NULL if a new version of the rules did.
    """
    own = "FROM changes c WHERE c.dataset = i.dataset AND c.item = i.id"
    history = f"{own} ORDER BY c.seq DESC"
    return tx.all(
        _PageItem,
        f"SELECT i.data, (SELECT CASE WHEN c.version = (SELECT c.version {history}"
        f" LIMIT 1 OFFSET 1) THEN c.before END {history} LIMIT 1) AS earlier"
        f" FROM items i WHERE NOT EXISTS (SELECT 1 {own} AND c.change = 'added' AND c.run >= ?)"
        " AND i.missing <> ? AND i.url = ? ORDER BY i.id",
        *(alarm or 2**62, PAST, url),
    )
