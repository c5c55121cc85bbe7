"""Carries out a call once, though its caller sends it to one hub after another.

The call's receipt names the attempt that may write. A later attempt takes that right, so a hub that
was frozen in the middle of the call, or before it, stores nothing more when it wakes up.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypedDict

from crawlerhub.errors import StorageError, UnavailableError
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.guard import guarding_writes
from crawlerhub.hub.local import LocalHub

MOST = 10_000  # The receipts of this many calls are kept.
_LONGEST_ANSWER = 16_000  # A longer one is not kept, and a repeat of its call counts as resuming.
_TAKEN_OVER = "A later attempt at this call has taken it over."


class _Receipt(TypedDict):
    id: int
    attempt: int
    wrote: int
    answer: str | None


def once(hub: LocalHub, key: str, attempt: int, call: Callable[[bool], bytes]) -> bytes:
    """The answer of `call`, or the one that it gave before.

    `call` is told whether an earlier attempt has stored something, but has left no answer.
    """
    database = hub.context.database
    receipt = database.write(partial(_claim, key, attempt))
    if receipt["answer"] is not None:
        return receipt["answer"].encode()
    with guarding_writes(partial(_note_write, receipt)):
        answer = call(bool(receipt["wrote"]))
    if len(answer) <= _LONGEST_ANSWER:
        sql = "UPDATE receipts SET answer = ? WHERE id = ? AND attempt = ?"
        # The call is done, which its caller must learn even if the database has just failed.
        with suppress(UnavailableError, StorageError):
            database.write(
                lambda tx: tx.run(sql, answer.decode(), receipt["id"], receipt["attempt"])
            )
    return answer


def _claim(key: str, attempt: int, tx: Tx) -> _Receipt:
    receipt = tx.one(
        _Receipt,
        "INSERT INTO receipts (digest, attempt) VALUES (?, ?)"
        " ON CONFLICT (digest) DO UPDATE SET attempt = excluded.attempt"
        " WHERE receipts.attempt < excluded.attempt RETURNING id, attempt, wrote, answer",
        *(key, attempt),
    )
    if receipt is None:
        raise UnavailableError(_TAKEN_OVER)
    old = "SELECT id FROM receipts WHERE id <= ?" + tx.skip_locked
    tx.run(f"DELETE FROM receipts WHERE id IN ({old})", receipt["id"] - MOST)
    return receipt


def _note_write(receipt: _Receipt, tx: Tx) -> None:
    sql = "UPDATE receipts SET wrote = 1 WHERE id = ? RETURNING attempt"
    # The receipt of a very long call may have made room for newer ones.
    if tx.value(sql, receipt["id"]) not in (None, receipt["attempt"]):
        raise UnavailableError(_TAKEN_OVER)
