"""Starts, pauses, resumes or stops many tasks, each in a transaction of its own."""

from crawlerhub.errors import UsageError
from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.queries.health import facts
from crawlerhub.hub.queries.health.facts import TaskFacts
from crawlerhub.protocol.calls import ManagedHub
from crawlerhub.protocol.messages import Controlled, ManyAction, Params
from crawlerhub.text import is_tagged

_APPLIES_TO = {"pause": ["running"], "resume": ["paused"], "stop": ["running", "paused"]}


def plan(
    tx: Tx,
    action: ManyAction,
    named: list[str],
    tag: str | None,
    every: bool,
    params: Params | None,
) -> dict[str, list[Params]]:
    """By task, the datasets to act on."""
    if not (named or tag or every):
        raise UsageError(f"Say which tasks to {action}: name them, or give a tag, or all.")
    known = {task.row["id"]: task for task in facts.read(tx, None)}
    picked = [
        name
        for name, task in sorted(known.items())
        if every or (tag and is_tagged(parse(task.row["tags"]) or [], tag))
        if not (action == "start" and task.row["gone"])
    ]
    # An unknown task keeps a dataset, so that acting on it gives the error.
    return {
        name: [params or {}]
        if action == "start" or params is not None or name not in known
        else _affected(known[name], action)
        for name in [*named, *picked]
    }


def _affected(task: TaskFacts, action: ManyAction) -> list[Params]:
    states = {one.row["id"]: one.latest and one.latest.row["state"] for one in task.datasets}
    found = [one.params for one in task.datasets if states[one.row["id"]] in _APPLIES_TO[action]]
    default = task.default.row if task.default else None
    if default and states[default["id"]] in _APPLIES_TO["stop"]:
        return found
    # The schedule is between two runs.
    paused = bool(default and default["paused"])
    pausing = action == "pause" and task.row["schedule"] and not paused
    return [*found, {}] if pausing or (action == "resume" and paused) else found


def carry_out(hub: ManagedHub, action: ManyAction, task: str, datasets: list[Params]) -> Controlled:
    result = Controlled(task)
    for params in datasets:
        try:
            if action == "start":
                result.runs.append(hub.run(hub.start(task, params)))
            else:
                result.runs.append(hub.control(task, action, params))
        except UsageError as error:
            result.error = str(error)
    return result
