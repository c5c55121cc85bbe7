"""The picker's pages and actions."""

from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import HTMLResponse, Response

from crawlerhub.errors import CrawlerhubError, NotFoundError
from crawlerhub.learn.suggest.names import task_name
from crawlerhub.rules.base.templates import RESERVED
from crawlerhub.web.dashboard import rule_files
from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.picker import drafts, fetching, opening, steps
from crawlerhub.web.dashboard.picker.drafts import OpenDraft, Origin
from crawlerhub.web.dashboard.picker.frame import POLICY, framed
from crawlerhub.web.dashboard.picker.panel import Panel
from crawlerhub.web.dashboard.picker.steps import Step
from crawlerhub.web.dashboard.preview import SHOWN
from crawlerhub.web.dashboard.rule_files import EditedMeanwhileError, Source
from crawlerhub.web.dashboard.view import Here, Task, View, task_url

router = APIRouter(route_class=Route)


@router.get("/new")
def ask_for_url(view: Here) -> Response:
    return view.page("new")


@router.post("/new")
def begin(
    view: Here, url: Annotated[str, Form()] = "", render: Annotated[bool, Form()] = False
) -> Response:
    try:
        draft = opening.proposed(view, url, render)
        problem = steps.fill(draft)
        return view.go(f"/new/{drafts.add(view, draft, Origin())}", problem)
    except CrawlerhubError as error:
        return view.page("new", 400, url=url, render=render, problem=str(error))


@router.post("/tasks/{task}/picker")
def reopen(view: Task) -> Response:
    draft, origin = opening.reopened(view)
    problem = steps.fill(draft)
    return view.go(f"/new/{drafts.add(view, draft, origin)}", problem, leave=True)


@router.get("/new/{key}")
def picker(view: Here, key: str) -> Response:
    return _picker(view, OpenDraft(view, key))


@router.get("/new/{key}/frame")
def frame(view: Here, key: str, type: str, page: str = "") -> Response:
    opened = OpenDraft(view, key)
    draft = opened.draft
    names = [name for name in draft.page_names(type) if page in ("", name)]
    if not names or (sample := draft.sample(names[0])).obstacle:
        raise NotFoundError("The draft has no such page.")
    html = opened.frame(names[0], lambda: framed(sample, fetching.assets(draft, sample.page)))
    return HTMLResponse(html, headers={"Content-Security-Policy": POLICY})


@router.post("/new/{key}")
def act(view: Here, key: str, step: Annotated[Step, Form()]) -> Response:
    """A step that fails is not stored. One that another has come before is taken again after it."""
    while True:
        opened = OpenDraft(view, key)
        with steps.limited():
            response = _picker(view, opened, told=steps.take(opened.draft, step))
        if opened.store():
            return response


@router.post("/new/{key}/save")
def save(
    view: Here,
    key: str,
    task: Annotated[str, Form()] = "",
    run: Annotated[bool, Form()] = False,
) -> Response:
    opened = OpenDraft(view, key)
    origin, bundle = opened.origin, opened.draft.result().bundle
    task = origin.task or task.strip()
    if not origin.task:
        notice = rule_files.create(view, task, bundle.files[bundle.main])
    else:
        try:
            notice = rule_files.save(view, bundle, origin.stamp)
        except EditedMeanwhileError:
            return _picker(view, opened, 409)
        origin.stamp = Source.of(view, task).stamp
        opened.store()
    if run:
        view.hub.start(task, origin.params)
    return view.go(task_url(task, "" if run else "/rules"), notice, leave=True)


def _picker(view: View, opened: OpenDraft, status: int = 200, told: str = "") -> Response:
    draft, origin = opened.draft, opened.origin
    pages = [page for name in draft.rule.pages for page in draft.pages_of(name)[:1]]
    is_new = pages and not origin.task
    return view.page(
        "picker",
        status,
        address=f"/new/{opened.key}",
        draft=draft,
        origin=origin,
        is_outdated=origin.task and Source.of(view, origin.task).stamp != origin.stamp,
        panel=Panel(view, draft),
        shown=SHOWN,
        told=told,
        reserved=RESERVED,
        task=task_name(pages[0].url, rule_files.known_tasks(view)) if is_new else "",
    )
