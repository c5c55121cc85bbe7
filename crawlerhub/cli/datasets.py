"""Finds the dataset that a call means, and reads its changes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from crawlerhub.errors import NotFoundError

if TYPE_CHECKING:
    from crawlerhub.protocol.calls import ManagedHub
    from crawlerhub.protocol.messages import Params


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
