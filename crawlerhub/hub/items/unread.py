"""Counts what a full run has not read, and has therefore left as it was."""

from typing import TypedDict

from crawlerhub.hub.items import removal
from crawlerhub.hub.state.locked_run import LockedRun


class _StateCount(TypedDict):
    state: str
    n: int
    since: int


def count_earlier(run: LockedRun) -> None:
    """Note the URLs below unchanged watched pages, before those below failed ones are kept too."""
    progress = run.progress
    if removal.is_evidence(run) and progress.quiet:
        sql = "SELECT state, COUNT(*) AS n, MIN(run) AS since FROM urls u WHERE dataset = ?"
        rows = run.tx.all(_StateCount, f"{sql} AND {_kept(run)} GROUP BY state", run.dataset)
        progress.earlier = dict.fromkeys(progress.urls, 0) | {r["state"]: r["n"] for r in rows}
        progress.since = min((row["since"] for row in rows), default=None)


def count_stale(run: LockedRun) -> None:
    """Note the items that failures have left stale."""
    progress = run.progress
    if not removal.is_evidence(run):
        return
    has_unread = progress.urls["failed"] or progress.urls["skipped"]
    # URLs below a failed page cannot be told from those below an unchanged one.
    below = "1 = 0" if progress.quiet else _kept(run)
    progress.stale = 0
    if has_unread and not removal.has_only_new_items(run):
        progress.stale = run.tx.value(
            "SELECT COUNT(*) FROM items i JOIN urls u ON u.id = i.url WHERE i.dataset = ?"
            " AND u.removed = 0 AND u.gone = 0"
            f" AND ({below} OR (u.run >= ? AND u.state <> 'done'))",
            *(run.dataset, run.id),
        )


def _kept(run: LockedRun) -> str:
    return f"u.kept = {run.id} AND u.run < {run.id}"
