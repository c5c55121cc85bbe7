"""The hub's database in PostgreSQL."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import psycopg
from psycopg import errors
from psycopg.rows import dict_row

from crawlerhub.errors import StorageError, UnavailableError, UsageError
from crawlerhub.hub.db.database import ConflictError, Database, Tx

_SCHEMA_LOCK = 0x63726177
_MOST_AT_ONCE = 10
_REFUSED = re.compile(r"does not exist|authentication failed|no password|pg_hba\.conf")
# The planner is made to use indexes: every query here has one, and queues fill and empty faster
# than statistics are gathered. The timeout keeps a frozen process from locking a dataset for good.
_SESSION = (
    "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off;"
    "SET enable_mergejoin = off; SET jit = off; SET idle_in_transaction_session_timeout = '60s'"
)


@lru_cache(maxsize=512)
def _native(sql: str) -> str:
    first, *rest = sql.split("?")
    return first + "".join(f"${number}{part}" for number, part in enumerate(rest, 1))


class _Tx(Tx):
    lock = " FOR NO KEY UPDATE"
    skip_locked = " FOR NO KEY UPDATE SKIP LOCKED"
    row_id = "ctid"

    def execute(self, sql: str, params: Sequence[Any]) -> Any:
        return self.connection.execute(_native(sql), params)

    def many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            self.connection.cursor().executemany(_native(sql), rows)


class Postgres(Database):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._url = url
        self._turns = threading.Semaphore(_MOST_AT_ONCE)
        self.name = re.sub(r"(?<=//).*@|\?.*", "", url)
        self.types = {
            "serial": "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
            "key": "BIGINT PRIMARY KEY",
            "blob": "BYTEA",
        }

    def has_table(self, tx: Tx, name: str) -> bool:
        sql = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?"
        return tx.exists(sql, name)

    def lock_schema(self, tx: Tx) -> None:
        tx.run("SELECT pg_advisory_xact_lock(?)", _SCHEMA_LOCK)

    def _connect(self) -> psycopg.Connection[Any]:
        try:
            connection = psycopg.connect(
                self._url,
                autocommit=True,
                connect_timeout=10,
                client_encoding="utf8",
                row_factory=dict_row,
                cursor_factory=psycopg.RawCursor,
            )
        except psycopg.ProgrammingError:
            # The driver's message may quote the password.
            raise UsageError(f"CRAWLERHUB_DB is no valid PostgreSQL URL: {self.name}") from None
        connection.execute(_SESSION)
        return connection

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[Tx]:
        with self._turns, super()._transaction(write) as tx:
            yield tx

    @contextmanager
    def _begin(self, connection: psycopg.Connection[Any], write: bool) -> Iterator[Tx]:
        # A writer locks rows and must then see their latest state. A reader sees one snapshot
        # throughout.
        connection.isolation_level = None if write else psycopg.IsolationLevel.REPEATABLE_READ
        with connection.transaction():
            yield _Tx(connection)

    def _translate(self, error: Exception) -> Exception:
        cause = str(error).strip().partition("\n")[0]
        # A foreign key fails when a task is renamed or deleted while another writer refers to it.
        lost = errors.DeadlockDetected | errors.SerializationFailure | errors.ForeignKeyViolation
        if isinstance(error, lost):
            return ConflictError(f"{self.name}: {cause}")
        if isinstance(error, psycopg.DataError | errors.ProgramLimitExceeded | UnicodeEncodeError):
            return UsageError(f"The database cannot hold this value: {cause}.")
        if isinstance(error, errors.DiskFull | errors.InsufficientPrivilege) or (
            isinstance(error, psycopg.OperationalError) and _REFUSED.search(cause)
        ):
            return StorageError(f"Cannot use {self.name}: {cause}")
        if isinstance(error, psycopg.OperationalError | errors.IdleInTransactionSessionTimeout):
            return UnavailableError(f"{self.name} does not answer: {cause}")
        return error
