"""Transactions over SQLite or PostgreSQL, in the SQL that both understand."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import Context
from itertools import chain, islice, repeat
from typing import Any, TypedDict, TypeVar

from crawlerhub.errors import StorageError, UnavailableError
from crawlerhub.hub.db.guard import guard

T = TypeVar("T")
R = TypeVar("R", bound=Mapping[str, object])
CHUNK = 512
PATIENCE = 20.0  # A call waits this many seconds for a lock that another transaction holds.
PROBE_BYTES = 2**20  # A disk with less room than this counts as full.
_CONFLICT_TRIES = 8
_ROWS_AT_ONCE = 64


class HasId(TypedDict):
    id: int


Numbered = TypeVar("Numbered", bound=HasId)


class ConflictError(UnavailableError):
    """The database aborted this transaction in favour of another. It may be tried again."""


class LockedError(UnavailableError):
    """Another transaction holds a lock that this one has waited for."""


class DiskFullError(StorageError):
    """The database has no room for a write."""


class ReadOnlyError(StorageError):
    """The database takes no writes."""


class NewerSchemaError(StorageError):
    """A newer crawlerhub has upgraded the database."""


def chunks(values: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    source = iter(values)
    while chunk := list(islice(source, size)):
        yield chunk


def marks(values: Sequence[Any]) -> str:
    return ",".join("?" * len(values))


def _padded_chunks(values: Iterable[T]) -> Iterator[list[T]]:
    """Split into chunks, each padded to a power of two so that few statements are prepared."""
    for chunk in chunks(values):
        yield chunk + chunk[-1:] * (2 ** (len(chunk) - 1).bit_length() - len(chunk))


class Tx(ABC):
    """One transaction. Statements mark their parameters with `?`.

    A query names the `kind` of row that it gives. Only mypy reads it, so it costs no time.
    """

    lock = ""  # Appended to a SELECT, this keeps other writers off its rows.
    skip_locked = ""  # This does the same, but leaves out the rows that another writer holds.
    row_id = "rowid"  # Within one statement, this column names a row of any table.

    def __init__(self, connection: Any) -> None:
        self.connection = connection
        self.on_commit: list[Callable[[], None]] = []
        self.in_background = False  # It is a batch of a long job, so others' time comes first.

    @abstractmethod
    def execute(self, sql: str, params: Sequence[Any]) -> Any: ...

    @abstractmethod
    def many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None: ...

    def expect_bulk(self) -> None:  # noqa: B027
        """Prepare for writing many thousand rows."""

    def run(self, sql: str, *params: Any) -> int:
        return int(self.execute(sql, params).rowcount)

    def all(self, kind: type[R], sql: str, *params: Any) -> list[R]:
        rows: list[R] = self.execute(sql, params).fetchall()
        return rows

    def one(self, kind: type[R], sql: str, *params: Any) -> R | None:
        rows = self.all(kind, sql, *params)
        return rows[0] if rows else None

    def exists(self, sql: str, *params: Any) -> bool:
        return bool(self.execute(sql, params).fetchall())

    def column(self, sql: str, *params: Any) -> list[Any]:
        """The first column of every row."""
        return [next(iter(dict(row).values())) for row in self.execute(sql, params).fetchall()]

    def value(self, sql: str, *params: Any) -> Any:
        """The first column of the first row, or None if there is no row."""
        values = self.column(sql, *params)
        return values[0] if values else None

    def among(self, kind: type[R], sql: str, values: Iterable[Any], *params: Any) -> list[R]:
        """Run a query whose last parameters are a list of any length, written `IN ({})`."""
        rows: list[R] = []
        for chunk in _padded_chunks(values):
            rows += self.all(kind, sql.format(marks(chunk)), *params, *chunk)
        return rows

    def by_keys(self, kind: type[R], sql: str, keys: Iterable[str], *params: Any) -> list[R]:
        """Like `among`, for the plain rows that an index gives for a dataset and each key."""
        return self.among(kind, sql, keys, *params)

    def run_among(self, sql: str, values: Iterable[Any], *params: Any) -> None:
        """Like `among`, for a statement that gives no rows."""
        for chunk in _padded_chunks(values):
            self.execute(sql.format(marks(chunk)), (*params, *chunk))

    def insert(self, table: str, dataset: int, columns: str, rows: Sequence[Any]) -> int:
        """Add rows to a locked dataset. They are those of its rows with ids above the result.

        A column that is None in all rows takes its default, since `sqlite3` is slow to send None.
        """
        last = self.value(f"SELECT MAX(id) FROM {table}") or 0
        named = zip(columns.split(", "), zip(*rows, strict=True), strict=True)
        given = {name: values for name, values in named if values.count(None) < len(rows)}
        rows = [*zip(repeat(dataset), *given.values())]
        into = f"INSERT INTO {table} (dataset, {', '.join(given)}) VALUES "
        one = f"({marks(rows[0])})"
        # Many rows in a statement take less time, and two sizes of it keep few prepared.
        whole = len(rows) - len(rows) % _ROWS_AT_ONCE
        groups = chunks(rows[:whole], _ROWS_AT_ONCE)
        self.many(into + ",".join([one] * _ROWS_AT_ONCE), [[*chain(*group)] for group in groups])
        self.many(into + one, rows[whole:])
        return last

    def scan(self, kind: type[Numbered], sql: str, *params: Any) -> Iterator[list[Numbered]]:
        """Go through a query's rows in batches, in the order of their ids.

        The query selects `id` and ends with that column, as in `... AND u.id`. The comparison and
        the limit are appended here.
        """
        after, column = 0, sql.rsplit(maxsplit=1)[1]
        while rows := self.all(kind, f"{sql} > ? ORDER BY {column} LIMIT {CHUNK}", *params, after):
            yield rows
            after = rows[-1]["id"]


class Database(ABC):
    """A pool of connections. Safe to use from many threads."""

    name: str  # Messages show this, so it holds no password.
    types: dict[str, str]  # These are the column types and marks that migrations write in braces.
    inline = False

    def __init__(self) -> None:
        self._idle: list[Any] = []
        # Once the schema is up to date this is its version, which every transaction then checks.
        self.version: int | None = None
        self.before_write: Callable[[], None] = lambda: None
        self.last_full = -math.inf  # A write last found the disk full at this monotonic time.

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def _begin(self, connection: Any, write: bool) -> AbstractContextManager[Tx]: ...

    @abstractmethod
    def _translate(self, error: Exception) -> Exception:
        """Turn a driver's error into one of ours.

        An error with no counterpart is given back as it is.
        """

    @abstractmethod
    def has_table(self, tx: Tx, name: str) -> bool: ...

    @abstractmethod
    def lock_schema(self, tx: Tx) -> None:
        """Keep every other hub out, for as long as this transaction may take."""

    @abstractmethod
    def require_room(self, tx: Tx) -> None:
        """Fail unless the disk has `PROBE_BYTES` free. A small write may fit in a full one."""

    @abstractmethod
    def now(self) -> float:
        """The time by the clock that all users of the database share. It costs no query."""

    def read(self, work: Callable[[Tx], T], patience: float = PATIENCE) -> T:
        return self._attempt(work, False, patience)

    def write(self, work: Callable[[Tx], T], patience: float = PATIENCE) -> T:
        """`work` may be called again, so it must change nothing but through its transaction."""
        Context().run(self.before_write)  # Its own writes are not the caller's, so not guarded.
        return self._attempt(work, True, patience)

    def check_version(self, found: int, known: int) -> None:
        if found > known:
            raise NewerSchemaError(
                f"{self.name} was written by a newer crawlerhub (format {found}; this one "
                f"reads up to {known}). It is untouched: upgrade crawlerhub to open it."
            )

    def close(self) -> None:
        self._close_idle()

    def _attempt(self, work: Callable[[Tx], T], write: bool, patience: float) -> T:
        began, conflicts, blocked = time.monotonic(), 0, False
        while True:
            try:
                with self._turn(blocked), self._transaction(write) as tx:
                    if write:
                        guard(tx)
                    result = work(tx)
            except LockedError:
                blocked = True
                if time.monotonic() - began >= patience:
                    raise
            except ConflictError:
                conflicts += 1
                if conflicts == _CONFLICT_TRIES:
                    raise
            else:
                for callback in tx.on_commit:
                    callback()
                return result

    def _turn(self, blocked: bool) -> AbstractContextManager[None]:
        """Wait until a connection may be used. `blocked` says that the last try met a lock."""
        return nullcontext()

    def _close_idle(self) -> None:
        idle, self._idle = self._idle, []
        for connection in idle:
            connection.close()

    def _take(self) -> Any:
        try:
            return self._idle.pop()
        except IndexError:
            return self._connect()

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[Tx]:
        with self._connection() as connection, self._begin(connection, write) as tx:
            yield tx

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        connection = None
        try:
            connection = self._take()
            yield connection
        except Exception as error:
            ours = self._translate(error)
            if ours is error:
                raise
            if isinstance(ours, DiskFullError):
                self.last_full = time.monotonic()
            # The connection may be broken, and then the idle ones probably are too, so all are
            # closed.
            if not isinstance(ours, LockedError | ConflictError):
                if connection is not None:
                    connection.close()
                    connection = None
                self._close_idle()
            raise ours from error
        finally:
            if connection is not None:
                self._idle.append(connection)
