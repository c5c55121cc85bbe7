"""The calls that workers make, as transactions, and what all calls share."""

import threading
import time
from collections.abc import Callable, Sequence, Sized
from contextlib import suppress
from functools import partial
from typing import TypeVar

from crawlerhub.errors import NotFoundError, StorageError, UsageError
from crawlerhub.hub.calls import lease, runs, start_hook
from crawlerhub.hub.calls.clock_steps import ClockWatch
from crawlerhub.hub.calls.report import store_reports
from crawlerhub.hub.calls.start_hook import HookResult
from crawlerhub.hub.db.database import Database, Tx
from crawlerhub.hub.db.migrate import migrate
from crawlerhub.hub.db.rows import DatasetRow
from crawlerhub.hub.local.finisher import Finisher
from crawlerhub.hub.queries import items
from crawlerhub.hub.queries import runs as run_queries
from crawlerhub.hub.queries.reader import Reader
from crawlerhub.hub.state import datasets, run_logs
from crawlerhub.hub.state.context import HubContext, clock_of
from crawlerhub.hub.state.files import file_moves
from crawlerhub.hub.state.work import RunEnding
from crawlerhub.hub.url_library import workers
from crawlerhub.protocol.calls import checked_url
from crawlerhub.protocol.messages import (
    MAX_BATCH,
    Ask,
    Grant,
    Job,
    LogEntry,
    Params,
    Report,
    Run,
    StoredItem,
)

T = TypeVar("T")
_REAP_EVERY = 1.0


def within_limit(batch: Sized | int) -> None:
    count = batch if isinstance(batch, int) else len(batch)
    if not 0 <= count <= MAX_BATCH:
        raise UsageError(f"One call takes from 0 to {MAX_BATCH} entries, not {count}.")


class WorkersHub:
    """Implements `Hub`. Any number of threads and processes may share its database."""

    def __init__(
        self, database: Database, lease_seconds: float, plugins: Sequence[str] = ()
    ) -> None:
        """The modules in `plugins` are imported when a start hook is needed."""
        self.context = HubContext(database, database.now, lease_seconds)
        try:
            migrate(database)
            database.before_write = ClockWatch(self.context).check
            # A file that cannot be moved must not keep the hub from opening.
            with suppress(StorageError):
                file_moves.finish(self.context)
        except BaseException:
            database.close()
            raise
        self.reader = Reader(self.context)
        self.inline = database.inline
        self._read = database.read
        self._news = threading.Condition()
        # These are called whenever there may be new work.
        self.listeners: list[Callable[[], None]] = []
        self._reaped = 0.0
        self._plugins = plugins
        self.finisher = Finisher(self.context, self._wake)

    def write(self, work: Callable[[Tx], T]) -> T:
        """Run a transaction, then wake the waiting workers, for whom it may have made work."""
        result = self.context.database.write(work)
        self.announce()
        return result

    def close(self) -> None:
        self.finisher.stop()
        self.context.database.close()

    def start(self, task: str, params: Params | None = None) -> int:
        def write(tx: Tx, hook: HookResult | None) -> tuple[int, bool]:
            dataset = datasets.use(tx, task, params, self.context.clock())
            unfinished = datasets.unfinished_run(tx, dataset)
            if unfinished and runs.is_concluding(unfinished):
                return unfinished["id"], True
            return runs.start(self.context, tx, dataset, hook), unfinished is None

        run, waits = self._change(write)
        if waits:
            self.finisher.finish(run)
        return run

    def job(self, run: int, version: int | None = None) -> Job:
        def read(tx: Tx) -> Job:
            row = datasets.run_row(tx, run)
            dataset, clock = datasets.read(tx, row["dataset"]), clock_of(row)
            number = dataset["version"] if version is None else version
            rule = self.context.rule_at(tx, dataset, clock, number)
            public = rule.public and not dataset["private"]
            rules = rule.task, number, rule.bundle, rule.overridden
            return Job(run, *rules, public, *clock, dataset["id"])

        return self._read(read)

    def lease(self, ask: Ask) -> Grant:
        within_limit(ask.held)
        within_limit(ask.claims or ())
        deadline = time.monotonic() + ask.wait
        while True:
            self._reap()
            grant = lease.lease(self.context, ask)
            if self.context.has_work_left:
                self.finisher.look()
            left = deadline - time.monotonic()
            over = grant.state not in (None, "running", "paused")
            if grant.leases or grant.recalled or over or left <= 0:
                return grant
            # The wait has a timeout, because other processes that share the database cannot wake
            # it.
            with self._news:
                self._news.wait(min(grant.retry_in, left))

    def report(self, worker: str, reports: list[Report]) -> list[bool]:
        within_limit(reports)
        stored = store_reports(self.context, worker, reports)
        lease.free_declined(self.context, worker, reports)
        self.announce()
        return stored

    def log(self, run: int, worker: str, entries: list[LogEntry]) -> None:
        within_limit(entries)
        self.context.database.write(lambda tx: run_logs.append(tx, run, worker, entries))

    def refusal(self, run: int, url: str) -> str | None:
        def read(tx: Tx) -> str | None:
            row = datasets.run_row(tx, run)
            rule = self.context.rule_at(tx, datasets.read(tx, row["dataset"]), clock_of(row))
            added = partial(datasets.has_added_host, tx, row["dataset"])
            return rule.refusal(checked_url(url), added)

        return self._read(read)

    def run(self, run: int) -> Run:
        return self._read(lambda tx: run_queries.get(tx, run))

    def items(
        self,
        task: str,
        params: Params | None = None,
        after: int = 0,
        limit: int = 1000,
        run: int | None = None,
    ) -> list[StoredItem]:
        read = partial(items.listing, run=run, after=after, limit=limit)
        return self._list(task, params, run, limit, read)

    def _change(self, work: Callable[[Tx, HookResult | None], T]) -> T:
        """Like `write`, for a user's call. It waits for a run that is ending, and may start one."""
        database = self.context.database
        return self._after_ending(partial(start_hook.write, database, work, self._plugins))

    def _after_ending(self, write: Callable[[], T]) -> T:
        while True:
            try:
                result = write()
            except RunEnding as ending:
                self.finisher.finish(ending.run)
            else:
                self._wake()
                return result

    def _list(
        self,
        task: str,
        params: Params | None,
        run: int | None,
        limit: int,
        work: Callable[[Tx, int], list[T]],
    ) -> list[T]:
        """Read a list from the dataset of `run`, or else from the one that `params` name."""
        within_limit(limit)

        def read(tx: Tx) -> list[T]:
            dataset: DatasetRow | None
            if run is None:
                dataset = datasets.find(tx, task, params)
            else:
                dataset = datasets.read(tx, datasets.run_row(tx, run)["dataset"])
                if dataset["task"] != task:
                    raise NotFoundError(f"Run {run} belongs to {dataset['task']}, not to {task}.")
            return work(tx, dataset["id"]) if dataset and limit else []

        return self._read(read)

    def announce(self) -> None:
        """Wake the waiting workers, and take up the steps that a transaction has left."""
        if self.context.has_work_left:
            self.finisher.look()
        self._wake()

    def _wake(self) -> None:
        with self._news:
            self._news.notify_all()
        for listener in self.listeners:
            listener()

    def _reap(self) -> None:
        now, seconds = self.context.clock(), self.context.lease_seconds
        if abs(now - self._reaped) >= _REAP_EVERY:
            self._reaped = now
            self.context.database.write(lambda tx: workers.reap(tx, now, seconds))
            self.finisher.look()
