"""Ends a run when its queue is empty, and gives the verdict on it."""

from crawlerhub.hub.drift import alarms, expect
from crawlerhub.hub.items import removal, store
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.url_library import queue

_IDLE_RUNS_LAST = 60  # seconds, in which their workers can still ask how they ended


def close(run: LockedRun) -> None:
    """Save a run. Every change to a queue ends here, so a run ends with its last URL."""
    progress, most = run.progress, run.rule.spec.scope.max_pages
    if (
        run.unfinished
        and most is not None
        and progress.fetched >= most
        and progress.urls["pending"]
    ):
        queue.cap(run)
    # A paused run is what holds a schedule, so its end waits for `resume`.
    holding = run.state == "paused" and run.rule.spec.schedule is not None
    if run.unfinished and not progress.urls["pending"] and not holding:
        _conclude(run)
    run.save()


def _conclude(run: LockedRun) -> None:
    progress = run.progress
    queue.clear(run)
    run.state, run.reason = "finished", None
    if progress.quiet and not progress.eventful and _retire_poll(run):
        return
    if not progress.urls["done"]:
        causes = ", ".join([*progress.stats.failed, *progress.stats.skipped][:3])
        run.state, run.reason = "failed", f"no start URL could be read: {causes}"
    elif not run.partial and (misses := expect.missed(run)):
        run.state, run.reason = "failed", "; ".join(misses)
    if not alarms.check(run) and run.state == "finished":
        store.release(run)
        removal.remove_if_complete(run)


def _retire_poll(run: LockedRun) -> bool:
    """Keep a poll that found nothing out of the run list, unless it ends a spell of failure."""
    tx = run.tx
    sql = (
        "SELECT state FROM runs WHERE dataset = ? AND idle = 0 AND id < ? ORDER BY id DESC LIMIT 1"
    )
    if tx.value(sql, run.dataset, run.id) == "failed":
        return False
    tx.run("UPDATE runs SET idle = 1 WHERE id = ?", run.id)
    tx.run("DELETE FROM ticks WHERE run = ?", run.id)
    sql = "DELETE FROM runs WHERE dataset = ? AND idle = 1 AND ended < ?"
    tx.run(sql, run.dataset, run.now - _IDLE_RUNS_LAST)
    return True
