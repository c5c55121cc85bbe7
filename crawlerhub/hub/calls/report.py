"""Stores workers' reports: each page's items, links and outcome together."""

from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from typing import TypedDict

from crawlerhub.hub.calls.runs import close
from crawlerhub.hub.db.columns import line, link_of, pack_links, signature
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import LibraryUrl, QueuedUrl
from crawlerhub.hub.drift import measures
from crawlerhub.hub.items import same_pages, store, stored_pages
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.url_library import discovery, queue, refusals
from crawlerhub.hub.url_library.politeness import Host
from crawlerhub.hub.url_library.queue import Ending
from crawlerhub.protocol.messages import TRAP, TRAP_LINKS, Report
from crawlerhub.rules import Link
from crawlerhub.rules.urls.parsing import MAX_URL_LENGTH

_LONGEST_BACK_OFF = 300
_DEFERRAL = 1.0
# A page that keeps failing waits this many seconds, so that not every poll tries it.
_POLL_RETRY = 600
_RESULT_GONE = "its items have changed in the hub since it was leased"


class _UrlDataset(TypedDict):
    url: int
    dataset: int | None  # None if its run has been deleted.


class _ReportedUrl(QueuedUrl):
    parent_digest: str | None
    parent_echoes: int | None
    parent_hops: int


def store_reports(context: HubContext, worker: str, reports: list[Report]) -> list[bool]:
    """Store the reports, in one transaction for each dataset, and say which were accepted."""
    # A join would let PostgreSQL begin with the runs, and go through all that they have queued.
    of_run = "SELECT dataset FROM runs WHERE id = q.run"
    sql = f"SELECT url, ({of_run}) AS dataset FROM queue q WHERE url IN ({{}})"
    urls = [queue.url_of(one.token) for one in reports]
    found = context.database.read(lambda tx: tx.among(_UrlDataset, sql, urls))
    dataset_of = {row["url"]: row["dataset"] for row in found if row["dataset"]}
    batches: dict[int, dict[str, Report]] = defaultdict(dict)
    for url, one in zip(urls, reports, strict=True):
        if url in dataset_of:
            batches[dataset_of[url]].setdefault(one.token, one)
    stored: set[str] = set()
    for dataset, batch in batches.items():
        stored |= context.database.write(partial(_store, context, dataset, worker, batch))
    results = []
    for one in reports:
        results.append(one.token in stored)
        stored.discard(one.token)
    return results


def _store(
    context: HubContext, dataset: int, worker: str, reports: dict[str, Report], tx: Tx
) -> set[str]:
    run = LockedRun.open_unless_ending(context, tx, dataset)
    if run is None:
        return set()
    rows = tx.among(
        _ReportedUrl,
        f"SELECT {queue.COLUMNS}, p.digest AS parent_digest, p.echoes AS parent_echoes,"
        " CASE WHEN p.fetched >= ? THEN p.hops ELSE 0 END AS parent_hops"
        " FROM queue q JOIN urls u ON u.id = q.url LEFT JOIN urls p ON p.id = u.parent"
        " WHERE q.url IN ({})",
        {queue.url_of(token) for token in reports},
        run.started,
    )
    leased = {queue.token(row["id"], row["token"]): row for row in rows if row["token"]}
    pages = [(leased[token], one) for token, one in reports.items() if token in leased]
    if pages:
        pages = _with_stored_results(run, pages)
        _Batch(run).store(pages)
        _update_hosts(run, pages)
        _tick(run, [one for _, one in pages])
        tx.run("UPDATE workers SET pages = pages + ? WHERE id = ?", len(pages), worker)
        close(run)
    return {one.token for _, one in pages}


def _with_stored_results(
    run: LockedRun, pages: list[tuple[_ReportedUrl, Report]]
) -> list[tuple[_ReportedUrl, Report]]:
    """Fill in the reports of pages that are the same. One whose result has gone is leased again."""
    same = [(row, one) for row, one in pages if one.same and one.outcome == "done"]
    whole = same_pages.rebuilt(run.tx, same)
    for row, one in same:
        if row["id"] not in whole:
            whole[row["id"]] = replace(one, outcome="deferred", reason=_RESULT_GONE)
    return [(row, whole.get(row["id"], one)) for row, one in pages]


def _update_hosts(run: LockedRun, pages: list[tuple[_ReportedUrl, Report]]) -> None:
    by_host: dict[str, list[tuple[_ReportedUrl, Report]]] = defaultdict(list)
    for row, one in pages:
        by_host[row["host"]].append((row, one))
    names = sorted({*by_host, *(line(one.refused_by) for _, one in pages if one.refused_by)})
    hosts = {name: host for name in names if (host := Host.lock(run.tx, name, run.now, wait=True))}
    for name, host in hosts.items():
        if own := by_host.get(name):
            host.record_responses([(one, row["attempts"]) for row, one in own])
            refusals.record(run, host, own, hosts)
    for host in hosts.values():
        host.save()


