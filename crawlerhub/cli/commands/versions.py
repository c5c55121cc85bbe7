"""Commands on rule versions: push, history and rollback."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from crawlerhub.cli.connect import configuration, existing_hub
from crawlerhub.cli.options import AsJson, Task
from crawlerhub.cli.output import moment, say, say_json, say_table, warn
from crawlerhub.errors import UsageError

if TYPE_CHECKING:
    from crawlerhub.protocol.messages import Version


def push(
    tasks: Annotated[list[str] | None, typer.Argument(metavar="TASK", help="Default: all.")] = None,
) -> None:
    """Publish rule files to the hub."""
    from crawlerhub.connect import import_task, open_hub, rule_folder

    config = configuration()
    folder = rule_folder(config).listed()
    if not (tasks := tasks or folder.tasks()):
        raise UsageError(f"There is no rule file in {folder.root}. CRAWLERHUB_RULES names another.")
    refused = False
    with closing(open_hub(config)) as hub:
        for task in tasks:
            try:
                say(f"{task}: version {hub.publish(folder.read(task), 'push')}")
                # The file is recorded as imported too, or the next run would import it and undo a
                # rollback.
                import_task(hub, config, task)
            except UsageError as error:
                warn(f"error: {error}")
                refused = True
    if refused:
        raise typer.Exit(UsageError.exit_status)


def history(task: Task, as_json: AsJson = False) -> None:
    """List the versions of a task's rules."""
    from dataclasses import asdict

    with existing_hub() as hub:
        versions = hub.history(task)
    if as_json:
        say_json([asdict(version) for version in versions])
    else:
        rows = ([v.number, moment(v.created), v.origin, _remarks(v)] for v in versions)
        say_table(["version", "published", "by", ""], rows)
        if (newest := versions[0]).undid_rollback:
            warn(
                f"Version {newest.number} came from the rule file, and replaced a rollback that the"
                f" file never had. To go back again: crawlerhub rollback {task} {newest.number - 1}"
            )


def _remarks(version: "Version") -> str:
    said = {"current": version.current, "undid a rollback": version.undid_rollback}
    return ", ".join(remark for remark, holds in said.items() if holds)


def rollback(
    task: Task,
    version: Annotated[
        int | None, typer.Argument(metavar="VERSION", help="Default: the one before.")
    ] = None,
) -> None:
    """Publish an earlier version of a task's rules again."""
    with existing_hub() as hub:
        number = hub.rollback(task, version)
    restored = f"version {version}" if version else "the earlier rules"
    say(f"{task}: restored {restored} as version {number}. The rule file is untouched.")
    warn("Mend the rule file too: its next edit or push replaces this rollback.")
