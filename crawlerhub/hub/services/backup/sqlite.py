"""Copies a hub in SQLite page by page."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from crawlerhub.errors import StorageError
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.sqlite import Sqlite
from crawlerhub.hub.services.backup import file
from crawlerhub.hub.services.backup.storage import Storage

# A command that only looks at the hub has ended after this many seconds.
_PATIENCE = 2


class SqliteStorage(Storage[Sqlite]):
    def files(self) -> list[Path]:
        return [Path(f"{self.database.path}{ending}") for ending in ("", "-wal", "-shm")]

    def copy_to(self, draft: Path) -> None:
        def copy(tx: Tx) -> None:
            # The first read fixes the snapshot. Without one, the copy begins anew at every write.
            tx.value(file.FORMAT)
            # The database would take a full disk here for its own.
            with (
                file.explained(f"Cannot write the backup in {draft.parent}"),
                closing(file.connect(draft)) as target,
            ):
                target.execute("PRAGMA journal_mode = OFF")
                file.copy_pages(tx.connection, target)

        self.database.read(copy)
        with closing(file.connect(draft)) as connection:
            if cause := file.damage(connection):
                raise StorageError(f"{self.database.name} is damaged: {cause}. No backup was made.")

    def refuse_if_used(self) -> None:
        self.database.close()
        if self.database.path.exists():
            try:
                with self._alone():
                    pass
            except sqlite3.DatabaseError:
                if not self.damage():
                    raise

    def damage(self) -> str | None:
        if not self.database.path.exists():
            return None
        with closing(file.connect(self.database.path)) as connection:
            return file.damage(connection)

    def counters(self, tables: file.Tables) -> dict[str, int]:
        return self.database.read(lambda tx: file.counters(tx.connection))

    def replace(self, staged: Path, tables: file.Tables) -> None:
        self.refuse_if_used()
        if self.damage():
            path = self.database.path
            kept = f"{path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}"
            for part in self.files():
                with suppress(FileNotFoundError):
                    part.rename(str(part).replace(str(path), kept))
        self.database.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(file.connect(staged)) as source, self._alone() as target:
            file.copy_pages(source, target)

    @contextmanager
    def _alone(self) -> Iterator[sqlite3.Connection]:
        """In WAL mode every open connection holds a shared lock, even that of a frozen process."""
        path = self.database.path
        with closing(sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)) as connection:
            try:
                connection.execute("PRAGMA locking_mode = EXCLUSIVE")
                connection.execute("BEGIN EXCLUSIVE")
                connection.execute("ROLLBACK")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise self.in_use() from None
                raise
            yield connection
