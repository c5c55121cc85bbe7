"""Starts and ends runs."""

from crawlerhub.errors import UsageError
from crawlerhub.hub.calls.start_hook import HookNeeded, HookResult
from crawlerhub.hub.calls.steps import ending, seeding, table
from crawlerhub.hub.calls.steps.seeding import StartLinks
from crawlerhub.hub.db.columns import dump
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import RunRow
from crawlerhub.hub.outputs import cursors
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.hub.state.work import Work
from crawlerhub.rules import Clock

OUTDATED = "read before the rule was edited, and due again in the next run"


def start(context: HubContext, tx: Tx, dataset: int, hook: HookResult | None) -> int:
    """Join the unfinished run, or create one and begin to seed it.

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
        seeding.begin(run, from_hook)
        table.advance(run)
        if not run.work.steps and not run.progress.urls["pending"]:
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


def is_concluding(run: RunRow) -> bool:
    """Whether a full crawl has only its ending left. The command that began it then resumes it."""
    work = Work.parse(run["work"])
    return work.state in ("finished", "failed") and work.ended is None and not run["partial"]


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
    if run.state == "stopped" or run.progress.stored or run.progress.unseeded:
        # None of these has a queue, or can ever be complete, so a new run takes its place.
        return create(context, tx, dataset, partial=True)
    if not run.unfinished:
        run.change_state("running")
    return run


def adopt_rules(context: HubContext, tx: Tx, task: str) -> None:
    """Give unfinished runs the start URLs and limits of a new version."""
    sql = "SELECT dataset FROM runs r JOIN datasets d ON d.id = r.dataset"
    for dataset in tx.column(sql + " WHERE r.ended IS NULL AND d.task = ? ORDER BY dataset", task):
        if run := LockedRun.open_unless_ending(context, tx, dataset):
            cursors.adopt(context, tx, run.dataset)
            if not run.partial:
                seeding.repeat(run)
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
    """Save a run, and end it if nothing is pending. Every change to a queue is followed by this.

    Steps that do not fit in this transaction are left to a `Finisher`.
    """
    if run.work.owner is None and not run.work.after:
        advance(run)
    else:
        _take_over_pause(run)
    run.save()


def advance(run: LockedRun, kept: list[StartLinks] | None = None) -> None:
    """Take as many steps as one transaction may."""
    _take_over_pause(run)
    table.advance(run, kept)
    if run.work.steps or not run.unfinished:
        return
    most = run.rule.spec.scope.max_pages
    is_capped = most is not None and run.progress.fetched >= most
    # A paused run holds its schedule, so it does not end before `resume`.
    holding = run.state == "paused" and run.rule.spec.schedule is not None
    if (is_capped or not run.progress.urls["pending"]) and not holding:
        ending.conclude(run)
        table.advance(run)


def _take_over_pause(run: LockedRun) -> None:
    """A run that begins while the schedule is paused is paused in its place."""
    if run.schedule_paused and run.unfinished:
        run.tx.run("UPDATE datasets SET paused = 0 WHERE id = ?", run.dataset)
        run.change_state("paused")
