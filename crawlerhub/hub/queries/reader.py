"""The hub's queries as methods, each in a transaction of its own.

`LocalHub` answers the protocol's reads from the same functions. These are the further ones that the
dashboard and the relay need, so that no code outside the hub touches its database.
"""

from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.queries import item_history, items, offers, pages, runs, tasks, urls
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.files import rule_copies
from crawlerhub.protocol.messages import Params
from crawlerhub.rules import Rule

P = ParamSpec("P")
T = TypeVar("T")


def _method(query: Callable[Concatenate[Tx, P], T]) -> Callable[Concatenate["Reader", P], T]:
    def method(self: "Reader", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._context.database.read(lambda tx: query(tx, *args, **kwargs))

    return method


class Reader:
    def __init__(self, context: HubContext) -> None:
        self._context = context

    task_names = _method(tasks.names)
    datasets = _method(tasks.datasets_of)
    files_left_behind = _method(rule_copies.left_behind)

    dataset_runs = _method(runs.of_dataset)
    ticks = _method(runs.ticks)
    rate = _method(runs.rate)
    defaulted = _method(runs.defaulted)

    search_urls = _method(urls.search)
    search_items = _method(items.search)
    search_changes = _method(items.search_changes)
    last_changed_run = _method(items.last_changed_run)
    item_changes = _method(item_history.history)
    item_readings = _method(item_history.readings)
    change = _method(item_history.change)
    newest_pages = _method(pages.newest)

    running_runs = _method(offers.running)
    ready_offers = _method(offers.ready)

    def now(self) -> float:
        """The time by the hub's clock, with which its timestamps compare."""
        return self._context.clock()

    def reviews(self, troubled: bool = False) -> list[tasks.Review]:
        return self._context.database.read(lambda tx: tasks.reviews(self._context, tx, troubled))

    def review(self, task: str, params: Params) -> tasks.Review:
        return self._context.database.read(lambda tx: tasks.review(self._context, tx, task, params))

    def last_params(self, task: str) -> Params | None:
        """The params of the dataset that was used last, if the task has one."""
        found = self._context.database.read(lambda tx: datasets.find(tx, task, None))
        return parse(found["params"]) if found else None

    def rule(self, task: str, version: int, params: Params) -> Rule:
        """A dataset's rules at its newest run's clock, or the task's while it has no dataset."""

        def read(tx: Tx) -> Rule:
            if (found := datasets.find(tx, task, params)) is None:
                return self._context.rules.plain(tx, task, version)
            return self._context.rule_of(tx, {**found, "version": version})

        return self._context.database.read(read)
