"""Takes links into the URL library: scope, depth and deduplication."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypedDict

from crawlerhub.hub.db.columns import dump, dump_some, parse, short_hash, unpack_links
from crawlerhub.hub.db.database import HasId, Tx
from crawlerhub.hub.db.rows import LibraryUrl
from crawlerhub.hub.state.context import SeenLink
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.url_library import queue
from crawlerhub.protocol.calls import checked_url
from crawlerhub.rules import Link, Rule, host_of
from crawlerhub.rules.scope import OTHER_HOST
from crawlerhub.rules.urls.link import lost_carry_note
from crawlerhub.rules.urls.userinfo import inherit_userinfo, split_userinfo

_MOST_KNOWN = 40_000
REMOVED = "removed from the library"
REPEATED_START = "start: dropped, as its URL is there already with other carried values"


class _StoredLinks(TypedDict):
    id: int
    depth: int
    extra: str | None
    links: bytes | None


class Found(NamedTuple):
    link: Link
    depth: int = 0
    parent: int | None = None  # Start URLs and added URLs have no parent.


class Source(NamedTuple):
    """A page with its outgoing links."""

    id: int
    depth: int
    links: list[Link]
    extra: str | None  # This is the column of the page's own row.


def seed(run: LockedRun, links: list[Link]) -> None:
    """Queue those of these start URLs that the run has not seen."""
    _admit(run, [Found(typed(run.rule, link)) for link in links])


def follow(run: LockedRun, sources: list[Source]) -> None:
    """Queue the links that are in scope and new to this run."""
    seen_links: dict[SeenLink, int] = {}
    while sources:
        found = [new for source in sources for new in _sift(run, source, seen_links)]
        # A list's next page goes before its entries, so that more links arrive before the queue is
        # empty.
        found.sort(key=lambda new: new.link.deeper)
        sources = _admit(run, found)
    known = run.context.known

    def remember() -> None:
        if len(known) + len(seen_links) > _MOST_KNOWN:
            known.clear()
        if len(seen_links) <= _MOST_KNOWN:
            known.update(seen_links)

    run.tx.on_commit.append(remember)


def stored_sources(tx: Tx, ids: Iterable[int]) -> list[Source]:
    rows = tx.among(
        _StoredLinks, "SELECT id, depth, extra, links FROM urls WHERE id IN ({}) ORDER BY id", ids
    )
    return [
        Source(row["id"], row["depth"], unpack_links(row["links"]), row["extra"]) for row in rows
    ]


def refusal(run: LockedRun, link: Link, depth: int) -> str | None:
    rule = run.rule
    reason = rule.refusal(link.url, run.has_added_host)
    if is_sitemap(link):
        # Only its host can keep a sitemap out, because `allow` and `deny` are meant for pages.
        return reason if reason == OTHER_HOST else None
    limit = rule.spec.scope.max_depth
    too_deep = "deeper than max_depth" if limit is not None and depth > limit else None
    return reason or too_deep


def is_sitemap(link: Link) -> bool:
    return bool(link.extra and link.extra.get("sitemap"))


def typed(rule: Rule, link: Link) -> Link:
    """The link as the library keeps it: with a page type, and with no password in its URL."""
    link = split_userinfo(link)
    if link.page or is_sitemap(link):
        return link
    return Link(link.url, rule.page_for(link.url), *link[2:])


def lookup(tx: Tx, dataset: int, keys: Iterable[str]) -> list[LibraryUrl]:
    return tx.by_keys(
        LibraryUrl, queue.LIBRARY + " WHERE u.dataset = ? AND u.key IN ({})", keys, dataset
    )


def insert(
    tx: Tx, dataset: int, run: int | None, found: dict[str, Found], added: bool = False
) -> list[tuple[int, str, int]]:
    """Make rows for new URLs. Gives each one's id, host and priority, for `queue.enqueue`."""
    columns = "host, key, page, run, added, url, carry, extra, priority, depth, parent"
    rows = [
        (host_of(new.link.url), key, new.link.page, run, int(added), *_columns(new))
        for key, new in found.items()
    ]
    if not rows:
        return []
    last = tx.insert("urls", dataset, columns, rows)
    sql = "SELECT id FROM urls WHERE dataset = ? AND id > ? ORDER BY id"
    ids = [row["id"] for row in tx.all(HasId, sql, dataset, last)]
    return [
        (url, row[0], new.link.priority)
        for url, row, new in zip(ids, rows, found.values(), strict=True)
    ]


def rewrite(tx: Tx, found: dict[int, Found]) -> None:
    """Give known URLs the values of the link that has led to them this time."""
    tx.many(
        "UPDATE urls SET url = ?, carry = ?, extra = ?, priority = ?, depth = ?, parent = ?"
        " WHERE id = ?",
        [(*_columns(new), url) for url, new in found.items()],
    )


def _columns(new: Found) -> tuple[str, str | None, str | None, int, int, int | None]:
    link = new.link
    return (link.url, dump_some(link.carry), dump_some(link.extra), link.priority, *new[1:])


