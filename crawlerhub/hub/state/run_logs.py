"""A run's log: the warnings and errors of its workers, of which the first and the newest stay."""

import re
from typing import TypedDict

from crawlerhub.hub.db.columns import line
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.state import datasets
from crawlerhub.protocol.messages import LogEntry, LogLine
from crawlerhub.protocol.messages.logs import LONGEST_LINE, PART_BYTES, PART_LINES, Level

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_MOST_SKIPPED = 10**9


class _LogRow(TypedDict):
    id: int
    lines: int
    bytes: int


class _LineRow(TypedDict):
    number: int
    at: float
    worker: str
    level: Level
    source: str
    message: str
    url: str | None


def append(tx: Tx, run: int, worker: str, entries: list[LogEntry]) -> None:
    """Entries that were stored before, and those of a run that has gone, change nothing."""
    if not (entries and tx.exists("SELECT 1 FROM runs WHERE id = ?", run)):
        return
    # This locks the log, so that its lines become visible in the order of their numbers.
    [log] = tx.all(
        _LogRow,
        "INSERT INTO logs (run) VALUES (?)"
        " ON CONFLICT (run) DO UPDATE SET lines = logs.lines RETURNING *",
        run,
    )
    sql = "SELECT MAX(at) FROM log_lines WHERE log = ? AND worker = ?"
    stored_until = tx.value(sql, log["id"], worker) or 0
    number, size, rows = log["lines"], log["bytes"], []
    for entry in entries:
        if entry.at > stored_until:
            number += 1 + min(max(entry.skipped, 0), _MOST_SKIPPED)
            message = _UNSTORABLE.sub("\ufffd", entry.message[:LONGEST_LINE])
            source, url = line(entry.source, 100), entry.url and line(entry.url, 2000)
            rows.append(
                (log["id"], number, size, entry.at, worker, entry.level, source, message, url)
            )
            size += len(f"{message}{url or ''}".encode())
    tx.many("INSERT INTO log_lines VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    tx.run("UPDATE logs SET lines = ?, bytes = ? WHERE id = ?", number, size, log["id"])
    tx.run(
        "DELETE FROM log_lines WHERE log = ? AND (number > ? OR bytes >= ?)"
        " AND (number <= ? OR bytes < ?)",
        *(log["id"], PART_LINES, PART_BYTES, number - PART_LINES, size - PART_BYTES),
    )


def lines(tx: Tx, dataset: int, run: int | None, after: int) -> list[LogLine]:
    """Those of a run, or else of the dataset's latest."""
    if run is None:
        if (latest := datasets.latest_run(tx, dataset)) is None:
            return []
        run = latest["id"]
    rows = tx.all(
        _LineRow,
        "SELECT number, at, worker, level, source, message, url FROM log_lines"
        " WHERE log = (SELECT id FROM logs WHERE run = ?) AND number > ? ORDER BY number",
        *(run, after),
    )
    return [LogLine(run, **row) for row in rows]
