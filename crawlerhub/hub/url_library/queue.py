"""The queue: how URLs enter it, wait in it and leave it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict

from crawlerhub.hub.db.columns import line
from crawlerhub.hub.db.rows import LibraryUrl, QueuedUrl
from crawlerhub.hub.state import batches
from crawlerhub.hub.state.locked_run import LockedRun

# After this many expired leases, a URL is suspected of killing workers. A worker holds one suspect
# at a time, so further expiries fall only on the URL that causes them.
SUSPECT = 2
MOST_EXPIRIES = 5
CAPPED = "max_pages reached"

# These are the columns of a `QueuedUrl`.
COLUMNS = (
    "u.id, u.key, u.url, u.page, u.host, u.carry, u.extra, u.priority, u.depth, u.parent, u.run,"
    " u.added, u.removed, u.state, u.reason, u.again, u.fetched, u.signature, u.etag,"
    " u.last_modified, u.final_url, u.watched, u.checksum, q.run AS queued, q.version, q.token,"
    " COALESCE(q.attempts, 0) AS attempts, COALESCE(q.expiries, 0) AS expiries"
)
LIBRARY = f"SELECT {COLUMNS} FROM urls u LEFT JOIN queue q ON q.url = u.id"
# CROSS JOIN makes SQLite start from the queue.
QUEUED = f"SELECT {COLUMNS} FROM queue q CROSS JOIN urls u WHERE u.id = q.url"
_WAKE = (
    "INSERT INTO lanes (host, run, wake) VALUES (?, ?, ?)"
    " ON CONFLICT (host, run) DO UPDATE SET wake = excluded.wake WHERE lanes.wake IS NULL"
)


class _Promoted(TypedDict):
    url: int
    host: str
    expiries: int


class _Pending(TypedDict):
    id: int
    url: str


class Ending(NamedTuple):
    row: LibraryUrl
    state: str
    reason: str | None = None
    attempted: bool = False
    gone: bool = False
    again: float | None = None


def token(url: int, nonce: str) -> str:
    """A lease's token: its URL's id, and the random text in its row of the queue."""
    return f"{url}.{nonce}"


def url_of(token: str) -> int:
    """The URL's id in a token. Text that is no token gives 0, which no URL has."""
    number = token.partition(".")[0]
    return int(number) if number.isascii() and number.isdigit() and len(number) < 19 else 0


def enqueue(run: LockedRun, entries: Sequence[tuple[int, str, int]]) -> None:
    """Queue URLs that are not queued yet, each given as id, host and priority."""
    run.tx.many(
        "INSERT INTO queue (url, host, priority, run, version) VALUES (?, ?, ?, ?, ?)",
        [(*entry, run.id, run.version) for entry in entries],
    )
    run.progress.urls["pending"] += len(entries)
    _wake(run, (host for _, host, _ in entries))


def requeue(run: LockedRun, rows: Iterable[LibraryUrl]) -> int:
    """Make URLs of the library pending, even if this run has already dealt with them."""
    idle = [row for row in rows if row["queued"] is None]
    for row in idle:
        run.progress.forget(run.id, row)
    sql = "UPDATE urls SET state = 'pending', reason = NULL, run = ? WHERE id IN ({})"
    run.tx.run_among(sql, (row["id"] for row in idle), run.id)
    enqueue(run, [(row["id"], row["host"], row["priority"]) for row in idle])
    return len(idle)


def postpone(
    run: LockedRun, row: LibraryUrl, seconds: float, reason: str | None, attempted: bool
) -> None:
    run.tx.run(
        "UPDATE queue SET token = NULL, worker = NULL, due = ?, reason = ?,"
        " attempts = attempts + ? WHERE url = ?",
        run.now + seconds,
        reason and line(reason),
        int(attempted),
        row["id"],
    )


def settle(run: LockedRun, endings: Sequence[Ending]) -> None:
    """Take URLs out of the queue with their outcomes.

    One that is not done is due in the next run.
    """
    updates = []
    for row, state, reason, attempted, gone, again in endings:
        reason = reason and line(reason)
        run.progress.count(state, reason, row["url"])
        counts = (row["attempts"] + attempted, row["expiries"], int(gone))
        updates.append((state, reason, *counts, again, run.id, int(state == "done"), row["id"]))
    run.progress.urls["pending"] -= len(endings)
    if endings:
        run.progress.advanced = run.now
    run.tx.many(
        "UPDATE urls SET state = ?, reason = ?, attempts = ?, expiries = ?, gone = ?, again = ?,"
        " run = ?, signature = CASE WHEN ? = 1 THEN signature END WHERE id = ?",
        updates,
    )
    run.tx.run_among("DELETE FROM queue WHERE url IN ({})", (end.row["id"] for end in endings))


def promote(run: LockedRun) -> None:
    """Make ready the URLs whose back-off is over or whose lease has expired."""
    due = run.tx.all(
        _Promoted,
        "UPDATE queue SET due = 0, token = NULL, worker = NULL,"
        " expiries = expiries + CASE WHEN token IS NULL THEN 0 ELSE 1 END"
        " WHERE url IN (SELECT url FROM queue WHERE run = ? AND due > 0 AND due <= ? LIMIT ?)"
        " RETURNING url, host, expiries",
        *(run.id, run.now, batches.ROWS),
    )
    _wake(run, (row["host"] for row in due))
    exhausted = [row["url"] for row in due if row["expiries"] >= MOST_EXPIRIES]
    reason = f"its worker died or hung {MOST_EXPIRIES} times"
    rows = run.tx.among(QueuedUrl, QUEUED + " AND q.url IN ({})", exhausted)
    settle(run, [Ending(row, "failed", reason) for row in rows])


def cap(run: LockedRun) -> bool:
    """Skip a batch of what is pending, as the run has fetched its `max_pages`."""
    sql = "SELECT q.url AS id, u.url FROM queue q CROSS JOIN urls u WHERE u.id = q.url"
    sql += " AND q.run = ? AND q.url"
    rows, more = batches.read(run, batches.QUEUE, _Pending, sql, run.id, large=["url"])
    run.tx.run_among(
        "UPDATE urls SET state = 'skipped', reason = ?, run = ?, gone = 0 WHERE id IN ({})",
        (row["id"] for row in rows),
        *(CAPPED, run.id),
    )
    if rows:
        run.progress.count("skipped", CAPPED, rows[0]["url"], len(rows))
    run.progress.urls["pending"] -= len(rows)
    return more


def clear(run: LockedRun) -> bool:
    return batches.change(run, batches.QUEUE, "DELETE FROM queue WHERE run = ? AND url", run.id)[1]


def make_watched_due(run: LockedRun) -> bool:
    """Make due the watched pages of a run that ends early, as it has not followed all their links.

    Otherwise the next poll would find them unchanged, and stop there.
    """
    sql = (
        "UPDATE urls SET signature = NULL WHERE dataset = ? AND state = 'done' AND run = ?"
        " AND watched IS NOT NULL AND kept <> ? AND id"
    )
    return batches.change(run, batches.urls_in("done"), sql, run.dataset, run.id, -run.id)[1]


def _wake(run: LockedRun, hosts: Iterable[str]) -> None:
    lanes = [(host, run.id, run.now) for host in set(hosts)]
    run.tx.many(_WAKE, lanes)
