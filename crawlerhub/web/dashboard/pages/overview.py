"""The first page: every task, and the workers."""

from typing import NamedTuple

from fastapi import APIRouter
from starlette.responses import Response

from crawlerhub.protocol.messages import Status
from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.pages.health import Concern, concerns
from crawlerhub.web.dashboard.view import Here, View

router = APIRouter(route_class=Route)


class Line(NamedTuple):
    status: Status
    rate: float | None
    concerns: list[Concern]


@router.get("/")
def overview(view: Here) -> Response:
    workers, tasks = view.hub.workers(), view.hub.tasks()
    broken = sorted(set(view.folder.tasks()) - {status.task for status in tasks})
    lines = [line_of(view, status, bool(workers)) for status in tasks]
    return view.page("overview", lines=lines, broken=broken, workers=workers)


def line_of(view: View, status: Status, has_workers: bool) -> Line:
    run = status.run
    rate = view.hub.reader.rate(run, view.now) if run and run.state == "running" else None
    is_edited = bool(run and run.alarms and _edited(view, status.task) > run.started)
    return Line(status, rate, list(concerns(status, has_workers, is_edited)))


def _edited(view: View, task: str) -> float:
    return next(version.created for version in view.hub.history(task) if version.current)
