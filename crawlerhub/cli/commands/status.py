"""The commands that show how tasks and their outputs stand: status and outputs."""

from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from crawlerhub.cli.connect import configuration, existing_hub
from crawlerhub.cli.datasets import (
    named_dataset,
    picked_status,
)
from crawlerhub.cli.options import AsJson, Default, Every, ParamOptions, Tags, Task, Tasks
from crawlerhub.cli.output import moment, say, say_json, say_table, warn
from crawlerhub.cli.selection import Selection
from crawlerhub.errors import NotFoundError, UsageError

if TYPE_CHECKING:
    from crawlerhub.protocol.messages import Params, Status, UrlState

URL_STATES: "list[UrlState]" = ["pending", "leased", "done", "failed", "skipped"]


def status(
    tasks: Tasks = None,
    tags: Tags = None,
    every: Every = False,
    attention: Annotated[
        bool, typer.Option("--attention", help="Only the tasks that need attention.")
    ] = False,
    params: ParamOptions = None,
    default: Default = False,
    as_json: AsJson = False,
) -> None:
    """Show a task's latest run and what needs attention, or a line for each of many tasks."""
    from crawlerhub.connect import review_rule_files
    from crawlerhub.text import status_json

    selection = Selection.of(tasks, tags, every or not (tasks or tags))
    if params and not (tasks and not tags):
        raise UsageError("-a names a dataset of one task. Name the task too.")
    if (task := selection.single) and not attention:
        with existing_hub() as hub:
            review_rule_files(hub, configuration(), task)
            one = picked_status(hub, task, named_dataset(params, default))
        if as_json:
            say_json(status_json(one))
        else:
            _show(one)
        return
    found, unloaded, errors = _statuses(selection, named_dataset(params, default))
    if attention:
        _list_attention([one for one in found + unloaded if one.attention], as_json)
    else:
        _list(found, as_json, is_everything=selection.every)
        for one in unloaded:
            _warn(one)
    if errors:
        raise NotFoundError("\nerror: ".join(errors))


def outputs(
    task: Task,
    resend: Annotated[
        bool, typer.Option("--resend", help="Send what was set aside again.")
    ] = False,
    release: Annotated[
        bool,
        typer.Option(
            "--release", help="Move files whose hub has gone: the next hub begins them anew."
        ),
    ] = False,
    params: ParamOptions = None,
    default: Default = False,
    as_json: AsJson = False,
) -> None:
    """Show a task's outputs, and list the changes that they have set aside."""
    from dataclasses import asdict

    from crawlerhub.text import counted, output_line

    with existing_hub() as hub:
        one = picked_status(hub, task, named_dataset(params, default))
        if resend:
            count = hub.resend(task, one.params)
            say(f"{task}: {counted(count, 'change')} to be sent again, by serve or the next run.")
        if release:
            count = hub.release(task, one.params)
            say(f"{task}: {counted(count, 'file')} released. One that a hub serves stays there.")
        if resend or release:
            return
        if not as_json:
            print("\n".join(map(output_line, one.outputs)) or f"{task} has no outputs.")
        offset = 0
        while batch := hub.set_aside(task, one.params, offset):
            for entry in batch:
                if as_json:
                    say_json(asdict(entry))
                else:
                    say(f"{entry.change:<7}  {entry.key}  {entry.output}: {entry.reason}")
            offset += len(batch)


def _statuses(
    selection: Selection, params: "Params | None"
) -> "tuple[list[Status], list[Status], list[str]]":
    """The selected tasks, the rule files that have never loaded, and the errors of other names."""
    found, unloaded, errors = [], [], []
    with ExitStack() as stack:
        try:
            hub = stack.enter_context(existing_hub())
        except NotFoundError:
            if selection.every:  # There is no hub yet.
                return [], [], []
            raise
        for task, status in selection.known(hub).items():
            try:
                is_meant = params is None or (status and not status.params)
                found.append(status if status and is_meant else hub.status(task, params))
            except NotFoundError as error:
                errors.append(str(error))
        if selection.every:
            with suppress(UsageError):  # An older hub does not know the argument.
                unloaded = [one for one in hub.tasks(attention=True) if not one.version]
    return found, unloaded, errors


def _list(statuses: "list[Status]", as_json: bool, is_everything: bool) -> None:
    from crawlerhub.text import status_json

    if as_json:
        say_json([status_json(one) for one in statuses])
    elif statuses:
        _show_table(statuses)
    elif is_everything:
        say("No task has run yet. Start one with: crawlerhub run TASK")


def _list_attention(statuses: "list[Status]", as_json: bool) -> None:
    from crawlerhub.text import status_json

    if as_json:
        say_json([status_json(one) for one in statuses])
        return
    for one in statuses:
        for sentence in one.attention:
            say(f"{one.task}: {sentence}")
    if not statuses:
        say("No task needs attention.")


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
    if status.schedule_paused:
        say("  its schedule is paused")
    elif status.next_run:
        say(f"  next run {moment(status.next_run)}")
    if status.waiting:
        say(f"  waiting  {status.waiting}")
    _warn(status)


def _show_table(statuses: "list[Status]") -> None:
    from crawlerhub.text import dataset_name, state_of

    rows = (
        [
            dataset_name(one.task, one.params),
            *(one.run.id if one.run else "-", state_of(one) or "-", one.items),
            *(one.urls.get(state, 0) for state in URL_STATES),
        ]
        for one in statuses
    )
    say_table(["task", "run", "state", "items", *URL_STATES], rows)
    for one in statuses:
        _warn(one)


def _warn(status: "Status") -> None:
    for sentence in status.attention:
        warn(f"{status.task} needs attention: {sentence}")
