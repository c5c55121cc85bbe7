"""Lets one thread of one hub deliver an output at a time, and another take over from it."""

import os
from collections.abc import Iterable
from typing import Any

from crawlerhub.errors import CrawlerhubError
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import OutputRow
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.url_library.workers import is_dead
from crawlerhub.protocol.messages import this_machine

LONGEST_BACK_OFF = 30
# No wait is this long, unless the clock has been set back since it began.
IMPOSSIBLE_WAIT = 2 * LONGEST_BACK_OFF
_LONGEST_CLAIM = 8
_HELD = "dataset = ? AND id = ? AND token = ?"


class ClaimLostError(CrawlerhubError):
    """Another thread delivers the output now, or the output has gone."""


def seconds(context: HubContext) -> float:
    """How long a claim lasts unless it is renewed."""
    return min(context.lease_seconds, _LONGEST_CLAIM)


def is_due(cursor: OutputRow, now: float) -> bool:
    """Whether its back-off or its claim has ended, or the process that claimed it has."""
    if not now < cursor["due"] <= now + IMPOSSIBLE_WAIT:
        return True
    held_here = cursor["token"] is not None and cursor["machine"] == this_machine()
    return held_here and cursor["pid"] is not None and is_dead(cursor["pid"])


def take(context: HubContext, cursor: OutputRow, tx: Tx) -> OutputRow | None:
    """Claim a cursor, unless it has been claimed, renewed or put off since it was read."""
    return tx.one(
        OutputRow,
        "UPDATE outputs SET token = ?, machine = ?, pid = ?, due = ?"
        " WHERE dataset = ? AND id = ? AND COALESCE(token, '') = ? AND due <= ? RETURNING *",
        *(os.urandom(8).hex(), this_machine(), os.getpid(), context.clock() + seconds(context)),
        *(cursor["dataset"], cursor["id"], cursor["token"] or "", cursor["due"]),
    )


def renew(context: HubContext, cursors: Iterable[OutputRow], tx: Tx) -> None:
    due = context.clock() + seconds(context)
    rows = sorted((due, *_holder(cursor)) for cursor in cursors)
    tx.many(f"UPDATE outputs SET due = ? WHERE {_HELD}", rows)


def confirm(cursor: OutputRow, tx: Tx) -> None:
    if not tx.exists(f"SELECT 1 FROM outputs WHERE {_HELD}", *_holder(cursor)):
        raise ClaimLostError


def update(tx: Tx, cursor: OutputRow, **values: Any) -> OutputRow:
    """Change a claimed cursor."""
    settings = ", ".join(f"{name} = ?" for name in values)
    sql = f"UPDATE outputs SET {settings} WHERE {_HELD} RETURNING *"
    if (row := tx.one(OutputRow, sql, *values.values(), *_holder(cursor))) is None:
        raise ClaimLostError
    return row


def _holder(cursor: OutputRow) -> tuple[int, str, str | None]:
    return cursor["dataset"], cursor["id"], cursor["token"]
