"""Records that `crawlerhub serve` is running, for the commands that share its database."""

import os

from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.state.context import HubContext

_EVERY, _STALE = 2.0, 8.0


def is_served(tx: Tx, now: float) -> bool:
    return tx.exists("SELECT 1 FROM servers WHERE ABS(seen - ?) < ?", now, _STALE)


class Heartbeat:
    def __init__(self, context: HubContext) -> None:
        self._context, self._id, self._seen = context, os.urandom(8).hex(), 0.0

    def renew(self) -> None:
        now = self._context.clock()

        def write(tx: Tx) -> None:
            # The row of a frozen hub may be locked.
            old = "SELECT id FROM servers WHERE seen < ?" + tx.skip_locked
            tx.run(f"DELETE FROM servers WHERE id = ? OR id IN ({old})", self._id, now - _STALE)
            tx.run("INSERT INTO servers VALUES (?, ?)", self._id, now)

        if abs(now - self._seen) >= _EVERY:
            self._context.database.write(write)
            self._seen = now

    def close(self) -> None:
        self._context.database.write(
            lambda tx: tx.run("DELETE FROM servers WHERE id = ?", self._id)
        )
