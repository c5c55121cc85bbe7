"""Stored pages: a recent sample of each page type and of its failures, or all of them."""

from crawlerhub.hub.codec import line
from crawlerhub.hub.database import Row
from crawlerhub.hub.ledger import Ledger
from crawlerhub.protocol import Report

SAMPLE = 30


def wanted(ledger: Ledger, page: str) -> bool:
    archive, sampled = ledger.rule.spec.archive, ledger.book.sampled
    if archive != "sample" or sampled.get(page, 0) >= SAMPLE:
        return archive == "all"
    sampled[page] = sampled.get(page, 0) + 1
    return True


def store(ledger: Ledger, pages: list[tuple[Row, Report]]) -> None:
    """A page that is extracted again loses its older snapshot, which does not match its items."""
    tx, archive = ledger.tx, ledger.rule.spec.archive
    outdated = (
        row["id"]
        for row, report in pages
        if report.snapshot or (row["fetched"] and report.outcome == "done")
    )
    tx.among("DELETE FROM snapshots WHERE url IN ({})", outdated)
    # A page may fail, and then succeed as the end of a redirect in the same batch.
    latest = {row["id"]: (row, report) for row, report in pages}
    new = [
        (
            *(row["id"], ledger.dataset, row["page"], int(report.outcome != "done")),
            *(ledger.id, ledger.now, report.final_url or row["url"]),
            *(line(shot.content_type), shot.encoding and line(shot.encoding), shot.body),
        )
        for row, report in latest.values()
        if (shot := report.snapshot) and archive != "none"
    ]
    tx.many("INSERT INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", new)
    if archive == "sample":
        kind = "dataset = ? AND page = ? AND failed = ?"
        tx.many(
            f"DELETE FROM snapshots WHERE {kind} AND url NOT IN"
            f" (SELECT url FROM snapshots WHERE {kind} ORDER BY fetched DESC LIMIT {SAMPLE})",
            list({values[1:4] * 2 for values in new}),
        )
