"""Keeps the rules folder in step with a rename or a delete, even if its process is killed.

The transaction that changes the task also records what must happen to its files. That is done right
after, or else by the next process on that machine that opens the hub.
"""

import socket
from functools import partial
from pathlib import Path
from typing import TypedDict

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.files import rule_copies, rule_folders
from crawlerhub.rules import Bundle, RuleFolder
from crawlerhub.rules.files.moves import Move
from crawlerhub.rules.files.place import Place

# An import may have read a file just before it went. A move is remembered this many seconds for it.
_REMEMBERED = 30


class _MoveRow(TypedDict):
    source: str
    target: str | None
    digest: str
    task: str
    done: float | None


def record(tx: Tx, task: str, moves: list[Move]) -> None:
    for source, target, digest in moves:
        tx.run("DELETE FROM file_moves WHERE source = ?", str(source))
        sql = "INSERT INTO file_moves VALUES (?, ?, ?, ?, NULL, ?)"
        tx.run(sql, str(source), target and str(target), digest, task, socket.gethostname())


def finish(context: HubContext) -> None:
    """Carry out the recorded moves. A StorageError leaves its move for another time."""
    sql, machine = "SELECT source FROM file_moves WHERE done IS NULL", []
    if not context.database.inline:  # Another machine may have a file of its own at the same path.
        sql, machine = f"{sql} AND machine = ?", [socket.gethostname()]
    for source in context.database.read(lambda tx: tx.column(sql, *machine)):
        context.database.write(partial(_carry_out, context, Path(source)))


def _carry_out(context: HubContext, source: Path, tx: Tx) -> None:
    """The row's lock keeps two processes from doing so at once."""
    now = context.clock()
    sql = "UPDATE file_moves SET done = ? WHERE source = ? AND done IS NULL RETURNING *"
    if row := tx.one(_MoveRow, sql, now, str(source)):
        Move(source, Path(row["target"]) if row["target"] else None, row["digest"]).carry_out()
        # A folder of fixtures has no digest. A rule file that is put back must count as new.
        if row["digest"] and not source.exists():
            folder = rule_folders.visit(context, tx, Place.of(RuleFolder(source.parent)))
            rule_copies.record_gone(tx, folder, row["task"])
    tx.run("DELETE FROM file_moves WHERE done < ?", now - _REMEMBERED)


def refuse_gone(tx: Tx, bundle: Bundle, now: float) -> None:
    """Raise NotFoundError for a file that has gone or is going, whose task must not come back."""
    sql = "SELECT * FROM file_moves WHERE task = ? AND machine = ? AND COALESCE(done, ?) > ?"
    for row in tx.all(_MoveRow, sql, bundle.task, socket.gethostname(), now, now - _REMEMBERED):
        source = Path(row["source"])
        if source.name == bundle.main and (row["done"] is None or not source.exists()):
            fate = "renamed" if row["target"] else "deleted"
            raise NotFoundError(f"{bundle.task} has been {fate}, and {source} goes with it.")
