"""Items: their table, what each run changed, and downloads."""

from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import APIRouter, Path
from starlette.responses import Response

from crawlerhub.export import Item
from crawlerhub.protocol.calls import all_items
from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.pages.runs import run_of
from crawlerhub.web.dashboard.pages.value_charts import numeric_fields, value_chart
from crawlerhub.web.dashboard.view import LARGEST_ID, Id, Search, Task, TaskView
from crawlerhub.web.download import items_file

router = APIRouter(route_class=Route)

_RUNS_OFFERED = 50
_CHARTS = 6

Number = Annotated[int, Path(ge=0, le=LARGEST_ID)]


@router.get("/tasks/{task}/items")
def table(view: Task, page: Search = "", q: Search = "", after: Id = 0) -> Response:
    found = view.hub.reader.search_items(view.dataset, page, q, after)
    types = [name for name in view.rule.pages if view.rule.field_names(name)]
    return view.page("items", found=found, types=types, page=page, q=q, after=after)


@router.get("/tasks/{task}/items/{number}")
def one(view: Task, number: Number, before: Id = LARGEST_ID, field: Search = "") -> Response:
    history = view.hub.reader.item_changes(view.dataset, number, before)
    readings = view.hub.reader.item_readings(view.dataset, number)
    names = sorted(numeric_fields(readings.rows), key=lambda name: name != field)
    return view.page(
        "item",
        history=history,
        paged=before != LARGEST_ID,
        readings=readings,
        charts=[value_chart(name, readings.rows) for name in names[:_CHARTS]],
        uncharted=names[_CHARTS:],
    )


@router.get("/tasks/{task}/changes/{seq}")
def whole_change(view: Task, seq: Number) -> Response:
    return view.page("change", change=view.hub.reader.change(view.dataset, seq))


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
    recent = view.hub.reader.dataset_runs(view.dataset, LARGEST_ID, _RUNS_OFFERED + 1)
    return view.page(
        "changes",
        run=shown,
        runs={one.id: one for one in [*recent[:_RUNS_OFFERED], shown]}.values(),
        older=recent[-2].id if len(recent) > _RUNS_OFFERED else None,
        found=view.hub.reader.search_changes(number, kind, q, after),
        kind=kind,
        q=q,
        after=after,
    )


@router.get("/tasks/{task}/items.{format}")
def download(
    view: Task, format: str, page: Search = "", q: Search = "", raw: bool = False
) -> Response:
    """Without a byte order mark, Excel misreads UTF-8. Raw CSV is for programs, and has none."""
    items = _matches(view, page, q) if page or q else all_items(view.hub, view.task, view.params)
    return items_file(items, view.rule, format, bom=format == "csv" and not raw, raw=raw)


def _matches(view: TaskView, page: str, text: str) -> Iterator[Item]:
    after: int | None = 0
    while after is not None:
        found = view.hub.reader.search_items(view.dataset, page, text, after)
        yield from (item.data for item in found.rows)
        after = found.after
