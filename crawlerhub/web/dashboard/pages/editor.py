"""The rule editor: checking, previewing, comparing and publishing an edit."""

from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import JSONResponse, Response

from crawlerhub.errors import NotFoundError, RuleError, StorageError
from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.learn.diff import diff_dataset
from crawlerhub.learn.stored_pages import page_of
from crawlerhub.probe import fetch_page, link_for
from crawlerhub.web.dashboard import rule_files
from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.pages.history import difference
from crawlerhub.web.dashboard.preview import SHOWN, Preview
from crawlerhub.web.dashboard.rule_files import EditedMeanwhileError, Source
from crawlerhub.web.dashboard.view import LARGEST_ID, Task, TaskView

router = APIRouter(route_class=Route)

Text = Annotated[str, Form()]

_COMPARED = 1000  # At most this many stored pages are compared.
# This many stored pages are offered for each page type, and as many of its failures.
_STORED_OFFERED = 15


@router.get("/tasks/{task}/rules")
def editor(view: Task, url: str = "", page: str = "") -> Response:
    source = Source.of(view, view.task)
    return _editor(view, source, 200, text=source.text, stamp=source.stamp, url=url, page=page)


@router.post("/tasks/{task}/rules")
def publish(view: Task, stamp: Text, text: Text = "") -> Response:
    source = Source.of(view, view.task)
    try:
        return view.go(view.url("/rules"), rule_files.save(view, source.edited(text), stamp))
    except EditedMeanwhileError:
        source = Source.of(view, view.task)
        lost = difference(source.text, text)
        return _editor(view, source, 409, text=text, stamp=source.stamp, conflict=True, lost=lost)
    except (RuleError, StorageError) as error:
        status = 400 if isinstance(error, RuleError) else 503
        return _editor(view, source, status, text=text, stamp=stamp, refused=str(error))


def _editor(view: TaskView, source: Source, status: int, **values: object) -> Response:
    try:
        rule = view.rule
    except NotFoundError:
        return view.page("editor", status, source=source, unloaded=True, **values)
    stored = {
        page: view.hub.reader.newest_pages(view.dataset, page, _STORED_OFFERED)
        for page in rule.pages
    }
    # Reading a long list of start URLs would hold up the page.
    start = None if any(one.file for one in rule.spec.start) else next(rule.start_links(), None)
    return view.page("editor", status, source=source, stored=stored, start=start, **values)


@router.post("/tasks/{task}/rules/check")
def check(view: Task, text: Text = "") -> Response:
    source = Source.of(view, view.task)
    try:
        rule = rule_files.compiled(view, source.edited(text)).rule
    except RuleError as error:
        own = error.file == source.bundle.main and error.line
        problem = error.problem if own else str(error)
        return JSONResponse({"problem": problem, "line": error.line if own else None})
    return JSONResponse({"types": list(rule.pages)})


@router.post("/tasks/{task}/rules/preview")
def preview(
    view: Task,
    text: Text = "",
    stored: Annotated[int, Form(ge=0, le=LARGEST_ID)] = 0,
    url: Text = "",
    page: Text = "",
) -> Response:
    extractor = _edited(view, text)
    rule = extractor.rule
    if stored:
        fetched = _stored(view, stored)
    else:
        fetched = fetch_page(rule, link_for(rule, url, page if page in rule.pages else None))
    return view.page("preview", preview=Preview.of(extractor, fetched), shown=SHOWN)


def _edited(view: TaskView, text: str) -> RuleExtractor:
    return rule_files.compiled(view, Source.of(view, view.task).edited(text), view.params)


def _stored(view: TaskView, number: int) -> Page:
    for stored in view.hub.stored(view.task, view.params, after=number - 1, limit=1):
        if stored.id == number:
            return page_of(stored)
    raise NotFoundError("That page is no longer stored. Reload for a new list, or use a live page.")


@router.post("/tasks/{task}/rules/compare")
def compare(view: Task, text: Text = "") -> Response:
    found = diff_dataset(view.hub, view.params, view.rule, _edited(view, text).rule, _COMPARED)
    return view.page("compare", diff=found, most=_COMPARED)
