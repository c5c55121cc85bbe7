"""Commands that show and control runs: status, start, pause, resume and stop."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from crawlerhub.cli.connect import existing_hub, hub_with
from crawlerhub.cli.options import AsJson, ParamOptions, Task, parse_params
from crawlerhub.cli.output import say, say_json, say_table, warn
from crawlerhub.errors import NotFoundError, UsageError

if TYPE_CHECKING:
    from crawlerhub.protocol.calls import ManagedHub
    from crawlerhub.protocol.messages import Action, Run, Status, UrlState

URL_STATES: "list[UrlState]" = ["pending", "leased", "done", "failed", "skipped"]


def status(
    task: Annotated[str | None, typer.Argument(metavar="TASK", help="Default: all.")] = None,
    params: ParamOptions = None,
    as_json: AsJson = False,
) -> None:
    """Show a task's latest run, or a line for every task."""
    from crawlerhub.text import status_json

    if task is None:
        if params:
            raise UsageError("-a names a dataset of one task. Name the task too.")
        _show_all(as_json)
        return
    with existing_hub() as hub:
        found = hub.status(task, parse_params(params))
    if as_json:
        say_json(status_json(found))
    else:
        _show(found)


def start(task: Task, params: ParamOptions = None) -> None:
    """Start a run for workers to fetch, unless one is unfinished."""
    with hub_with(task) as hub:
        _tell(hub, hub.run(hub.start(task, parse_params(params))))


def pause(task: Task, params: ParamOptions = None) -> None:
    """Hold a run until it is resumed."""
    _control(task, "pause", params)


def resume(task: Task, params: ParamOptions = None) -> None:
    """Let a paused run go on."""
    _control(task, "resume", params)


def stop(task: Task, params: ParamOptions = None) -> None:
    """End a run early, keeping its items."""
    _control(task, "stop", params)


def _control(task: str, action: "Action", params: list[str] | None) -> None:
    with existing_hub() as hub:
        _tell(hub, hub.control(task, action, parse_params(params)))


def _tell(hub: "ManagedHub", run: "Run") -> None:
    from crawlerhub.text import dataset_name

    say(f"{dataset_name(run.task, run.params)}: run {run.id} is {run.state}.")
    if run.state == "running" and not hub.workers():
        warn("No worker is up to fetch it. Start one with: crawlerhub worker")


def _show(status: "Status") -> None:
    from dataclasses import replace

    from crawlerhub.text import counted, dataset_name, output_line, summarise

    if status.run:
        print(summarise(replace(status.run, urls=status.urls)))
    else:
        pending = counted(status.urls.get("pending", 0), "URL")
        say(f"{dataset_name(status.task, status.params)}: no run yet, {pending} pending")
    for output in status.outputs:
        print(output_line(output))
    if status.next_run:
        print(
            f"  next run {time.strftime('%Y-%m-%d %H:%M:%S %Z', time.localtime(status.next_run))}"
        )
    _mention_error(status)


def _show_all(as_json: bool) -> None:
    from crawlerhub.text import dataset_name, status_json

    try:
        with existing_hub() as hub:
            tasks = hub.tasks()
    except NotFoundError:
        tasks = []
    if as_json:
        say_json([status_json(task) for task in tasks])
    elif not tasks:
        say("No task has run yet. Start one with: crawlerhub run TASK")
    else:
        rows = (
            [
                dataset_name(task.task, task.params),
                *((task.run.id, task.run.state) if task.run else "--"),
                task.items,
                *(task.urls.get(state, 0) for state in URL_STATES),
            ]
            for task in tasks
        )
        say_table(["task", "run", "state", "items", *URL_STATES], rows)
        for task in tasks:
            _mention_error(task)
            for alarm in task.run.alarms if task.run else ():
                warn(f"{task.task} has drifted: {alarm}")
            for output in (output for output in task.outputs if output.error):
                warn(f"{task.task} cannot deliver to {output.name}: {output.error}")


def _mention_error(status: "Status") -> None:
    if status.error:
        warn(f"{status.task} keeps version {status.version} of its rules: {status.error}")
