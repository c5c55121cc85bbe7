"""Commands that control runs: start, pause, resume and stop."""

from contextlib import closing
from typing import TYPE_CHECKING

import typer

from crawlerhub.cli.connect import configuration, existing_hub, hub_with, import_if_any
from crawlerhub.cli.datasets import (
    named_dataset,
    picked_params,
    say_which,
)
from crawlerhub.cli.options import Default, Every, ParamOptions, Tags, Tasks
from crawlerhub.cli.output import say, warn
from crawlerhub.cli.selection import Selection
from crawlerhub.errors import UsageError

if TYPE_CHECKING:
    from crawlerhub.protocol.calls import ManagedHub
    from crawlerhub.protocol.messages import Action, Controlled, ManyAction, Run


def start(
    tasks: Tasks = None,
    tags: Tags = None,
    every: Every = False,
    params: ParamOptions = None,
    default: Default = False,
) -> None:
    """Start a run for workers to fetch, unless one is unfinished."""
    from crawlerhub.connect import open_hub
    from crawlerhub.protocol.messages import Controlled

    selection, named = Selection.of(tasks, tags, every), named_dataset(params, default)
    if task := selection.single:
        with hub_with(task) as hub:
            _tell(hub, [hub.run(hub.start(task, picked_params(hub, task, named)))], "start")
        return
    config = configuration()
    with closing(open_hub(config)) as hub:
        ready, refused = [], []
        for task in selection.runnable(hub, config):
            try:
                import_if_any(hub, config, task)
                ready.append(task)
            except UsageError as error:
                refused.append(Controlled(task, error=str(error)))
        started = hub.control_many("start", ready, params=named) if ready else []
        _tell_many(hub, started + refused, "start")


def pause(
    tasks: Tasks = None,
    tags: Tags = None,
    every: Every = False,
    params: ParamOptions = None,
    default: Default = False,
) -> None:
    """Hold a run, or a schedule, until it is resumed."""
    _control("pause", Selection.of(tasks, tags, every), params, default)


def resume(
    tasks: Tasks = None,
    tags: Tags = None,
    every: Every = False,
    params: ParamOptions = None,
    default: Default = False,
) -> None:
    """Let a paused run or schedule go on."""
    _control("resume", Selection.of(tasks, tags, every), params, default)


def stop(
    tasks: Tasks = None,
    tags: Tags = None,
    every: Every = False,
    params: ParamOptions = None,
    default: Default = False,
) -> None:
    """End a run early, keeping its items."""
    _control("stop", Selection.of(tasks, tags, every), params, default)


def _control(
    action: "Action", selection: Selection, params: list[str] | None, default: bool
) -> None:
    named = named_dataset(params, default)
    with existing_hub() as hub:
        if task := selection.single:
            run = hub.control(task, action, named)
            # A schedule has only one dataset.
            if named is None and (status := hub.status(task)).params == run.params:
                say_which(status)
            _tell(hub, [run], action)
        else:
            names = list(selection.known(hub))
            _tell_many(hub, hub.control_many(action, names, params=named) if names else [], action)


def _tell_many(hub: "ManagedHub", results: "list[Controlled]", action: "ManyAction") -> None:
    from crawlerhub.text import counted

    _tell(hub, [run for one in results for run in one.runs], action)
    if not results:
        say(f"There is no task to {action}.")
    elif idle := sum(not (one.runs or one.error) for one in results):
        say(f"{counted(idle, 'task')} had nothing to {action}.")
    if failed := [one for one in results if one.error]:
        for one in failed:
            warn(f"error: {one.task}: {one.error}")
        raise typer.Exit(UsageError.exit_status)


def _tell(hub: "ManagedHub", runs: "list[Run]", action: "ManyAction") -> None:
    from crawlerhub.text import dataset_name

    for run in runs:
        name = dataset_name(run.task, run.params)
        if run.ended is not None and run.state == "paused":
            say(f"{name}: its schedule is paused.")
        elif run.ended is not None and action == "resume":
            say(f"{name}: its schedule goes on.")
        else:
            say(f"{name}: run {run.id} is {run.state}.")
    if any(run.state == "running" for run in runs) and not hub.workers():
        warn("No worker is up to fetch it. Start one with: crawlerhub worker")
