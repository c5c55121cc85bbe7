"""The hub inside this process: the protocol's calls, as transactions."""

import threading
import time
from collections.abc import Callable, Sequence, Sized
from functools import partial
from typing import TypeVar

from crawlerhub.errors import NotFoundError, UsageError
from crawlerhub.hub.calls import control, lease, reextract, runs, start_hook
from crawlerhub.hub.calls import urls as url_calls
from crawlerhub.hub.calls.report import store_reports
from crawlerhub.hub.calls.start_hook import HookResult
from crawlerhub.hub.db.database import Database, Tx
from crawlerhub.hub.db.migrate import migrate
from crawlerhub.hub.db.rows import DatasetRow
from crawlerhub.hub.queries import items, pages, tasks, urls
from crawlerhub.hub.queries import runs as run_queries
from crawlerhub.hub.queries.reader import Reader
from crawlerhub.hub.state import datasets, versions
from crawlerhub.hub.state.context import HubContext, clock_of
from crawlerhub.hub.state.servers import is_served
from crawlerhub.hub.url_library import workers
from crawlerhub.protocol.calls import checked_url
from crawlerhub.protocol.drift import Accepted
from crawlerhub.protocol.messages import (
    MAX_BATCH,
    Action,
    Added,
    Ask,
    Change,
    Grant,
    Job,
    Origin,
    Params,
    Reextracted,
    ReextractedPage,
    Report,
    Run,
    Status,
    StoredItem,
    StoredPage,
    Url,
    UrlHistory,
    UrlState,
    Version,
    WorkerStatus,
)
from crawlerhub.rules import Bundle, Link

T = TypeVar("T")
_REAP_EVERY = 1.0


def _within_limit(batch: Sized | int) -> None:
    count = batch if isinstance(batch, int) else len(batch)
    if not 0 <= count <= MAX_BATCH:
        raise UsageError(f"One call takes from 0 to {MAX_BATCH} entries, not {count}.")


