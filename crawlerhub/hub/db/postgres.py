"""The hub's database in PostgreSQL, reached directly or through a pooler such as PgBouncer."""

import math
import re
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from typing import Any, cast

import psycopg
from psycopg import errors
from psycopg.rows import dict_row

from crawlerhub.errors import StorageError, UnavailableError, UsageError
from crawlerhub.hub.db.database import (
    PATIENCE,
    PROBE_BYTES,
    ConflictError,
    Database,
    DiskFullError,
    LockedError,
    R,
    ReadOnlyError,
    Tx,
)
from crawlerhub.hub.db.watchdog import FROZEN, OURS, SILENT, Watchdog, Watched

_SCHEMA_LOCK = 0x63726177
MOST_AT_ONCE = 10
# Only this many of those transactions may be further tries at a lock, so that the callers of one
# locked dataset leave the other connections free.
_MOST_BLOCKED = 3
# A migration's statement may take this many ticks even where no second connection can be had to see
# that the server is at work.
_LONGEST_MIGRATION = 3600
_REFUSED = re.compile(
    r"does not exist|authentication failed|no password|pg_hba\.conf"
    r"|no such (database|user)|unsupported startup parameter"
)
_SETTINGS = (
    # The planner is made to use indexes: every query here has one, and queues fill and empty faster
    # than statistics are gathered.
    *(f"enable_{plan} = off" for plan in ("seqscan", "bitmapscan")),
    *(f"enable_{plan} = off" for plan in ("hashjoin", "mergejoin", "material")),
    "jit = off",
    f"idle_in_transaction_session_timeout = '{FROZEN}s'",
    # Otherwise the transactions that a frozen hub has in line for a lock would each get it in turn.
    "lock_timeout = '1500ms'",
)
_SESSION = "".join(f"SET {setting};" for setting in _SETTINGS)
_LOCAL = "".join(f"SET LOCAL {setting};" for setting in _SETTINGS)


@lru_cache(maxsize=512)
def _native(sql: str) -> str:
    first, *rest = sql.split("?")
    return first + "".join(f"${number}{part}" for number, part in enumerate(rest, 1))


@lru_cache
def _opening(write: bool, pooled: bool, migrated: bool) -> bytes:
    """The statements that begin a transaction, in one round trip. Only one of them gives a row."""
    # A writer locks rows and must then see their latest state. A reader sees one snapshot
    # throughout.
    sql = f"BEGIN ISOLATION LEVEL {'READ COMMITTED' if write else 'REPEATABLE READ'};"
    sql += _LOCAL if pooled else ""
    sql += "SELECT date_part('epoch', clock_timestamp()) AS now, pg_backend_pid() AS backend,"
    sql += f" pg_advisory_xact_lock_shared({OURS})"
    sql += ", version FROM crawlerhub_schema" if migrated else ""
    # Without the savepoint an error would undo the settings, and a hub that froze just then would
    # keep the pooler's connection for good.
    return (sql + (";SAVEPOINT work" if pooled else "")).encode()


class _Connection(psycopg.Connection[Any]):
    # Its session on the server is shared with other clients, so nothing may outlast a transaction.
    pooled = False


class _Tx(Tx):
    lock = " FOR NO KEY UPDATE"
    skip_locked = " FOR NO KEY UPDATE SKIP LOCKED"
    row_id = "ctid"

    def __init__(self, watched: Watched) -> None:
        super().__init__(watched.connection)
        self.watched = watched

    def execute(self, sql: str, params: Sequence[Any]) -> Any:
        self.watched.quiet = 0
        return self.connection.execute(_native(sql), params)

    def many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            self.connection.cursor().executemany(_native(sql), self._sending(rows))

    def by_keys(self, kind: type[R], sql: str, keys: Iterable[str], *params: Any) -> list[R]:
        # Given a list, the planner would rather go through the dataset, whose size it does not
        # know. OFFSET keeps it from merging the lookups.
        each = f"LATERAL ({sql.format('wanted.key')} OFFSET 0) found"
        sql = f"SELECT found.* FROM unnest(?::text[]) wanted (key), {each}"
        distinct = [*dict.fromkeys(keys)]
        return self.all(kind, sql, distinct, *params) if distinct else []

    def _sending(self, rows: Sequence[Sequence[Any]]) -> Iterator[Sequence[Any]]:
        for row in rows:
            self.watched.quiet = 0
            yield row


