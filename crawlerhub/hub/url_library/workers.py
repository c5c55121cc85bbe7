"""Workers: who is alive, and which leases each still holds."""

import os
from typing import TypedDict

from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import WorkerRow
from crawlerhub.hub.url_library.politeness import Host
from crawlerhub.hub.url_library.queue import SUSPECT, token
from crawlerhub.protocol.messages import Ask, WorkerStatus, this_machine

_SEEN_EVERY = 2.0


class _Leased(TypedDict):
    url: int
    token: str
    host: str
    due: float
    expiries: int
    state: str
    rest_until: float


class _Started(TypedDict):
    host: str


class _WorkerWithLeases(WorkerRow):
    leases: int


def check_in(tx: Tx, ask: Ask, now: float, lease_seconds: float) -> tuple[list[str], bool]:
    """Renew what a worker holds and take back the rest.

    Gives the tokens that it should drop, and whether it holds a suspect URL.
    """
    worker, held = ask.worker, set(ask.held)
    _register(tx, ask, now, min(_SEEN_EVERY, lease_seconds / 3))
    leased = tx.all(
        _Leased,
        "SELECT q.url, q.token, q.host, q.due, q.expiries, r.state, h.rest_until FROM queue q"
        " JOIN runs r ON r.id = q.run JOIN hosts h ON h.name = q.host WHERE q.worker = ?",
        worker.id,
    )
    rows = {token(row["url"], row["token"]): row for row in leased}
    kept = {name: row for name, row in rows.items() if name in held}
    # A row stays locked while its page is stored, and the worker's other runs cannot wait for that.
    free = "SELECT url FROM queue WHERE worker = ? AND url IN ({})" + tx.skip_locked
    mine = f" WHERE url IN ({free})"
    dropped = (row["url"] for name, row in rows.items() if name not in held)
    tx.run_among(
        "UPDATE queue SET token = NULL, worker = NULL, due = ?" + mine, dropped, now, worker.id
    )
    ageing = (row["url"] for row in kept.values() if row["due"] < now + lease_seconds * 2 / 3)
    tx.run_among("UPDATE queue SET due = ?" + mine, ageing, now + lease_seconds, worker.id)
    started = (kept[name]["url"] for name in ask.started if name in kept)
    sql = f"UPDATE queue SET started = 1{mine} AND started = 0"
    news = tx.among(_Started, sql + " RETURNING host", started, worker.id)
    for name in sorted({row["host"] for row in news}):
        if host := Host.lock(tx, name, now, wait=True):
            host.record_start()
            host.save()
    live = {
        name for name, row in kept.items() if row["state"] == "running" and row["rest_until"] <= now
    }
    return sorted(held - live), any(row["expiries"] >= SUSPECT for row in kept.values())


def reap(tx: Tx, now: float, lease_seconds: float) -> None:
    """Forget silent workers. The leases of one that has died on this machine expire at once."""
    for row in tx.all(WorkerRow, "SELECT * FROM workers WHERE machine = ?", this_machine()):
        if is_dead(row["pid"]):
            tx.run("UPDATE queue SET due = ? WHERE worker = ?", now, row["id"])
            tx.run("DELETE FROM workers WHERE id = ?", row["id"])
    tx.run("DELETE FROM workers WHERE seen < ?", now - lease_seconds)


def is_alive(tx: Tx, worker: str) -> bool:
    return tx.exists("SELECT 1 FROM workers WHERE id = ?", worker)


def runs_taken(tx: Tx, now: float, lease_seconds: float) -> set[int | None]:
    """The runs that live workers are bound to. None stands for a worker that takes any."""
    return set(tx.column("SELECT DISTINCT run FROM workers WHERE seen >= ?", now - lease_seconds))


def listing(tx: Tx, now: float, lease_seconds: float) -> list[WorkerStatus]:
    rows = tx.all(
        _WorkerWithLeases,
        "SELECT w.*, (SELECT COUNT(*) FROM queue q WHERE q.worker = w.id) AS leases"
        " FROM workers w WHERE seen >= ? ORDER BY started",
        now - lease_seconds,
    )
    return [
        WorkerStatus(
            r["id"], r["machine"], r["pid"], r["started"], r["seen"], r["leases"], r["pages"]
        )
        for r in rows
    ]


def _register(tx: Tx, ask: Ask, now: float, every: float) -> None:
    worker = ask.worker
    if ask.leaving:
        tx.run("DELETE FROM workers WHERE id = ?", worker.id)
    elif abs((tx.value("SELECT seen FROM workers WHERE id = ?", worker.id) or 0) - now) > every:
        tx.run(
            "INSERT INTO workers (id, machine, pid, started, seen, run) VALUES (?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET seen = excluded.seen, run = excluded.run",
            *(worker.id, worker.machine, worker.pid, now, now, ask.run),
        )


def is_dead(pid: int) -> bool:
    # On Windows, signal 0 is Ctrl-C.
    if os.name != "posix":
        return False
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    except (PermissionError, OverflowError):
        pass
    return False
