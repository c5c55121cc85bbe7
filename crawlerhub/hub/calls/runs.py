"""Starts and ends runs."""

from crawlerhub.errors import UsageError
from crawlerhub.hub.calls.start_hook import HookNeeded, HookResult
from crawlerhub.hub.db.columns import dump
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import RunRow
from crawlerhub.hub.drift import alarms, expect
from crawlerhub.hub.items import removal, store, unread
from crawlerhub.hub.outputs import cursors
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.hub.url_library import added_urls, discovery, queue, refusals
from crawlerhub.rules import Clock

OUTDATED = "read before the rule was edited, and due again in the next run"
# A poll that found nothing is kept this many seconds, so that its workers can ask how it ended.
_IDLE_RUNS_LAST = 60


def start(context: HubContext, tx: Tx, dataset: int, hook: HookResult | None) -> int:
    """Join the unfinished run, or create one together with its start and added URLs.

    The transaction must be one of `start_hook.write`, which gives `hook`.
    """
    run = LockedRun.open(context, tx, dataset)
    if run is None:
        row = datasets.read(tx, dataset)
        clock = hook.clock if hook else context.next_clock(row)
        rule = context.rule_at(tx, row, clock)
        if rule.spec.hooks.start and not (hook and hook.is_for(rule)):
            raise HookNeeded(rule, clock)
        from_hook = hook.links if hook and rule.spec.hooks.start else []
        run = create(context, tx, dataset, partial=False, clock=clock)
        added_urls.widen_scope(tx, dataset, [link.url for link in from_hook])
        added_urls.retype(run)
        queue.enqueue_added(run)
        discovery.seed(run, from_hook)
        if not run.progress.urls["pending"]:
            advice = "Let its start hook yield one" if hook else "Give its rule a `start`"
            raise UsageError(
                f"{run.task} has no URL to start from. {advice}, "
                f"or run: crawlerhub add {run.task} URL"
            )
        tx.run("UPDATE datasets SET waiting = 0 WHERE id = ?", dataset)
        close(run)
    if datasets.read(tx, dataset)["params"] == "{}":  # Whatever kept it from starting has passed.
        tx.run("UPDATE schedules SET error = NULL WHERE task = ? AND error IS NOT NULL", run.task)
        tx.run("UPDATE tasks SET refusal = NULL WHERE id = ? AND refusal IS NOT NULL", run.task)
    return run.id


def create(
    context: HubContext, tx: Tx, dataset: int, partial: bool, clock: Clock | None = None
) -> LockedRun:
    """Create an empty run. The caller holds the dataset's lock, and queues the run's URLs."""
    cursors.adopt(context, tx, dataset)
    locked, progress = datasets.read(tx, dataset), RunProgress()
    if partial and (last := datasets.latest_run(tx, dataset)):
        before = RunProgress.parse(last["book"])
        progress.earlier, progress.since = before.dataset_urls(), before.since or last["id"]
    [row] = tx.all(
        RunRow,
        "INSERT INTO runs (dataset, state, partial, started, last_run, book)"
        " VALUES (?, 'running', ?, ?, ?, ?) RETURNING *",
        *(dataset, int(partial), *(clock or context.next_clock(locked)), dump(progress)),
    )
    return LockedRun(context, tx, locked, row)


def reopen(context: HubContext, tx: Tx, dataset: int) -> LockedRun | None:
    """The latest run, made unfinished if it had ended. None if there has been no run."""
    locked = datasets.lock(tx, dataset)
    latest = datasets.latest_run(tx, dataset)
    if latest is None:
        return None
    run = LockedRun(context, tx, locked, latest)
    if run.state == "stopped" or run.progress.stored:
        # Neither has a queue, and neither can ever be complete, so a new run takes its place.
        return create(context, tx, dataset, partial=True)
    if not run.unfinished:
        run.change_state("running")
    return run


def adopt_rules(context: HubContext, tx: Tx, task: str) -> None:
    """Give unfinished runs the start URLs and limits of a new version."""
    sql = "SELECT dataset FROM runs r JOIN datasets d ON d.id = r.dataset"
    for dataset in tx.column(sql + " WHERE r.ended IS NULL AND d.task = ? ORDER BY dataset", task):
        if run := LockedRun.open(context, tx, dataset):
            cursors.adopt(context, tx, run.dataset)
            if not run.partial:
                discovery.seed(run)
            _note_outdated(run)
            close(run)


def _note_outdated(run: LockedRun) -> None:
    """Say in the summary that the run's items come from two versions of the rules."""
    progress, new, old = run.progress, run.rule, run.rule_of(run.version - 1)
    edited = [
        page
        for page, tally in progress.stats.types.items()
        if tally.pages and page in old.pages
        if page not in new.pages or new.signature(page) != old.signature(page)
    ]
    count = sum(progress.tally(page).pages for page in edited)
    if count > progress.stats.notes.get(OUTDATED, 0):
        progress.stats.notes[OUTDATED] = count


def close(run: LockedRun) -> None:
    """Save a run, and end it if nothing is pending. Every change to a queue is followed by this."""
    progress, most = run.progress, run.rule.spec.scope.max_pages
    if run.schedule_paused:
        # A run that begins while the schedule is paused takes the pause over.
        run.tx.run("UPDATE datasets SET paused = 0 WHERE id = ?", run.dataset)
        run.change_state("paused")
    if (
        run.unfinished
        and most is not None
        and progress.fetched >= most
        and progress.urls["pending"]
    ):
        queue.cap(run)
    # A paused run holds its schedule, so it does not end before `resume`.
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
    if refused := refusals.failure(run):
        run.state, run.reason = "failed", refused
    elif not progress.urls["done"]:
        causes = ", ".join([*progress.stats.failed, *progress.stats.skipped][:3])
        run.state, run.reason = "failed", f"no start URL could be read: {causes}"
    elif not run.partial and (misses := expect.missed(run)):
        run.state, run.reason = "failed", "; ".join(misses)
    unread.count(run)
    if not alarms.check(run) and run.state == "finished":
        store.release(run)
        removal.remove_if_complete(run)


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
