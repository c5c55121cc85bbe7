"""Finds the URLs to offer to workers through Redis: the first ready one of each lane."""

from typing import NamedTuple, TypedDict

from crawlerhub.hub.db.database import Tx

_LANES = 256  # At most this many lanes of each run are offered at once.


class _RunOfTask(TypedDict):
    id: int
    task: str


class _FirstUrl(TypedDict):
    run: int
    host: str
    url: str
    wake: float


class Offer(NamedTuple):
    run: int
    host: str
    url: str
    since: float  # The lane has been waiting since this time.


def running(tx: Tx) -> dict[str, list[int]]:
    """The running runs, by task."""
    found: dict[str, list[int]] = {}
    for row in tx.all(
        _RunOfTask,
        "SELECT r.id, d.task FROM runs r JOIN datasets d ON d.id = r.dataset"
        " WHERE r.ended IS NULL AND r.state = 'running' AND r.leasing = 1",
    ):
        found.setdefault(row["task"], []).append(row["id"])
    return found


def ready(tx: Tx, runs: list[int], now: float) -> list[Offer]:
    sql = (
        "SELECT l.run, l.host, u.url, l.wake FROM lanes l CROSS JOIN urls u"
        " WHERE l.run = ? AND l.wake <= ? AND u.id = ("
        "SELECT q.url FROM queue q WHERE q.run = l.run AND q.host = l.host AND q.due = 0"
        " ORDER BY q.priority DESC, q.url LIMIT 1) ORDER BY l.wake LIMIT ?"
    )
    rows = (row for run in runs for row in tx.all(_FirstUrl, sql, run, now, _LANES))
    return [Offer(row["run"], row["host"], row["url"], row["wake"]) for row in rows]
