"""Ends a drift alarm, by storing re-extracted pages or by accepting the new values."""

from crawlerhub.errors import UsageError
from crawlerhub.hub.calls import runs
from crawlerhub.hub.db.columns import pack_links, signature
from crawlerhub.hub.db.database import Tx, marks
from crawlerhub.hub.db.rows import ItemRow, UrlRow
from crawlerhub.hub.drift import acceptance, alarms, measures, removal_alarms
from crawlerhub.hub.items import removal, store
from crawlerhub.hub.queries import runs as run_queries
from crawlerhub.hub.queries.pages import count_unread
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.protocol.drift import Accepted
from crawlerhub.protocol.messages import Reextracted, ReextractedPage


class _StoredUrl(UrlRow):
    failed: int
    stored: float


def accept(context: HubContext, tx: Tx, dataset: int, names: list[str] | None) -> Accepted:
    locked, latest = datasets.lock(tx, dataset), datasets.latest_run(tx, dataset)
    if latest is None:
        return Accepted([])
    run = LockedRun(context, tx, locked, latest)
    accepted = acceptance.end_alarms(run, names)
    # A run that has missed its `expect` holds changes back too, with no alarm to name.
    overrules_failure = names is None and run.state == "failed"
    # An unfinished run needs nothing more here: it applies the held changes when it ends.
    if latest["ended"] is None or not (accepted.alarms or overrules_failure):
        return accepted
    before = dict(run.progress.stats.changes)
    _apply(run, accepted, by_name=names is not None)
    run.now = latest["ended"]
    run.save()
    counts = {name: n - before.get(name, 0) for name, n in run.progress.stats.changes.items()}
    accepted.changes = {name: number for name, number in counts.items() if number}
    return accepted


def _apply(run: LockedRun, accepted: Accepted, by_name: bool) -> None:
    """Apply as much of what was held back as the accepted alarms cover."""
    # A stopped run has not been checked, so it may hold losses that no alarm tells of.
    if accepted.standing or run.state == "stopped":
        if pages := {alarm.page for alarm in accepted.alarms if alarm.kind == "field"}:
            store.release_values(run, acceptance.Guard(run, accepted, only_named=True), pages)
        return
    store.release_values(run, acceptance.Guard(run, accepted, only_named=by_name))
    store.release_new_items(run)
    tx, later = run.tx, "SELECT 1 FROM runs WHERE dataset = ? AND id > ?"
    # Removal goes by the run that saw each URL last, so it is unsafe once a later run has polled.
    is_last = not tx.exists(later, run.dataset, run.id)
    if is_last and run.progress.urls["done"] and removal.is_evidence(run):
        removal.remove_if_complete(run)
        return
    named = {alarm.page: alarm.run for alarm in accepted.alarms if alarm.is_removal}
    for one in removal_alarms.read(tx, run.dataset):
        # A full run that has ended early may have lost more than the alarm has counted.
        counted = max(one.evidence, named.get(one.page, 0))
        is_recent = not tx.exists(later + " AND partial = 0 AND idle = 0", run.dataset, counted)
        if one.page in named and is_recent:
            removal.remove_type(run, one.page, one.evidence)


def reextract(
    context: HubContext,
    tx: Tx,
    dataset: int,
    pages: list[ReextractedPage],
    run_id: int | None,
    last: bool,
) -> Reextracted:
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
    unread = count_unread(tx, dataset, run.id) if last else {}
    if last:
        _conclude(run, unread)
    run.save()
    return Reextracted(run_queries.get(tx, run.id), sum(unread.values()))


def _open_run(context: HubContext, tx: Tx, dataset: int, run_id: int | None) -> LockedRun:
    """The re-extraction's run.

    It is partial, and ended from the start so that no worker joins it.
    """
    locked = datasets.lock(tx, dataset)
    if busy := datasets.unfinished_run(tx, dataset):
        raise UsageError(
            f"Run {busy['id']} of {locked['task']} is unfinished. "
            f"Let it end, or run: crawlerhub stop {locked['task']}"
        )
    if run_id is None:
        run = runs.create(context, tx, dataset, partial=True)
        run.state, run.progress.stored = "finished", True
        return run
    row = datasets.run_row(tx, run_id)
    if row["dataset"] != dataset or not row["partial"]:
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
        "UPDATE urls SET signature = ?, links = ?, fetched = COALESCE(fetched, ?) WHERE id = ?",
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


def _conclude(run: LockedRun, unread: dict[str, int]) -> None:
    tx, had_alarm = run.tx, bool(alarms.standing(run.tx, run.dataset))
    if run.progress.urls["failed"] and not run.progress.urls["done"]:
        causes = ", ".join(list(run.progress.stats.failed)[:3])
        run.state, run.reason = "failed", f"no stored page could be read: {causes}"
    if alarms.check(run, stored=True):
        return
    store.release(run)
    # After an alarm, a missing item may have moved to a page that is not stored, so the items of
    # types with such pages stay.
    staying = ["", *(unread if had_alarm else ()), *removal.never_removed(run.rule)]
    sql = (
        "SELECT i.* FROM items i JOIN snapshots s ON s.url = i.url WHERE i.dataset = ?"
        f" AND i.missing = 1 AND s.run = ? AND s.failed = 0 AND i.page NOT IN ({marks(staying)})"
        " AND i.id"
    )
    for rows in tx.scan(ItemRow, sql, run.dataset, run.id, *staying):
        removal.remove(run, rows)
