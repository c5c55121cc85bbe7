"""The first page: the tasks, led by those that need attention, and the workers."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Query
from starlette.responses import Response

from crawlerhub.errors import UsageError
from crawlerhub.hub.queries.tasks import Review
from crawlerhub.protocol.messages import ManyAction, Status
from crawlerhub.text import counted, is_tagged, state_of
from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.view import Here, Search

router = APIRouter(route_class=Route)

PER_PAGE = 50
_TAGS_SHOWN = 100
_DONE = {"start": "Started", "pause": "Paused", "resume": "Resumed", "stop": "Stopped"}

_SHOWN: dict[str, Callable[[Status], bool]] = {
    "": lambda status: True,
    "attention": lambda status: bool(status.attention),
    "running": lambda status: state_of(status) == "running",
    "paused": lambda status: state_of(status) == "paused",
}
# Tasks that tie stay in the order of their names.
_ORDERS: dict[str, Callable[[Review], Any]] = {
    "": lambda one: one.concerns[0].rank if one.status.attention else math.inf,
    "name": lambda one: one.status.task.casefold(),
    "items": lambda one: -one.status.items,
    "last": lambda one: -one.status.run.started if one.status.run else 0,
    "next": lambda one: one.status.next_run or math.inf,
}


@dataclass
class Listing:
    """Which tasks the address asks for, and in what order."""

    q: Search = ""
    tag: Search = ""
    show: Literal["", "attention", "running", "paused"] = ""
    sort: Literal["", "name", "items", "last", "next"] = ""
    page: Annotated[int, Query(ge=0, le=10**6)] = 0

    def url(self, path: str = "/", **changes: str | int) -> str:
        """The address of the first page with these changes."""
        query = urlencode({k: v for k, v in (asdict(self) | {"page": 0} | changes).items() if v})
        return f"{path}?{query}" if query else path

    def finds(self, status: Status) -> bool:
        """Whether a task has the tag, and every word of the search."""
        text = " ".join([status.task, status.description or "", *status.tags, *status.attention])
        return (not self.tag or is_tagged(status.tags, self.tag)) and all(
            word in text.casefold() for word in self.q.casefold().split()
        )


@router.get("/")
def overview(view: Here, listing: Annotated[Listing, Depends()]) -> Response:
    every = view.hub.reader.reviews(troubled=True)
    found = [one for one in every if listing.finds(one.status)]
    shown = [one for one in found if _SHOWN[listing.show](one.status)]
    shown.sort(key=_ORDERS[listing.sort])
    page = min(listing.page, max(len(shown) - 1, 0) // PER_PAGE)
    rows = shown[page * PER_PAGE :][:PER_PAGE]
    running = [run for status, *_ in rows if (run := status.run) and run.state == "running"]
    tags = Counter(tag for status, *_ in every for tag in status.tags)
    return view.page(
        "overview",
        listing=listing,
        rows=rows,
        page=page,
        first=page * PER_PAGE,
        shown=len(shown),
        total=len(every),
        troubled=sum(bool(status.attention) for status, *_ in every),
        items=sum(status.items for status, *_ in every),
        counts={name: sum(fits(status) for status, *_ in found) for name, fits in _SHOWN.items()},
        tags=sorted(tags.most_common(_TAGS_SHOWN)),
        rates={run.id: view.hub.reader.rate(run, view.now) for run in running},
        workers=view.hub.workers(),
        left_behind=view.hub.reader.files_left_behind(view.now),
    )


@router.post("/control")
def control(
    view: Here,
    listing: Annotated[Listing, Depends()],
    action: Annotated[ManyAction, Form()],
    task: Annotated[list[str] | None, Form()] = None,
    everything: Annotated[bool, Form()] = False,
) -> Response:
    """Act on the ticked tasks, or on all pages of the listing."""
    if not (task or everything):
        raise UsageError(f"Tick the tasks to {action} first.")
    chosen, gone = [], 0
    for status, *_ in view.hub.reader.reviews(troubled=True):
        listed = everything and listing.finds(status) and _SHOWN[listing.show](status)
        if not (listed or status.task in (task or ())):
            continue
        if action == "start" and status.file_gone:
            gone += 1
        else:
            chosen.append(status.task)
    results = view.hub.control_many(action, chosen) if chosen else []
    errors = [one.error for one in results if one.error]
    states = [{run.state for run in one.runs} for one in results if one.runs]
    held = states.count({"paused"}) if action == "start" else 0
    said = [f"{_DONE[action]} {counted(len(states) - held, 'task')}."]
    if held:
        said.append(f"{held:,} must be resumed first.")
    if idle := sum(not one.runs and not one.error for one in results):
        said.append(f"{idle:,} had nothing to {action}.")
    if gone:
        said.append(f"{gone:,} had no rule file.")
    if errors:
        said.append(f"{len(errors):,} failed{'. The first' * (len(errors) > 1)}: {errors[0]}")
    return view.go(listing.url(page=listing.page), " ".join(said))
