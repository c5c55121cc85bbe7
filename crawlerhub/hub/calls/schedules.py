"""Starts runs when they are due, and keeps watched pages polled while a run is unfinished.

A schedule runs the dataset that has the rule's default params. A tick is one time at which it is
due. Of several hubs on one database, the one that updates the schedule's row acts on the tick.
"""

import logging
from functools import partial
from typing import TypedDict

from crawlerhub.errors import UsageError
from crawlerhub.hub.calls import runs, start_hook
from crawlerhub.hub.calls.runs import close
from crawlerhub.hub.calls.start_hook import HookResult
from crawlerhub.hub.db.database import LockedError, Tx
from crawlerhub.hub.db.rows import LibraryUrl, ScheduleRow
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.clock import SLACK
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.state.work import RunEnding
from crawlerhub.hub.url_library import queue
from crawlerhub.rules.schema.schedule import next_after

logger = logging.getLogger(__name__)

_SOON = 0.25  # A tick that has to wait for the end of a run is tried again after this many seconds.
# A repeated poll is queued with this priority, which is above any that a rule can give.
_POLL = 2_000_000
_UNPAUSED = "schedules WHERE task NOT IN (SELECT task FROM datasets WHERE paused = 1)"


class _DueSchedule(TypedDict):
    task: str
    schedule: str
    timezone: str | None
    due: float
    error: str | None


class _WatchedUrl(LibraryUrl):
    place: int | None


def skip_missed(tx: Tx, task: str, now: float) -> bool:
    """Move a schedule past the ticks that it has missed, and say whether there were any."""
    sql = "SELECT * FROM schedules WHERE task = ? AND due <= ?"
    if missed := tx.one(_DueSchedule, sql + tx.lock, task, now):
        tx.run("UPDATE schedules SET due = ? WHERE task = ?", _following(missed, now), task)
    return missed is not None


def bring_forward(tx: Tx, now: float) -> None:
    """After the clock has stepped back, let no schedule wait for longer than its next time."""
    for schedule in tx.all(_DueSchedule, "SELECT * FROM schedules WHERE due > ?", now):
        due = _after(schedule, now)
        tx.run(
            "UPDATE schedules SET due = ? WHERE task = ? AND due > ?", due, schedule["task"], due
        )


def follow_file(tx: Tx, task: str, exists: bool) -> None:
    """Switch a schedule off when its rule file has gone, and on when the file is back."""
    if exists:
        tx.run("UPDATE schedules SET version = 0 WHERE task = ? AND schedule IS NULL", task)
    else:
        tx.run(
            "INSERT INTO schedules (task, version) SELECT id, version FROM tasks WHERE id = ?"
            " ON CONFLICT (task) DO UPDATE SET version = excluded.version, schedule = NULL,"
            " due = NULL",
            task,
        )


def work(context: HubContext) -> tuple[int, float | None]:
    """Act on every schedule that is due. Gives their number, and when the next one is due."""
    database = context.database
    database.before_write()  # A step of the clock may have left nothing due.
    sql = "SELECT t.id FROM tasks t LEFT JOIN schedules s ON s.task = t.id"
    for task in database.read(
        lambda tx: tx.column(sql + " WHERE COALESCE(s.version, 0) <> t.version")
    ):
        database.write(partial(_adopt, context, task))
    sql = f"SELECT * FROM {_UNPAUSED} AND due <= ? ORDER BY due"
    due = database.read(lambda tx: tx.all(_DueSchedule, sql, context.clock()))
    for schedule in due:
        try:
            start_hook.write(database, partial(_tick, context, schedule))
        except LockedError as error:  # It stays due, and the others need not wait for it.
            logger.warning("The schedule of %s is held up: %s", schedule["task"], error)
        except UsageError as error:
            database.write(partial(_miss, schedule, context.clock(), str(error)))
    return len(due), database.read(lambda tx: tx.value(f"SELECT MIN(due) FROM {_UNPAUSED}"))


def _adopt(context: HubContext, task: str, tx: Tx) -> None:
    """Follow a new version of the rules. The due time moves only if the schedule was edited."""
    version = tx.value("SELECT version FROM tasks WHERE id = ?" + tx.lock, task)
    spec = context.rules.plain(tx, task, version).spec
    tx.run(
        "INSERT INTO schedules (task, version) VALUES (?, ?)"
        " ON CONFLICT (task) DO UPDATE SET version = excluded.version, error = NULL",
        *(task, version),
    )
    if spec.schedule is None:
        tx.run("UPDATE datasets SET paused = 0 WHERE task = ? AND paused = 1", task)
    [old] = tx.all(ScheduleRow, "SELECT * FROM schedules WHERE task = ?", task)
    if (old["schedule"], old["timezone"]) != (spec.schedule, spec.timezone):
        due = spec.schedule and _first_due(tx, task, spec.schedule, spec.timezone, context.clock())
        sql = "UPDATE schedules SET schedule = ?, timezone = ?, due = ? WHERE task = ?"
        tx.run(sql, spec.schedule, spec.timezone, due, task)


