"""Keeps the rules folder in step with a rename or a delete, even if its process is killed.

The transaction that changes the task also records what must happen to its files. That is done right
after, or else by the next process that opens the hub.
"""

from functools import partial
from pathlib import Path
from typing import TypedDict

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.state.context import HubContext
from crawlerhub.rules import Bundle
from crawlerhub.rules.files.moves import Move

# An import may have read a file just before it went. A move is remembered this many seconds for it.
_REMEMBERED = 30


class _MoveRow(TypedDict):
    source: str
    target: str | None
    digest: str
    done: float | None


def record(tx: Tx, task: str, moves: list[Move]) -> None:
    for source, target, digest in moves:
        tx.run("DELETE FROM file_moves WHERE source = ?", str(source))
        sql = "INSERT INTO file_moves (source, target, digest, task) VALUES (?, ?, ?, ?)"
        tx.run(sql, str(source), target and str(target), digest, task)


def finish(context: HubContext) -> None:
    """Carry out the recorded moves. A StorageError leaves its move for another time."""
    sql = "SELECT source FROM file_moves WHERE done IS NULL"
    for source in context.database.read(lambda tx: tx.column(sql)):
        context.database.write(partial(_carry_out, source, context.clock()))


def _carry_out(source: str, now: float, tx: Tx) -> None:
    """The row's lock keeps two processes from doing so at once."""
    sql = "UPDATE file_moves SET done = ? WHERE source = ? AND done IS NULL RETURNING *"
    if row := tx.one(_MoveRow, sql, now, source):
        Move(
            Path(source), Path(row["target"]) if row["target"] else None, row["digest"]
        ).carry_out()
    tx.run("DELETE FROM file_moves WHERE done < ?", now - _REMEMBERED)


def refuse_gone(tx: Tx, bundle: Bundle, now: float) -> None:
    """Raise NotFoundError for a file that has gone or is going, whose task must not come back."""
    sql = "SELECT * FROM file_moves WHERE task = ? AND COALESCE(done, ?) > ?"
    for row in tx.all(_MoveRow, sql, bundle.task, now, now - _REMEMBERED):
        source = Path(row["source"])
        if source.name == bundle.main and (row["done"] is None or not source.exists()):
            fate = "renamed" if row["target"] else "deleted"
            raise NotFoundError(f"{bundle.task} has been {fate}, and {source} goes with it.")
