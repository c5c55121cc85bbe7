"""Finds out whether this hub can store, however often it is asked."""

import logging
import os
import threading
import time
from concurrent.futures import Future

from crawlerhub.errors import CrawlerhubError, StorageError
from crawlerhub.hub.db.database import (
    DiskFullError,
    LockedError,
    NewerSchemaError,
    ReadOnlyError,
    Tx,
)
from crawlerhub.hub.local import LocalHub

logger = logging.getLogger(__name__)

FRESH = 1.0  # An answer is given again for this many seconds.
DEADLINE = 3.0  # A database that takes more seconds than this for a write counts as silent.
# The disk counts as full for this many seconds after a write has found it so, as a smaller write
# may still fit.
FULL_FOR = 4.0

# Anyone may ask, so no cause quotes the database, its address or its user.
SILENT = "The database does not answer."
_CAUSES = {
    DiskFullError: "The database cannot write. Its disk may be full.",
    ReadOnlyError: "The database is read-only.",
    LockedError: "Another process keeps the database locked.",
    NewerSchemaError: "A newer crawlerhub has upgraded the database. Upgrade this hub.",
    StorageError: "The database refuses this hub. The hub's log says why.",
    CrawlerhubError: SILENT,
}


class Readiness:
    """Runs one probe at a time, in a thread of its own. Only one thread may call it."""

    def __init__(self, hub: LocalHub) -> None:
        self._database = hub.context.database
        self._probe: Future[str | None] | None = None
        self._began = self._ended = 0.0
        self._cause: str | None = None

    def ask(self) -> tuple[Future[str | None], float]:
        """The probe that gives why the hub cannot store, and the seconds to wait for it."""
        now = time.monotonic()
        if self._probe is None or (self._probe.done() and now - self._ended >= FRESH):
            self._probe, self._began = Future(), now
            self._probe.set_running_or_notify_cancel()  # No caller can cancel it for the others.
            threading.Thread(target=self._run, args=(self._probe,), daemon=True).start()
        return self._probe, max(self._began + DEADLINE - now, 0)

    def _run(self, probe: Future[str | None]) -> None:
        try:
            self._database.write(self._write, patience=0)
            full = time.monotonic() - self._database.last_full < FULL_FOR
            cause = _CAUSES[DiskFullError] if full else None
        except Exception as error:
            causes = (text for kind, text in _CAUSES.items() if isinstance(error, kind))
            if (cause := next(causes, _CAUSES[StorageError])) != self._cause:
                logger.error("This hub cannot store: %s", error)
        self._cause, self._ended = cause, time.monotonic()
        probe.set_result(cause)

    def _write(self, tx: Tx) -> None:
        """A row of its own waits for no lock."""
        name = os.urandom(8).hex()
        tx.run("INSERT INTO servers (id, seen) VALUES (?, 0)", name)
        tx.run("DELETE FROM servers WHERE id = ?", name)
        self._database.require_room(tx)
