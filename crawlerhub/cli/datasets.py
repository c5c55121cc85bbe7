"""Finds the dataset that a call means, and reads its changes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from crawlerhub.cli.connect import configuration
from crawlerhub.cli.options import parse_params
from crawlerhub.cli.output import warn
from crawlerhub.errors import NotFoundError, UsageError

if TYPE_CHECKING:
    from crawlerhub.protocol.calls import ManagedHub
    from crawlerhub.protocol.messages import Params, Status


def named_dataset(options: list[str] | None, default: bool) -> "Params | None":
    """The overrides that `-a` or `--default` name, or None if neither was given."""
    if options and default:
        raise UsageError("-a and --default name different datasets. Give one of them.")
    return {} if default else parse_params(options)


def picked_params(hub: "ManagedHub", task: str, named: "Params | None") -> "Params":
    """The overrides of the dataset that a command means, which may have yet to be created."""
    return picked_status(hub, task, None).params if named is None else named


def picked_status(hub: "ManagedHub", task: str, named: "Params | None") -> "Status":
    """The status of the dataset that is named, or else of the one that was used last."""
    status = hub.status(task, named)
    if named is None:
        say_which(status)
    return status


def say_which(status: "Status") -> None:
    """Name a dataset that the user has not named, if the task has others."""
    from crawlerhub.text import params_text

    if status.datasets > 1:
        name = f"{status.task} with {params_text(status.params) or 'no overrides'}"
        ways = "-a PARAM=VALUE or --default" if status.params else "-a PARAM=VALUE"
        warn(
            f"Using {name}, the last used of its {status.datasets} datasets. {ways} picks another."
        )


def status_with_pages(hub: "ManagedHub", task: str, named: "Params | None") -> "Status":
    from crawlerhub.extract import load_plugins

    load_plugins(configuration().plugins)
    status = picked_status(hub, task, named)
    if not hub.stored(task, status.params, limit=1):
        raise UsageError(
            f"No page of {task} is stored. Run it first, with `archive` other than none: "
            f"crawlerhub run {task}"
        )
    return status


def dataset_of(hub: "ManagedHub", task: str, params: "Params | None", run: int | None) -> "Params":
    """The dataset's params. They are looked up once, as the latest dataset may change meanwhile."""
    from crawlerhub.text import dataset_name

    if run is None:
        return hub.status(task, params).params
    found = hub.run(run)
    wanted = found.params if params is None else hub.status(task, params).params
    if (found.task, found.params) != (task, wanted):
        owner, named = dataset_name(found.task, found.params), dataset_name(task, wanted)
        raise NotFoundError(f"Run {run} belongs to {owner}, not to {named if params else task}.")
    return found.params


def changes_of(
    hub: "ManagedHub", task: str, dataset: "Params", run: int | None
) -> Iterator[dict[str, Any]]:
    """The changes of a run, or of the last run with any, a batch in memory at a time."""
    after = 0
    while batch := hub.changes(task, dataset, after, run=run):
        for change in batch:
            yield {"change": change.change, "item": change.item, "before": change.before}
        after, run = batch[-1].seq, batch[-1].run
