"""Starts runs when they are due, and keeps watched pages polled while a run is unfinished.

A schedule drives the dataset with the rule's default params. Its row is the lock between hubs.
"""

import logging
from functools import partial
from typing import TypedDict

from crawlerhub.errors import UsageError
from crawlerhub.hub.calls import runs
from crawlerhub.hub.calls.runs import close
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import (
    LibraryUrl,
    ScheduleRow,
)
from crawlerhub.hub.state import datasets, versions
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.url_library import queue
from crawlerhub.rules.schema.schedule import next_after

logger = logging.getLogger(__name__)

_SOON = 0.25  # seconds until a tick that has to wait for the end of a run is tried again
_POLL = 2_000_000  # the priority of a repeated poll: above any that a rule can give


class _DueSchedule(TypedDict):
    task: str
    schedule: str
    timezone: str | None
    due: float
    error: str | None


class _WatchedUrl(LibraryUrl):
    place: int | None


def run_to_hold(context: HubContext, tx: Tx, task: str) -> LockedRun | None:
    """The next run of a scheduled task, made now: while it is paused, so is the schedule."""
    if context.rules.get(tx, task, versions.current(tx, task)).spec.schedule is None:
        return None
    dataset = datasets.use(tx, task, {}, context.clock())
    runs.start(context, tx, dataset)
    return LockedRun.open(context, tx, dataset)


def follow_file(tx: Tx, task: str, exists: bool) -> None:
    """A schedule ends with its rule file, and comes back with it."""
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
    """Act on all that is due. Gives the number of ticks, and when the next is due."""
    database = context.database
    sql = "SELECT t.id FROM tasks t LEFT JOIN schedules s ON s.task = t.id"
    for task in database.read(
        lambda tx: tx.column(sql + " WHERE COALESCE(s.version, 0) <> t.version")
    ):
        database.write(partial(_adopt, context, task))
    sql = "SELECT * FROM schedules WHERE due <= ? ORDER BY due"
    due = database.read(lambda tx: tx.all(_DueSchedule, sql, context.clock()))
    for schedule in due:
        try:
            database.write(partial(_tick, context, schedule))
        except UsageError as error:
            database.write(partial(_miss, schedule, context.clock(), str(error)))
    return len(due), database.read(lambda tx: tx.value("SELECT MIN(due) FROM schedules"))


def _adopt(context: HubContext, task: str, tx: Tx) -> None:
    """Follow a new version of the rules. An edit that leaves the schedule alone moves no tick."""
    version = tx.value("SELECT version FROM tasks WHERE id = ?" + tx.lock, task)
    spec = context.rules.get(tx, task, version).spec
    tx.run(
        "INSERT INTO schedules (task, version) VALUES (?, ?)"
        " ON CONFLICT (task) DO UPDATE SET version = excluded.version",
        *(task, version),
    )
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
    return next_after(schedule, last["started"]) if last else now


def _after(schedule: _DueSchedule, when: float) -> float:
    return next_after(schedule["schedule"], when, schedule["timezone"])


def _following(schedule: _DueSchedule, now: float) -> float:
    """Ticks do not drift, and all that were missed count as one."""
    due = _after(schedule, schedule["due"])
    return due if due > now else _after(schedule, now)


def _tick(context: HubContext, schedule: _DueSchedule, tx: Tx) -> None:
    task, now = schedule["task"], context.clock()
    sql = "UPDATE schedules SET due = ?, error = NULL WHERE task = ? AND due = ?"
    if tx.run(sql, _following(schedule, now), task, schedule["due"]):
        later = _run_or_poll(context, tx, schedule, now)
        if later is not None:
            tx.run("UPDATE schedules SET due = ? WHERE task = ?", later, task)


def _miss(schedule: _DueSchedule, now: float, error: str, tx: Tx) -> None:
    if error != schedule["error"]:
        logger.error("The schedule cannot start %s: %s", schedule["task"], error)
    sql = "UPDATE schedules SET due = ?, error = ? WHERE task = ? AND due = ?"
    tx.run(sql, _following(schedule, now), error, schedule["task"], schedule["due"])


def _run_or_poll(context: HubContext, tx: Tx, schedule: _DueSchedule, now: float) -> float | None:
    """Gives another time for this tick, if it has to wait."""
    if dataset := datasets.find(tx, schedule["task"], {}):
        if run := LockedRun.open(context, tx, dataset["id"]):
            return None if run.state == "paused" or _join(run) else now + _SOON
        last = datasets.latest_run(tx, dataset["id"])
        stopped = last["ended"] if last and last["state"] == "stopped" else None
        if stopped is not None and _after(schedule, stopped) > now:
            return _after(schedule, stopped)
    runs.start(context, tx, datasets.use(tx, schedule["task"], {}, now))
    return None


def _join(run: LockedRun) -> bool:
    """Let a running run stand in for the one that is due, if it can."""
    watched = _watched_start_pages(run)
    if not watched:
        return not run.partial
    # Polls alone never prolong a run: it must end for removals, notices and the other start URLs.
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
    """Those of the last full run. A page counts from the first time that it has been fetched."""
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