class Postgres(Database):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._url = url
        self._turns = threading.Semaphore(MOST_AT_ONCE)
        self._blocked_turns = threading.Semaphore(_MOST_BLOCKED)
        self._watchdog = Watchdog(self._connection)
        self._offset = -math.inf  # The server's clock is this far ahead of the monotonic one.
        self.name = re.sub(r"(?<=//).*@|\?.*", "", re.sub(r"\?\w+=.*", "", url))
        self.types = {
            "serial": "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
            "key": "BIGINT PRIMARY KEY",
            "blob": "BYTEA",
            "postgres": "",
        }

    def has_table(self, tx: Tx, name: str) -> bool:
        sql = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?"
        return tx.exists(sql, name)

    def lock_schema(self, tx: Tx) -> None:
        tx.run("SELECT pg_advisory_xact_lock(?)", _SCHEMA_LOCK)
        cast(_Tx, tx).watched.limit = _LONGEST_MIGRATION
        tx.run("SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0")
        if self.has_table(tx, "crawlerhub_schema"):
            # Every transaction begins by reading this table.
            tx.run("LOCK TABLE crawlerhub_schema")

    def require_room(self, tx: Tx) -> None:
        # These rows do not fit in that memory, so the server writes them to a temporary file.
        tx.run("SET LOCAL work_mem = '64kB'")
        rows = f"array_fill(repeat('x', 1024), ARRAY[{PROBE_BYTES // 1024}])"
        tx.run(f"SELECT COUNT(*) FROM unnest({rows})")

    def now(self) -> float:
        if self._offset == -math.inf:
            self.read(lambda tx: None)
        return time.monotonic() + self._offset

    def close(self) -> None:
        self._watchdog.stop()
        super().close()

    def _connect(self) -> _Connection:
        try:
            connection = _Connection.connect(
                self._url,
                autocommit=True,
                connect_timeout=SILENT,
                client_encoding="utf8",
                row_factory=dict_row,
                cursor_factory=psycopg.RawCursor,
            )
        except psycopg.ProgrammingError:
            # The driver's message may quote the password.
            raise UsageError(f"CRAWLERHUB_DB is no valid PostgreSQL URL: {self.name}") from None
        try:
            with self._watchdog.watching(connection):
                # A pooler makes up the process id that it gives a client at login.
                [row] = connection.execute("SELECT pg_backend_pid() AS backend")
                connection.pooled = row["backend"] != connection.info.backend_pid
                if connection.pooled:
                    connection.prepare_threshold = None
                else:
                    connection.execute(_SESSION)
        except BaseException:
            connection.close()
            raise
        return connection

    def _take(self) -> _Connection:
        """Pass over the idle connections that the server has closed, as it does at a restart."""
        while self._idle:
            connection: _Connection = super()._take()
            with suppress(psycopg.OperationalError):
                # The first read may get only the server's farewell.
                connection.pgconn.consume_input()
                connection.pgconn.consume_input()
                return connection
            connection.close()
        return self._connect()

    @contextmanager
    def _turn(self, blocked: bool) -> Iterator[None]:
        with ExitStack() as stack:
            for turns in (self._blocked_turns, self._turns) if blocked else (self._turns,):
                if not turns.acquire(timeout=PATIENCE):
                    raise LockedError(f"{self.name} is busy: no connection has come free.")
                stack.callback(turns.release)
            yield

    @contextmanager
    def _begin(self, connection: _Connection, write: bool) -> Iterator[Tx]:
        with self._watchdog.watching(connection) as watched:
            try:
                watched.backend = self._open(connection, write)
                yield _Tx(watched)
                watched.quiet = 0
                connection.commit()
            except BaseException:
                try:
                    connection.rollback()
                except psycopg.Error:
                    watched.cut()
                raise

    def _open(self, connection: _Connection, write: bool) -> int:
        """Begin a transaction, read the server's clock, and give the server's process."""
        sql = _opening(write, connection.pooled, bool(self.version))
        asked = time.monotonic()
        cursor = connection.execute(sql, prepare=False)
        answered = time.monotonic()
        [row] = cursor.set_result(-2 if connection.pooled else -1).fetchall()
        # The clock was read between these two times. The offset moves only as far as that demands,
        # so a slow answer does not spoil it.
        self._offset = min(max(self._offset, row["now"] - answered), row["now"] - asked)
        if self.version:
            self.check_version(row["version"], self.version)
        return int(row["backend"])

    def _translate(self, error: Exception) -> Exception:
        cause = str(error).strip().partition("\n")[0]
        # A foreign key fails when a task is renamed or deleted while another writer refers to it.
        lost = errors.DeadlockDetected | errors.SerializationFailure | errors.ForeignKeyViolation
        if isinstance(error, lost):
            return ConflictError(f"{self.name}: {cause}")
        if isinstance(error, errors.LockNotAvailable):
            return LockedError(f"Another process keeps a part of {self.name} locked.")
        if isinstance(error, psycopg.DataError | errors.ProgramLimitExceeded | UnicodeEncodeError):
            return UsageError(f"The database cannot hold this value: {cause}.")
        if isinstance(error, errors.DiskFull):
            return DiskFullError(f"Cannot use {self.name}: {cause}")
        if isinstance(error, errors.ReadOnlySqlTransaction):
            return ReadOnlyError(f"{self.name} is read-only: {cause}")
        if isinstance(error, errors.InsufficientPrivilege) or (
            isinstance(error, psycopg.OperationalError) and _REFUSED.search(cause)
        ):
            return StorageError(f"Cannot use {self.name}: {cause}")
        if isinstance(error, psycopg.OperationalError | errors.IdleInTransactionSessionTimeout):
            return UnavailableError(f"{self.name} does not answer: {cause}")
        return error
