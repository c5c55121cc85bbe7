"""Runs schedules, outputs and retention: in threads under `serve`, or once after a crawl."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from crawlerhub.errors import NotFoundError, RuleError
from crawlerhub.hub.calls import schedules
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.outputs.delivery import Deliveries
from crawlerhub.hub.services import retention
from crawlerhub.hub.services.attention import Attention
from crawlerhub.hub.services.failures import logging_failures
from crawlerhub.hub.state import datasets, leftovers
from crawlerhub.hub.state.files import file_moves
from crawlerhub.protocol.messages import OutputStatus

# The database is polled this many seconds apart, because other processes may change it.
_POLL_EVERY = 0.25
_JUDGE_EVERY = 5
_PRUNE_EVERY = 60
_SWEEP_EVERY = 2
_AFTER_FAILURE = 2
_GRACE = 3


class Services:
    """A context manager that runs each service in a thread. `folder` holds the outputs' files."""

    def __init__(self, hub: LocalHub, folder: str | Path) -> None:
        self._hub, self._context = hub, hub.context
        self._deliveries = Deliveries(hub.context, Path(folder))
        self._attention = Attention(hub.context)
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._repeat, args=(name, service), name=name, daemon=True)
            for name, service in (
                ("schedules", self._schedule),
                ("seeding and ending runs", self._take_steps),
                ("outputs", self._deliver),
                ("attention", self._judge),
                ("retention", self._prune),
                ("deleted data", self._sweep),
                ("renamed and deleted files", self._move_files),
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
        """Call a service until stopped. It gives the seconds until it is needed again."""
        attempt = logging_failures(service, f"The work on {name} is held up: ")
        pause: float | None = 0
        while not self._stopping.wait(_AFTER_FAILURE if pause is None else pause):
            pause = attempt()

    def _schedule(self) -> float:
        ticks, due = schedules.work(self._context)
        if ticks:
            self._hub.announce()
        return _POLL_EVERY if due is None else min(due - self._context.clock(), _POLL_EVERY)

    def _deliver(self) -> float:
        self._deliveries.dispatch()
        return _POLL_EVERY

    def _judge(self) -> float:
        self._attention.update()
        return _JUDGE_EVERY

    def _prune(self) -> float:
        for dataset in self._context.database.read(lambda tx: tx.column("SELECT id FROM datasets")):
            if self._stopping.is_set():
                break
            # A dataset is passed over if its params do not fit the newest rules, or it has gone.
            with suppress(RuleError, NotFoundError):
                retention.prune(self._context, dataset)
        return _PRUNE_EVERY

    def _sweep(self) -> float:
        return 0 if leftovers.sweep_once(self._context) else _SWEEP_EVERY

    def _take_steps(self) -> float:
        self._hub.finisher.look()
        return _POLL_EVERY

    def _move_files(self) -> float:
        file_moves.finish(self._context)
        return _SWEEP_EVERY


def after_crawl(hub: LocalHub, run: int, folder: str | Path) -> list[OutputStatus]:
    """Deliver the outputs of a run's dataset and apply retention, for a hub that is not serving."""
    context = hub.context
    dataset = context.database.read(lambda tx: datasets.run_row(tx, run)["dataset"])
    found, deliveries = hub.run(run), Deliveries(context, Path(folder))
    Attention(context, patience=0).update(found.task)
    deliveries.deliver(dataset)
    retention.prune(context, dataset)
    leftovers.sweep(context)
    return hub.status(found.task, found.params).outputs
