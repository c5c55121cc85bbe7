"""Leaves other writers their turns between the batches of a long job."""

import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar

from crawlerhub.hub.db.database import Database, Tx

T = TypeVar("T")

# SQLite has no queue of writers. One in another process looks again every 0.1 seconds, so only a
# longer rest is sure to let it in.
_REST = 0.11
# Batches follow each other for this many seconds while something is being crawled, and otherwise.
_STINT, _STINT_ALONE = 0.2, 1.0
_CRAWLING = "SELECT 1 FROM runs WHERE ended IS NULL AND state = 'running' AND leasing = 1 LIMIT 1"


class Pacer:
    """One is shared by a process's long jobs, so that none fills the rests of another."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # On PostgreSQL a batch may wait for its dataset's lock, and must not keep others waiting.
        self._turn = threading.Lock() if database.inline else nullcontext()
        self._began = self._wrote = 0.0

    def write(self, batch: Callable[[Tx], T]) -> T:
        def work(tx: Tx) -> T:
            tx.in_background = True
            return batch(tx)

        with self._turn:
            if time.monotonic() - self._wrote >= _REST:
                self._began = time.monotonic()
            elif self._is_time_to_rest():
                time.sleep(_REST)
                self._began = time.monotonic()
            try:
                return self._database.write(work)
            finally:
                self._wrote = time.monotonic()

    def _is_time_to_rest(self) -> bool:
        stint = time.monotonic() - self._began
        if stint < _STINT:
            return False
        return stint >= _STINT_ALONE or self._database.read(lambda tx: tx.exists(_CRAWLING))
