"""Counts what a full run has not read, and has therefore left as it was."""

from typing import TypedDict

from crawlerhub.hub.items import removal
from crawlerhub.hub.state.locked_run import LockedRun


class _StateCount(TypedDict):
    state: str
    n: int
    since: int


def count(run: LockedRun) -> None:
    """Note the URLs below unchanged watched pages, and the items that failures have left stale."""
    tx, progress = run.tx, run.progress
    if not removal.is_evidence(run):
        return
    below = f"u.kept = {run.id} AND u.run < {run.id}"
    if progress.quiet:
        removal.keep_below_marked(run)
        sql = "SELECT state, COUNT(*) AS n, MIN(run) AS since FROM urls u WHERE dataset = ?"
        rows = tx.all(_StateCount, f"{sql} AND {below} GROUP BY state", run.dataset)
        progress.earlier = dict.fromkeys(progress.urls, 0) | {r["state"]: r["n"] for r in rows}
        progress.since = min((row["since"] for row in rows), default=None)
        below = "1 = 0"  # Those below a failed page cannot be told from these.
    progress.stale = 0
    if (progress.urls["failed"] or progress.urls["skipped"]) and not removal.has_only_new_items(
        run
    ):
        removal.keep_unread(run)
        progress.stale = tx.value(
            "SELECT COUNT(*) FROM items i JOIN urls u ON u.id = i.url WHERE i.dataset = ?"
            " AND u.removed = 0 AND u.gone = 0"
            f" AND ({below} OR (u.run >= ? AND u.state <> 'done'))",
            *(run.dataset, run.id),
        )
