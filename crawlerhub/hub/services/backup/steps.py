"""The steps of a backup and of a restore."""

import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, cast

from crawlerhub.errors import NotFoundError, StorageError, UsageError
from crawlerhub.export.files import replacing
from crawlerhub.hub.db.database import Database, Tx
from crawlerhub.hub.db.sqlite import Sqlite
from crawlerhub.hub.outputs import restored
from crawlerhub.hub.services.backup import file
from crawlerhub.hub.services.backup.sqlite import SqliteStorage
from crawlerhub.hub.services.backup.storage import Contents, Storage, contents_of

# Workers and outputs remember these ids. No hub makes this many of either in a second for long.
_REMEMBERED, _MOST_A_SECOND = ("runs", "datasets"), 100


class _Used(NamedTuple):
    """The numbers that the replaced database has given out."""

    ids: dict[str, int]  # This holds each table's last id.
    seq: int = 0  # No output has sent a higher `seq`.


def back_up(database: Database, path: Path) -> Contents:
    """Write one snapshot to the file. The database is neither changed nor upgraded."""
    storage = _storage(database, path)
    if not _present(storage).format:
        raise NotFoundError(
            f"There is no hub at {database.name}. Run a task here first, or set CRAWLERHUB_DB."
        )
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is no file. Name the file that is to hold the backup.")
    is_new = not path.exists()
    with file.explained(f"Cannot write {path}"), replacing(path) as stream:
        draft = Path(stream.name)
        if is_new:
            draft.chmod(0o600)
        storage.copy_to(draft)
        file.seal(draft)
        with closing(Sqlite(draft)) as copy:
            return contents_of(copy)


def restore(database: Database, path: Path, confirm: Callable[[str], None]) -> Contents:
    """Replace the database's contents. `confirm` is asked before data is lost, and may raise."""
    storage = _storage(database, path)
    if not path.exists():
        raise NotFoundError(f"There is no file {path}.")
    # The copy lies beside an SQLite database, since the temporary folder may be small.
    beside = next((part.parent for part in storage.files() if part.parent.is_dir()), None)
    with (
        file.explained(f"Cannot restore {path} into {database.name}"),
        tempfile.TemporaryDirectory(prefix=".crawlerhub-", suffix=".part", dir=beside) as folder,
    ):
        copy = Path(folder, "hub.db")
        tables = file.stage(path, copy)
        with closing(Sqlite(copy)) as staged:
            new = contents_of(staged)
            used = _give_up(storage, tables, new, confirm)
            staged.write(lambda tx: _start_afresh(tx, used, database.now()))
        storage.replace(copy, tables)
    return new


def _storage(database: Database, path: Path) -> Storage[Any]:
    storage: Storage[Any]
    if isinstance(database, Sqlite):
        storage = SqliteStorage(database)
    else:
        from crawlerhub.hub.services.backup.postgres import PostgresStorage

        storage = PostgresStorage(cast(Any, database))
    if path.resolve() in storage.files():
        raise UsageError(f"{path} is the hub's own database. Name another file.")
    return storage


def _present(storage: Storage[Any]) -> Contents:
    """What the database holds. Looking makes no file."""
    files = storage.files()
    return Contents() if files and not files[0].exists() else contents_of(storage.database)


def _give_up(
    storage: Storage[Any], tables: file.Tables, new: Contents, confirm: Callable[[str], None]
) -> _Used:
    """Make sure that the present database may go."""
    name = storage.database.name
    storage.refuse_if_used()
    if cause := storage.damage():
        confirm(f"{name} is damaged: {cause}. Move it aside, and restore the backup's {new}?")
        return _Used({})
    old = _present(storage)
    if old.format > new.format:
        raise StorageError(
            f"{name} was written by a newer crawlerhub. It is untouched: upgrade crawlerhub, or "
            "restore into an empty database."
        )
    if old.tasks:
        confirm(f"Replace the {old} in {name} for good, with the backup's {new}?")
    return _Used(storage.counters(tables), _last_seq(storage.database)) if old.format else _Used({})


def _last_seq(database: Database) -> int:
    def read(tx: Tx) -> int:
        shift = restored.shift(tx) if database.has_table(tx, "restores") else 0
        return shift + int(tx.value("SELECT MAX(seq) FROM datasets") or 0)

    return database.read(read)


def _start_afresh(tx: Tx, used: _Used, now: float) -> None:
    """Free what processes held at the time of the backup, and skip the ids given out since."""
    for table in ("servers", "workers", "sign_ins"):
        tx.run(f"DELETE FROM {table}")
    tx.run("UPDATE queue SET token = NULL, worker = NULL, due = 1 WHERE worker IS NOT NULL")
    tx.run("UPDATE runs SET holder = NULL WHERE holder IS NOT NULL")
    # The next step takes new numbers from the clock, which may have stepped back.
    tx.run("UPDATE restores SET shift = MAX(shift, ?)", used.seq)
    restored.after_restore(tx, now)

    last_ids = file.counters(tx.connection)
    # A database that is behind the backup is not the one that went on after it. That one is lost,
    # so only the time that has passed says how many ids it may have used.
    if used.ids.get("runs", 0) < last_ids.get("runs", 1):
        times = ("SELECT MAX(started) FROM runs", "SELECT MAX(created) FROM versions")
        passed = max(now - max(filter(None, map(tx.value, times)), default=now), 0)
        for table in _REMEMBERED:
            last_ids[table] = last_ids.get(table, 0) + int((passed + 1) * _MOST_A_SECOND)
    for table, last in used.ids.items():
        last_ids[table] = max(last_ids.get(table, 0), last)
    file.set_counters(tx.connection, last_ids)
