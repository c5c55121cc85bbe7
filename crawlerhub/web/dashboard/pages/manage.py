"""Renaming a task, and deleting it or one of its datasets."""

from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import Response

from crawlerhub import manage
from crawlerhub.errors import NotFoundError, UsageError
from crawlerhub.rules.files.moves import composed
from crawlerhub.text import params_text
from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.view import LARGEST_ID, Task, TaskView, task_url

router = APIRouter(route_class=Route)

Text = Annotated[str, Form()]

_LISTED = 100


@router.get("/tasks/{task}/manage")
def page(view: Task) -> Response:
    return _page(view, 200)


@router.post("/tasks/{task}/rename")
def rename(view: Task, name: Text = "") -> Response:
    name = composed(name.strip())
    try:
        manage.rename(view.hub, view.config, view.task, name)
    except UsageError as error:
        return _page(view, 400, name=name, not_renamed=str(error))
    return view.go(task_url(name, "/manage"), f"Renamed {view.task} to {name}.")


@router.post("/tasks/{task}/delete")
def delete(view: Task, confirm: Text = "") -> Response:
    try:
        if composed(confirm.strip()) != view.task:
            raise UsageError(f"Nothing was deleted: type {view.task} to confirm.")
        manage.delete(view.hub, view.config, view.task)
    except UsageError as error:
        return _page(view, 400, not_deleted=str(error))
    return view.go("/", f"Deleted {view.task}.")


@router.post("/tasks/{task}/datasets/delete")
def delete_dataset(view: Task, chosen: Annotated[int, Form(ge=1, le=LARGEST_ID)]) -> Response:
    """The form names the dataset, since the one used last may change while the page is open."""
    for dataset in view.datasets:
        if dataset.id == chosen:
            view.hub.delete(view.task, dataset.params)
            name = params_text(dataset.params) or "default params"
            return view.go(task_url(view.task, "/manage"), f"Deleted the dataset with {name}.")
    raise NotFoundError(f"{view.task} has no dataset {chosen}.")


def _page(view: TaskView, code: int, **values: object) -> Response:
    file = view.folder.file_of(view.task)
    try:
        loaded = bool(view.status)
    except NotFoundError:
        if file is None:
            raise
        loaded = False
    # The dataset that the address names is listed too, however many there are.
    listed = [one for n, one in enumerate(view.datasets) if n < _LISTED or one.id == view.dataset]
    return view.page("manage", code, file=file, loaded=loaded, listed=listed, **values)
