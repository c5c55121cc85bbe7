"""Lists the commands, and shows their errors to the user."""

import io
import os
import sys
from typing import Annotated, Any

import typer

from crawlerhub.cli.commands import (
    backup,
    check,
    control,
    demo,
    items,
    logs,
    manage,
    run,
    serve,
    status,
    suggest,
    try_,
    urls,
    versions,
)
from crawlerhub.cli.commands.upkeep import accept, diff, learn, repair
from crawlerhub.cli.output import warn
from crawlerhub.errors import CrawlerhubError

COMMANDS: dict[str, list[Any]] = {
    "Crawl": [demo.demo, run.run, run.worker, serve.serve],
    "Write rules": [
        suggest.suggest,
        check.new,
        learn.learn,
        check.check,
        check.schema,
        try_.try_,
        try_.test,
    ],
    "Items": [items.export, items.changes, status.outputs],
    "Runs": [
        status.status,
        control.start,
        control.pause,
        control.resume,
        control.stop,
        logs.runs,
        logs.logs,
    ],
    "Tasks": [manage.rename, manage.delete],
    "Backups": [backup.backup, backup.restore],
    "URL library": [urls.urls, urls.add, urls.remove, urls.retry, urls.why],
    "Rule versions": [versions.push, versions.history, versions.rollback],
    "Upkeep": [diff.diff, repair.reextract, repair.repair, accept.accept],
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for panel, commands in COMMANDS.items():
    for command in commands:
        app.command(command.__name__.rstrip("_"), rich_help_panel=panel)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("crawlerhub", version("crawlerhub"))
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def crawlerhub(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Crawl any site from a rule file. To see it work, type: crawlerhub demo"""


def run_app() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            app(prog_name="crawlerhub")
        finally:
            sys.stdout.flush()
    except CrawlerhubError as error:
        warn(f"error: {error}")
        sys.exit(error.exit_status)
    except OSError as error:  # The disk may be full, or the reader of a pipe may have gone.
        if not isinstance(error, BrokenPipeError):
            warn(f"error: {error}")
        # Otherwise Python would try to flush the rest at exit, and report the error again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
