"""Reads runs: their state, their counts and their speed."""

from collections.abc import Mapping
from typing import NamedTuple

from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import DatasetRow, RunRow, TickRow
from crawlerhub.hub.drift import alarms
from crawlerhub.hub.state import datasets, versions
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.protocol.drift import Alarm
from crawlerhub.protocol.messages import Run, UrlState

_RATE_SECONDS = 15


class Tick(NamedTuple):
    at: int
    pages: int
    items: int
    errors: int


def get(tx: Tx, run: int) -> Run:
    return run_of(tx, datasets.run_row(tx, run))


def of_task(tx: Tx, task: str, limit: int) -> list[Run]:
    versions.current(tx, task)
    sql = "SELECT r.* FROM runs r JOIN datasets d ON d.id = r.dataset WHERE d.task = ? AND idle = 0"
    return [
        run_of(tx, row) for row in tx.all(RunRow, sql + " ORDER BY r.id DESC LIMIT ?", task, limit)
    ]


def of_dataset(tx: Tx, dataset: int, before: int, limit: int) -> list[Run]:
    sql = "SELECT * FROM runs WHERE dataset = ? AND idle = 0 AND id < ? ORDER BY id DESC LIMIT ?"
    return [run_of(tx, row) for row in tx.all(RunRow, sql, dataset, before, limit)]


def ticks(tx: Tx, run: int) -> list[Tick]:
    sql = "SELECT * FROM ticks WHERE run = ? ORDER BY at"
    return [
        Tick(row["at"], row["pages"], row["items"], row["errors"])
        for row in tx.all(TickRow, sql, run)
    ]


def defaulted(tx: Tx, run: int) -> dict[tuple[str, str], int]:
    """By page type and field, the items of a run that have only the field's default."""
    progress = RunProgress.parse(datasets.run_row(tx, run)["book"])
    return {
        (page, name): progress.gauges.get(page, {}).get(f"blank {name}", (0, 0))[1]
        for page, tally in progress.stats.types.items()
        for name in tally.filled
    }


def rate(tx: Tx, run: Run, now: float) -> float:
    """Pages a second: in the last few seconds, or over the whole run if it has ended."""
    if run.ended is not None:
        return (run.urls["done"] + run.urls["failed"]) / max(run.took(), 0.001)
    sql = "SELECT MAX(at) FROM ticks WHERE run = ? AND at <= ?"
    since = tx.value(sql, run.id, int(now) - _RATE_SECONDS) or int(run.started)
    pages = tx.value("SELECT SUM(pages) FROM ticks WHERE run = ? AND at >= ?", run.id, since)
    return float(pages or 0) / max(now - max(since, run.started), 1)


def run_of(tx: Tx, row: RunRow) -> Run:
    sql = "SELECT COUNT(*) FROM queue WHERE run = ? AND due > 0 AND token IS NOT NULL"
    leased = 0 if row["ended"] else tx.value(sql, row["id"])
    dataset, standing = datasets.read(tx, row["dataset"]), alarms.standing(tx, row["dataset"])
    return assemble(row, RunProgress.parse(row["book"]), dataset, leased, standing)


def assemble(
    row: RunRow, progress: RunProgress, dataset: DatasetRow, leased: int, standing: list[Alarm]
) -> Run:
    return Run(
        id=row["id"],
        task=dataset["task"],
        params=parse(dataset["params"]),
        state=row["state"],
        reason=row["reason"],
        partial=bool(row["partial"]),
        started=row["started"],
        ended=row["ended"],
        urls=url_counts(progress.urls, leased),
        items=dataset["items"],
        stats=progress.stats,
        alarms=[one.for_clients() for one in standing if one.run <= row["id"]],
        gap=progress.gap,
    )


def url_counts(urls: Mapping[str, int] = {}, leased: int = 0) -> dict[UrlState, int]:
    """Counts for every state, from those of a run's progress, in which leased URLs are pending."""
    return {
        "pending": urls.get("pending", 0) - leased,
        "leased": leased,
        "done": urls.get("done", 0),
        "failed": urls.get("failed", 0),
        "skipped": urls.get("skipped", 0),
    }
