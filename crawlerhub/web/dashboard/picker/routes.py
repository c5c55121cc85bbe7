"""The picker's pages and actions."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form
from pydantic import BaseModel, Field
from starlette.responses import HTMLResponse, Response

from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract import Page
from crawlerhub.learn.draft import guesses
from crawlerhub.learn.draft.compose import Composer, Part, carriers, rule_text
from crawlerhub.learn.draft.model import Draft, PageType
from crawlerhub.rules import Bundle, Link
from crawlerhub.rules.yaml.writer import flow, short
from crawlerhub.web.dashboard import rule_files
from crawlerhub.web.dashboard.auth import Route
from crawlerhub.web.dashboard.picker import drafts, fetching
from crawlerhub.web.dashboard.picker.choices import Choices, click
from crawlerhub.web.dashboard.picker.drafts import OpenDraft
from crawlerhub.web.dashboard.picker.frame import POLICY
from crawlerhub.web.dashboard.preview import SHOWN, Preview
from crawlerhub.web.dashboard.view import Here, View, task_url

router = APIRouter(route_class=Route)


class Step(BaseModel):
    action: Literal[
        "click", "widen", "clear", "field", "rows", "follow", "next", "drop", "show", "undo"
    ]
    number: int = Field(0, ge=0)
    name: str = ""
    reading: str = "text"
    part: str = ""


@router.get("/new")
def ask_for_url(view: Here) -> Response:
    return view.page("new")


@router.post("/new")
def begin(
    view: Here, url: Annotated[str, Form()] = "", render: Annotated[bool, Form()] = False
) -> Response:
    try:
        start, page = fetching.open_start(url, render)
    except CrawlerhubError as error:
        return view.page("new", 400, url=url, render=render, problem=str(error))
    first = PageType(guesses.type_name(page.response.url, ()), page)
    key = drafts.add(view.hub, Draft(start, render, {first.name: first}, first.name))
    return view.go(f"/new/{key}")


@router.get("/new/{key}")
def picker(view: Here, key: str) -> Response:
    return _picker(view, key, OpenDraft(view.hub, key).draft)


@router.get("/new/{key}/frame")
def frame(view: Here, key: str, type: str) -> Response:
    html = OpenDraft(view.hub, key).frame(type)
    return HTMLResponse(html, headers={"Content-Security-Policy": POLICY})


@router.post("/new/{key}")
def act(view: Here, key: str, step: Annotated[Step, Form()]) -> Response:
    """A step that fails is not stored. One that another has come before is taken again after it."""
    while True:
        opened = OpenDraft(view.hub, key)
        _take(opened.draft, step)
        response = _picker(view, key, opened.draft)
        if opened.store():
            return response


def _take(draft: Draft, step: Step) -> None:
    match step.action:
        case "click" | "widen":
            click(draft, step.number, alone=step.action == "widen")
        case "clear" | "show":
            draft.show(step.name if step.action == "show" else draft.showing)
        case "field" | "rows":
            Choices(draft).add_field(step.name, step.reading, as_rows=step.action == "rows")
        case "follow":
            Choices(draft).follow(lambda urls: fetching.open_links(draft.start, urls, draft.render))
        case "next":
            Choices(draft).mark_next()
        case "drop":
            draft.drop(step.part, step.name)
        case "undo":
            draft.undo()


@router.post("/new/{key}/save")
def save(
    view: Here,
    key: str,
    task: Annotated[str, Form()] = "",
    run: Annotated[bool, Form()] = False,
) -> Response:
    task, draft = task.strip(), OpenDraft(view.hub, key).draft
    notice = rule_files.create(view, task, rule_text(draft, _parts(draft)))
    if run:
        view.hub.start(task, {})
    return view.go(task_url(task, "" if run else "/rules"), notice, leave=True)


def _parts(draft: Draft) -> dict[str, list[Part]]:
    return {name: Composer(one).parts() for name, one in draft.types.items()}


def _picker(view: View, key: str, draft: Draft) -> Response:
    parts = _parts(draft)
    text, own = rule_text(draft, parts), parts[draft.showing]
    choices = Choices(draft) if draft.selection else None
    return view.page(
        "picker",
        address=f"/new/{key}",
        draft=draft,
        parts=[(part, flow(short(part.spec))) for part in own if part.kind != "where"],
        carriers=carriers(own),
        choices=choices,
        marks=_marks(draft, own, choices),
        text=text,
        preview=_preview(view, draft, text),
        shown=SHOWN,
        task=guesses.task_name(draft.start, rule_files.known_tasks(view)),
    )


def _marks(draft: Draft, parts: list[Part], choices: Choices | None) -> list[dict[str, Any]]:
    """The elements to highlight in the frame. A later mark wins over an earlier one."""
    marks = [(part.kind, part.name or part.kind, part.matches) for part in parts]
    if choices:
        marks += [("like", "", choices.matches), ("picked", "", [*draft.selection])]
    return [
        {"kind": kind, "label": label, "numbers": draft.current.page.numbers(elements)}
        for kind, label, elements in marks
    ]


def _preview(view: View, draft: Draft, text: str) -> Preview:
    """The page that is shown, with the values that the pages above it would carry there."""
    extractor = rule_files.compiled(view, Bundle("draft", "draft.yaml", {"draft.yaml": text}))
    links: dict[tuple[str, str], Link] = {}
    previews = {}
    for name, one in draft.types.items():
        page = one.page.response
        link = links.get((page.link.url, name), Link(page.link.url, name))
        typed = Page(page.url, page.body, page.content_type, link, page.encoding)
        previews[name] = Preview.of(extractor, typed)
        links = {(link.url, link.page): link for link in previews[name].links} | links
    return previews[draft.showing]
