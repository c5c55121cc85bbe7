"""What the database remembers of the clock, and the time that is safe to delete by.

A clock that has jumped ahead may be wrong, and what is deleted then is lost. So for a while,
retention counts as if the jump had not happened.
"""

from typing import TypedDict

from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.state.context import HubContext

DAY = 86_400
DOUBTED = 7 * DAY  # A jump ahead is believed once it has lasted this long.
SLACK = 2.0  # A time that lies less than this many seconds ahead is no sign of a step.


class ClockRow(TypedDict):
    seen: float
    leap: float
    leapt: float


def read(tx: Tx) -> ClockRow:
    [row] = tx.all(ClockRow, "SELECT * FROM clock")
    return row


def doubted_leap(row: ClockRow, now: float) -> float:
    return row["leap"] if now < row["leapt"] + DOUBTED else 0


def trusted_now(context: HubContext) -> float:
    """The time, less a recent jump ahead."""
    context.database.before_write()
    row = context.database.read(read)
    # The clock may have jumped since it was checked.
    now = min(context.clock(), row["seen"] + SLACK)
    return now - doubted_leap(row, now)
