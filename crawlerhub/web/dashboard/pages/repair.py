"""Settles a task's alarms: by a proposed edit, by going back, or by accepting the new values."""

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple, get_args

from fastapi import APIRouter, Form
from starlette.responses import Response

from crawlerhub.errors import CrawlerhubError, UsageError
from crawlerhub.hub.drift.measures import edited_alarms
from crawlerhub.learn.repair.apply import apply_findings
from crawlerhub.learn.repair.findings import Finding
from crawlerhub.learn.repair.propose import repair
from crawlerhub.learn.repair.required import Drop, Required, lost_required, without
from crawlerhub.protocol.drift import Accepted, Alarm
from crawlerhub.protocol.messages import Run, StoredItem
from crawlerhub.rules import Bundle
from crawlerhub.text import counted
from crawlerhub.web.dashboard import rule_files
from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.pages.history import differences
from crawlerhub.web.dashboard.rule_files import Source
from crawlerhub.web.dashboard.view import LARGEST_ID, Task, TaskView

router = APIRouter(route_class=Route)

_RUNS_SEARCHED = 50


class Suspect(NamedTuple):
    """The edits between the last run before an alarm and now."""

    version: int  # That run had this version.
    edits: dict[str, list[str]]


@router.get("/tasks/{task}/repair")
def page(view: Task) -> Response:
    """The page without its proposal, which a script fetches because the search may take seconds."""
    alarms, lost = _alarms(view), lost_required(view.hub, view.status, view.rule)
    source = Source.of(view, view.task)
    return view.page(
        "repair",
        alarms=alarms,
        edited=_edited(view),
        going=list(_going(view, alarms)),
        suspect=_suspect(view, alarms),
        lost=lost,
        drops=[drop for drop in get_args(Drop) if lost and _can_drop(view, source, lost, drop)],
        stamp=source.stamp,
    )


@router.get("/tasks/{task}/repair/proposal")
def proposal(view: Task) -> Response:
    source = Source.of(view, view.task)
    findings, new = _proposal(view, source)
    return view.page(
        "proposal",
        findings=findings,
        edits=differences(source.bundle.files, new.files),
        stamp=source.stamp,
        digest=new.digest,
        has_pages=bool(findings) or next(view.stored_pages(), None) is not None,
        alarms=_alarms(view),
        edited=_edited(view),
    )


@router.post("/tasks/{task}/repair")
def apply(view: Task, stamp: Annotated[str, Form()], digest: Annotated[str, Form()]) -> Response:
    source = Source.of(view, view.task)
    if source.bundle.digest == digest:
        # A second click finds the repair in place, and must not search for a further one.
        new, stamp = source.bundle, source.stamp
    else:
        _, new = _proposal(view, source)
    if new.digest != digest:
        raise UsageError("The rules or the stored pages have changed. Look at the repair again.")
    return view.go(view.url(), f"{rule_files.save(view, new, stamp)} Start a run to use it.")


@router.post("/tasks/{task}/accept")
def accept(
    view: Task,
    alarm: Annotated[list[str] | None, Form()] = None,
    seen: Annotated[int | None, Form(ge=0, le=LARGEST_ID)] = None,
    drop: Annotated[Literal[Drop, ""], Form()] = "",
    required: Annotated[list[str] | None, Form()] = None,
    stamp: Annotated[str, Form()] = "",
) -> Response:
    """Accept the ticked alarms, as they stood after the run `seen`. With neither, accept all."""
    is_all = alarm is None and seen is None
    if not (is_all or alarm):
        raise UsageError("Tick the alarms to accept first.")
    chosen = [one for one in _alarms(view) if is_all or one.name in (alarm or ())]
    chosen = [one for one in chosen if seen is None or one.run <= seen]
    lost = lost_required(view.hub, view.status, view.rule)
    lost = [one for one in lost if any(map(one.explains, chosen))]
    words = []
    if drop and (dropped := [one for one in lost if one.name in (required or ())]):
        source = Source.of(view, view.task)
        words.append(rule_files.save(view, _without(source, dropped, drop), stamp))
        # That run brings back what was withheld, so none of it must be removed now.
        words.append("Start a run to read those pages again and end their alarm.")
        chosen = [one for one in chosen if not any(field.explains(one) for field in dropped)]
    elif lost:
        words.append(
            f"Pages go on failing while {', '.join(one.name for one in lost)} is required."
        )
    accepted = view.hub.accept(view.task, view.params, None if is_all else [a.name for a in chosen])
    if chosen or not words:
        words.insert(0, _outcome(accepted))
    return view.go(view.url("/repair" if accepted.standing else ""), " ".join(words))


