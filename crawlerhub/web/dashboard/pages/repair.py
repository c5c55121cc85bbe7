"""Repairs a task whose site has changed: by a proposed edit, or by accepting the new values."""

from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import Response

from crawlerhub.errors import UsageError
from crawlerhub.learn.repair.apply import apply_findings
from crawlerhub.learn.repair.findings import Finding
from crawlerhub.learn.repair.propose import repair
from crawlerhub.rules import Bundle
from crawlerhub.text import counted
from crawlerhub.web.dashboard import rule_files
from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.pages.history import differences
from crawlerhub.web.dashboard.rule_files import Source
from crawlerhub.web.dashboard.view import Task, TaskView

router = APIRouter(route_class=Route)


@router.get("/tasks/{task}/repair")
def page(view: Task) -> Response:
    """The page without its proposal, which a script fetches because the search may take seconds."""
    return view.page("repair")


@router.get("/tasks/{task}/repair/proposal")
def proposal(view: Task) -> Response:
    source = Source.of(view, view.task)
    findings, new = _proposal(view, source)
    edits = differences(source.bundle.files, new.files)
    values = {"stamp": source.stamp, "digest": new.digest}
    return view.page("proposal", findings=findings, edits=edits, **values)


@router.post("/tasks/{task}/repair")
def apply(view: Task, stamp: Annotated[str, Form()], digest: Annotated[str, Form()]) -> Response:
    _, new = _proposal(view, Source.of(view, view.task))
    if new.digest != digest:
        raise UsageError("The rules or the stored pages have changed. Look at the repair again.")
    return view.go(view.url(), f"{rule_files.save(view, new, stamp)} Start a run to use it.")


@router.post("/tasks/{task}/accept")
def accept(view: Task) -> Response:
    changes = sum(view.hub.accept(view.task, view.params).changes.values())
    return view.go(view.url(), f"Accepted, with {counted(changes, 'change')} that had been held.")


def _proposal(view: TaskView, source: Source) -> tuple[list[Finding], Bundle]:
    bundle = source.edited(source.text)
    rule = rule_files.compiled(view, bundle, view.params).rule
    findings = repair(rule, view.stored_pages())
    return findings, apply_findings(bundle, findings)
