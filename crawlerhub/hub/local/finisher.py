"""Takes the steps that a run's last transaction has left, for a caller or in the background.

Any process may do so at any time, since each batch reads its place under the dataset's lock. The
claim in `Work.owner` only saves them from doing it side by side.
"""

import logging
import secrets
import threading
from collections.abc import Callable
from functools import partial
from typing import TypedDict

from crawlerhub.errors import CrawlerhubError, NotFoundError, UnavailableError, UsageError
from crawlerhub.hub.calls import runs
from crawlerhub.hub.calls.steps import ending, table
from crawlerhub.hub.calls.steps.seeding import StartLinks
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.state.work import Work

logger = logging.getLogger(__name__)

# A claim lasts this many seconds, and for a reading step one more for each so many URLs and items.
_CLAIM, _READ_IN_A_SECOND = 5.0, 100_000
_POLL_EVERY = 0.1
_AFTER_FAILURE = 5.0
_MOST_THREADS = 8
_GRACE = 3


class _Unfinished(TypedDict):
    id: int
    work: str


class Finisher:
    def __init__(self, context: HubContext, wake: Callable[[], None]) -> None:
        """`wake` is called when a run has taken its last step."""
        self._context, self._wake = context, wake
        self._threads: dict[int, threading.Thread] = {}
        self._lock, self._stopping = threading.Lock(), threading.Event()

    def finish(self, run: int) -> None:
        """Return once a run has no step left, whoever has taken them."""
        context, steps = self._context, _Steps(self._context, run)
        while stored := self._stored_work(run):
            if self._stopping.is_set():
                raise UnavailableError(f"The hub is stopping. The next one goes on with run {run}.")
            if Work.parse(stored).is_free_for(steps.owner, context.clock()):
                steps.take()
            else:
                self._stopping.wait(_POLL_EVERY)
        self._wake()

    def let_end(self, run: int) -> bool:
        """Wait for a run if it is ending, and say whether it was."""
        if is_ending := Work.parse(self._stored_work(run)).state is not None:
            self.finish(run)
        return is_ending

    def look(self) -> None:
        """Take up, in the background, the work that no process has in hand."""
        context = self._context
        context.has_work_left = False
        sql = "SELECT id, work FROM runs WHERE ended IS NULL AND work IS NOT NULL ORDER BY id"
        for row in context.database.read(lambda tx: tx.all(_Unfinished, sql)):
            if Work.parse(row["work"]).is_free_for("", context.clock()):
                self._start(row["id"])

    def stop(self) -> None:
        with self._lock:
            self._stopping.set()
            threads = [*self._threads.values()]
        for thread in threads:
            thread.join(_GRACE)

    def _start(self, run: int) -> None:
        with self._lock:
            is_full = len(self._threads) >= _MOST_THREADS
            if run in self._threads or is_full or self._stopping.is_set():
                return
            thread = threading.Thread(target=self._work, args=[run], name="steps", daemon=True)
            self._threads[run] = thread
            thread.start()

    def _stored_work(self, run: int) -> str | None:
        sql = "SELECT work FROM runs WHERE id = ?"
        stored: str | None = self._context.database.read(lambda tx: tx.value(sql, run))
        return stored

    def _work(self, run: int) -> None:
        try:
            self.finish(run)
        except Exception as error:
            if not self._stopping.is_set():
                unforeseen = not isinstance(error, CrawlerhubError)
                logger.error("Run %d is held up: %s", run, error, exc_info=unforeseen)
            self._stopping.wait(_AFTER_FAILURE)
        finally:
            with self._lock:
                del self._threads[run]


class _Steps:
    """One caller's way through a run's steps."""

    def __init__(self, context: HubContext, run: int) -> None:
        self._context, self._run = context, run
        self.owner = secrets.token_hex(8)
        self._start_links: list[StartLinks] = []

    def take(self) -> None:
        """Take one batch, and the reading step that follows it, if one does."""
        write = self._context.pacer.write
        try:
            if write(self._batch):
                self._read()
        except NotFoundError:
            pass  # Its dataset has been deleted.
        except UsageError as error:
            if not write(partial(self._fail, str(error))):
                raise

    def _open(self, tx: Tx, lock: bool = True) -> LockedRun:
        dataset = datasets.run_row(tx, self._run)["dataset"]
        row = datasets.lock(tx, dataset) if lock else datasets.read(tx, dataset)
        return LockedRun(self._context, tx, row, datasets.run_row(tx, self._run), for_steps=True)

    def _batch(self, tx: Tx) -> bool:
        """Gives True if a reading step comes next."""
        run = self._open(tx)
        if not (run.work.steps and run.work.is_free_for(self.owner, run.now)):
            return False
        self._close(run)
        return table.is_reading(run)

    def _read(self) -> None:
        def read(tx: Tx) -> Callable[[Tx], None] | None:
            run = self._open(tx, lock=False)
            if not table.is_reading(run):
                return None
            position = run.position()
            write = table.read(run)

            def save(tx: Tx) -> None:
                current = self._open(tx)
                if current.position() == position:
                    current.take_over(run)
                    if write:
                        write(current)
                    self._close(current)

            return save

        if save := self._context.database.read(read):
            self._context.pacer.write(save)

    def _fail(self, reason: str, tx: Tx) -> bool:
        """End a run whose start URLs cannot be queued. False if it is ending already."""
        run = self._open(tx)
        if run.is_ending or not run.unfinished:
            return False
        ending.fail(run, reason)
        self._close(run)
        return True

    def _close(self, run: LockedRun) -> None:
        runs.advance(run, self._start_links)
        size = run.items + sum(run.progress.dataset_urls().values())
        run.work.seconds = _CLAIM + (size / _READ_IN_A_SECOND if table.is_reading(run) else 0)
        run.work.owner, run.work.saved = self.owner, self._context.clock()
        run.save()
