"""Removes items, where a complete run gives evidence that they have gone."""

import math
from collections.abc import Sequence

from crawlerhub.hub.db.database import CHUNK, marks
from crawlerhub.hub.db.rows import ItemColumns
from crawlerhub.hub.items import history
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.url_library import discovery, queue
from crawlerhub.rules import Rule

# `items.missing` has this value once a complete run has kept an item that its page no longer gives.
# Such an item is history: no later run has lost it.
PAST = 2


class _GoneItem(ItemColumns):
    id: int
    url: int
    missing: int


def never_removed(rule: Rule) -> list[str]:
    return [name for name, page in rule.pages.items() if page.removal == "never"]


def lasting(rule: Rule) -> list[str]:
    """The page types whose items no crawl removes."""
    once = [name for name, page in rule.pages.items() if page.revisit == math.inf]
    return once + never_removed(rule)


def linked_keys(run: LockedRun, urls: list[int]) -> set[str]:
    """The keys of the URLs to which these pages last linked."""
    return {
        run.rule.key(discovery.typed(run.rule, link))
        for source in discovery.stored_sources(run.tx, urls)
        for link in source.links
    }


def keep_below_marked(run: LockedRun) -> None:
    """Protect the items of pages that the run missed only because a page above was not read.

    A page that failed, was skipped, or was watched and unchanged has minus the run's id in `kept`.
    This follows the stored links down from there, and sets `kept` to the run's id on the way.
    """
    tx, run_id, dataset = run.tx, run.id, run.dataset
    sql = f"SELECT id FROM urls WHERE dataset = ? AND kept < 0 AND kept = ? LIMIT {CHUNK}"
    while ids := tx.column(sql, dataset, -run_id):
        tx.run_among("UPDATE urls SET kept = ? WHERE id IN ({})", ids, run_id)
        tx.run_among(
            "UPDATE urls SET kept = ? WHERE dataset = ? AND run < ? AND kept <> ? AND removed = 0"
            " AND key IN ({})",
            linked_keys(run, ids),
            *(-run_id, dataset, run_id, run_id),
        )


def keep_unread(run: LockedRun) -> None:
    """Protect the items at and below the pages that failed or were skipped."""
    run.tx.run(
        "UPDATE urls SET kept = ? WHERE dataset = ? AND state IN ('failed', 'skipped')"
        " AND run = ? AND removed = 0",
        *(-run.id, run.dataset, run.id),
    )
    keep_below_marked(run)


def is_evidence(run: LockedRun) -> bool:
    """Whether a run has tried to reach every page."""
    return not run.partial and queue.CAPPED not in run.progress.stats.skipped


def has_only_new_items(run: LockedRun) -> bool:
    return run.items == run.progress.stats.changes.get("added", 0)


def has_gone(evidence: int) -> str:
    """The SQL condition that the item `i` of the URL `u` has gone, going by this run."""
    return (
        f"(u.removed = 1 OR (u.run < {evidence} AND ABS(u.kept) < {evidence})"
        f" OR (u.run >= {evidence} AND (u.gone = 1 OR (i.missing > 0 AND u.state = 'done'))))"
    )


def remove_if_complete(run: LockedRun) -> None:
    if not is_evidence(run):
        return
    tx, dataset = run.tx, run.dataset
    sql = "UPDATE datasets SET complete = ?, last_run = ? WHERE id = ?"
    tx.run(sql, run.id, run.started, dataset)
    # An accepted mass removal has been remembered for this moment.
    tx.run("DELETE FROM baselines WHERE dataset = ? AND kind = 'removal'", dataset)
    if has_only_new_items(run):
        return
    sql = "UPDATE items SET missing = ? WHERE dataset = ? AND missing = 1 AND page IN ({})"
    tx.run_among(sql, never_removed(run.rule), PAST, dataset)
    keep_unread(run)
    staying = ["", *lasting(run.rule)]
    _remove_gone(run, run.id, f"i.page NOT IN ({marks(staying)})", *staying)


def remove_type(run: LockedRun, page: str, evidence: int) -> None:
    """Remove the items of one type that had gone by the run `evidence`."""
    _remove_gone(run, evidence, "i.page = ?", page)


def _remove_gone(run: LockedRun, evidence: int, condition: str, *params: str) -> None:
    sql = (
        "SELECT i.id, i.page, i.key, i.version, i.data, i.url, i.missing FROM items i"
        f" JOIN urls u ON u.id = i.url WHERE i.dataset = ? AND {condition}"
        f" AND {has_gone(evidence)} AND i.id"
    )
    for rows in run.tx.scan(_GoneItem, sql, run.dataset, *params):
        remove(run, rows)


def remove(run: LockedRun, rows: Sequence[_GoneItem]) -> None:
    run.tx.run_among("DELETE FROM items WHERE id IN ({})", (row["id"] for row in rows))
    # The page is made due, so that it gives its items again even if it comes back unchanged.
    unlinked = {row["url"] for row in rows if not row["missing"]}
    run.tx.run_among("UPDATE urls SET signature = NULL WHERE id IN ({})", unlinked)
    entries = [
        history.Entry("removed", r["id"], r["page"], r["key"], r["version"], r["data"], r["data"])
        for r in rows
    ]
    history.record(run, entries)
