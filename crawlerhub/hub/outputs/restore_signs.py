"""Notices a database that was restored by other means than the `restore` command.

PostgreSQL gives a table a new number when it is restored. For SQLite, a small file beside the
database says when a batch was last sent, which a backup that is put back does not know.
"""

from contextlib import suppress
from functools import partial
from pathlib import Path

from crawlerhub.errors import StorageError
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.sqlite import Sqlite
from crawlerhub.hub.outputs.restored import after_restore
from crawlerhub.hub.state.context import HubContext

_ORIGIN = (
    "SELECT oid::text || '/' || to_regclass('restores')::oid::text FROM pg_database"
    " WHERE datname = current_database()"
)


def notice(context: HubContext) -> None:
    """Treat the database as restored if it is not the one from which outputs last delivered."""
    database = context.database
    if isinstance(database, Sqlite):
        # The file is written after the database, and so is read before it.
        file = _file(database)
        if _differs(_read(file), database.read(_sent)):
            database.write(partial(_catch_up, file, context.clock()))
    elif database.read(_has_moved):
        database.write(partial(_settle, context.clock()))


def note_sending(context: HubContext) -> None:
    """Record that a batch is about to be sent."""
    if not isinstance(database := context.database, Sqlite):
        return
    file = _file(database)

    def write(tx: Tx) -> float:
        if not _sent(tx):
            _write(file, 0)
        sql = "UPDATE restores SET sent = MAX(sent + 0.001, ?) RETURNING sent"
        return float(tx.value(sql, context.clock()))

    _write(file, database.write(write))


def _has_moved(tx: Tx) -> bool:
    return tx.exists(f"SELECT 1 FROM restores WHERE origin IS DISTINCT FROM ({_ORIGIN})")


def _settle(now: float, tx: Tx) -> None:
    origin = tx.value("SELECT origin FROM restores" + tx.lock)
    if origin and _has_moved(tx):
        after_restore(tx, now)
    tx.run(f"UPDATE restores SET origin = ({_ORIGIN})")


def _differs(noted: float | None, sent: float) -> bool:
    return sent > 0 if noted is None else noted > sent


def _catch_up(file: Path, now: float, tx: Tx) -> None:
    noted, sent = _read(file), _sent(tx)
    if not _differs(noted, sent):
        return
    # A database that holds nothing as old as the file is a new one in the place of another.
    if noted is None or tx.exists("SELECT 1 FROM versions WHERE created <= ? LIMIT 1", noted):
        after_restore(tx, now)
    tx.run("UPDATE restores SET sent = ?", noted or sent)
    tx.on_commit.append(partial(_write, file, noted or sent))


def _sent(tx: Tx) -> float:
    return float(tx.value("SELECT sent FROM restores"))


def _file(database: Sqlite) -> Path:
    return database.path.with_name(f"{database.path.name}-sent")


def _read(file: Path) -> float | None:
    with suppress(FileNotFoundError, ValueError):
        return float(file.read_bytes())
    return None


def _write(file: Path, sent: float) -> None:
    """The text has a fixed length and is written over the old, so that the file is never empty."""
    try:
        file.touch()
        with file.open("r+b") as stream:
            stream.write(f"{sent!r:>30}\n".encode())
    except OSError as error:
        raise StorageError(f"Cannot write to {file}: {error.strerror}.") from error
