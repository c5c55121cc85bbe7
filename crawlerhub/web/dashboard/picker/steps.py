"""What each of the picker's buttons does to a draft."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from crawlerhub.errors import CrawlerhubError, UsageError
from crawlerhub.learn.draft import choices, fields, links
from crawlerhub.learn.draft.choices import Choices
from crawlerhub.learn.draft.model import Draft, Selection, State
from crawlerhub.learn.draft.outline import Outline
from crawlerhub.learn.search.budget import OutOfTimeError, time_limit
from crawlerhub.web.dashboard.picker import fetching
from crawlerhub.web.dashboard.picker.opening import typed_url

SECONDS = 10


class Step(BaseModel):
    action: Literal[
        "click", "widen", "piece", "heading", "clear",
        "field", "rows", "column", "follow", "next", "more", "drop", "tick", "rename", "convert",
        "show", "sample", "fetch", "render", "api", "undo",
    ]  # fmt: skip
    number: int = Field(0, ge=0)
    name: str = ""
    reading: str = "text"
    part: str = ""  # This is the kind of a part, such as `field`.
    text: str = ""


@contextmanager
def limited() -> Iterator[None]:
    """Bounds the CPU of a step and of showing its outcome. Waiting for a page takes none."""
    try:
        with time_limit(SECONDS):
            yield
    except OutOfTimeError:
        advice = "Begin with a shorter page, or save the task and use the editor"
        raise UsageError(f"This step takes over {SECONDS} s on these pages. {advice}.") from None


def take(draft: Draft, step: Step) -> str:
    """Gives a notice, or none."""
    before, notice = draft.state, ""
    match step.action:
        case "undo":
            draft.undo()
            return ""
        case "show":
            draft.show(step.name, step.number)
            return fill(draft)
        case "follow":
            notice = _follow(draft)
        case "click" | "widen" | "piece" | "heading" | "clear":
            _select(draft, step)
        case "sample" | "fetch" | "render" | "api":
            _fetch(draft, step)
        case _:
            _edit(draft, step)
    draft.result()  # This refuses a step after which the rule could not be saved.
    draft.remember(before)
    return notice


def _select(draft: Draft, step: Step) -> None:
    match step.action:
        case "click" | "widen":
            choices.click(draft, step.number, alone=step.action == "widen" or bool(step.text))
            if step.text:
                choices.choose_piece(draft, step.text)
        case "piece":
            choices.choose_piece(draft, step.text)
        case "heading":
            draft.selection = replace(draft.selection, has_heading=bool(step.number))
        case "clear":
            draft.selection = Selection()


def _edit(draft: Draft, step: Step) -> None:
    match step.action:
        case "field":
            fields.add_field(draft, step.name, step.reading)
        case "rows":
            fields.add_rows(draft, step.name, step.reading)
        case "column":
            fields.add_column(draft, step.name, step.reading)
        case "next":
            for url in Choices(draft).addresses[:1]:
                fetching.add_next_page(draft, url)
            links.mark_next(draft)
        case "more":
            _mark_more(draft)
        case "drop" | "tick":
            _tick(draft, step.part, step.name, step.action == "tick")
        case "rename":
            fields.rename(draft, step.name, step.text)
        case "convert":
            fields.convert(draft, step.name, step.reading)


def _fetch(draft: Draft, step: Step) -> None:
    match step.action:
        case "sample":
            fetching.add_sample(draft, typed_url(step.text))
        case "fetch":
            fetching.fetch_again(draft)
        case "render":
            fetching.render(draft)
        case "api":
            _use_api(draft)


def fill(draft: Draft) -> str:
    """Find samples if the shown type has none. Gives the reason if none can be had."""
    try:
        if draft.shown is None:
            fetching.find_samples(draft)
    except CrawlerhubError as error:
        return str(error)
    return ""


def _follow(draft: Draft) -> str:
    clicked, known = Choices(draft).addresses[:1], set(draft.rule.pages)
    notice = links.follow(draft)
    if draft.showing in known:
        return fill(draft)
    fetching.find_samples(draft, *clicked)
    fetching.render_if_better(draft)
    return notice


def _mark_more(draft: Draft) -> None:
    was_rendered = draft.rule.fetch_for(draft.showing).render
    links.mark_more(draft)
    if not was_rendered:
        fetching.fetch_again(draft)


def _tick(draft: Draft, kind: str, name: str, is_ticked: bool) -> None:
    if (kind, name) not in [part[:2] for part in Outline(draft).parts]:
        raise UsageError("The rule has no such part any more. Reload the page.")
    if kind == "each":
        fields.remove_rows(draft)
    else:
        draft.tick(kind, name, is_ticked)


def _use_api(draft: Draft) -> None:
    if draft.state.api_rule is None:
        raise UsageError("No request for data was found behind this page.")
    draft.state, draft.selection = State(draft.state.api_rule), Selection()
    fetching.find_samples(draft)
