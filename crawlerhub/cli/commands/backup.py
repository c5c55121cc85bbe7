"""Commands that copy the hub's database to a file and back."""

import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crawlerhub.cli.connect import configuration
from crawlerhub.cli.output import say, warn
from crawlerhub.errors import UsageError

if TYPE_CHECKING:
    from crawlerhub.hub.db.database import Database

File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup file.", readable=False)]


def backup(file: File) -> None:
    """Copy the hub's database to a file. Crawls go on meanwhile."""
    from crawlerhub.hub.services.backup import steps

    with _database("backup") as database:
        contents = steps.back_up(database, file)
    say(f"Backed up {contents} from {database.name} to {file}.")


def restore(
    file: File, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False
) -> None:
    """Replace the hub's database with a backup. Stop the hub and its workers first."""
    from crawlerhub.hub.services.backup import steps
    from crawlerhub.text import printable

    def confirm(question: str) -> None:
        if yes:
            return
        if not (sys.stdin and sys.stdin.isatty()):
            raise UsageError(f"{question} There is no terminal to ask on: add --yes to restore it.")
        if not typer.confirm(printable(question), err=True):
            warn("Nothing was restored.")
            raise typer.Exit(1)

    with _database("restore") as database:
        contents = steps.restore(database, file, confirm)
    say(f"Restored {contents} from {file} to {database.name}.")
    say("Outputs catch up under `crawlerhub serve`, or with each task's next crawl.")


@contextmanager
def _database(command: str) -> Iterator["Database"]:
    from crawlerhub.connect import open_database

    config = configuration()
    if config.url:
        raise UsageError(
            f"`{command}` works on the hub's database, not through CRAWLERHUB_URL. Run it on the "
            "hub's machine, or where CRAWLERHUB_DB names its PostgreSQL, with that setting empty: "
            f"CRAWLERHUB_URL= crawlerhub {command} FILE"
        )
    # The temporary copy may be large, so SIGTERM must clean up as Ctrl-C does.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with closing(open_database(config)) as database:
            yield database
    finally:
        signal.signal(signal.SIGTERM, before)
