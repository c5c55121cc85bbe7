"""Keeps the URLs that users have added, which seed every run."""

from typing import TypedDict

from crawlerhub.hub.db.columns import link_of, parse
from crawlerhub.hub.db.database import Tx, marks
from crawlerhub.hub.db.rows import LibraryUrl
from crawlerhub.hub.state import batches
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.url_library import discovery, queue
from crawlerhub.hub.url_library.discovery import Found
from crawlerhub.rules import Link, is_private, scope_host

_LARGE = ("url", "carry", "extra")


class _Entry(TypedDict):
    id: int
    host: str
    priority: int


def mark(
    tx: Tx, dataset: int, run: int | None, links: dict[str, Link]
) -> tuple[list[LibraryUrl], list[tuple[int, str, int]]]:
    """Mark links as added.

    Gives the known rows as they were, and queue entries for the new ones.
    """
    new = {key: Found(link) for key, link in links.items()}
    known = discovery.lookup(tx, dataset, sorted(new))  # In this order, the index is read once.
    rewritten = {}
    for row in known:
        link = new.pop(row["key"]).link
        rewritten[row["id"]] = Found(link._replace(carry=link.carry or parse(row["carry"])))
    discovery.rewrite(tx, rewritten)
    tx.run_among("UPDATE urls SET added = 1, removed = 0 WHERE id IN ({})", rewritten)
    return known, discovery.insert(tx, dataset, run, new, added=True)


def widen_scope(tx: Tx, dataset: int, urls: list[str]) -> None:
    """Let the URLs' hosts count as start hosts."""
    hosts = {scope_host(url): url for url in urls}
    sql = "INSERT INTO added_hosts VALUES (?, ?) ON CONFLICT DO NOTHING"
    tx.many(sql, [(dataset, host) for host in hosts])
    if any(is_private(url) for url in hosts.values()):
        tx.run("UPDATE datasets SET private = 1 WHERE id = ?", dataset)


def retype(run: LockedRun) -> bool:
    """Give added URLs whose page type has left the rule another type, where that is unambiguous."""
    tx, rule, dataset = run.tx, run.rule, run.dataset
    types = ["", *rule.pages]
    sql = f"{queue.LIBRARY} WHERE u.dataset = ? AND u.added = 1 AND u.page NOT IN ({marks(types)})"
    rows, more = batches.read(
        run, batches.ADDED_URLS, LibraryUrl, sql + " AND u.id", dataset, *types, large=_LARGE
    )
    links = {row["id"]: link_of(row) for row in rows}
    keys = {
        url: {page: rule.key(link._replace(page=page)) for page in rule.pages}
        for url, link in links.items()
    }
    others = discovery.lookup(tx, dataset, (k for own in keys.values() for k in own.values()))
    decided = {row["key"] for row in others if row["added"] or row["removed"]}
    moved, ended = {}, []
    for url, link in links.items():
        if not decided.isdisjoint(keys[url].values()):
            ended.append(url)
        elif page := rule.sure_page_for(link.url):
            moved[keys[url][page]] = link._replace(page=page)
            ended.append(url)
    mark(tx, dataset, None, moved)
    tx.run_among("UPDATE urls SET added = 0 WHERE id IN ({})", ended)
    return more


def enqueue(run: LockedRun) -> bool:
    """Queue a batch of the added URLs in a new run, leaving their rows as they are."""
    sql = (
        "SELECT id, host, priority FROM urls u WHERE dataset = ? AND added = 1"
        " AND NOT EXISTS (SELECT 1 FROM queue q WHERE q.url = u.id) AND id"
    )
    rows, more = batches.read(run, batches.ADDED_URLS, _Entry, sql, run.dataset, large=["host"])
    queue.enqueue(run, [(row["id"], row["host"], row["priority"]) for row in rows])
    return more
