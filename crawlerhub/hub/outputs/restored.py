"""Makes the outputs of a restored database agree with it again.

Their targets have had changes that the database no longer knows, under numbers that it is about to
use again.
"""

from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.outputs import cursors

# No dataset makes this many changes in a second, and the numbers stay exact in JavaScript.
_SEQ_PER_SECOND = 1_000_000


def after_restore(tx: Tx, now: float) -> None:
    """Raise every `seq` that outputs send, and have each output bring its target in line.

    The new numbers come from the clock, because the backup cannot know how far the old ones went.
    The hub's own numbers stay as they are, without gaps.
    """
    highest = shift(tx) + (tx.value("SELECT MAX(seq) FROM datasets") or 0)
    tx.run("UPDATE restores SET shift = ?", max(int(now * _SEQ_PER_SECOND), highest + 1))
    tx.run("DELETE FROM checked_outputs")
    tx.run("UPDATE outputs SET token = NULL, due = 0")
    tx.run(f"UPDATE outputs SET unchecked = 1, restored = 1, {cursors.RECOPY} WHERE run IS NULL")


def shift(tx: Tx) -> int:
    """What outputs add to the `seq` of a change."""
    return int(tx.value("SELECT shift FROM restores"))
