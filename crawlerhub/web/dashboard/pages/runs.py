"""A task's runs: watching one, and starting, pausing and stopping it."""

from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import Response

from crawlerhub.errors import NotFoundError
from crawlerhub.protocol.messages import ManyAction, Run
from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.pages.charts import MOST_BARS, by_run, charts
from crawlerhub.web.dashboard.view import LARGEST_ID, Here, Id, Task, TaskView, task_url

router = APIRouter(route_class=Route)

_LISTED = 10


@router.get("/tasks/{task}")
def task_page(view: Task, run: Id = 0, before: Id = LARGEST_ID) -> Response:
    shown = run_of(view, run) if run else view.status.run
    runs = view.hub.reader.dataset_runs(view.dataset, before, _LISTED + 1)
    values = {
        "by_run": by_run(view.hub.reader.dataset_runs(view.dataset, LARGEST_ID, MOST_BARS)),
        "runs": runs[:_LISTED],
        "older": runs[_LISTED - 1].id if len(runs) > _LISTED else None,
        "paged": before != LARGEST_ID,
    }
    if shown is None:
        return view.page("task", **values)
    ticks = view.hub.reader.ticks(shown.id)
    return view.page(
        "task",
        **values,
        run=shown,
        rate=view.hub.reader.rate(shown, view.now),
        defaulted=view.hub.reader.defaulted(shown.id),
        charts=charts(ticks, shown.started, shown.ended or view.now),
    )


@router.get("/tasks/{task}/heading")
def heading(view: Task, tab: str = "") -> Response:
    """A task's heading alone, which scripts reload on pages that are otherwise not refreshed."""
    return view.page("tabs", tab=tab)


def run_of(view: TaskView, number: int) -> Run:
    run = view.hub.run(number)
    if run.task != view.task:
        raise NotFoundError(f"Run {number} belongs to {run.task}, not to {view.task}.")
    return run


@router.post("/tasks/{task}/control")
def control(
    view: Task,
    action: Annotated[ManyAction, Form()],
    overview: Annotated[bool, Form()] = False,
) -> Response:
    if action == "start":
        view.hub.start(view.task, view.params)
    else:
        view.hub.control(view.task, action, view.params)
    return view.go("/" if overview else view.url())


@router.post("/tasks/{task}/start")
def start_with_params(
    view: Here,
    task: str,
    name: Annotated[list[str], Form()],
    value: Annotated[list[str], Form()],
) -> Response:
    """Start a run. Its dataset becomes the one used last, which the task's page then shows."""
    view.hub.start(task, {key: text for key, text in zip(name, value, strict=False) if text})
    return view.go(task_url(task))
