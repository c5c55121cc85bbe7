"""What a backup and a restore need from the hub's database, whichever kind it is."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from crawlerhub.errors import StorageError
from crawlerhub.hub.db.database import Database, Tx
from crawlerhub.hub.services.backup.file import FORMAT, Tables
from crawlerhub.text import counted

D = TypeVar("D", bound=Database)


class Contents(NamedTuple):
    """This is read from columns that every format has."""

    format: int = 0  # This is 0 if the database has none of the hub's tables.
    tasks: int = 0
    items: int = 0

    def __str__(self) -> str:
        return f"{counted(self.tasks, 'task')} and {counted(self.items, 'item')}"


def contents_of(database: Database) -> Contents:
    def read(tx: Tx) -> Contents:
        if not database.has_table(tx, "crawlerhub_schema"):
            if database.has_table(tx, "tasks") or database.has_table(tx, "items"):
                raise StorageError(f"{database.name} holds another program's tables.")
            return Contents()
        sums = (FORMAT, "SELECT COUNT(*) FROM tasks", "SELECT SUM(items) FROM datasets")
        return Contents(*(int(tx.value(sql) or 0) for sql in sums))

    return database.read(read)


class Storage(ABC, Generic[D]):
    def __init__(self, database: D) -> None:
        self.database = database

    @abstractmethod
    def copy_to(self, draft: Path) -> None:
        """Fill an empty SQLite file with one snapshot, holding no lock that a writer needs."""

    @abstractmethod
    def refuse_if_used(self) -> None:
        """Raise while a hub or a worker is using the database."""

    @abstractmethod
    def counters(self, tables: Tables) -> dict[str, int]:
        """The last id that each table has given out."""

    @abstractmethod
    def replace(self, staged: Path, tables: Tables) -> None:
        """Take over all of an SQLite file in one transaction, unless the database is in use."""

    def files(self) -> list[Path]:
        """The files that make up the database, if they are on this machine."""
        return []

    def damage(self) -> str | None:
        """Why the database cannot be read. `replace` keeps such a one under another name."""
        return None

    def in_use(self) -> StorageError:
        return StorageError(
            f"{self.database.name} is in use, and nothing was restored. Stop every "
            "`crawlerhub serve`, crawl and worker that uses it, then restore."
        )
