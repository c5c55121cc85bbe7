"""Lists what an operator should know about a task, the gravest first."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from crawlerhub.protocol.messages import Run, Status
from crawlerhub.text import counted, empty_fields


class Concern(NamedTuple):
    tone: Literal["bad", "warn"]
    title: str
    detail: str = ""
    path: str = ""  # This is the path of the task's page that deals with it.


def concerns(status: Status, has_workers: bool, is_edited: bool) -> Iterator[Concern]:
    """A task's concerns.

    `is_edited` says that its rules have changed since the alarm's run began.
    """
    if status.error:
        kept = f"Version {status.version} stays in use."
        yield Concern("bad", "Rule file has an error", f"{status.error} {kept}", "/rules")
    if run := status.run:
        yield from _of_run(run, has_workers, is_edited)
    for output in status.outputs:
        if output.error:
            yield Concern("warn", "An output fails", f"{output.name}: {output.error}")


def _of_run(run: Run, has_workers: bool, is_edited: bool) -> Iterator[Concern]:
    if run.state == "failed":
        yield Concern("bad", "Run failed", run.reason or "")
    drift = "; ".join(map(str, run.alarms))
    if drift and is_edited:
        advice = "The rules have changed since. Start a run to see whether that fixes it."
        yield Concern("warn", "Drift", f"{drift}. {advice}")
    elif drift:
        yield Concern("bad", "Drift", f"{drift}.", "/repair")
    if run.state == "running" and not has_workers:
        yield Concern("warn", "No worker", "Start one with `crawlerhub worker`.")
    if failed := run.urls["failed"]:
        yield Concern("warn", f"{counted(failed, 'URL')} failed")
    for page, tally in run.stats.types.items() if run.ended and not run.alarms else ():
        if empty := empty_fields(page, tally):
            detail = f"No item has a value for {', '.join(empty)}."
            yield Concern("warn", counted(len(empty), "empty field"), detail, "/rules")
