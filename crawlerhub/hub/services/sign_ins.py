"""Keeps the dashboard's sign-ins in the database, so that ending one ends it on every hub."""

import hmac
import secrets

from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.local import LocalHub

SECONDS = 14 * 86_400
MOST = 1000  # One more sign-in than this ends the oldest.
# One that was made while the clock was over a day ahead would last too long.
_CURRENT = f"expires > ? AND expires - {SECONDS + 86_400} < ?"


class SignIns:
    """Makes, checks and ends the values of sign-in cookies.

    The database holds a digest that is keyed with the token. So a backup gives nobody a cookie, and
    a new token ends every sign-in.
    """

    def __init__(self, hub: LocalHub, token: str) -> None:
        self._context, self._token = hub.context, token

    def begin(self) -> str:
        cookie, now = secrets.token_urlsafe(), self._context.clock()

        def write(tx: Tx) -> None:
            newest = f"SELECT digest FROM sign_ins ORDER BY expires DESC LIMIT {MOST - 1}"
            sql = f"DELETE FROM sign_ins WHERE NOT ({_CURRENT}) OR digest NOT IN ({newest})"
            tx.run(sql, now, now)
            tx.run("INSERT INTO sign_ins VALUES (?, ?)", self._digest(cookie), now + SECONDS)

        self._context.database.write(write)
        return cookie

    def holds(self, cookie: str) -> bool:
        sql, now = f"SELECT 1 FROM sign_ins WHERE digest = ? AND {_CURRENT}", self._context.clock()
        digest = self._digest(cookie)
        return self._context.database.read(lambda tx: tx.exists(sql, digest, now, now))

    def end(self, cookie: str) -> None:
        # Anyone may ask to sign out, so only a real sign-in may cost a write.
        if self.holds(cookie):
            sql = "DELETE FROM sign_ins WHERE digest = ?"
            self._context.database.write(lambda tx: tx.run(sql, self._digest(cookie)))

    def _digest(self, cookie: str) -> str:
        return hmac.new(self._token.encode(), cookie.encode(), "sha256").hexdigest()
