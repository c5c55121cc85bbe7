"""Reads tasks: their status, their datasets and their rules."""

from typing import NamedTuple, TypedDict

from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import DatasetRow
from crawlerhub.hub.outputs import cursors
from crawlerhub.hub.queries.runs import run_of, url_counts
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.protocol.messages import Params, Status


class Dataset(NamedTuple):
    id: int
    params: Params


class _TaskState(TypedDict):
    version: int
    error: str | None


def names(tx: Tx) -> list[str]:
    return tx.column("SELECT id FROM tasks ORDER BY id")


def statuses(context: HubContext, tx: Tx) -> list[Status]:
    return [status(context, tx, name, None) for name in names(tx)]


def status(context: HubContext, tx: Tx, task: str, params: Params | None) -> Status:
    dataset = datasets.find(tx, task, params)
    [about] = tx.all(_TaskState, "SELECT version, error FROM tasks WHERE id = ?", task)
    result = Status(
        task, about["version"], {}, 0, url_counts(RunProgress(), 0), None, about["error"]
    )
    result.next_run = tx.value("SELECT due FROM schedules WHERE task = ?", task)
    if dataset:
        result.params, result.items = parse(dataset["params"]), dataset["items"]
        result.outputs = cursors.statuses(tx, dataset)
        if latest := datasets.latest_run(tx, dataset["id"]):
            result.run = run_of(tx, latest)
            result.urls = dict(result.run.urls)
        result.urls["pending"] += dataset["waiting"]
    return result


def datasets_of(tx: Tx, task: str) -> list[Dataset]:
    """A task's datasets, with the one used last first."""
    rows = tx.all(DatasetRow, "SELECT * FROM datasets WHERE task = ? ORDER BY used DESC", task)
    return [Dataset(row["id"], parse(row["params"])) for row in rows]


def imported_digest(tx: Tx, task: str) -> str | None:
    """The digest of the rule file at its last import."""
    digest: str | None = tx.value("SELECT imported FROM tasks WHERE id = ?", task)
    return digest