def _outcome(accepted: Accepted) -> str:
    changes = counted(sum(accepted.changes.values()), "change")
    words = f"Accepted, with {changes} that had been held."
    if not (accepted.alarms or accepted.changes):
        words = "Nothing was accepted."
    if any(one.is_removal for one in accepted.alarms) and "removed" not in accepted.changes:
        words += " The next complete run that leaves no alarm removes the items."
    if accepted.edited:
        words += f" An edit may have repaired {', '.join(accepted.edited)}: start a run to see."
    elif accepted.standing:
        words += f" Still standing: {', '.join(alarm.name for alarm in accepted.standing)}."
    return words


def _alarms(view: TaskView) -> list[Alarm]:
    return view.status.run.alarms if view.status.run else []


def _runs(view: TaskView, before: int = LARGEST_ID) -> list[Run]:
    return view.hub.reader.dataset_runs(view.dataset, before, _RUNS_SEARCHED)


def _version_at_end(view: TaskView, run: Run) -> int:
    versions = view.hub.history(view.task)
    return max(
        (one.number for one in versions if one.created <= (run.ended or view.now)), default=1
    )


def _edited(view: TaskView) -> list[str]:
    """The alarms whose rules have been edited since a run last tested them."""
    run = next((run for run in _runs(view) if run.ended and run.state != "stopped"), None)
    if run is None or not _alarms(view):
        return []
    tested = view.hub.reader.rule(view.task, _version_at_end(view, run), view.params)
    return edited_alarms(tested, view.rule, _alarms(view))


def _suspect(view: TaskView, alarms: list[Alarm]) -> Suspect | None:
    """The edit after which items or links were lost, unless it has been undone."""
    raised = min((alarm.run for alarm in alarms if alarm.kind != "field"), default=0)
    runs = _runs(view, raised + 1)
    good = next((run for run in runs[1:] if run.state == "finished" and not run.partial), None)
    if good is None or (version := _version_at_end(view, good)) == _version_at_end(view, runs[0]):
        return None
    edits = differences(view.hub.bundle(view.task, version).files, view.rule.bundle.files)
    return Suspect(version, edits) if edits else None


def _going(view: TaskView, alarms: list[Alarm]) -> Iterator[StoredItem]:
    for number in sorted({number for alarm in alarms for number in alarm.examples}):
        found = view.hub.items(view.task, view.params, after=number - 1, limit=1)
        yield from (item for item in found if item.id == number)


def _without(source: Source, lost: list[Required], drop: Drop) -> Bundle:
    return without(source.edited(source.text), lost, drop)


def _can_drop(view: TaskView, source: Source, lost: list[Required], drop: Drop) -> bool:
    """Whether the rule would still load, as it does not without a field that its `key` names."""
    try:
        rule_files.compiled(view, _without(source, lost, drop), view.params)
    except CrawlerhubError:
        return False
    return True


def _proposal(view: TaskView, source: Source) -> tuple[list[Finding], Bundle]:
    bundle = source.edited(source.text)
    rule = rule_files.compiled(view, bundle, view.params).rule
    findings = repair(rule, view.stored_pages())
    return findings, apply_findings(bundle, findings)
