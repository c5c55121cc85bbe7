"""Keeps fetched pages: a recent sample of each page type and of its failures, or all of them."""

from collections.abc import Sequence
from typing import TypedDict

from crawlerhub.hub.db.columns import line
from crawlerhub.hub.db.rows import LibraryUrl
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.protocol.messages import Report

SAMPLE = 30


class _Links(TypedDict):
    id: int
    links: bytes | None


def wanted(run: LockedRun, row: LibraryUrl) -> bool:
    """Whether a lease should ask for a copy of its page.

    Pages that were fetched before have a quota of their own, since only they have last good values.
    They count against it when they arrive, as any of them may answer 304 and bring no copy.
    """
    archive, sampled, page = run.rule.spec.archive, run.progress.sampled, row["page"]
    if archive != "sample":
        return archive == "all"
    if row["fetched"]:
        return sampled.get(_known(page), 0) < SAMPLE
    sampled[page] = sampled.get(page, 0) + 1
    return sampled[page] + sampled.get(_known(page), 0) <= SAMPLE


def _known(page: str) -> str:
    return f"{page} again"


def _earlier_links(run: LockedRun, urls: list[int]) -> dict[int, bytes | None]:
    """The links that the pages had before this fetch or, during an alarm, before the alarm."""
    tx, sql = run.tx, "SELECT 1 FROM baselines WHERE dataset = ? AND alarm IS NOT NULL"
    links = "COALESCE(s.links, u.links)" if urls and tx.exists(sql, run.dataset) else "u.links"
    sql = f"SELECT u.id, {links} AS links FROM urls u LEFT JOIN snapshots s ON s.url = u.id"
    return {row["id"]: row["links"] for row in tx.among(_Links, sql + " WHERE u.id IN ({})", urls)}


def store(run: LockedRun, pages: Sequence[tuple[LibraryUrl, Report]]) -> None:
    """Store the copies that reports bring.

    A page that is extracted again loses its older copy, which no longer matches its items.
    """
    tx, archive = run.tx, run.rule.spec.archive
    known = [row for row, report in pages if report.snapshot and row["fetched"]]
    for name in (_known(row["page"]) for row in known):
        run.progress.sampled[name] = run.progress.sampled.get(name, 0) + 1
    earlier = _earlier_links(run, [row["id"] for row in known])
    outdated = (
        row["id"]
        for row, report in pages
        if report.snapshot or (row["fetched"] and report.outcome == "done")
    )
    tx.run_among("DELETE FROM snapshots WHERE url IN ({})", outdated)
    # Only the last report counts: a page may fail, and then succeed as the end of a redirect in the
    # same batch.
    latest = {row["id"]: (row, report) for row, report in pages}
    new = [
        (
            *(row["id"], run.dataset, row["page"], int(report.outcome != "done")),
            *(run.id, run.now, report.final_url or row["url"]),
            *(line(shot.content_type), shot.encoding and line(shot.encoding), shot.body),
            *(earlier.get(row["id"]), shot.context),
        )
        for row, report in latest.values()
        if (shot := report.snapshot) and archive != "none"
    ]
    tx.many("INSERT INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", new)
    if archive == "sample":
        kind = "dataset = ? AND page = ? AND failed = ?"
        tx.many(
            f"DELETE FROM snapshots WHERE {kind} AND url NOT IN"
            f" (SELECT url FROM snapshots WHERE {kind} ORDER BY fetched DESC LIMIT {SAMPLE})",
            list({values[1:4] * 2 for values in new}),
        )
