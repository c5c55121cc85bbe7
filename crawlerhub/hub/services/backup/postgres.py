"""Streams a hub in PostgreSQL to and from an SQLite file, table by table."""

import time
from contextlib import closing
from pathlib import Path
from typing import Any, TypedDict

from crawlerhub.errors import StorageError
from crawlerhub.hub.db.database import Tx, marks
from crawlerhub.hub.db.migrate import migrate
from crawlerhub.hub.db.postgres import Postgres
from crawlerhub.hub.services.backup import file
from crawlerhub.hub.services.backup.storage import Storage, contents_of

# A live hub or worker renews its heartbeat several times in this many seconds.
SILENCE = 8.0
_HEARTBEATS = "SELECT id, seen FROM servers UNION ALL SELECT id, seen FROM workers"
_NO_TIME_LIMITS = (
    "SELECT set_config(name, '0', true) FROM pg_settings WHERE name IN"
    " ('statement_timeout', 'transaction_timeout', 'idle_in_transaction_session_timeout')"
)
_SEQUENCES = (
    "SELECT table_name::text AS owner, pg_get_serial_sequence(table_name, column_name) AS name"
    " FROM information_schema.columns WHERE table_schema = current_schema() AND is_identity = 'YES'"
    " AND table_name = ANY(?)"
)


class _Heartbeat(TypedDict):
    id: str
    seen: float


class _Sequence(TypedDict):
    owner: str
    name: str


class PostgresStorage(Storage[Postgres]):
    """The hub's tables are those that the migrations make. Others in the schema are left alone."""

    _silent: frozenset[tuple[str, float]] = frozenset()  # These heartbeats have stopped.

    def copy_to(self, draft: Path) -> None:
        version = contents_of(self.database).format
        tables = file.create(draft, up_to=version)

        def copy(tx: Tx) -> None:
            tx.run(_NO_TIME_LIMITS)
            with closing(file.connect(draft)) as target:
                [(made,)] = target.execute(file.FORMAT)
                # This read also makes a restore wait until the backup has ended.
                if made != tx.value(file.FORMAT):
                    raise StorageError(
                        f"{self.database.name} was written by a newer crawlerhub, or has just been "
                        "upgraded or restored. Back it up with the crawlerhub that its hubs run."
                    )
                target.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -32768; BEGIN")
                for table, columns in tables.items():
                    target.execute(f"DELETE FROM {table}")
                    types = _types(tx, table, columns)
                    sql = f"COPY {_named(table, columns)} TO STDOUT (FORMAT BINARY)"
                    with tx.connection.cursor().copy(sql) as stream:
                        stream.set_types(types)
                        sql = f"INSERT INTO {_named(table, columns)} VALUES ({marks(columns)})"
                        target.executemany(sql, stream.rows())
                file.set_counters(target, _last_ids(tx, tables))
                target.execute("COMMIT")

        self.database.read(copy)

    def refuse_if_used(self) -> None:
        """Heartbeats are watched and not judged by their age, so no clock need be right."""
        first = self.database.read(self._heartbeats)
        deadline = time.monotonic() + SILENCE
        while first and time.monotonic() < deadline:
            time.sleep(0.2)
            if self.database.read(self._heartbeats) - first:
                raise self.in_use()
        self._silent = first

    def counters(self, tables: file.Tables) -> dict[str, int]:
        return self.database.read(lambda tx: _last_ids(tx, tables))

    def replace(self, staged: Path, tables: file.Tables) -> None:
        def write(tx: Tx) -> None:
            tx.run(_NO_TIME_LIMITS)
            self.database.lock_schema(tx)
            if self._heartbeats(tx) - self._silent:
                raise self.in_use()
            tx.run(f"TRUNCATE {', '.join(tables)}")
            with closing(file.connect(staged)) as source:
                for table, columns in tables.items():
                    sql = f"COPY {_named(table, columns)} FROM STDIN"
                    with tx.connection.cursor().copy(sql) as stream:
                        for row in source.execute(f"SELECT {_listed(columns)} FROM {table}"):
                            stream.write_row(row)
                last_ids = file.counters(source)
            for table, sequence in _sequences(tx, tables).items():
                # Unlike setval(), this is undone with its transaction.
                tx.run(f"ALTER SEQUENCE {sequence} RESTART WITH {last_ids.get(table, 0) + 1}")
            tx.run(f"ANALYZE {', '.join(tables)}")

        migrate(self.database)
        self.database.write(write)

    def _heartbeats(self, tx: Tx) -> frozenset[tuple[str, float]]:
        rows = tx.all(_Heartbeat, _HEARTBEATS) if self.database.has_table(tx, "servers") else []
        return frozenset((row["id"], row["seen"]) for row in rows)


def _listed(columns: list[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def _named(table: str, columns: list[str]) -> str:
    return f"{table} ({_listed(columns)})"


def _types(tx: Tx, table: str, columns: list[str]) -> list[Any]:
    described = tx.execute(f"SELECT {_listed(columns)} FROM {table} LIMIT 0", ()).description
    return [column.type_code for column in described]


def _sequences(tx: Tx, tables: file.Tables) -> dict[str, str]:
    return {row["owner"]: row["name"] for row in tx.all(_Sequence, _SEQUENCES, list(tables))}


def _last_ids(tx: Tx, tables: file.Tables) -> dict[str, int]:
    sql = "SELECT CASE WHEN is_called THEN last_value ELSE last_value - 1 END FROM {}"
    return {table: tx.value(sql.format(name)) for table, name in _sequences(tx, tables).items()}
