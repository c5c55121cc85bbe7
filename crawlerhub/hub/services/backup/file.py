"""A backup file: its tables, its checksum, and the checks that it passes before a restore."""

import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from graphlib import TopologicalSorter
from pathlib import Path

from crawlerhub.errors import StorageError, UsageError
from crawlerhub.hub.db.migrate import migrate
from crawlerhub.hub.db.sqlite import Sqlite

FORMAT = "SELECT version FROM crawlerhub_schema"
_MAGIC = b"SQLite format 3\0"
# The checksum is kept as `user_version` in SQLite's header, and covers all that follows the header.
_HEADER, _CHECKSUM = 100, slice(60, 64)
_PAGES_AT_ONCE = 2000

# This holds each table's columns. A table comes after those that it refers to.
Tables = dict[str, list[str]]


@contextmanager
def explained(failure: str) -> Iterator[None]:
    """Turn the errors of files and of SQLite into a message that begins with `failure`."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise StorageError(f"{failure}: {getattr(error, 'strerror', None) or error}.") from error


def connect(path: Path) -> sqlite3.Connection:
    """A connection to a file that no other process uses."""
    return sqlite3.connect(path, isolation_level=None)


def create(path: Path, up_to: int | None = None) -> Tables:
    """Make an empty hub of the newest format, or of the one named."""
    with closing(Sqlite(path)) as database:
        migrate(database, up_to)
    return tables_in(path)


def tables_in(path: Path) -> Tables:
    with closing(connect(path)) as connection:

        def names(sql: str, *params: str) -> list[str]:
            return [name for (name,) in connection.execute(sql, params)]

        own = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
        referred = 'SELECT "table" FROM pragma_foreign_key_list(?1) WHERE "table" <> ?1'
        order = TopologicalSorter({table: names(referred, table) for table in names(own)})
        columns = "SELECT name FROM pragma_table_info(?)"
        return {table: names(columns, table) for table in order.static_order()}


def counters(connection: sqlite3.Connection) -> dict[str, int]:
    """The last id that each table has given out."""
    return dict(map(tuple, connection.execute("SELECT name, seq FROM sqlite_sequence")))


def set_counters(connection: sqlite3.Connection, last_ids: dict[str, int]) -> None:
    connection.execute("DELETE FROM sqlite_sequence")
    connection.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", last_ids.items())


def copy_pages(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    """Replace all of `target` in one transaction."""
    # Python acts on Ctrl-C only when it runs code of its own, such as this callback.
    source.backup(target, pages=_PAGES_AT_ONCE, progress=lambda *_: None)


def damage(connection: sqlite3.Connection) -> str | None:
    """The first fault in a database's structure."""
    try:
        [(found,)] = connection.execute("PRAGMA quick_check(1)")
    except sqlite3.OperationalError:  # It may be locked or unreadable, which is no damage.
        raise
    except sqlite3.DatabaseError as error:
        return str(error)
    return None if found == "ok" else str(found).splitlines()[-1]


def seal(path: Path) -> None:
    """Make a finished copy a single file that carries its checksum."""
    with closing(connect(path)) as connection:
        connection.execute("PRAGMA journal_mode = DELETE")
    checksum = _checksum(path)
    with closing(connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {checksum}")


def stage(backup: Path, copy: Path) -> Tables:
    """Copy a backup, check the copy and upgrade it. The backup itself is only read."""
    with backup.open("rb") as source, copy.open("wb") as target:
        header = source.read(_HEADER)
        if not header.startswith(_MAGIC):
            state = "not an SQLite file" if header else "empty"
            raise UsageError(f"{backup} is no backup of crawlerhub: it is {state}.")
        target.write(header)
        shutil.copyfileobj(source, target)
    expected, actual = int.from_bytes(header[_CHECKSUM]), _checksum(copy)
    # A hub that was killed has its last transactions in its log. A file with a checksum is whole,
    # so a log beside it is left from an older file of that name.
    if not expected and (log := Path(f"{backup.resolve()}-wal")).exists():
        shutil.copyfile(log, f"{copy}-wal")
    with closing(connect(copy)) as connection:
        if cause := damage(connection):
            raise UsageError(f"{backup} is damaged: {cause}.")
        connection.execute("PRAGMA user_version = 0")
    tables = _upgrade(backup, copy)
    if expected not in (0, actual):
        raise UsageError(
            f"{backup} is damaged: its checksum is wrong. If you have changed it on purpose, "
            "run `PRAGMA user_version = 0` in it."
        )
    return tables


def _upgrade(backup: Path, copy: Path) -> Tables:
    """Gives the hub's own tables, since a user may have added others."""
    if "crawlerhub_schema" not in tables_in(copy):
        raise UsageError(f"{backup} is no backup of crawlerhub: it is another program's database.")
    with closing(Sqlite(copy)) as database:
        database.name = str(backup)
        try:
            if not database.read(lambda tx: tx.value(FORMAT)):
                raise UsageError(f"{backup} is damaged: it does not say its format.")
            migrate(database)
        except sqlite3.Error as error:
            raise UsageError(f"{backup} is damaged: {error}.") from error
    wanted, found = create(copy.with_name("empty.db")), tables_in(copy)
    for table, columns in wanted.items():
        if missing := set(columns).difference(found.get(table, ())):
            raise UsageError(f"{backup} is damaged: it lacks {table}.{min(missing)}.")
    return wanted


def _checksum(path: Path) -> int:
    """It is never 0, which a plain copy of a hub's database has in its place."""
    crc = 0
    with path.open("rb") as stream:
        stream.seek(_HEADER)
        while block := stream.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return crc % (2**31 - 1) + 1
