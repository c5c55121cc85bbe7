"""Keeps the parts of a large body in the database, so that each may arrive at any hub."""

import hashlib
from functools import partial

from crawlerhub.errors import UnavailableError
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.local import LocalHub

MOST = 2000
SECONDS = 900  # A body whose last part is this old makes room for others.


def keep(hub: LocalHub, digest: str, number: int, data: bytes) -> None:
    def write(tx: Tx) -> bool:
        now = hub.context.clock()
        old = "SELECT digest FROM body_parts GROUP BY digest HAVING MIN(ABS(at - ?)) > ?"
        tx.run(f"DELETE FROM body_parts WHERE digest IN ({old})", now, SECONDS)
        tx.run("DELETE FROM body_parts WHERE digest = ? AND number = ?", digest, number)
        if tx.value("SELECT COUNT(*) FROM body_parts") >= MOST:
            return False
        sql = "INSERT INTO body_parts VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        tx.run(sql, digest, number, now, data)
        return True

    if not hub.context.database.write(write):
        drop(hub, digest)  # Otherwise unfinished bodies could wait for each other's room for ever.
        raise UnavailableError("Too many large pages are on their way. Try again later.")


def size(hub: LocalHub, digest: str) -> int:
    sql = "SELECT SUM(LENGTH(data)) FROM body_parts WHERE digest = ?"
    return int(hub.context.database.read(lambda tx: tx.value(sql, digest)) or 0)


def whole(hub: LocalHub, digest: str) -> bytearray:
    def read(number: int, tx: Tx) -> bytes | None:
        sql = "SELECT data FROM body_parts WHERE digest = ? AND number = ?"
        data: bytes | None = tx.value(sql, digest, number)
        return data

    body, number = bytearray(), 0
    while part := hub.context.database.read(partial(read, number)):
        body += part
        number += 1
    if hashlib.sha256(body).hexdigest() != digest:
        raise UnavailableError("Some parts of the body are missing. Send them all again.")
    return body


def drop(hub: LocalHub, digest: str) -> None:
    hub.context.database.write(lambda tx: tx.run("DELETE FROM body_parts WHERE digest = ?", digest))
