"""Remembers renamed and deleted tasks, whose files may still be in other hubs' folders."""

import time
from typing import TypedDict

from crawlerhub.hub.db.columns import dump
from crawlerhub.hub.db.database import Tx

_MOST_TASKS, _MOST_DIGESTS = 10_000, 100


class RemovedTask(TypedDict):
    name: str
    successor: str | None
    digests: str
    at: float  # Files' times are compared with this, so it is by the machine's clock.


def record(tx: Tx, task: str, successor: str | None) -> None:
    """Call this while the task's versions are still there."""
    sql = "SELECT digest FROM versions WHERE task = ? ORDER BY number DESC LIMIT ?"
    digests = dump(tx.column(sql, task, _MOST_DIGESTS))
    tx.run("DELETE FROM removed_tasks WHERE name = ?", task)
    tx.run("INSERT INTO removed_tasks VALUES (?, ?, ?, ?)", task, successor, digests, time.time())
    tx.run("UPDATE rule_copies SET version = 0 WHERE task = ?", task)
    newest = f"SELECT name FROM removed_tasks ORDER BY at DESC LIMIT {_MOST_TASKS}"
    for name in tx.column(f"DELETE FROM removed_tasks WHERE name NOT IN ({newest}) RETURNING name"):
        sql = "DELETE FROM rule_copies WHERE task = ? AND task NOT IN (SELECT id FROM tasks)"
        tx.run(sql, name)


def find(tx: Tx, task: str) -> RemovedTask | None:
    """None if the task was never removed, or has been made again."""
    sql = "SELECT * FROM removed_tasks WHERE name = ?"
    return tx.one(RemovedTask, f"{sql} AND NOT EXISTS (SELECT 1 FROM tasks WHERE id = name)", task)
