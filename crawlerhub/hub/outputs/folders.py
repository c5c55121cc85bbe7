"""Gives the file of an output to one outputs folder, so that several hubs never split it.

The owner is a folder and not a hub. It is known by a hidden file in it, so it stays the same
through restarts, under a new host name, and for all hubs that share it.
"""

import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from crawlerhub.hub.db.columns import line, short_hash
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import OutputRow
from crawlerhub.hub.outputs import claims, cursors
from crawlerhub.hub.state.context import HubContext

MARKER = ".crawlerhub-folder"
_EVERY, _STALE = 3, 10  # A hub says this often that it serves a folder, and is believed this long.


class _Owner(TypedDict):
    id: str
    place: str
    seen: float


class Folder:
    """This hub's outputs folder."""

    def __init__(self, context: HubContext, path: Path) -> None:
        self._context, self.path = context, path.expanduser().resolve()
        self._place = line(f"{self.path} on {socket.gethostname()}")
        self._seen = 0.0

    @property
    def id(self) -> str | None:
        """It has none until it owns a file. Hubs on SQLite share a machine, so a path will do."""
        if self._context.database.inline:
            return short_hash(str(self.path))
        with suppress(OSError), (self.path / MARKER).open("rb") as file:
            return file.read(16).hex() or None
        return None

    def serve(self) -> None:
        """Record that a hub is there to write this folder's files."""
        database, now = self._context.database, self._context.clock()
        if abs(now - self._seen) < _EVERY:
            return
        self._seen, name = now, self.id
        if database.read(lambda tx: _owner(tx, name)):
            sql = "UPDATE output_folders SET place = ?, seen = ? WHERE id = ?"
            database.write(lambda tx: tx.run(sql, self._place, now, name))

    def deliverable(self, behind: list[OutputRow]) -> list[OutputRow]:
        """Leave out the cursors of other folders' files, and say so on those that no hub serves."""
        if not (names := {cursor["folder"] for cursor in behind if cursor["folder"]}):
            return behind
        database, sql = self._context.database, "SELECT * FROM output_folders WHERE id IN ({})"
        owners = database.read(lambda tx: tx.among(_Owner, sql, names))
        others = {owner["id"]: owner for owner in owners if not self._stands_for(owner)}
        for cursor in behind:
            owner = others.get(cursor["folder"] or "")
            if owner and not _is_served(owner, self._context.clock()):
                self._say_unserved(cursor, owner)
        return [cursor for cursor in behind if cursor["folder"] not in others]

    def own(self, cursor: OutputRow, file: str | None) -> OutputRow | None:
        """Record a claimed cursor's file, if any. Gives None if that is another folder's."""
        name = file and (self.id or self._mark())
        if (cursor["file"], cursor["folder"]) == (file, name):
            return cursor

        def write(tx: Tx) -> OutputRow:
            # This one row is the lock, or two hubs could each take a file for their own dataset.
            tx.exists("SELECT 1 FROM restores" + tx.lock)
            sql = "SELECT folder FROM outputs WHERE file = ? AND folder IS NOT NULL LIMIT 1"
            owner = _owner(tx, tx.value(sql, file))
            if owner and not self._stands_for(owner):
                return claims.update(tx, cursor, file=file, folder=owner["id"])
            if file:
                sql = "INSERT INTO output_folders VALUES (?, ?, 0) ON CONFLICT DO NOTHING"
                tx.run(sql, name, self._place)
                tx.run("UPDATE outputs SET folder = ? WHERE file = ?", name, file)
            return claims.update(tx, cursor, file=file, folder=name)

        recorded = self._context.database.write(write)
        self._seen = 0
        return recorded if recorded["folder"] == name else None

    def _stands_for(self, owner: _Owner) -> bool:
        """Whether this is that folder, or has plainly replaced it."""
        replaced = self._context.database.inline or owner["place"] == self._place
        return owner["id"] == self.id or (replaced and not _is_served(owner, self._context.clock()))

    def _mark(self) -> str | None:
        """Of two hubs that append at once, the first gives the folder its name."""
        self.path.mkdir(parents=True, exist_ok=True)
        with (self.path / MARKER).open("ab", buffering=0) as file:
            file.write(os.urandom(8).hex().encode())
            os.fsync(file.fileno())
        return self.id

    def _say_unserved(self, cursor: OutputRow, owner: _Owner) -> None:
        error = (
            f"its file belongs in {owner['place']}, where no hub is serving. "
            "Start one there, or see `crawlerhub outputs --help` to move the file"
        )
        if error != cursor["error"]:
            sql = "UPDATE outputs SET error = ? WHERE dataset = ? AND id = ? AND due = ?"
            given = error, cursor["dataset"], cursor["id"], cursor["due"]
            self._context.database.write(lambda tx: tx.run(sql, *given))


def release(tx: Tx, dataset: int, now: float) -> int:
    """Free a dataset's files whose folders no hub serves, and count them.

    The next hub to deliver begins each anew in its own folder, with a copy of the items.
    """
    sql = "SELECT * FROM outputs WHERE dataset = ? AND active = 1"
    files = {
        cursor["file"]
        for cursor in tx.all(OutputRow, sql, dataset)
        if cursor["file"] and (owner := _owner(tx, cursor["folder"])) and not _is_served(owner, now)
    }
    tx.run_among(
        f"UPDATE outputs SET folder = NULL, token = NULL, due = 0, error = NULL, {cursors.RECOPY}"
        " WHERE file IN ({})",
        files,
    )
    return len(files)


def _owner(tx: Tx, name: str | None) -> _Owner | None:
    return tx.one(_Owner, "SELECT * FROM output_folders WHERE id = ?", name)


def _is_served(owner: _Owner, now: float) -> bool:
    return abs(now - owner["seen"]) < _STALE
