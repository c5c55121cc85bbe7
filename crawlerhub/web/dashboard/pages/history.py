"""The versions of a task's rules: what each changed, and going back to one."""

import difflib
from typing import Annotated

from fastapi import APIRouter, Form, Query
from starlette.responses import Response

from crawlerhub.web.dashboard import rule_files
from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.view import Task

router = APIRouter(route_class=Route)

_LARGEST = 2**31 - 1
_LISTED = 100
_LINES = 2000  # At most this many lines of one file's diff are shown.


@router.get("/tasks/{task}/history")
def history(view: Task, version: Annotated[int, Query(ge=0, le=_LARGEST)] = 0) -> Response:
    number = version or view.status.version
    files = view.hub.bundle(view.task, number).files
    earlier = view.hub.bundle(view.task, number - 1).files if number > 1 else {}
    edits = differences(earlier, files)
    current, *_ = every = view.hub.history(view.task)
    versions = [one for one in every if one.number < number + _LISTED // 2][:_LISTED]
    unwritten = rule_files.unwritten(view, view.task) if current.origin == "rollback" else []
    values = {"number": number, "edits": edits, "current": current, "unwritten": unwritten}
    return view.page("history", versions=versions, **values)


@router.post("/tasks/{task}/rollback")
def rollback(view: Task, version: Annotated[int, Form(ge=1, le=_LARGEST)]) -> Response:
    return view.go(view.url("/history"), rule_files.roll_back(view, view.task, version))


def differences(old: dict[str, str], new: dict[str, str]) -> dict[str, list[str]]:
    """The diff of each file that differs, by its path."""
    every = {path: difference(old.get(path, ""), new.get(path, "")) for path in new | old}
    return {path: lines for path, lines in every.items() if lines}


def difference(old: str, new: str) -> list[str]:
    """The lines of a unified diff, without its heading."""
    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=5))[2:]
    return lines if len(lines) <= _LINES else [*lines[:_LINES], "@@ and more"]
