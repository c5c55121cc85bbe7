"""The further calls that commands and the API make, as transactions."""

from collections.abc import Callable
from functools import partial

from crawlerhub.errors import NotFoundError, UsageError
from crawlerhub.hub.calls import control, control_many, delete, reextract, rename
from crawlerhub.hub.calls import urls as url_calls
from crawlerhub.hub.calls.publish import publish
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.local.workers_hub import WorkersHub, within_limit
from crawlerhub.hub.outputs import folders, set_aside
from crawlerhub.hub.queries import items, pages, tasks, urls
from crawlerhub.hub.queries import runs as run_queries
from crawlerhub.hub.state import datasets, leftovers, run_logs, versions
from crawlerhub.hub.state.files import file_moves
from crawlerhub.hub.state.servers import is_served
from crawlerhub.hub.url_library import workers
from crawlerhub.protocol.drift import Accepted
from crawlerhub.protocol.messages import (
    Action,
    Added,
    Change,
    Controlled,
    Files,
    LogLine,
    ManyAction,
    Origin,
    Params,
    Reextracted,
    ReextractedPage,
    Run,
    SetAside,
    Status,
    StoredPage,
    Url,
    UrlHistory,
    UrlState,
    Version,
    WorkerStatus,
)
from crawlerhub.rules import Bundle, Link, RuleFolder
from crawlerhub.rules.files.moves import check_new_name, composed, for_delete, for_rename


class LocalHub(WorkersHub):
    """Implements `ManagedHub`."""

    # Rules

    def publish(self, bundle: Bundle, origin: Origin = "file") -> int:
        self.context.rules.check(bundle, self.context.clock())
        return self.write(lambda tx: publish(self.context, tx, bundle, origin))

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

    # Tasks

    def rename(self, task: str, name: str, *, folder: RuleFolder | None = None) -> Files:
        """`folder` holds the hub's rule files. Without it, no file is touched."""
        old, new = composed(task), composed(name)
        check_new_name(old, new)
        moves = for_rename(folder, old, new) if folder else []
        in_folder = set(folder.tasks() if folder else ())
        self.write(lambda tx: rename.task(self.context, tx, old, new, moves, in_folder))
        file_moves.finish(self.context)
        return Files([str(move.source) for move in moves])

    def delete(
        self, task: str, params: Params | None = None, *, folder: RuleFolder | None = None
    ) -> Files:
        """`folder` holds the hub's rule files. Without it, no file is touched."""
        name = composed(task)
        moves = for_delete(folder, name) if folder and params is None else []
        try:
            while self.context.pacer.write(partial(delete.old_runs, name, params)):
                pass
            if params is None:
                self.write(lambda tx: delete.task(tx, name, moves))
            else:
                self.write(lambda tx: delete.dataset(tx, name, params))
        except NotFoundError:
            leftovers.sweep(self.context)  # This call may repeat one that was killed.
            raise
        file_moves.finish(self.context)
        leftovers.sweep(self.context)
        return Files([str(move.source) for move in moves])

    # Runs

    def tasks(self, tag: str | None = None, attention: bool | None = None) -> list[Status]:
        return self._read(partial(tasks.statuses, self.context, tag=tag, attention=bool(attention)))

    def status(self, task: str, params: Params | None = None) -> Status:
        return self._read(lambda tx: tasks.status(self.context, tx, task, params))

    def runs(self, task: str, limit: int = 50) -> list[Run]:
        within_limit(limit)
        return self._read(lambda tx: run_queries.of_task(tx, task, limit))

    def logs(
        self, task: str, params: Params | None = None, run: int | None = None, after: int = 0
    ) -> list[LogLine]:
        return self._list(task, params, run, 1, partial(run_logs.lines, run=run, after=after))

    def control(self, task: str, action: Action, params: Params | None = None) -> Run:
        run = self._change(partial(control.apply, self.context, task, action, params))
        return self.run(run.id) if self.finisher.let_end(run.id) else run

    def control_many(
        self,
        action: ManyAction,
        tasks: list[str] | None = None,
        tag: str | None = None,
        all: bool = False,
        params: Params | None = None,
    ) -> list[Controlled]:
        within_limit(tasks or ())
        plan = self._read(lambda tx: control_many.plan(tx, action, tasks or [], tag, all, params))
        return [control_many.carry_out(self, action, *step) for step in plan.items()]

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
        within_limit(pages)
        work = partial(reextract.reextract, self.context, pages=pages, run_id=run, last=last)
        number = self._change(lambda tx, _: work(tx, datasets.existing(tx, task, params)))
        self.finisher.finish(number)
        return self._read(partial(reextract.result, run=number, last=last))

    def accept(
        self, task: str, params: Params | None = None, alarms: list[str] | None = None
    ) -> Accepted:
        work = partial(reextract.accept, self.context, names=alarms)
        accepting = self._change(lambda tx, _: work(tx, datasets.existing(tx, task, params)))
        if accepting.run:
            self.finisher.finish(accepting.run)
        return self._read(accepting.result)

    # The URL library

    def add(
        self,
        task: str,
        links: list[Link],
        params: Params | None = None,
        start: bool | None = None,
    ) -> Added:
        within_limit(links)
        if start is None:
            start = self._read(lambda tx: is_served(tx, self.context.clock()))
        return self._change(
            lambda tx, _: url_calls.add(
                self.context, tx, datasets.use(tx, task, params, self.context.clock()), links, start
            )
        )

    def remove(self, task: str, urls: list[str], params: Params | None = None) -> int:
        within_limit(urls)
        found = self._read(lambda tx: datasets.find(tx, task, params))
        if found is None:
            return 0
        self._let_settle(found["id"])  # A start URL can be removed only once it has been queued.
        count = self._change(lambda tx, _: url_calls.remove(self.context, tx, found["id"], urls))
        self._let_settle(found["id"])  # They may have been the last of their run.
        return count

    def retry(self, task: str, urls: list[str] | None = None, params: Params | None = None) -> int:
        within_limit(urls or ())
        found = self._read(lambda tx: datasets.find(tx, task, params))
        if found is None:
            return 0
        if urls is not None:
            return self._change(lambda tx, _: url_calls.retry(self.context, tx, found["id"], urls))
        total = 0
        after: int | None = 0
        while after is not None:
            batch = partial(url_calls.retry_failed, self.context, found["id"], after)
            count, after = self._after_ending(partial(self.context.pacer.write, batch))
            total += count
        return total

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

    def set_aside(
        self, task: str, params: Params | None = None, offset: int = 0, limit: int = 1000
    ) -> list[SetAside]:
        read = partial(set_aside.listing, offset=max(offset, 0), limit=limit)
        return self._list(task, params, None, limit, read)

    def resend(self, task: str, params: Params | None = None) -> int:
        return self._edit(task, params, set_aside.resend)

    def release(self, task: str, params: Params | None = None) -> int:
        return self._edit(task, params, partial(folders.release, now=self.context.clock()))

    def _edit(self, task: str, params: Params | None, work: Callable[[Tx, int], int]) -> int:
        def write(tx: Tx) -> int:
            dataset = datasets.find(tx, task, params)
            return work(tx, dataset["id"]) if dataset else 0

        return self.write(write)

    def _let_settle(self, dataset: int) -> None:
        if run := self._read(lambda tx: datasets.unfinished_run(tx, dataset)):
            self.finisher.finish(run["id"])
