"""Notices that the clock has stepped, and brings back the stored times that it has left ahead.

Every correction may be repeated, and the new time is recorded only after the last. So a hub that
is killed midway leaves the work to the next, and several hubs may do it at once.
"""

import logging
import math
import threading
import time
from datetime import timedelta
from functools import partial
from typing import NamedTuple, TypedDict

from crawlerhub.hub.calls import schedules
from crawlerhub.hub.db.columns import dump
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.state import clock
from crawlerhub.hub.state.clock import DAY, SLACK
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.hub.url_library import politeness

logger = logging.getLogger(__name__)

_CHECK_EVERY = 1.0
# Transactions that began before a step may still store old times, so after this many seconds the
# corrections are made once more.
_AGAIN_AFTER = 5.0
_LEAST_LEAP = 60
# A hub that has just started cannot tell a jump from a pause, but doubts a pause this long.
_LONGEST_PAUSE = 60 * DAY
_LEAPT = (
    "The clock has moved ahead by %s since the last write. In case it is wrong, retention leaves "
    "that time out for a week."
)
_ROWS = 2000

# These are the times that something waits for or counts from, each with the condition that picks
# its rows. One that lies ahead becomes the present. `urls.fetched` has too many rows, so its
# readers see to it.
TIMES = [
    ("lanes", "wake", "TRUE"),
    ("queue", "due", "due > 0 AND token IS NULL"),
    ("urls", "again", "again IS NOT NULL"),
    ("runs", "served", "TRUE"),
    ("datasets", "swept", "TRUE"),
    ("outputs", "due", "token IS NULL"),
    ("outputs", "alarmed", "TRUE"),
    ("outputs", "sent", "TRUE"),
    ("output_folders", "seen", "TRUE"),
    ("workers", "started", "TRUE"),
    ("workers", "seen", "TRUE"),
    ("servers", "seen", "TRUE"),
    ("rule_folders", "served", "TRUE"),
    ("file_moves", "done", "TRUE"),
]
# These record the past, and are corrected only when the step undoes a jump ahead.
HISTORY = [("runs", "ended", "TRUE"), ("snapshots", "fetched", "TRUE")]
# These may lie as far ahead as a lease lasts.
CLAIMS = [("queue", "due", "due > 0 AND token IS NOT NULL"), ("outputs", "due", "TRUE")]


class _Step(NamedTuple):
    seconds: float
    # Any other step back may itself be the mistake. Runs that were moved by it would look old once
    # the clock is right again, and retention would drop them.
    undoes_jump: bool


class _Unfinished(TypedDict):
    id: int
    book: str
    task: str
    version: int


class ClockWatch:
    def __init__(self, context: HubContext) -> None:
        self._context, self._busy = context, threading.Lock()
        self._checked = -math.inf
        self._offset = math.inf  # The clock was this far ahead of the monotonic one.
        self._again: tuple[float, _Step] | None = None  # This is when, and for what step.

    def check(self) -> None:
        """Call this before each write. It goes to the database about once in a second."""
        due = abs(self._context.clock() - self._checked) >= _CHECK_EVERY
        if due and self._busy.acquire(blocking=False):
            try:
                self._check()
            finally:
                self._busy.release()

    def _check(self) -> None:
        context, database = self._context, self._context.database
        if step := database.write(self._advance):
            back = step.seconds
            logger.warning("The clock has stepped back by %s. Waits are shortened.", _span(back))
            _correct(context, step)
            sql = "UPDATE clock SET seen = ?, leap = CASE WHEN leap > ? THEN leap - ? ELSE 0 END"
            database.write(lambda tx: tx.run(sql, context.clock(), back, back))
            self._again = context.clock() + _AGAIN_AFTER, step
        elif self._again and context.clock() >= self._again[0]:
            _correct(context, self._again[1])
            self._again = None
        self._checked = context.clock()

    def _advance(self, tx: Tx) -> _Step | None:
        """Record the time, or else give the step that the clock has made back."""
        row, now = clock.read(tx), self._context.clock()
        offset = self._context.database.now() - time.monotonic()
        passed, jumped, self._offset = now - row["seen"], offset - self._offset, offset
        if passed < -SLACK:
            return _Step(-passed, row["leap"] > max(-passed - _LEAST_LEAP, 0))
        leap = passed if row["seen"] and passed > _LONGEST_PAUSE else min(jumped, passed)
        # The row is left to a hub that is recording the time, which may be frozen.
        if not tx.exists("SELECT 1 FROM clock WHERE seen = ?" + tx.skip_locked, row["seen"]):
            return None
        # Leaps are not added up, since a laptop makes one whenever it sleeps.
        if leap > max(_LEAST_LEAP, clock.doubted_leap(row, now)):
            tx.run("UPDATE clock SET leap = ?, leapt = ?", leap, now)
            tx.on_commit.append(partial(logger.warning, _LEAPT, _span(leap)))
        tx.run("UPDATE clock SET seen = ? WHERE seen < ?", now, now)
        return None


