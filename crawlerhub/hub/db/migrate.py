"""Brings a database's schema up to date, or refuses one that is newer."""

import logging
import math
import re
from importlib import resources

from crawlerhub.errors import StorageError
from crawlerhub.hub.db import migrations
from crawlerhub.hub.db.database import Database, LockedError, Tx

logger = logging.getLogger(__name__)


def migrate(database: Database, up_to: int | None = None) -> None:
    """`up_to` is the format to stop at, for the copy of a database that has not been upgraded."""
    files = [file for file in resources.files(migrations).iterdir() if file.name.endswith(".sql")]
    files = sorted(files, key=lambda file: file.name)[:up_to]

    def version(tx: Tx) -> int:
        if not database.has_table(tx, "crawlerhub_schema"):
            if database.has_table(tx, "tasks") or database.has_table(tx, "items"):
                raise StorageError(f"{database.name} holds another program's tables.")
            return 0
        found = int(tx.value("SELECT version FROM crawlerhub_schema"))
        database.check_version(found, len(files))
        return found

    def upgrade(tx: Tx) -> None:
        database.lock_schema(tx)
        if not (missing := files[version(tx) :]):
            return  # Another process has just done it.
        for file in missing:
            _run_script(tx, file.read_text("utf-8"), database.types)
        tx.run("CREATE TABLE IF NOT EXISTS crawlerhub_schema (version INTEGER NOT NULL)")
        tx.run("DELETE FROM crawlerhub_schema")
        tx.run("INSERT INTO crawlerhub_schema VALUES (?)", len(files))

    def attempt(patience: float) -> None:
        if database.read(version, patience) < len(files):
            database.write(upgrade, patience)

    try:
        attempt(0)
    except LockedError:
        logger.warning("Waiting for another process, which may be upgrading %s", database.name)
        attempt(math.inf)
    database.version = len(files)


def _run_script(tx: Tx, script: str, types: dict[str, str]) -> None:
    for statement in filter(str.strip, re.sub(r"--.*", "", script).format(**types).split(";")):
        tx.run(statement)
