"""Keeps the parts of a large body in the database, so that each may arrive at any hub."""

import hashlib
from functools import partial

from crawlerhub.errors import UnavailableError
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.local import LocalHub

MOST = 2000
SECONDS = 900  # A part that no call has taken by then makes room for others.


def keep(hub: LocalHub, digest: str, number: int, data: bytes) -> None:
    def write(tx: Tx) -> None:
        now = hub.context.clock()
        tx.run("DELETE FROM body_parts WHERE ABS(at - ?) > ?", now, SECONDS)
        tx.run("DELETE FROM body_parts WHERE digest = ? AND number = ?", digest, number)
        if tx.value("SELECT COUNT(*) FROM body_parts") >= MOST:
            raise UnavailableError("Too many large pages are on their way. Try again later.")
        sql = "INSERT INTO body_parts VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        tx.run(sql, digest, number, now, data)

    hub.context.database.write(write)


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