def _span(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))


def _correct(context: HubContext, step: _Step) -> None:
    write, present = context.database.write, TIMES
    if step.undoes_jump:
        write(partial(_correct_ended_runs, context, step.seconds))
        present = TIMES + HISTORY
    write(partial(_correct_running, context, step.seconds))
    after: str | None = ""
    while after is not None:
        after = write(partial(politeness.correct_hosts, context.clock, after))
    for ahead, times in ((0.0, present), (context.lease_seconds, CLAIMS)):
        for place in times:
            while write(partial(_correct_some, context, place, ahead)) == _ROWS:
                pass
    write(lambda tx: schedules.bring_forward(tx, context.clock()))


def _correct_some(context: HubContext, place: tuple[str, str, str], ahead: float, tx: Tx) -> int:
    (table, column, condition), latest = place, context.clock() + ahead
    some = f"SELECT {tx.row_id} FROM {table} WHERE {condition} AND {column} > ? LIMIT {_ROWS}"
    sql = f"UPDATE {table} SET {column} = ? WHERE {tx.row_id} IN ({some})"
    return tx.run(sql, latest, latest + SLACK)


def _correct_ended_runs(context: HubContext, step: float, tx: Tx) -> None:
    latest = context.clock() + SLACK
    sql = "UPDATE runs SET started = started - ?, ended = ended - ?"
    tx.run(sql + " WHERE started > ? AND ended IS NOT NULL", step, step, latest)
    tx.run("DELETE FROM ticks WHERE at > ?", int(latest))


def _correct_running(context: HubContext, step: float, tx: Tx) -> None:
    now = context.clock()
    latest = now + SLACK
    # The step seems shorter by the time since the last write. A window that began too late would
    # leave a gap, so the next run gets none.
    tx.run("UPDATE datasets SET last_run = NULL WHERE last_run > ?", latest)
    for run in tx.all(
        _Unfinished,
        "SELECT r.id, r.book, d.task, t.version FROM runs r JOIN datasets d ON d.id = r.dataset"
        " JOIN tasks t ON t.id = d.task WHERE r.ended IS NULL",
    ):
        tx.run("DELETE FROM ticks WHERE run = ? AND at > ?", run["id"], int(latest))
        progress = RunProgress.parse(run["book"])
        if max(progress.advanced, progress.paused or 0) > latest:
            progress.advanced = min(progress.advanced, now)
            progress.paused = progress.paused and min(progress.paused, now)
            sql = "UPDATE runs SET book = ? WHERE id = ? AND book = ?"
            tx.run(sql, dump(progress), run["id"], run["book"])
        # A rule that reads its run's clock must see the same until the run ends.
        if not context.rules.plain(tx, run["task"], run["version"]).uses_clock:
            sql = "UPDATE runs SET started = started - ? WHERE id = ? AND started > ?"
            tx.run(sql, step, run["id"], latest)
