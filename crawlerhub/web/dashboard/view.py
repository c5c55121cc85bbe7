"""What a page is given: the hub, the task that its address names, and ways to answer."""

from collections.abc import Iterator
from functools import cache, cached_property
from importlib import resources
from typing import Annotated, Any
from urllib.parse import quote, unquote, urlencode

import jinja2
from fastapi import Depends, Query
from pydantic import AfterValidator
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response

from crawlerhub.config import Config
from crawlerhub.connect import rule_folder
from crawlerhub.errors import NotFoundError
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.queries.health.results import has_many_failures
from crawlerhub.hub.queries.tasks import Review
from crawlerhub.protocol.calls import all_stored
from crawlerhub.protocol.messages import Params, Status, StoredPage
from crawlerhub.rules import Rule
from crawlerhub.text import state_of
from crawlerhub.web.dashboard import filters

LARGEST_ID = 2**62
Id = Annotated[int, Query(ge=0, le=LARGEST_ID)]
Search = Annotated[
    str, Query(max_length=500), AfterValidator(lambda text: text.replace("\0", "").strip())
]

_NOTICE = "crawlerhub_notice"


@cache
def _templates() -> jinja2.Environment:
    folder = resources.files(__package__) / "templates"
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (folder / name).read_text("utf-8")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(filters.FILTERS)
    environment.globals.update(
        task_url=task_url, has_many_failures=has_many_failures, state_of=state_of
    )
    return environment


def task_url(task: str, path: str = "", **query: Any) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"/tasks/{quote(task, safe='')}{path}{'?' if given else ''}{given}"


class View:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.hub: LocalHub = request.app.state.hub
        self.config: Config = request.app.state.config
        self.folder = rule_folder(self.config)
        self.now = self.hub.reader.now()
        # The request comes from one of the dashboard's scripts.
        self.scripted = "x-dashboard" in request.headers
        # That script sends a form in the browser's place, and goes on to the next page as it would.
        self._leaves = request.headers.get("x-dashboard") == "leave"

    @property
    def address(self) -> str:
        query = self.request.scope["query_string"].decode("latin-1")
        return quote(self.request.scope["path"]) + (f"?{query}" if query else "")

    def render(self, template: str, /, **values: Any) -> str:
        return _templates().get_template(f"{template}.html").render(view=self, **values)

    def page(self, template: str, status: int = 200, /, **values: Any) -> Response:
        notice = "" if self.scripted else unquote(self.request.cookies.get(_NOTICE, ""))
        text = self.render(template, notice=notice, **values)
        response = HTMLResponse(text.encode(errors="replace"), status)
        if notice:
            response.delete_cookie(_NOTICE)
        return response

    def go(self, address: str, notice: str = "", leave: bool = False) -> Response:
        """Send the browser on, to a page that shows the notice once.

        A script stays on its page and gets the notice, unless it is to `leave` for the Location.
        """
        if self.scripted and not (leave or self._leaves):
            return PlainTextResponse(notice)
        response = RedirectResponse(address, 200 if self.scripted else 303)
        if notice:
            response.set_cookie(_NOTICE, quote(notice[:400]), max_age=30, httponly=True)
        return response

    def error(self, status: int, message: str) -> Response:
        if self.scripted:
            return PlainTextResponse(message.encode(errors="replace"), status)
        return self.page("error", status, code=status, message=message)


class TaskView(View):
    """A page about one dataset of a task: the one that `?dataset=` names, or the latest."""

    def __init__(self, request: Request, task: str, dataset: Id = 0) -> None:
        super().__init__(request)
        if not task.isprintable():
            raise NotFoundError(f"The hub has no task {task!r}.")
        self.task = task
        self.datasets = self.hub.reader.datasets(task)
        chosen = next((one for one in self.datasets if dataset in (0, one.id)), None)
        if dataset and chosen is None:
            raise NotFoundError(f"{task} has no dataset {dataset}.")
        self.dataset = chosen.id if chosen else 0
        self.params: Params = chosen.params if chosen else {}

    @cached_property
    def review(self) -> Review:
        """The task's status and health. Raises NotFoundError if its file has never been valid."""
        return self.hub.reader.review(self.task, self.params)

    @property
    def status(self) -> Status:
        return self.review.status

    @cached_property
    def rule(self) -> Rule:
        return self.hub.reader.rule(self.task, self.status.version, self.params)

    def stored_pages(self) -> Iterator[StoredPage]:
        return all_stored(self.hub, self.task, self.params)

    def url(self, path: str = "", **query: Any) -> str:
        """It names the dataset, since another may be used while this page is open."""
        return task_url(self.task, path, **query, dataset=self.dataset)


Here = Annotated[View, Depends()]
Task = Annotated[TaskView, Depends()]