def _first_due(tx: Tx, task: str, schedule: str, timezone: str | None, now: float) -> float:
    """A cron line waits for its time. An interval counts from the last run, if there was one."""
    if not schedule.lower().lstrip().startswith("every"):
        return next_after(schedule, now, timezone)
    dataset = datasets.find(tx, task, {})
    last = dataset and datasets.latest_run(tx, dataset["id"])
    return next_after(schedule, min(last["started"], now)) if last else now


def _after(schedule: _DueSchedule, when: float) -> float:
    return next_after(schedule["schedule"], when, schedule["timezone"])


def _following(schedule: _DueSchedule, now: float) -> float:
    """The next due time. It counts from the last due time, and missed ticks are not made up for."""
    due = _after(schedule, schedule["due"])
    return due if due > now else _after(schedule, now)


def _tick(context: HubContext, schedule: _DueSchedule, tx: Tx, hook: HookResult | None) -> None:
    task, now = schedule["task"], context.clock()
    sql = "UPDATE schedules SET due = ?, error = NULL WHERE task = ? AND due = ?"
    if tx.run(sql, _following(schedule, now), task, schedule["due"]):
        later = _run_or_poll(context, tx, schedule, now, hook)
        if later is not None:
            tx.run("UPDATE schedules SET due = ? WHERE task = ?", later, task)


def _miss(schedule: _DueSchedule, now: float, error: str, tx: Tx) -> None:
    if error != schedule["error"]:
        logger.error("The schedule cannot start %s: %s", schedule["task"], error)
    sql = "UPDATE schedules SET due = ?, error = ? WHERE task = ? AND due = ?"
    tx.run(sql, _following(schedule, now), error, schedule["task"], schedule["due"])


def _run_or_poll(
    context: HubContext, tx: Tx, schedule: _DueSchedule, now: float, hook: HookResult | None
) -> float | None:
    """Start a run, or poll within the running one. Gives a later time if the tick has to wait."""
    if dataset := datasets.find(tx, schedule["task"], {}):
        try:
            run = LockedRun.open(context, tx, dataset["id"])
        except RunEnding:
            return now + _SOON
        if run:
            return None if run.state == "paused" or _join(run) else now + _SOON
        if datasets.read(tx, dataset["id"])["paused"]:
            return schedule["due"]  # It was paused after this tick was read.
        last = datasets.latest_run(tx, dataset["id"])
        stopped = last["ended"] if last and last["state"] == "stopped" else None
        # A stop lies ahead if the clock has stepped back since.
        if stopped is not None and stopped - SLACK < now < _after(schedule, stopped):
            return _after(schedule, stopped)
    runs.start(context, tx, datasets.use(tx, schedule["task"], {}, now), hook)
    return None


def _join(run: LockedRun) -> bool:
    """Let a running run serve as the one that is due, by queueing its watched pages again.

    False means that the tick has to wait for the end of the run.
    """
    if run.work.starting:
        return True
    watched = _watched_start_pages(run)
    if not watched:
        return not run.partial
    # A run with only polls left is not prolonged, because removals, notices and the other start
    # URLs all wait for its end.
    polls = sum(row["place"] == _POLL for row in watched)
    if run.progress.urls["pending"] == polls:
        return False
    idle = [row for row in watched if row["queued"] is None]
    again = [row for row in idle if row["run"] == run.id and row["state"] != "skipped"]
    run.progress.fetched -= len(again)
    run.progress.stats.unchanged -= sum(row["reason"] == "unchanged" for row in again)
    urgent: list[_WatchedUrl] = [{**row, "priority": _POLL} for row in idle]
    queue.requeue(run, urgent)
    close(run)
    return True


def _watched_start_pages(run: LockedRun) -> list[_WatchedUrl]:
    """The watched start pages of the last full run, as far as they have ever been fetched."""
    rows = run.tx.all(
        _WatchedUrl,
        f"SELECT {queue.COLUMNS}, q.priority AS place FROM urls u LEFT JOIN queue q ON q.url = u.id"
        " WHERE u.dataset = ? AND u.watched IS NOT NULL AND u.parent IS NULL AND u.removed = 0"
        " AND (u.added = 1 OR u.run >= (SELECT MAX(id) FROM runs WHERE dataset = ? AND idle = 0"
        " AND partial = 0))",
        *(run.dataset, run.dataset),
    )
    types = {name for name, page in run.rule.pages.items() if page.watch is not None}
    return [row for row in rows if row["page"] in types]
