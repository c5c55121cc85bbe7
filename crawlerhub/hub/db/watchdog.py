"""Ends PostgreSQL transactions in which either side has gone silent, and keeps the others alive.

PostgreSQL's own timeout sees only a client that is idle between two statements. It misses one that
froze while it sent a statement or read a result, or after a batch. So every process that uses the
database also watches the transactions of all the others, and ends those that stand still.

Time is counted in this process's own ticks, so that neither a step of a clock nor a freeze of this
process makes another look silent.
"""

import logging
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

from crawlerhub.errors import CrawlerhubError

logger = logging.getLogger(__name__)

TICK = 1.0
FROZEN = 6  # A transaction that has waited this many ticks for its client is ended.
SILENT = 10  # A connection is given up after this many ticks with no sign of life from the server.
# Each of our transactions shares this advisory lock, which tells it from other programs' ones.
OURS = 0x63726178

# The COPY of a backup or a restore rightly waits for its client throughout.
_ACTIVITY = (
    "SELECT pid, state_change::text AS since, wait_event_type = 'Client'"
    " AND NOT (state = 'active' AND query LIKE 'COPY %') AS waits_for_client"
    " FROM pg_stat_activity WHERE datname = current_database() AND xact_start IS NOT NULL"
)
_TERMINATE = (
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
    " WHERE pid = $1 AND state_change = $2::timestamptz AND pid IN"
    f" (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND classid = 0 AND objid = {OURS})"
)

Connection = psycopg.Connection[Any]


class Watched:
    """A connection while it is in use."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.backend: int | None = None  # This is the server's process, once it is known.
        self.quiet, self.limit = 0, SILENT
        self.pinging = threading.Lock()
        self._socket = connection.fileno()

    def ping(self) -> None:
        """Show the server that this process lives, while it computes between two statements."""
        if self.pinging.acquire(blocking=False):
            try:
                if self.connection.pgconn.transaction_status == TransactionStatus.INTRANS:
                    self.connection.execute("SELECT 1", prepare=False)
                    self.quiet = 0
            except psycopg.Error:
                # Otherwise the aborted transaction would seem to commit.
                self.connection.close()
            finally:
                self.pinging.release()

    def cut(self) -> None:
        """Make the thread that waits for the server fail, from another thread."""
        if not self.connection.closed:
            with suppress(OSError), socket.socket(fileno=socket.dup(self._socket)) as duplicate:
                duplicate.shutdown(socket.SHUT_RDWR)


class Watchdog:
    """Its thread starts with the first transaction, and leaves all that may block to others."""

    def __init__(self, borrow: Callable[[], AbstractContextManager[Connection]]) -> None:
        self._borrow = borrow
        self._lock = threading.Lock()
        self._watched: set[Watched] = set()
        self._stop: threading.Event | None = None
        self._looking: threading.Thread | None = None
        self._used = False
        # By server process and its last activity, this counts the looks at which it stood still.
        self._still: dict[tuple[int, str], int] = {}

    @contextmanager
    def watching(self, connection: Connection) -> Iterator[Watched]:
        with self._lock:
            self._used = True
            if self._stop is None:
                self._stop = threading.Event()
                _start(self._tick, self._stop)
        with self._guarding(connection) as watched:
            yield watched

    def stop(self) -> None:
        with self._lock:
            if self._stop:
                self._stop.set()
            self._stop = None
        if self._looking:
            self._looking.join(TICK)

    @contextmanager
    def _guarding(self, connection: Connection) -> Iterator[Watched]:
        watched = Watched(connection)
        self._watched.add(watched)
        try:
            yield watched
        finally:
            watched.pinging.acquire()  # It is never released, so that no ping comes late.
            with self._lock:
                self._watched.remove(watched)

    def _tick(self, stop: threading.Event) -> None:
        while not stop.wait(TICK):
            with self._lock:
                for watched in list(self._watched):
                    watched.quiet += 1
                    if watched.quiet > watched.limit:
                        watched.cut()
                    elif watched.quiet > 1:
                        _start(watched.ping)
                wanted, self._used = self._used or bool(self._watched), False
                busy = self._looking and self._looking.is_alive()
                if wanted and not busy and not stop.is_set():
                    self._looking = _start(self._look)

    def _look(self) -> None:
        # A database that fails here fails in the transactions too, whose callers report it.
        with (
            suppress(CrawlerhubError, psycopg.Error),
            self._borrow() as connection,
            self._guarding(connection),
        ):
            rows = connection.execute(_ACTIVITY).fetchall()
            working = {row["pid"] for row in rows if not row["waits_for_client"]}
            for watched in list(self._watched):
                if watched.backend in working:
                    watched.quiet = 0
            waiting = [(row["pid"], row["since"]) for row in rows if row["waits_for_client"]]
            self._still = {key: self._still.get(key, -1) + 1 for key in waiting}
            for key, looks in self._still.items():
                if looks and looks % FROZEN == 0 and connection.execute(_TERMINATE, key).rowcount:
                    logger.warning("Ended a transaction of a hub that is frozen or cut off")


def _start(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name="database watchdog", daemon=True)
    thread.start()
    return thread
