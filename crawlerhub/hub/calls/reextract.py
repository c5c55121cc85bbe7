"""Ends a drift alarm, by storing re-extracted pages or by accepting the new values."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from crawlerhub.errors import UsageError
from crawlerhub.hub.calls import runs
from crawlerhub.hub.calls.steps import ending
from crawlerhub.hub.db.columns import pack_links, signature
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import UrlRow
from crawlerhub.hub.drift import acceptance, measures, removal_alarms
from crawlerhub.hub.items import removal, store
from crawlerhub.hub.queries import runs as run_queries
from crawlerhub.hub.queries.pages import count_unread
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.protocol.drift import Accepted
from crawlerhub.protocol.messages import Reextracted, ReextractedPage


class _StoredUrl(UrlRow):
    failed: int
    stored: float


class Accepting(NamedTuple):
    """An `accept` whose changes are being applied as steps of a run."""

    accepted: Accepted
    run: int | None = None
    before: Mapping[str, int] = {}  # The run had made these changes by itself.

    def result(self, tx: Tx) -> Accepted:
        changes = run_queries.get(tx, self.run).stats.changes if self.run else {}
        counts = {name: n - self.before.get(name, 0) for name, n in changes.items()}
        return replace(self.accepted, changes={name: n for name, n in counts.items() if n})


def accept(context: HubContext, tx: Tx, dataset: int, names: list[str] | None) -> Accepting:
    locked, latest = datasets.lock(tx, dataset), datasets.latest_run(tx, dataset)
    if latest is None:
        return Accepting(Accepted([]))
    run = LockedRun(context, tx, locked, latest)
    accepted = acceptance.end_alarms(run, names)
    # A run that has missed its `expect` holds changes back too, with no alarm to name.
    overrules_failure = names is None and run.state == "failed"
    # An unfinished run needs nothing more here: it applies the held changes when it ends.
    if latest["ended"] is None or not (accepted.alarms or overrules_failure):
        return Accepting(accepted)
    before = dict(run.progress.stats.changes)
    run.begin_ending(run.state, run.reason, latest["ended"])
    _plan(run, accepted, by_name=names is not None)
    runs.close(run)
    return Accepting(accepted, run.id, before)


def _plan(run: LockedRun, accepted: Accepted, by_name: bool) -> None:
    """Plan to apply as much of what was held back as the accepted alarms cover."""
    fields = [[one.page, one.measure] for one in accepted.alarms if one.kind == "field"]
    # A stopped run has not been checked, so it may hold losses that no alarm tells of.
    if accepted.standing or run.state == "stopped":
        if fields:
            run.work.add("release_accepted", fields, True, sorted({page for page, _ in fields}))
        return
    run.work.add("release_accepted", fields, by_name, [])
    run.work.add("release_new_items")
    tx, later = run.tx, "SELECT 1 FROM runs WHERE dataset = ? AND id > ?"
    # Removal goes by the run that saw each URL last, so it is unsafe once a later run has polled.
    is_last = not tx.exists(later, run.dataset, run.id)
    if is_last and run.progress.urls["done"] and removal.is_evidence(run):
        ending.complete(run, has_kept_unread=False)
        return
    named = {alarm.page: alarm.run for alarm in accepted.alarms if alarm.is_removal}
    for one in removal_alarms.read(tx, run.dataset):
        # A full run that has ended early may have lost more than the alarm has counted.
        counted = max(one.evidence, named.get(one.page, 0))
        is_recent = not tx.exists(later + " AND partial = 0 AND idle = 0", run.dataset, counted)
        if one.page in named and is_recent:
            run.work.add("remove_type", one.page, one.evidence)


def reextract(
    context: HubContext,
    tx: Tx,
    dataset: int,
    pages: list[ReextractedPage],
    run_id: int | None,
    last: bool,
) -> int:
    """Store some pages, and give the id of the run."""
    run = _open_run(context, tx, dataset, run_id)
    sql = (
        "SELECT u.*, s.failed, s.fetched AS stored FROM snapshots s JOIN urls u ON u.id = s.url"
        " WHERE s.dataset = ? AND s.url IN ({})"
    )
    rows = {
        row["id"]: row for row in tx.among(_StoredUrl, sql, (page.id for page in pages), dataset)
    }
    # A page that was fetched again meanwhile is left out, because its items are newer than these.
    unchanged = {p.id: p for p in pages if p.id in rows and rows[p.id]["stored"] == p.fetched}
    if any(page.version != run.version for page in pages):
        raise UsageError(f"The rules of {run.task} have changed meanwhile. Start again.")
    _store(run, [(rows[url], page) for url, page in unchanged.items()])
    if last:
        _conclude(run)
    runs.close(run)
    return run.id


def result(tx: Tx, run: int, last: bool) -> Reextracted:
    unread = count_unread(tx, datasets.run_row(tx, run)["dataset"], run) if last else {}
    return Reextracted(run_queries.get(tx, run), sum(unread.values()))


def _open_run(context: HubContext, tx: Tx, dataset: int, run_id: int | None) -> LockedRun:
    """The re-extraction's run.

    It is partial, and ended from the start so that no worker joins it.
    """
    locked = datasets.lock(tx, dataset)
    if busy := LockedRun.open(context, tx, dataset):
        raise UsageError(
            f"Run {busy.id} of {locked['task']} is unfinished. "
            f"Let it end, or run: crawlerhub stop {locked['task']}"
        )
    if run_id is None:
        run = runs.create(context, tx, dataset, partial=True)
        run.state, run.progress.stored = "finished", True
        return run
    row = datasets.run_row(tx, run_id)
    if row["dataset"] != dataset or not RunProgress.parse(row["book"]).stored:
        raise UsageError(f"Run {run_id} is no re-extraction of {locked['task']}.")
    return LockedRun(context, tx, locked, row)


def _store(run: LockedRun, pages: list[tuple[_StoredUrl, ReextractedPage]]) -> None:
    tx, progress, extracted, updates = run.tx, run.progress, [], []
    for row, page in pages:
        progress.count("failed" if page.failure else "done", page.failure, row["url"])
        progress.add_notes(page.notes, page.examples, row["url"])
        # A page that failed before and still fails is not counted: failures are far more common
        # among stored pages than on the site, and would look like drift.
        progress.tally(row["page"]).pages += not (page.failure and row["failed"])
        if not page.failure:
            progress.tally(row["page"]).links += len(page.links)
            measures.count(run, row, page.items, page.links, None)
            extracted.append(
                store.PageItems(row["id"], row["page"], page.version, page.items, False)
            )
            updates.append((*_signature_and_links(run, row, page), row["stored"], row["id"]))
    tx.run_among("UPDATE snapshots SET run = ? WHERE url IN ({})", (p.id for _, p in pages), run.id)
    tx.run_among(
        "UPDATE snapshots SET failed = 0 WHERE url IN ({})", (one.url for one in extracted)
    )
    tx.many(
        "UPDATE urls SET signature = ?, links = ?, fetched = COALESCE(fetched, ?), checksum = NULL"
        " WHERE id = ?",
        updates,
    )
    recovered = [row for row, page in pages if row["failed"] and not page.failure]
    for row in recovered:
        if row["state"] == "failed" and progress.forget(run.id, row):
            progress.earlier["done"] += 1
    sql = "UPDATE urls SET state = 'done', reason = NULL WHERE state = 'failed' AND id IN ({})"
    tx.run_among(sql, (row["id"] for row in recovered))
    store.store(run, extracted)


def _signature_and_links(
    run: LockedRun, row: _StoredUrl, page: ReextractedPage
) -> tuple[str | None, bytes | None]:
    """The signature and links to store. A page without a signature keeps none, and so stays due."""
    if not page.lasting:
        return row["signature"], row["links"]
    return row["signature"] and signature(run.rule, row), pack_links(page.links)


def _conclude(run: LockedRun) -> None:
    if run.progress.urls["failed"] and not run.progress.urls["done"]:
        causes = ", ".join(list(run.progress.stats.failed)[:3])
        run.state, run.reason = "failed", f"no stored page could be read: {causes}"
    run.begin_ending(run.state, run.reason)
    run.work.add("compare")
