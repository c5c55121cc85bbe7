"""Reads the URL library: lists, searches, and the history of one URL."""

from functools import partial
from typing import Any, TypedDict

from crawlerhub.hub.db import sized
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.queries.search import SearchResult, id_span, scan
from crawlerhub.hub.queries.search_text import SearchText
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.hub.url_library import discovery
from crawlerhub.protocol.calls import checked_url
from crawlerhub.protocol.messages import Url, UrlHistory, UrlState

_LONGEST_PATH = 200
_LARGE = ("url", "parent", "reason")
_URL = (
    "SELECT u.id, u.url, u.page, u.depth, u.added, u.fetched, COALESCE(q.run, u.run) AS run,"
    " CASE WHEN q.url IS NULL THEN u.state WHEN q.token IS NULL THEN 'pending' ELSE 'leased' END"
    " AS state, CASE WHEN q.url IS NULL THEN u.reason ELSE q.reason END AS reason,"
    " COALESCE(q.attempts, u.attempts) AS attempts, COALESCE(q.expiries, u.expiries) AS expiries,"
    " (SELECT p.url FROM urls p WHERE p.id = u.parent) AS parent"
)
_URLS = _URL + " FROM urls u LEFT JOIN queue q ON q.url = u.id"
_QUEUED = _URL + " FROM queue q CROSS JOIN urls u WHERE u.id = q.url AND q.run = ?"
_IN_STATE: dict[str | None, str] = {
    None: "1 = 1",
    "leased": "u.id IN (SELECT url FROM queue WHERE worker IS NOT NULL)",
    "queued": "q.url IS NOT NULL AND q.token IS NULL",
    **{s: f"u.state = '{s}' AND q.url IS NULL" for s in ("pending", "done", "failed", "skipped")},
}


class _ShownUrl(TypedDict):
    id: int
    url: str
    page: str
    state: UrlState
    reason: str | None
    attempts: int
    expiries: int
    depth: int
    added: int
    parent: str | None
    run: int | None
    fetched: float | None


class _Step(TypedDict):
    url: str
    parent: int | None


def listing(tx: Tx, dataset: int, state: UrlState | None, after: int, limit: int) -> list[Url]:
    """The URLs in a state, read from the queue or from the library, whichever has that state."""
    active = datasets.unfinished_run(tx, dataset)
    read = partial(sized.read, tx, _ShownUrl, limit=limit, large=_LARGE)
    if active and state in ("pending", "leased"):
        leased = "q.due > 0 AND q.token IS NOT NULL" if state == "leased" else "q.token IS NULL"
        sql = f"{_QUEUED} AND {leased} AND q.url > ? ORDER BY q.url"
        batch = read(sql, active["id"], after)
    elif state is None:
        sql = _URLS + " WHERE u.dataset = ? AND u.id > ? ORDER BY u.id"
        batch = read(sql, dataset, after)
    else:
        sql = _URLS + " WHERE u.dataset = ? AND u.state = ? AND q.url IS NULL AND u.id > ?"
        batch = read(sql + " ORDER BY u.id", dataset, state, after)
    return [_url_of(row) for row in batch.rows]


def search(tx: Tx, dataset: int, state: str | None, text: str, after: int) -> SearchResult[Url]:
    """URLs in a state, with the text in their address or their reason."""
    span = id_span(tx, "urls", "id", "dataset", dataset)
    if state == "pending" and (run := datasets.unfinished_run(tx, dataset)):
        state, span = "queued", id_span(tx, "queue", "url", "run", run["id"])
    sql, given = f"{_URLS} WHERE u.dataset = ? AND {_IN_STATE[state]}", list[Any]([dataset])
    sought = SearchText(text)
    if text:
        in_url, patterns = sought.condition("u.url")
        in_reason, _ = sought.condition("COALESCE(q.reason, u.reason)")
        sql, given = f"{sql} AND ({in_url} OR {in_reason})", given + patterns * 2

    def take(row: _ShownUrl) -> Url | None:
        return _url_of(row) if sought.is_in([row["url"], row["reason"]]) else None

    return scan(tx, _ShownUrl, sql, given, "u.id", span, after, take, _LARGE)


def history(context: HubContext, tx: Tx, dataset: int, url: str) -> UrlHistory:
    rule = context.rule_of(tx, datasets.read(tx, dataset))
    known = discovery.rows_for(tx, dataset, rule, [url])
    if not known:
        added = partial(datasets.has_added_host, tx, dataset)
        return UrlHistory(
            [], [], rule.refusal(checked_url(url), added) or _sampled(tx, dataset, url)
        )
    rows = tx.among(
        _ShownUrl, _URLS + " WHERE u.id IN ({}) ORDER BY u.id", (row["id"] for row in known)
    )
    path: dict[int, str] = {}
    step: int | None = rows[0]["id"]
    while step is not None and step not in path and len(path) < _LONGEST_PATH:
        if (row := tx.one(_Step, "SELECT url, parent FROM urls WHERE id = ?", step)) is None:
            break  # Retention has deleted the parent.
        path[step], step = row["url"], row["parent"]
    return UrlHistory([_url_of(row) for row in rows], list(path.values())[::-1], None)


def _sampled(tx: Tx, dataset: int, url: str) -> str | None:
    """Why the latest run kept a link out, if it is among the run's samples.

    A reason such as `max_depth` depends on the path to the link, and is recorded nowhere else.
    """
    latest = datasets.latest_run(tx, dataset)
    stats = (RunProgress.parse(latest["book"]) if latest else RunProgress()).stats
    return next((why for why in stats.outside if url in stats.samples.get(why, ())), None)


def _url_of(row: _ShownUrl) -> Url:
    columns: dict[str, Any] = {**row, "added": bool(row["added"])}
    return Url(**columns)
