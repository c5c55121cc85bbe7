"""Removes items, where a complete run gives evidence that they have gone."""

import math

from crawlerhub.hub.db.database import HasId, marks
from crawlerhub.hub.db.rows import ItemColumns
from crawlerhub.hub.items import history
from crawlerhub.hub.state import batches
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.url_library import discovery, queue
from crawlerhub.rules import Rule

# `items.missing` has this value once a complete run has kept an item that its page no longer gives.
# Such an item is history: no later run has lost it.
PAST = 2
_PAGES_AT_ONCE = 8  # Each may be a sitemap with thousands of links.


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


def keep_below_marked(run: LockedRun) -> bool:
    """Protect the items of pages that the run missed only because a page above was not read.

    A page that failed, was skipped, or was watched and unchanged has minus the run's id in `kept`.
    This follows the stored links down from there, and sets `kept` to the run's id on the way.
    """
    tx, run_id, dataset = run.tx, run.id, run.dataset
    sql = "SELECT id FROM urls WHERE dataset = ? AND kept < 0 AND kept = ? LIMIT ?"
    below = "SELECT id FROM urls WHERE dataset = ? AND run < ? AND kept <> ? AND removed = 0"
    mark, room = "UPDATE urls SET kept = ? WHERE id IN ({})", batches.ROWS
    while room > 0 and (ids := tx.column(sql, dataset, -run_id, _PAGES_AT_ONCE)):
        tx.run_among(mark, ids, run_id)
        keys = linked_keys(run, ids)
        missed = tx.by_keys(HasId, below + " AND key IN ({})", keys, dataset, run_id, run_id)
        tx.run_among(mark, (row["id"] for row in missed), -run_id)
        room -= len(ids) + len(keys)
    return room <= 0


def mark_unread(run: LockedRun, state: str) -> bool:
    """Mark the pages that have failed, or those that were skipped, for `keep_below_marked`."""
    sql = "UPDATE urls SET kept = ? WHERE dataset = ? AND state = ? AND run = ? AND removed = 0"
    params = (-run.id, run.dataset, state, run.id)
    return batches.change(run, batches.urls_in(state), sql + " AND id", *params)[1]


def is_evidence(run: LockedRun) -> bool:
    """Whether a run has tried to reach every page."""
    progress = run.progress
    return not (run.partial or progress.unseeded or queue.CAPPED in progress.stats.skipped)


def has_only_new_items(run: LockedRun) -> bool:
    return run.items == run.progress.stats.changes.get("added", 0)


def has_gone(evidence: int) -> str:
    """The SQL condition that the item `i` of the URL `u` has gone, going by this run."""
    return (
        f"(u.removed = 1 OR (u.run < {evidence} AND ABS(u.kept) < {evidence})"
        f" OR (u.run >= {evidence} AND (u.gone = 1 OR (i.missing > 0 AND u.state = 'done'))))"
    )


def note_complete(run: LockedRun) -> None:
    sql = "UPDATE datasets SET complete = ?, last_run = ? WHERE id = ?"
    run.tx.run(sql, run.id, run.started, run.dataset)
    # An accepted mass removal has been remembered for this moment.
    run.tx.run("DELETE FROM baselines WHERE dataset = ? AND kind = 'removal'", run.dataset)


def mark_past(run: LockedRun) -> bool:
    if not (pages := never_removed(run.rule)):
        return False
    sql = "UPDATE items SET missing = ? WHERE dataset = ? AND missing = 1"
    sql += f" AND page IN ({marks(pages)}) AND id"
    return batches.change(run, batches.ITEMS, sql, PAST, run.dataset, *pages)[1]


def remove_gone(run: LockedRun) -> bool:
    staying = ["", *lasting(run.rule)]
    return _remove(run, f"i.page NOT IN ({marks(staying)}) AND {has_gone(run.id)}", *staying)


def remove_type(run: LockedRun, page: str, evidence: int) -> bool:
    """Remove the items of one type that had gone by the run `evidence`."""
    return _remove(run, f"i.page = ? AND {has_gone(evidence)}", page)


def remove_missing(run: LockedRun, spared: list[str]) -> bool:
    """Remove the items that re-extracted pages no longer give, but for those of some types."""
    staying = ["", *spared, *never_removed(run.rule)]
    read = f"SELECT 1 FROM snapshots s WHERE s.url = i.url AND s.run = {run.id} AND s.failed = 0"
    condition = f"i.missing = 1 AND i.page NOT IN ({marks(staying)}) AND EXISTS ({read})"
    return _remove(run, condition, *staying)


def _remove(run: LockedRun, condition: str, *params: str) -> bool:
    """Remove, from the next batch of items, those that meet a condition."""
    sql = (
        "SELECT i.id, i.page, i.key, i.version, i.data, i.url, i.missing FROM items i"
        f" CROSS JOIN urls u WHERE u.id = i.url AND i.dataset = ? AND {condition} AND i.id"
    )
    rows, more = batches.read(
        run, batches.ITEMS, _GoneItem, sql, run.dataset, *params, large=["data"]
    )
    run.tx.run_among("DELETE FROM items WHERE id IN ({})", (row["id"] for row in rows))
    # The page is made due, so that it gives its items again even if it comes back unchanged.
    unlinked = {row["url"] for row in rows if not row["missing"]}
    run.tx.run_among("UPDATE urls SET signature = NULL WHERE id IN ({})", unlinked)
    entries = [
        history.Entry("removed", r["id"], r["page"], r["key"], r["version"], r["data"], r["data"])
        for r in rows
    ]
    history.record(run, entries)
    return more
