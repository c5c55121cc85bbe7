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


def keep_below_marked(run: LockedRun) -> None:
    """Protect the items of pages that the run missed only because a page above was not read.

    A page that failed, was skipped, or was watched and unchanged has minus the run's id in `kept`.
    This follows the stored links down from there, and sets `kept` to the run's id on the way.
    """
    tx, run_id, dataset = run.tx, run.id, run.dataset
    sql = f"SELECT id FROM urls WHERE dataset = ? AND kept < 0 AND kept = ? LIMIT {CHUNK}"
    while ids := tx.column(sql, dataset, -run_id):
        tx.run_among("UPDATE urls SET kept = ? WHERE id IN ({})", ids, run_id)
        keys = {
            run.rule.key(discovery.typed(run.rule, link))
            for source in discovery.stored_sources(tx, ids)
            for link in source.links
        }
        tx.run_among(
            "UPDATE urls SET kept = ? WHERE dataset = ? AND run < ? AND kept <> ? AND removed = 0"
            " AND key IN ({})",
            keys,
            *(-run_id, dataset, run_id, run_id),
        )


def remove_if_complete(run: LockedRun) -> None:
    if run.partial or queue.CAPPED in run.progress.stats.skipped:
        return
    tx, run_id, dataset = run.tx, run.id, run.dataset
    sql = "UPDATE datasets SET complete = ?, last_run = ? WHERE id = ?"
    tx.run(sql, run_id, run.started, dataset)
    if run.items == run.progress.stats.changes.get("added", 0):
        return
    sql = "UPDATE items SET missing = ? WHERE dataset = ? AND missing = 1 AND page IN ({})"
    tx.run_among(sql, never_removed(run.rule), PAST, dataset)
    tx.run(
        "UPDATE urls SET kept = ? WHERE dataset = ? AND state IN ('failed', 'skipped')"
        " AND run = ? AND removed = 0",
        *(-run_id, dataset, run_id),
    )
    keep_below_marked(run)
    lasting = [name for name, page in run.rule.pages.items() if page.revisit == math.inf]
    lasting += never_removed(run.rule)
    sql = (
        "SELECT i.id, i.page, i.key, i.version, i.data, i.url, i.missing FROM items i"
        " JOIN urls u ON u.id = i.url WHERE i.dataset = ?"
        f" AND i.page NOT IN ({marks(['', *lasting])})"
        " AND (u.removed = 1 OR (u.run < ? AND u.kept <> ?)"
        " OR (u.run >= ? AND (u.gone = 1 OR (i.missing > 0 AND u.state = 'done')))) AND i.id"
    )
    for rows in tx.scan(_GoneItem, sql, dataset, "", *lasting, run_id, run_id, run_id):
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
