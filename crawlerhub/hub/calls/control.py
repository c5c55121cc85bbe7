"""Pauses, resumes and stops a task at a user's request."""

from crawlerhub.hub.calls import runs, schedules
from crawlerhub.hub.calls.start_hook import HookResult
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.queries import runs as run_queries
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.protocol.messages import Action, Params, Run


def apply(
    context: HubContext,
    task: str,
    action: Action,
    params: Params | None,
    tx: Tx,
    hook: HookResult | None,
) -> Run:
    dataset = datasets.find(tx, task, params)
    run = LockedRun.open(context, tx, dataset["id"]) if dataset else None
    if run is None and action == "pause" and not params:
        run = schedules.run_to_hold(context, tx, task, hook)
    if run is None:
        raise runs.none_unfinished(context, tx, task, dataset, action)
    runs.control(run, action)
    return run_queries.get(tx, run.id)