class LocalHub:
    """Implements `ManagedHub`. Any number of threads and processes may share its database."""

    def __init__(
        self, database: Database, lease_seconds: float, plugins: Sequence[str] = ()
    ) -> None:
        """The modules in `plugins` are imported when a start hook is needed."""
        try:
            migrate(database)
        except BaseException:
            database.close()
            raise
        self.context = HubContext(database, time.time, lease_seconds)
        self.reader = Reader(self.context)
        self.inline = database.inline
        self._read = database.read
        self._news = threading.Condition()
        # These are called whenever there may be new work.
        self.listeners: list[Callable[[], None]] = []
        self._reaped = 0.0
        self._plugins = plugins

    def write(self, work: Callable[[Tx], T]) -> T:
        """Run a transaction, then wake the waiting workers, for whom it may have made work."""
        result = self.context.database.write(work)
        self.announce()
        return result

    def close(self) -> None:
        self.context.database.close()

    # For workers

    def start(self, task: str, params: Params | None = None) -> int:
        def write(tx: Tx, hook: HookResult | None) -> int:
            dataset = datasets.use(tx, task, params, self.context.clock())
            return runs.start(self.context, tx, dataset, hook)

        return self._start(write)

    def job(self, run: int, version: int | None = None) -> Job:
        def read(tx: Tx) -> Job:
            row = datasets.run_row(tx, run)
            dataset, clock = datasets.read(tx, row["dataset"]), clock_of(row)
            number = dataset["version"] if version is None else version
            rule = self.context.rule_at(tx, dataset, clock, number)
            public = rule.public and not dataset["private"]
            return Job(run, rule.task, number, rule.bundle, rule.overridden, public, *clock)

        return self._read(read)

    def lease(self, ask: Ask) -> Grant:
        _within_limit(ask.held)
        _within_limit(ask.claims or ())
        deadline = time.monotonic() + ask.wait
        while True:
            self._reap()
            grant = lease.lease(self.context, ask)
            left = deadline - time.monotonic()
            over = grant.state not in (None, "running", "paused")
            if grant.leases or grant.recalled or over or left <= 0:
                return grant
            # The wait has a timeout, because other processes that share the database cannot wake
            # it.
            with self._news:
                self._news.wait(min(grant.retry_in, left))

    def report(self, worker: str, reports: list[Report]) -> list[bool]:
        _within_limit(reports)
        stored = store_reports(self.context, worker, reports)
        self.announce()
        return stored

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

    # Rules

    def publish(self, bundle: Bundle, origin: Origin = "file") -> int:
        now = self.context.clock()
        self.context.rules.check(bundle, now)

        def write(tx: Tx) -> int:
            number, new = versions.publish(tx, bundle, origin, now)
            if new:
                runs.adopt_rules(self.context, tx, bundle.task)
            return number

        return self.write(write)

    def bundle(self, task: str, version: int | None = None) -> Bundle:
        return self._read(lambda tx: versions.bundle(tx, task, version))

    def history(self, task: str) -> list[Version]:
        return self._read(lambda tx: versions.history(tx, task))

    def rollback(self, task: str, version: int | None = None) -> int:
        if version is None:
            version = self._read(lambda tx: versions.current(tx, task)) - 1
            if not version:
                raise UsageError(f"{task} has only one version.")
        return self.publish(self.bundle(task, version), "rollback")

    # Runs

    def tasks(self) -> list[Status]:
        return self._read(partial(tasks.statuses, self.context))

    def status(self, task: str, params: Params | None = None) -> Status:
        return self._read(lambda tx: tasks.status(self.context, tx, task, params))

    def runs(self, task: str, limit: int = 50) -> list[Run]:
        _within_limit(limit)
        return self._read(lambda tx: run_queries.of_task(tx, task, limit))

    def control(self, task: str, action: Action, params: Params | None = None) -> Run:
        return self._start(partial(control.apply, self.context, task, action, params))

    def changes(
        self,
        task: str,
        params: Params | None = None,
        after: int = 0,
        limit: int = 1000,
        run: int | None = None,
    ) -> list[Change]:
        read = partial(items.changes, run=run, after=after, limit=limit)
        return self._list(task, params, run, limit, read)

    def workers(self) -> list[WorkerStatus]:
        return self._read(
            lambda tx: workers.listing(tx, self.context.clock(), self.context.lease_seconds)
        )

    # Repair

    def stored(
        self, task: str, params: Params | None = None, after: int = 0, limit: int = 20
    ) -> list[StoredPage]:
        return self._list(
            task, params, None, limit, partial(pages.listing, after=after, limit=limit)
        )

    def reextract(
        self,
        task: str,
        pages: list[ReextractedPage],
        params: Params | None = None,
        run: int | None = None,
        last: bool = True,
    ) -> Reextracted:
        _within_limit(pages)
        work = partial(reextract.reextract, self.context, pages=pages, run_id=run, last=last)
        return self.write(lambda tx: work(tx, datasets.existing(tx, task, params)))

    def accept(
        self, task: str, params: Params | None = None, alarms: list[str] | None = None
    ) -> Accepted:
        work = partial(reextract.accept, self.context, names=alarms)
        return self.write(lambda tx: work(tx, datasets.existing(tx, task, params)))

    # The URL library

    def add(
        self,
        task: str,
        links: list[Link],
        params: Params | None = None,
        start: bool | None = None,
    ) -> Added:
        _within_limit(links)
        if start is None:
            start = self._read(lambda tx: is_served(tx, self.context.clock()))
        return self.write(
            lambda tx: url_calls.add(
                self.context, tx, datasets.use(tx, task, params, self.context.clock()), links, start
            )
        )

    def remove(self, task: str, urls: list[str], params: Params | None = None) -> int:
        _within_limit(urls)
        return self._edit(task, params, partial(url_calls.remove, self.context, urls=urls))

    def retry(self, task: str, urls: list[str] | None = None, params: Params | None = None) -> int:
        _within_limit(urls or ())
        return self._edit(task, params, partial(url_calls.retry, self.context, urls=urls))

    def urls(
        self,
        task: str,
        params: Params | None = None,
        state: UrlState | None = None,
        after: int = 0,
        limit: int = 1000,
    ) -> list[Url]:
        read = partial(urls.listing, state=state, after=after, limit=limit)
        return self._list(task, params, None, limit, read)

    def why(self, task: str, url: str, params: Params | None = None) -> UrlHistory:
        def read(tx: Tx) -> UrlHistory:
            dataset = datasets.find(tx, task, params)
            if dataset is None:
                return UrlHistory([], [], None)
            return urls.history(self.context, tx, dataset["id"], url)

        return self._read(read)

    def _start(self, work: Callable[[Tx, HookResult | None], T]) -> T:
        """Like `write`, for a transaction that may start a run and so need its start hook."""
        result = start_hook.write(self.context.database, work, self._plugins)
        self.announce()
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
        _within_limit(limit)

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

    def _edit(self, task: str, params: Params | None, work: Callable[[Tx, int], int]) -> int:
        def write(tx: Tx) -> int:
            dataset = datasets.find(tx, task, params)
            return work(tx, dataset["id"]) if dataset else 0

        return self.write(write)

    def announce(self) -> None:
        with self._news:
            self._news.notify_all()
        for listener in self.listeners:
            listener()

    def _reap(self) -> None:
        now, seconds = self.context.clock(), self.context.lease_seconds
        if abs(now - self._reaped) >= _REAP_EVERY:
            self._reaped = now
            self.context.database.write(lambda tx: workers.reap(tx, now, seconds))
