"""The command that ends alarms by taking what a run has found as right."""

import shlex
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from crawlerhub.cli.connect import configuration, existing_hub
from crawlerhub.cli.datasets import (
    named_dataset,
    picked_status,
)
from crawlerhub.cli.options import Default, ParamOptions, Task
from crawlerhub.cli.output import say, warn
from crawlerhub.errors import NotFoundError, RuleError, UsageError

if TYPE_CHECKING:
    from crawlerhub.learn.repair.required import Drop, Required
    from crawlerhub.protocol.calls import ManagedHub
    from crawlerhub.protocol.drift import Accepted, Alarm
    from crawlerhub.protocol.messages import Status
    from crawlerhub.rules import Rule

Names = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[ALARM]...",
        help="Accept only these, such as product.price or product:removal. Default: all.",
    ),
]
DropOption = Annotated[
    Literal["required", "field"] | None,
    typer.Option(help="Where a required field has gone, take this out of the rule file."),
]


def accept(
    task: Task,
    names: Names = None,
    params: ParamOptions = None,
    default: Default = False,
    drop: DropOption = None,
) -> None:
    """Take a drifted run's values as right: apply what was held back, and end the alarms."""
    from crawlerhub.extract import load_plugins
    from crawlerhub.learn.repair.required import lost_required
    from crawlerhub.rules import load

    with existing_hub() as hub:
        status = picked_status(hub, task, named_dataset(params, default))
        alarms = status.run.alarms if status.run else []
        rule = load(hub.bundle(task), status.params)
        load_plugins(configuration().plugins)
        lost = lost_required(hub, status, rule)
        if names:
            chosen = [alarm for alarm in alarms if alarm.name in names]
            lost = [one for one in lost if any(map(one.explains, chosen))]
        edited = [] if names else _edited_in_file(rule, status, alarms)
        # The next run brings back what was withheld, and so ends these alarms.
        settled = [a.name for a in alarms if drop and any(one.explains(a) for one in lost)]
        wanted = names or [alarm.name for alarm in alarms]
        is_narrowed = bool(names or edited or drop)
        kept = [name for name in wanted if name not in (*edited, *settled)]
        if drop:
            _drop(hub, status, lost, drop)
        accepted = hub.accept(task, status.params, kept if is_narrowed else None)
    accepted.edited += edited
    accepted.standing = [alarm for alarm in accepted.standing if alarm.name not in settled]
    _tell(accepted, status)
    if edited:
        say("To disregard the rule file, name the alarms to accept.")
    if not (accepted.alarms or accepted.changes or accepted.standing or lost):
        say(f"{task} has no alarm, and nothing is held back.")
    if lost and not drop:
        _warn_of_required(status, lost)


def _edited_in_file(rule: "Rule", status: "Status", alarms: "list[Alarm]") -> list[str]:
    """The alarms that the rule file may have repaired, in an edit that the hub has not seen."""
    from crawlerhub.connect import rule_folder
    from crawlerhub.hub.drift.measures import edited_alarms
    from crawlerhub.rules import load

    with suppress(NotFoundError, RuleError):
        bundle = rule_folder(configuration()).read(status.task)
        return edited_alarms(rule, load(bundle, status.params), alarms)
    return []


def _drop(hub: "ManagedHub", status: "Status", lost: "list[Required]", drop: "Drop") -> None:
    from crawlerhub.connect import rule_folder
    from crawlerhub.extract import RuleExtractor
    from crawlerhub.learn.repair.required import without
    from crawlerhub.rules import load
    from crawlerhub.rules.files.folder import rewrite

    if not lost:
        raise UsageError(f"{status.task} has lost no required field, so there is nothing to drop.")
    folder = rule_folder(configuration())
    bundle = folder.read(status.task)
    if bundle != hub.bundle(status.task):
        raise UsageError(
            f"{bundle.main} differs from the hub's rules, so nothing was dropped or accepted. "
            f"First try it: {_run_command(status)}"
        )
    edited = without(bundle, lost, drop)
    RuleExtractor(load(edited, status.params))
    names = ", ".join(one.name for one in lost)
    what = names if drop == "field" else f"`required` from {names}"
    say(f"Dropped {what} in {rewrite(folder, edited)}.")
    say(f"The next run reads those pages without it, and ends their alarm: {_run_command(status)}")


def _tell(accepted: "Accepted", status: "Status") -> None:
    for alarm in accepted.alarms:
        say(f"Accepted: {alarm}.")
    if accepted.changes:
        counts = ", ".join(f"{number:,} {name}" for name, number in accepted.changes.items())
        say(f"Items: {counts}.")
    if any(one.is_removal for one in accepted.alarms) and "removed" not in accepted.changes:
        say("The items are removed by the next complete run that leaves no alarm.")
    for alarm in accepted.standing:
        say(f"Still standing, as {alarm.name}: {alarm}.")
    if accepted.edited:
        say(f"Not accepted, since an edit may have repaired them: {', '.join(accepted.edited)}.")
        say(f"A run shows whether it has: {_run_command(status)}")


def _warn_of_required(status: "Status", lost: "list[Required]") -> None:
    for one in lost:
        outcome = "its links are not followed" if one.to else "its pages will go on failing"
        warn(f"{one.name} is `required` and has gone from the site, so {outcome}.")
    warn(f"To let it be empty: {_command('accept', status)} --drop required")
    warn(f"To take the field out: {_command('accept', status)} --drop field")


def _run_command(status: "Status") -> str:
    push = f"crawlerhub push {status.task} && " * bool(configuration().url)
    return push + _command("run", status)


def _command(name: str, status: "Status") -> str:
    params = (word for key, value in status.params.items() for word in ("-a", f"{key}={value}"))
    return shlex.join(["crawlerhub", name, status.task, *params])
