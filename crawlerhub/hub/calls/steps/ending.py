"""Plans the steps that end a run, and holds those that decide what else there is to do.

The dataset takes no other change until the last step, so each finds what the one before has left.
"""

from crawlerhub.hub.db.columns import line
from crawlerhub.hub.drift import alarms, expect, removal_alarms
from crawlerhub.hub.drift.measures import Measure
from crawlerhub.hub.items import removal, unread
from crawlerhub.hub.queries.pages import count_unread
from crawlerhub.hub.state.locked_run import LockedRun, Write
from crawlerhub.hub.url_library import refusals
from crawlerhub.protocol.messages import RunState

# A poll that found nothing is kept this many seconds, so that its workers can ask how it ended.
_IDLE_RUNS_LAST = 60
_CLEAR = ("drop_leases", "drop_lanes", "drop_queue", "drop_hook_links")
_KEEP_UNREAD = [["mark_unread", "failed"], ["mark_unread", "skipped"], ["keep_below_marked"]]


def conclude(run: LockedRun) -> None:
    """End a run that has nothing pending, or has fetched its `max_pages`."""
    first = ["skip_capped"] if run.progress.urls["pending"] else []
    _begin(run, "finished", None, *first, *_CLEAR, "plan_checks")


def stop(run: LockedRun) -> None:
    run.change_state("stopped")
    _begin(run, "stopped", None, *_CLEAR, "make_watched_due")


def fail(run: LockedRun, reason: str) -> None:
    """End a run whose start URLs cannot all be queued."""
    run.progress.unseeded = True
    _begin(run, "failed", line(reason), *_CLEAR, "make_watched_due")


def _begin(run: LockedRun, state: RunState, reason: str | None, *steps: str) -> None:
    run.begin_ending(state, reason)
    run.work.steps = [[step] for step in steps]


def plan_checks(run: LockedRun) -> None:
    progress = run.progress
    if progress.quiet and not progress.eventful and _retire_poll(run):
        return
    if progress.quiet and not run.partial:
        run.work.add("keep_below_marked")
    if not run.partial and expect.concerns_items(run):
        run.work.steps += [["count_items"], ["count_new_items"]]
    run.work.add("judge_run")
    if removal.is_evidence(run) and not removal.has_only_new_items(run):
        run.work.steps += _KEEP_UNREAD
    run.work.add("compare")


def _retire_poll(run: LockedRun) -> bool:
    """Hide a poll that found nothing from the list of runs, unless the run before it failed."""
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


def judge_run(run: LockedRun) -> None:
    progress = run.progress
    if refused := refusals.failure(run):
        run.state, run.reason = "failed", refused
    elif not progress.urls["done"]:
        causes = ", ".join([*progress.stats.failed, *progress.stats.skipped][:3])
        run.state, run.reason = "failed", f"no start URL could be read: {causes}"
    elif not run.partial and (misses := expect.missed(run)):
        run.state, run.reason = "failed", "; ".join(misses)
    unread.count_earlier(run)


def compare(run: LockedRun) -> Write:
    """Compare the run with the baselines of healthy ones."""
    unread.count_stale(run)
    comparison, work = alarms.Comparison(run), run.work
    if run.progress.stored:
        # After an alarm, a missing item may have moved to a page that is not stored, so the items
        # of types with such pages stay.
        had_alarm = alarms.standing(run.tx, run.dataset)
        work.found["staying"] = [*count_unread(run.tx, run.dataset, run.id)] if had_alarm else []
    alarmed = comparison.conclude()
    if comparison.outdated:
        work.steps += [["forget_values"], ["forget_new_items"]]
    for page, is_new in alarmed.items():
        work.add("make_due", page)
        if is_new:
            work.add("make_sample_due", page)
    work.add("judge_removal", [[*measure] for measure in comparison.edited])
    return comparison.save


def judge_removal(run: LockedRun, edited: list[list[str]]) -> Write:
    """Hold back a mass removal. If no alarm stands, plan what a healthy run does to the items."""
    measured = alarms.of_measures(run.tx, run.dataset)
    held, save = removal_alarms.check(run, measured)
    if run.progress.stored and not (held or measured):
        release(run)
        run.work.add("remove_missing", run.work.found["staying"])
    elif run.state == "finished" and not (held or measured):
        release(run)
        complete(run, has_kept_unread=True)
    # An alarm of removal tells all of what an edit has done to items and links, so it is enough.
    lesser = [one for one in measured if held and one.run == run.id and one.kind != "field"]
    needless = [one for one in lesser if [*Measure.of(one)] in edited]

    def write(run: LockedRun) -> None:
        if save:
            save(run)
        alarms.accept(run.tx, run.dataset, needless)

    return write


def release(run: LockedRun) -> None:
    run.work.steps += [["release_values"], ["release_new_items"]]


def complete(run: LockedRun, has_kept_unread: bool) -> None:
    """Plan to remove what a complete run has not found. It counts as complete only after that."""
    if not removal.is_evidence(run):
        return
    if not removal.has_only_new_items(run):
        run.work.steps += [*([] if has_kept_unread else _KEEP_UNREAD), ["mark_past"]]
        run.work.add("remove_gone")
    run.work.add("note_complete")