def _sift(run: LockedRun, source: Source, seen_links: dict[SeenLink, int]) -> list[Found]:
    """Drop known links before they cost a lookup, and count those outside the scope."""
    known, run_id, version = run.context.known, run.id, run.version
    # Without `max_depth`, a shorter path to a known URL changes nothing, so depth is ignored.
    depth_counts = run.rule.spec.scope.max_depth is not None
    fragments_count = run.rule.spec.scope.keep_fragments
    userinfo, found = (parse(source.extra) or {}).get("userinfo"), []
    for link in source.links:
        depth, is_first = source.depth + link.deeper, True
        if link.extra is None:
            url = link.url if fragments_count else link.url.partition("#")[0]
            plain: SeenLink = (
                run_id,
                version,
                link.page,
                f"{userinfo}{url}" if userinfo else url,
                None,
            )
            # A known URL with other carried values must be looked up, to count what is lost.
            seen_link = (*plain[:4], short_hash(dump(link.carry))) if link.carry else plain
            level = depth * depth_counts
            if known.get(seen_link, level + 1) <= level:
                continue
            if seen_links.get(seen_link, level + 1) <= level:
                continue
            if link.carry:
                is_first = seen_links.get(plain, known.get(plain, level + 1)) > level
                seen_links |= {plain: level} if is_first else {}
            seen_links[seen_link] = level
        if reason := refusal(run, link, depth):
            if is_first:
                run.progress.note(run.progress.stats.outside, reason, split_userinfo(link).url)
            # `deny` may have matched only the fragment, so the URL must be checked again with
            # another.
            if link.extra is None and url != link.url:
                del seen_links[seen_link]
                seen_links.pop(plain, None)
        else:
            found.append(Found(inherit_userinfo(typed(run.rule, link), userinfo), depth, source.id))
    return found


def _admit(run: LockedRun, found: list[Found]) -> list[Source]:
    """Queue the links that are new to this run.

    Gives the finished pages that a shorter path has now reached, because their links may have come
    within `max_depth`.
    """
    tx, rule = run.tx, run.rule
    new: dict[str, Found] = {}
    carrying: list[tuple[str, Found]] = []
    for one in found:
        first = new.setdefault(key := rule.key(one.link), one)
        if one.link.carry:
            carrying.append((key, one))
        if one.depth < first.depth:
            new[key] = first._replace(depth=one.depth, parent=one.parent)
    returning: dict[int, Found] = {}
    due: list[LibraryUrl] = []
    raised = []
    kept = {key: new[key].link.carry for key, _ in carrying}
    for row in lookup(tx, run.dataset, list(new)):
        one = new.pop(row["key"])
        if row["removed"]:
            run.progress.note(run.progress.stats.outside, REMOVED, one.link.url)
            kept.pop(row["key"], None)
        elif row["queued"] is not None or run.has_seen(row):
            kept[row["key"]] = parse(row["carry"])
            if one.depth < row["depth"] and rule.spec.scope.max_depth is not None:
                raised.append((one, row))
        elif not run.partial:
            returning[row["id"]] = one
            due.append({**row, "priority": one.link.priority})
    _note_lost_carry(run, carrying, kept)
    rewrite(tx, returning)
    queue.requeue(run, due)
    queue.enqueue(run, insert(tx, run.dataset, run.id, new))
    tx.many(
        "UPDATE urls SET depth = ?, parent = ? WHERE id = ?",
        [(one.depth, one.parent, row["id"]) for one, row in raised],
    )
    return stored_sources(tx, (row["id"] for _, row in raised if row["state"] == "done"))


def _note_lost_carry(run: LockedRun, found: list[tuple[str, Found]], kept: dict[str, Any]) -> None:
    """`kept` has, by key, the carried values with which each page is read."""
    for key, (link, _, parent) in found:
        if kept.get(key, link.carry) == link.carry:
            continue
        # Stored values have been through JSON, so all are compared in that form.
        carry, other = parse(dump([link.carry, kept[key]]))
        if note := lost_carry_note(link._replace(carry=carry), other):
            run.progress.note(
                run.progress.stats.notes, note if parent else REPEATED_START, link.url
            )


def rows_for(tx: Tx, dataset: int, rule: Rule, urls: list[str]) -> list[LibraryUrl]:
    """Every row for these URLs, whatever its page type or request."""
    urls = [checked_url(url) for url in urls]
    urls += [split_userinfo(Link(url, "")).url for url in urls if "@" in url]
    sql = "SELECT DISTINCT page FROM urls WHERE dataset = ? AND added = 1 AND state = 'skipped'"
    # Added URLs may have a page type that has left the rule.
    pages = {*rule.pages, *tx.column(sql, dataset)}
    keys = [rule.key(Link(url, page)) for url in urls for page in sorted(pages)]
    special = tx.among(
        LibraryUrl,
        queue.LIBRARY + " WHERE u.dataset = ? AND u.extra IS NOT NULL"
        " AND substr(u.url, 1, 500) IN ({})",
        {url[:500] for url in urls},
        dataset,
    )
    wanted = set(urls)
    rows = lookup(tx, dataset, keys) + [row for row in special if row["url"] in wanted]
    return list({row["id"]: row for row in rows}.values())
