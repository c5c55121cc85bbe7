"""The log of one of a task's runs."""

from fastapi import APIRouter
from starlette.responses import Response

from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.view import LARGEST_ID, Id, Task

router = APIRouter(route_class=Route)

_LISTED = 30


@router.get("/tasks/{task}/logs")
def logs(view: Task, run: Id = 0) -> Response:
    shown = view.hub.run(run) if run else view.status.run
    if shown is None:
        return view.page("logs")
    lines = view.hub.logs(view.task, run=shown.id)
    own = next((one for one in view.datasets if one.params == shown.params), None)
    if own and own.id != view.dataset:  # The heading and the list of runs must be the run's.
        view.dataset, view.params = own.id, own.params
    runs = view.hub.reader.dataset_runs(view.dataset, LARGEST_ID, _LISTED)
    return view.page("logs", run=shown, lines=lines, runs=runs)
