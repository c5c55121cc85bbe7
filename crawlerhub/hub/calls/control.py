"""Pauses, resumes and stops a task at a user's request."""

import shlex
from dataclasses import replace

from crawlerhub.errors import UsageError
from crawlerhub.hub.calls import runs, schedules
from crawlerhub.hub.calls.start_hook import HookResult
from crawlerhub.hub.calls.steps import ending
from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import DatasetRow
from crawlerhub.hub.queries import runs as run_queries
from crawlerhub.hub.state import datasets, versions
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.protocol.messages import Action, Params, Run, Stats
from crawlerhub.rules.base.templates import as_text
from crawlerhub.text import dataset_name


def apply(
    context: HubContext,
    task: str,
    action: Action,
    params: Params | None,
    tx: Tx,
    hook: HookResult | None,
) -> Run:
    """Act on the dataset's unfinished run or, if it has none, on the task's schedule."""
    dataset = datasets.find(tx, task, params)
    run = LockedRun.open(context, tx, dataset["id"]) if dataset else None
    # A run that is running already has nothing to resume.
    idle = run is None or (action == "resume" and run.state == "running")
    if idle and (not params or (dataset and dataset["params"] == "{}")):
        scheduled = context.rules.plain(tx, task, versions.current(tx, task)).spec.schedule
        default = datasets.find(tx, task, {})
        if (default and default["paused"]) or (scheduled and action == "pause"):
            number = datasets.use(tx, task, {}, context.clock())
            if (run := LockedRun.open(context, tx, number)) is None:
                return _control_schedule(context, tx, task, number, action, hook)
    if run is None:
        raise _none_unfinished(context, tx, task, dataset, action)
    _control_run(run, action)
    return run_queries.get(tx, run.id)


def _control_schedule(
    context: HubContext, tx: Tx, task: str, dataset: int, action: Action, hook: HookResult | None
) -> Run:
    """Pause a schedule between two runs, or resume it. `stop` leaves it paused.

    The answer is the latest run, or one with the id 0 if there is none. Its state is "paused" if
    the schedule is.
    """
    tx.run("UPDATE datasets SET paused = ? WHERE id = ?", int(action != "resume"), dataset)
    if action == "resume" and schedules.skip_missed(tx, task, context.clock()):
        runs.start(context, tx, dataset, hook)
    if latest := datasets.latest_run(tx, dataset):
        run = run_queries.run_of(tx, latest)
    else:
        now = context.clock()
        run = Run(
            0, task, {}, "finished", None, False, now, now, run_queries.url_counts(), 0, Stats()
        )
    return run if action == "resume" else replace(run, state="paused")


def _control_run(run: LockedRun, action: Action) -> None:
    if action == "stop":
        ending.stop(run)
    else:
        run.change_state("paused" if action == "pause" else "running")
    runs.close(run)


def _none_unfinished(
    context: HubContext, tx: Tx, task: str, dataset: DatasetRow | None, action: Action
) -> UsageError:
    """The error for a dataset with no unfinished run. It names another dataset that has one."""
    name = dataset_name(task, parse(dataset["params"]) if dataset else {})
    message = f"{name} has no unfinished run to {action}."
    sql = "SELECT d.params FROM runs r JOIN datasets d ON d.id = r.dataset WHERE r.ended IS NULL"
    if other := tx.value(sql + " AND d.task = ? ORDER BY d.used DESC LIMIT 1", task):
        plain = context.rules.plain(tx, task, versions.current(tx, task))
        # Giving a default that moves with the clock would name a new dataset.
        fixed = {name: value for name, value in plain.params.items() if name not in plain.moving}
        params = parse(other) or fixed
        words = ["crawlerhub", action, task]
        for param, value in params.items():
            parts = value if isinstance(value, list) else [value]
            words += ["-a", f"{param}={','.join(map(as_text, parts))}"]
        message += f" Another dataset has one: {shlex.join(words)}"
    return UsageError(message)
