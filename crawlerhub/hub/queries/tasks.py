"""Reads tasks: their status, their datasets and their rules."""

from typing import NamedTuple, TypedDict

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import DatasetRow
from crawlerhub.hub.queries.health import facts
from crawlerhub.hub.queries.health.concerns import Concern
from crawlerhub.hub.queries.health.facts import DatasetFacts, TaskFacts
from crawlerhub.hub.queries.health.judge import Judge
from crawlerhub.hub.queries.runs import assemble, url_counts
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.protocol.messages import Params, Status
from crawlerhub.text import is_tagged


class Dataset(NamedTuple):
    id: int
    params: Params
    items: int


class Review(NamedTuple):
    """A task's status, with the concerns that its `attention` sums up."""

    status: Status
    concerns: list[Concern]
    dataset: int = 0  # The status is of the dataset with this id, if the task has any.


class _Unloaded(TypedDict):
    task: str
    error: str


def names(tx: Tx) -> list[str]:
    return tx.column("SELECT id FROM tasks ORDER BY id")


def statuses(context: HubContext, tx: Tx, tag: str | None, attention: bool) -> list[Status]:
    return [
        status
        for status, *_ in reviews(context, tx)
        if (tag is None or is_tagged(status.tags, tag))
        and (status.attention if attention else status.version)
    ]


def status(context: HubContext, tx: Tx, task: str, params: Params | None) -> Status:
    return review(context, tx, task, params).status


def reviews(context: HubContext, tx: Tx, troubled: bool = False) -> list[Review]:
    """Every task, with the dataset used last, or with `troubled` the one of its gravest concern.

    A task that has never loaded has the version 0.
    """
    judge, found = Judge(context, tx), {}
    for task in facts.read(tx, None):
        concerns = judge.concerns(task)
        gravest = next((one.dataset for one in concerns if troubled and one.needs_attention), None)
        shown = next((one for one in task.datasets if gravest in (None, one.row["id"])), None)
        found[task.row["id"]] = _review(task, shown, concerns)
    for row in tx.all(_Unloaded, "SELECT task, error FROM unloaded"):
        concern = Concern("unloaded", f"Its rule file is not loaded: {row['error']}")
        status = Status(row["task"], 0, {}, 0, url_counts(), None, row["error"])
        status.attention = [concern.sentence]
        found.setdefault(row["task"], Review(status, [concern]))
    return [found[name] for name in sorted(found)]


def review(context: HubContext, tx: Tx, task: str, params: Params | None) -> Review:
    named = datasets.find(tx, task, params)
    for found in facts.read(tx, task):
        shown = next((d for d in found.datasets if named and d.row["id"] == named["id"]), None)
        return _review(found, shown, Judge(context, tx).concerns(found))
    raise NotFoundError(f"{task} has just been deleted or renamed.")


def _review(task: TaskFacts, shown: DatasetFacts | None, concerns: list[Concern]) -> Review:
    row = task.row
    status = Status(
        *(row["id"], row["version"], {}, 0, url_counts(), None, row["error"], row["due"]),
        attention=[one.sentence for one in concerns if one.needs_attention],
        file_gone=bool(row["gone"]),
        datasets=len(task.datasets),
        description=row["description"],
        tags=parse(row["tags"]) or [],
    )
    if shown is None:
        return Review(status, concerns)
    dataset = shown.row
    status.params, status.items, status.outputs = shown.params, dataset["items"], shown.outputs
    if latest := shown.latest:
        leased = shown.queue["leased"] if shown.queue else 0
        status.run = assemble(*latest, dataset, leased, shown.alarms)
        status.urls = url_counts(latest.progress.dataset_urls(), leased)
    status.urls["pending"] += dataset["waiting"]
    status.schedule_paused = any(one.row["paused"] for one in task.datasets)
    waits = (c.sentence for c in concerns if (c.kind, c.dataset) == ("waiting", dataset["id"]))
    status.waiting = next(waits, None)
    return Review(status, concerns, dataset["id"])


def datasets_of(tx: Tx, task: str) -> list[Dataset]:
    """A task's datasets, with the one used last first."""
    rows = tx.all(DatasetRow, "SELECT * FROM datasets WHERE task = ? ORDER BY used DESC", task)
    return [Dataset(row["id"], parse(row["params"]), row["items"]) for row in rows]
