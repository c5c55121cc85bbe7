"""The hub's database in one SQLite file."""

import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from crawlerhub.errors import StorageError, UsageError
from crawlerhub.hub.db.database import (
    PATIENCE,
    PROBE_BYTES,
    Database,
    DiskFullError,
    LockedError,
    ReadOnlyError,
    Tx,
)

_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_FULL = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_UNUSABLE = (
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
)
_CHECKPOINTS = "PRAGMA wal_autocheckpoint = 4000"
_MANY = 500  # A batch that changes so many rows makes a checkpoint of its own.


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _checkpoint(connection: sqlite3.Connection) -> None:
    with suppress(sqlite3.OperationalError):  # The commit stands, and a later one tries again.
        connection.executescript(f"{_CHECKPOINTS}; PRAGMA wal_checkpoint(PASSIVE)")


def _begin_bounded_write(connection: sqlite3.Connection) -> None:
    """Begin a transaction that keeps in memory what it needs to undo a single statement.

    In a temporary file, that takes as long as adding URLs itself. SQLite chooses its place at
    BEGIN, so sorts, which may be of any size, can still go to the disk.
    """
    connection.execute("PRAGMA temp_store = MEMORY")
    try:
        connection.execute("BEGIN IMMEDIATE")
    finally:
        connection.execute("PRAGMA temp_store = DEFAULT")


class _Tx(Tx):
    def execute(self, sql: str, params: Sequence[Any]) -> Any:
        return self.connection.execute(sql, params)

    def many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            self.connection.executemany(sql, rows)

    def expect_bulk(self) -> None:
        # URL keys are hashes, so a large batch changes most pages of their index, which must fit in
        # the cache.
        self.connection.execute("PRAGMA cache_size = -65536")
        self.connection.execute("PRAGMA wal_autocheckpoint = 30000")


class Sqlite(Database):
    inline = True

    def __init__(self, path: Path) -> None:
        super().__init__()
        if sqlite3.sqlite_version_info < (3, 35):
            raise StorageError(f"SQLite 3.35 or later is needed, not {sqlite3.sqlite_version}.")
        self.path = path.resolve()
        self.name = str(self.path)
        self.types = {
            "serial": "INTEGER PRIMARY KEY AUTOINCREMENT",
            "key": "INTEGER PRIMARY KEY",
            "blob": "BLOB",
            "postgres": "--",
        }
        # Threads wait for this lock, because SQLite's own waiting is by sleeping, and is unfair.
        self._writer = threading.Lock()
        self._in_wal = False

    def has_table(self, tx: Tx, name: str) -> bool:
        return tx.exists("SELECT 1 FROM sqlite_master WHERE name = ?", name)

    def lock_schema(self, tx: Tx) -> None:
        """Every write transaction already has the file to itself."""

    def require_room(self, tx: Tx) -> None:
        if shutil.disk_usage(self.path.parent).free < PROBE_BYTES:
            raise DiskFullError(f"The disk that holds {self.name} is full.")

    def now(self) -> float:
        return time.time()

    def _connect(self) -> sqlite3.Connection:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"Cannot create {self.path.parent}: {error.strerror}.") from error
        connection = sqlite3.connect(
            self.path,
            timeout=PATIENCE,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=256,
        )
        connection.row_factory = sqlite3.Row
        try:
            connection.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -8192;"
                f"{_CHECKPOINTS}; PRAGMA journal_size_limit = 20000000"
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _use_wal(self, connection: sqlite3.Connection) -> None:
        """Switch to WAL.

        This waits for the first write, so that a refused database stays untouched.
        """
        deadline = time.monotonic() + PATIENCE
        while not self._in_wal:
            try:
                connection.execute("PRAGMA journal_mode = WAL")
                self._in_wal = True
            except sqlite3.OperationalError as error:
                # This pragma does not wait for another process by itself.
                if _code(error) not in _BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    @contextmanager
    def _begin(self, connection: sqlite3.Connection, write: bool) -> Iterator[Tx]:
        tx, changes = _Tx(connection), connection.total_changes
        with ExitStack() as afterwards, self._writer if write else nullcontext():
            if write:
                self._use_wal(connection)
            if write and self.version:
                _begin_bounded_write(connection)
            else:
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with connection:
                if self.version:
                    [[found]] = connection.execute("SELECT version FROM crawlerhub_schema")
                    self.check_version(found, self.version)
                yield tx
                # A checkpoint waits for the disk. Within the commit it would hold up other threads.
                if tx.in_background and connection.total_changes - changes >= _MANY:
                    connection.execute("PRAGMA wal_autocheckpoint = 0")
                    afterwards.callback(_checkpoint, connection)

    def _translate(self, error: Exception) -> Exception:
        if _code(error) in _BUSY:
            return LockedError(f"Another process keeps {self.name} locked.")
        if _code(error) in _FULL:
            return DiskFullError(
                f"Cannot write to {self.name}: {error}. The disk may be full. "
                "Nothing is lost: make room, and the same command resumes."
            )
        if _code(error) in _UNUSABLE:
            kind = ReadOnlyError if _code(error) == sqlite3.SQLITE_READONLY else StorageError
            return kind(f"Cannot use {self.name} as the hub's database: {error}.")
        if isinstance(error, OverflowError | UnicodeEncodeError):
            return UsageError(f"The database cannot hold this value: {error}.")
        return error
