"""Commands that act on a task as a whole: rename and delete."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, cast

import typer

from crawlerhub.cli.connect import configuration
from crawlerhub.cli.datasets import (
    named_dataset,
)
from crawlerhub.cli.options import ParamOptions, Task
from crawlerhub.cli.output import say, warn
from crawlerhub.errors import NotFoundError, UsageError

if TYPE_CHECKING:
    from crawlerhub.config import Config
    from crawlerhub.hub.local import LocalHub
    from crawlerhub.protocol.calls import ManagedHub
    from crawlerhub.protocol.messages import Params, Status
    from crawlerhub.rules import RuleFolder
    from crawlerhub.rules.files.moves import Move


def rename(
    task: Annotated[str, typer.Argument(metavar="OLD", help="The task's name.")],
    name: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.")],
) -> None:
    """Rename a task and its rule file. Its history, schedule and outputs go on."""
    from crawlerhub import manage
    from crawlerhub.connect import rule_folder
    from crawlerhub.rules.files.moves import composed, for_rename

    config, task, name = configuration(), composed(task), composed(name)
    folder = rule_folder(config)
    moves = for_rename(folder, task, name)
    with _hub(config, needed=not moves) as hub:
        if hub is None:
            pass
        elif config.url:
            _rename_remote(hub, folder, task, name)
        else:
            manage.rename(cast("LocalHub", hub), config, task, name)
    for move in moves:
        move.carry_out()
    say(f"Renamed {task} to {name}.")
    for move in moves:
        say(f"  {move.source} is now {move.target}")


def _rename_remote(hub: "ManagedHub", folder: "RuleFolder", task: str, name: str) -> None:
    """The hub may have done its part already, or may never have had the task."""
    try:
        hub.rename(task, name)
    except NotFoundError:
        file = folder.file_of(task)
        if file is None or _status(hub, task):
            raise
        if _status(hub, name):
            theirs = hub.bundle(name)
            if theirs.files[theirs.main] != folder.text(file, "rule"):
                raise UsageError(f"The hub has another task {name}, and no {task}.") from None


def delete(
    task: Task,
    params: ParamOptions = None,
    default: Annotated[
        bool, typer.Option("--default", help="Only the dataset with no overrides.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Delete a task with its rule file and all its data, or with -a one dataset."""
    from crawlerhub.rules.files.moves import composed

    dataset = named_dataset(params, default)
    if dataset is None:
        _delete_task(configuration(), composed(task), yes)
    else:
        _delete_dataset(configuration(), composed(task), dataset, yes)
    say("What outputs have delivered stays where it is.")


def _delete_task(config: "Config", task: str, yes: bool) -> None:
    from crawlerhub import manage
    from crawlerhub.connect import rule_folder
    from crawlerhub.rules.files.moves import for_delete

    folder = rule_folder(config)
    moves = for_delete(folder, task)
    with _hub(config, needed=not moves) as hub:
        status = _status(hub, task) if hub else None
        if not yes:
            _confirm(_question(config, task, status, moves))
        paths = [str(move.source) for move in moves]
        if hub and config.url:
            try:
                paths += [path for path in hub.delete(task).paths if path not in paths]
            except NotFoundError:
                if status or not moves:
                    raise
        elif hub:
            manage.delete(cast("LocalHub", hub), config, task)
    for move in moves:
        move.carry_out()
    say(f"Deleted {task}" + "".join(f" and {path}" for path in paths) + ".")


def _question(config: "Config", task: str, status: "Status | None", moves: "list[Move]") -> str:
    from crawlerhub.text import counted

    parts = [str(move.source) for move in moves]
    if config.url:
        parts.append(f"its rule file at {config.url}, if that hub has one")
    if status:
        several = f"all {status.datasets:,} datasets" if status.datasets > 1 else None
        parts.append(f"{several or counted(status.items, 'item')}, with all runs and rule versions")
    return f"Delete the task {task} for good" + (f": {'; '.join(parts)}?" if parts else "?")


def _delete_dataset(config: "Config", task: str, params: "Params", yes: bool) -> None:
    from crawlerhub.connect import open_hub
    from crawlerhub.text import counted, dataset_name

    with closing(open_hub(config, create=False)) as hub:
        status = hub.status(task, params)
        name = dataset_name(task, status.params) if status.params else f"{task} (default params)"
        if not yes:
            items = counted(status.items, "item")
            _confirm(f"Delete the dataset {name} for good, with its runs and {items}?")
        hub.delete(task, params)
    say(f"Deleted the dataset {name}. The task and its rule file stay.")


@contextmanager
def _hub(config: "Config", needed: bool) -> Iterator["ManagedHub | None"]:
    """Gives None where there is no database yet, unless one is `needed`."""
    from crawlerhub.connect import open_hub

    path = None if config.url else config.sqlite_path
    if path and not path.exists() and not needed:
        yield None
    else:
        with closing(open_hub(config, create=False)) as hub:
            yield hub


def _status(hub: "ManagedHub", task: str) -> "Status | None":
    try:
        return hub.status(task)
    except NotFoundError:
        return None


def _confirm(question: str) -> None:
    from crawlerhub.text import printable

    if not (sys.stdin and sys.stdin.isatty()):
        raise UsageError(f"{question} There is no terminal to ask on: add --yes to delete it.")
    if not typer.confirm(printable(question), err=True):
        warn("Nothing was deleted.")
        raise typer.Exit(1)
