"""Commands that show a task's past: runs and logs."""

import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crawlerhub.cli.connect import existing_hub
from crawlerhub.cli.datasets import (
    named_dataset,
    picked_status,
)
from crawlerhub.cli.options import AsJson, Default, ParamOptions, Task
from crawlerhub.cli.output import moment, say, say_json, say_table, warn
from crawlerhub.errors import NotFoundError, UnavailableError

if TYPE_CHECKING:
    from crawlerhub.protocol.calls import ManagedHub
    from crawlerhub.protocol.messages import LogLine, Run

FOLLOW_EVERY = 1.0
_MOST_RUNS = 10_000
_LARGEST_ID = 2**53


def runs(
    task: Task,
    limit: Annotated[
        int, typer.Option(metavar="N", min=1, max=_MOST_RUNS, help="The most runs to list.")
    ] = 50,
    as_json: AsJson = False,
) -> None:
    """List the runs of a task's datasets, the newest first."""
    with existing_hub() as hub:
        found = hub.runs(task, min(limit + 1, _MOST_RUNS))
    if as_json:
        say_json([_run_json(run) for run in found[:limit]])
    elif found:
        header = ["run", "state", "started", "seconds", "done", "failed", "added", "changed"]
        say_table([*header, "removed", "dataset", "reason"], map(_run_row, found[:limit]))
    else:
        warn(f"{task} has not run yet. Start with: crawlerhub run {task}")
    if found[limit:]:
        warn(f"These are the newest {limit:,}. For more, raise --limit.")


def _run_json(run: "Run") -> dict[str, Any]:
    return {
        "run": run.id,
        "task": run.task,
        "params": run.params,
        "state": run.state,
        "reason": run.reason,
        "partial": run.partial,
        "started": run.started,
        "ended": run.ended,
        "seconds": _seconds(run),
        "urls": run.urls,
        "changes": _changes(run),
    }


def _run_row(run: "Run") -> list[object]:
    from crawlerhub.text import params_text

    seconds = _seconds(run)
    return [
        *(run.id, run.state + " (partial)" * run.partial, moment(run.started)),
        "-" if seconds is None else f"{seconds:.1f}",
        *(run.urls["done"], run.urls["failed"], *_changes(run).values()),
        *(params_text(run.params) or "-", run.reason or ""),
    ]


def _seconds(run: "Run") -> float | None:
    return None if run.ended is None else round(run.took(), 3)


def _changes(run: "Run") -> dict[str, int]:
    return {kind: run.stats.changes.get(kind, 0) for kind in ("added", "changed", "removed")}


def logs(
    task: Task,
    params: ParamOptions = None,
    default: Default = False,
    run: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=_LARGEST_ID, help="Default: the latest run."),
    ] = None,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Go on until the run has ended.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show a run's warnings and errors, from every worker."""
    from dataclasses import asdict

    from crawlerhub.text import counted, dataset_name

    with existing_hub() as hub:
        shown = (
            hub.run(run) if run else picked_status(hub, task, named_dataset(params, default)).run
        )
        if shown is None:
            raise NotFoundError(f"{task} has not run yet. Start with: crawlerhub run {task}")
        last = 0
        for line in _lines(hub, task, shown, follow):
            if dropped := line.number - last - 1:
                note = f"[{counted(dropped, 'line')} dropped: a log keeps its start and its end]"
                (warn if as_json else say)(note)
            last = line.number
            if as_json:
                say_json(asdict(line))
            else:
                _show(line)
        shown = hub.run(shown.id) if follow else shown
    sys.stdout.flush()
    state = shown.state if shown.ended else f"is {shown.state}"
    state += f" ({shown.reason})" if shown.reason else ""
    logged = f"logged {counted(last, 'line')}" if last else "logged no warning or error"
    warn(f"{dataset_name(shown.task, shown.params)}: run {shown.id} {state}, and {logged}.")


def _lines(hub: "ManagedHub", task: str, run: "Run", follow: bool) -> Iterator["LogLine"]:
    yield from (lines := hub.logs(task, run=run.id))
    last, down = lines[-1].number if lines else 0, False
    while follow and run.ended is None:
        sys.stdout.flush()
        time.sleep(FOLLOW_EVERY)
        try:
            # The run is read first, so that no line is missed at its end. It may have a new name.
            fresh = hub.run(run.id)
            run, lines, down = fresh, hub.logs(fresh.task, run=run.id, after=last), False
        except UnavailableError as error:
            if not down:
                warn(f"Waiting for the hub: {error}")
            down = True
        else:
            yield from lines
            last = lines[-1].number if lines else last


def _show(line: "LogLine") -> None:
    """Further lines are indented, so that scraped text cannot pass for another entry."""
    first, *rest = line.message.split("\n")
    page = f" {line.url}" if line.url else ""
    say(f"{moment(line.at)} {line.level} {line.worker} [{line.source}]{page}: {first}")
    for text in rest:
        say(f"    {text}")