def _tick(run: LockedRun, reports: list[Report]) -> None:
    """Add to the run's chart, which grows coarser as the run grows long."""
    age = run.now - run.started
    step = 1 if age < 600 else 60 if age < 86_400 else 3600
    errors = sum(one.outcome in ("retry", "failed", "deferred") for one in reports)
    run.tx.run(
        "INSERT INTO ticks VALUES (?, ?, ?, ?, ?) ON CONFLICT (run, at) DO UPDATE SET"
        " pages = ticks.pages + excluded.pages, items = ticks.items + excluded.items,"
        " errors = ticks.errors + excluded.errors",
        *(run.id, int(run.now // step * step), len(reports) - errors),
        *(sum(len(one.items) for one in reports), errors),
    )


def _repeats(row: _ReportedUrl, one: Report) -> int:
    same_text = one.digest and one.digest == row["parent_digest"]
    return (row["parent_echoes"] or 0) + 1 if same_text else 0


class _Batch:
    def __init__(self, run: LockedRun) -> None:
        self.run = run
        self._rule_of = cache(run.rule_of)
        self._endings: list[Ending] = []
        self._extracted: list[tuple[_ReportedUrl, Report]] = []
        # These pages were fetched, but their extraction failed.
        self._broken: list[tuple[_ReportedUrl, Report]] = []
        self._redirected: list[tuple[_ReportedUrl, Report, Link]] = []
        self._unchanged: list[int] = []
        self._quiet: list[int] = []

    def store(self, pages: list[tuple[_ReportedUrl, Report]]) -> None:
        run = self.run
        for row, one in pages:
            self._sort(row, one)
        run.progress.fetched += sum(end.state != "skipped" for end in self._endings)
        run.progress.eventful |= len(self._quiet) < len(self._endings)
        queue.settle(run, self._endings)
        for row, one, target in self._redirected:
            self._store_at_target(row, one, target)
        stored_pages.store(run, self._broken + self._extracted)
        sources = self._store_extracted() + self._keep_unchanged()
        discovery.follow(run, sources)

    def _sort(self, row: _ReportedUrl, one: Report) -> None:
        run, outcome = self.run, one.outcome
        rule = self._rule_of(row["version"])
        page = rule.pages.get(row["page"])
        retries = (rule.fetch_for(row["page"]) if page else rule.spec.fetch).retries
        if outcome == "deferred":
            queue.postpone(run, row, _DEFERRAL, one.reason, attempted=False)
            return
        if outcome == "retry" and row["attempts"] < retries:
            back_off = min(2 ** row["attempts"], _LONGEST_BACK_OFF)
            queue.postpone(run, row, back_off, one.reason, attempted=True)
            return
        run.progress.add_notes(one.notes, one.examples, row["url"])
        if outcome in ("retry", "failed"):
            self._fail(row, one)
        elif outcome == "skipped":
            reason = one.reason or "no reason given"
            self._endings.append(Ending(row, "skipped", reason, attempted=reason == TRAP))
        elif outcome in ("unchanged", "quiet"):
            watched = page is not None and page.watch is not None
            if not watched and self._target(row, one):
                self._succeed(row, one)
                return
            (self._quiet if watched else self._unchanged).append(row["id"])
            self._endings.append(Ending(row, "done", "unchanged", attempted=True))
        else:
            self._succeed(row, one)

    def _fail(self, row: _ReportedUrl, one: Report) -> None:
        run, again = self.run, None
        if one.outcome == "retry":
            again = run.now + (_POLL_RETRY if row["again"] else 0)
        gone = one.status in (404, 410)
        self._endings.append(
            Ending(row, "failed", one.reason or "no reason given", True, gone, again)
        )
        if one.snapshot:
            run.progress.tally(row["page"]).pages += 1
            self._broken.append((row, one))

    def _succeed(self, row: _ReportedUrl, one: Report) -> None:
        if _repeats(row, one) >= TRAP_LINKS:
            self._endings.append(Ending(row, "skipped", TRAP, attempted=True))
            return
        target = self._target(row, one)
        reason = f"redirects to {target.url}" if target else one.reason
        self._endings.append(Ending(row, "done", reason, attempted=True))
        if target:
            self._redirected.append((row, one, target))
        elif one.outcome == "done":
            self._extracted.append((row, one))

    def _target(self, row: _ReportedUrl, one: Report) -> Link | None:
        """The link to where a redirect has led, or None if that counts as the same URL."""
        if one.final_url is None:
            return None
        link = link_of(row)
        if (link.extra or {}).get("secrets"):
            return None
        target = link.answered_at(one.final_url)._replace(deeper=False)
        same = target.url == link.url or self.run.rule.key(target) == row["key"]
        return None if same else target

    def _store_at_target(self, row: _ReportedUrl, one: Report, link: Link) -> None:
        """Store a redirected page under its final URL.

        The first URL keeps only a link to that one.
        """
        run, tx = self.run, self.run.tx
        pointer = Report(one.token, "redirected", final_url=link.url, links=[link])
        self._extracted.append((row, replace(pointer, digest=one.digest, watched=one.watched)))
        if one.outcome == "redirected":
            return
        key, found = run.rule.key(link), discovery.Found(link, row["depth"], row["id"])
        known = discovery.lookup(tx, run.dataset, [key])
        unchanged = one.outcome == "unchanged"
        if unchanged and not (known and known[0]["signature"] == row["signature"]):
            return  # What the 304 vouches for has gone since the lease, so the link is followed.
        if not known:
            queue.enqueue(run, discovery.insert(tx, run.dataset, run.id, {key: found}))
        else:
            [old] = known
            done = old["queued"] is None and run.has_seen(old) and old["state"] == "done"
            if old["removed"] or (done and old["parent"] != row["id"]):
                return
            if not old["added"]:
                discovery.rewrite(tx, {old["id"]: found})
            queue.requeue(run, known)
        [target] = discovery.lookup(tx, run.dataset, [key])
        queue.settle(run, [Ending(target, "done", attempted=True)])
        if unchanged:
            self._unchanged.append(target["id"])
            return
        final: _ReportedUrl = {
            **target,
            "version": row["version"],
            "parent_digest": row["parent_digest"],
            "parent_echoes": row["parent_echoes"],
            "parent_hops": row["parent_hops"],
        }
        moved = None if target["url"] == link.url else link.url
        self._extracted.append((final, replace(one, final_url=moved)))

    def _store_extracted(self) -> list[discovery.Source]:
        run, updates, sources = self.run, [], []
        extracted: list[store.PageItems] = []
        same: list[store.PageItems] = []
        for row, one in self._extracted:
            if one.outcome == "done" and not (row["extra"] and discovery.is_sitemap(link_of(row))):
                tally = run.progress.tally(row["page"])
                tally.pages += 1
                tally.links += len(one.links)
                measures.count(run, row, one.items, one.links, one.filtered)
            first = row["fetched"] is None
            hops = row["parent_hops"] + 1 if first else 0
            run.progress.note_hops(hops, bool(one.items))
            texts = (one.etag, one.last_modified, one.digest, one.watched, one.checksum)
            updates.append(
                (
                    *(run.now, self._signature(row, one)),
                    one.final_url and line(one.final_url, MAX_URL_LENGTH),
                    *(text and line(text) for text in texts),
                    same_pages.remarks_of(one),
                    *(_repeats(row, one), hops, pack_links(one.links), row["id"]),
                )
            )
            (same if one.same else extracted).append(
                store.PageItems(row["id"], row["page"], row["version"], one.items, first)
            )
            sources.append(discovery.Source(row["id"], row["depth"], one.links, row["extra"]))
        run.tx.many(
            "UPDATE urls SET fetched = ?, signature = ?, final_url = ?, etag = ?,"
            " last_modified = ?, digest = ?, watched = ?, checksum = ?, remarks = ?, echoes = ?,"
            " hops = ?, links = ? WHERE id = ?",
            updates,
        )
        run.progress.stats.unchanged += len(same)
        store.confirm(run, same)
        store.store(run, extracted)
        return sources

    def _signature(self, row: _ReportedUrl, one: Report) -> str | None:
        """The page's signature, or None to leave it due.

        A watched page that is read twice in a run stays due, because the second time only its new
        links are followed, and the pages behind the others may have changed too.
        """
        if one.watched and (row["fetched"] or 0) > self.run.started:
            return None
        return signature(self._rule_of(row["version"]), row)

    def _keep_unchanged(self) -> list[discovery.Source]:
        run, tx = self.run, self.run.tx
        run.progress.stats.unchanged += len(self._unchanged) + len(self._quiet)
        run.progress.quiet += len(self._quiet)
        sql = "UPDATE urls SET fetched = ?, hops = 0 WHERE id IN ({})"
        tx.run_among(sql, self._unchanged, run.now)
        sql = "UPDATE urls SET fetched = ?, hops = 0, kept = ? WHERE id IN ({})"
        tx.run_among(sql, self._quiet, run.now, -run.id)
        if self._quiet:
            # An unchanged watched page has its links left alone, so failed URLs would never be
            # reached again. They are queued here instead.
            sql = queue.LIBRARY + " WHERE u.dataset = ? AND u.again <= ? AND u.run < ? LIMIT 1000"
            queue.requeue(run, tx.all(LibraryUrl, sql, run.dataset, run.now, run.id))
        return discovery.stored_sources(tx, self._unchanged)
