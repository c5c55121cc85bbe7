"""Items: their table, what each run changed, and downloads."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Annotated, BinaryIO, Literal
from urllib.parse import quote

from fastapi import APIRouter, Path
from starlette.responses import Response, StreamingResponse

from crawlerhub import export
from crawlerhub.protocol.calls import all_items
from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.pages.runs import run_of
from crawlerhub.web.dashboard.view import LARGEST_ID, Id, Search, Task

router = APIRouter(route_class=Route)

_MEDIA = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
    "jsonl": "application/jsonl",
}
_RUNS_OFFERED = 50


@router.get("/tasks/{task}/items")
def table(view: Task, page: Search = "", q: Search = "", after: Id = 0) -> Response:
    found = view.hub.reader.search_items(view.dataset, page, q, after)
    types = [name for name in view.rule.pages if view.rule.field_names(name)]
    return view.page("items", found=found, types=types, page=page, q=q, after=after)


@router.get("/tasks/{task}/items/{number}")
def one(view: Task, number: Annotated[int, Path(ge=0, le=LARGEST_ID)]) -> Response:
    item, history = view.hub.reader.item_history(view.dataset, number)
    return view.page("item", item=item, history=history)


@router.get("/tasks/{task}/changes")
def changes(
    view: Task,
    run: Id = 0,
    kind: Literal["", "added", "changed", "removed"] = "",
    q: Search = "",
    after: Id = 0,
) -> Response:
    number = run or view.hub.reader.last_changed_run(view.dataset)
    if not number:
        return view.page("changes")
    shown = run_of(view, number)
    recent = view.hub.reader.dataset_runs(view.dataset, LARGEST_ID, _RUNS_OFFERED)
    runs = {one.id: one for one in [*recent, shown]}
    found = view.hub.reader.search_changes(number, kind, q, after)
    return view.page(
        "changes", run=shown, runs=runs.values(), found=found, kind=kind, q=q, after=after
    )


@router.get("/tasks/{task}/items.{format}")
def download(view: Task, format: Literal["csv", "xlsx", "json", "jsonl"]) -> Response:
    """The file is whole before it is sent, so an error is a page and never half a download."""
    with ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile())
        export.write(all_items(view.hub, view.task, view.params), file, view.rule.columns, format)
        stack.pop_all()
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(view.task)}.{format}",
        "Content-Length": str(file.tell()),
    }
    return StreamingResponse(_blocks(file), headers=headers, media_type=_MEDIA[format])


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while block := file.read(2**20):
            yield block
