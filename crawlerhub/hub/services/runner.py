"""What a hub does by itself: schedules, outputs, notices and retention."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from crawlerhub.errors import CrawlerhubError, RuleError
from crawlerhub.hub.calls import schedules
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.outputs.delivery import Deliveries
from crawlerhub.hub.services import retention
from crawlerhub.hub.state import datasets
from crawlerhub.protocol.messages import OutputStatus

logger = logging.getLogger(__name__)

_LOOK_EVERY = 0.25  # seconds; other processes may change the database
_PRUNE_EVERY = 60
_AFTER_TROUBLE = 2
_GRACE = 3


class Services:
    """Within a `with` statement, a thread for each service. `folder` holds the outputs' files."""

    def __init__(self, hub: LocalHub, folder: str | Path) -> None:
        self._hub, self._context = hub, hub.context
        self._deliveries = Deliveries(hub.context, Path(folder))
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._repeat, args=(name, service), name=name, daemon=True)
            for name, service in (
                ("schedules", self._schedule),
                ("outputs", self._deliver),
                ("retention", self._prune),
            )
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join(_GRACE)
        self._deliveries.stop(_GRACE)

    def _repeat(self, name: str, service: Callable[[], float]) -> None:
        """A service gives the seconds until it is needed again. No error ends it."""
        pause, trouble = 0.0, None
        while not self._stopping.wait(pause):
            try:
                pause, trouble = service(), None
            except Exception as error:
                if repr(error) != trouble:
                    unforeseen = not isinstance(error, CrawlerhubError)
                    logger.error("Upkeep of %s is held up: %s", name, error, exc_info=unforeseen)
                pause, trouble = _AFTER_TROUBLE, repr(error)

    def _schedule(self) -> float:
        ticks, due = schedules.work(self._context)
        if ticks:
            self._hub.announce()
        return _LOOK_EVERY if due is None else min(due - self._context.clock(), _LOOK_EVERY)

    def _deliver(self) -> float:
        self._deliveries.dispatch()
        return _LOOK_EVERY

    def _prune(self) -> float:
        for dataset in self._context.database.read(lambda tx: tx.column("SELECT id FROM datasets")):
            if self._stopping.is_set():
                break
            with suppress(RuleError):  # its params do not fit the newest rules
                retention.prune(self._context, dataset)
        return _PRUNE_EVERY


def after_crawl(hub: LocalHub, run: int, folder: str | Path) -> list[OutputStatus]:
    """The upkeep of a run's dataset, once, for a hub that ends with its crawl."""
    context = hub.context
    dataset = context.database.read(lambda tx: datasets.run_row(tx, run)["dataset"])
    Deliveries(context, Path(folder)).deliver(dataset)
    retention.prune(context, dataset)
    found = hub.run(run)
    return hub.status(found.task, found.params).outputs
