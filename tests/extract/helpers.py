"""Running one page type on one page."""

import json
from datetime import UTC, datetime
from typing import Any

from crawlerhub.extract import Extraction, Page, RuleExtractor
from crawlerhub.rules import Bundle, Link, load

ORIGIN = "http://shop.test"
URL = f"{ORIGIN}/cat/list.html"


def extractor_for(page: dict, top: dict | None = None, **options: Any) -> RuleExtractor:
    """A rule whose first type, `page`, is given, and which has a type `detail` to lead to."""
    rule = {**(top or {}), "pages": {"page": page, "detail": {"fields": {"title": "h1"}}}}
    text = json.dumps(rule, ensure_ascii=False)
    return RuleExtractor(load(Bundle("task", "task.json", {"task.json": text})), **options)


def page_of(body: str | bytes, type_: str = "text/html", link: Link | None = None) -> Page:
    link = link or Link(URL, "page")
    return Page(link.url, body.encode() if isinstance(body, str) else body, type_, link)


def run(page: dict, body: str | bytes, type_: str = "text/html", **top: Any) -> Extraction:
    return extractor_for(page, top).extract(page_of(body, type_))


def items_of(extraction: Extraction) -> list[dict]:
    assert extraction.failure is None
    return [
        {name: value for name, value in item.data.items() if not name.startswith("_")}
        for item in extraction.items
    ]


def links_of(extraction: Extraction) -> list[str]:
    assert extraction.failure is None
    return [link.url.removeprefix(ORIGIN) for link in extraction.links]


def value_of(spec: Any, body: str | bytes, type_: str = "text/html", **top: Any) -> Any:
    return items_of(run({"fields": {"x": spec}}, body, type_, **top))[0]["x"]


FETCHED = datetime(2025, 1, 10, 12, tzinfo=UTC).timestamp()


def read_as(type_: str, markup: str, **spec: Any) -> tuple[Any, list[str]]:
    """What `as` makes of an element's content on a page of 10 January 2025, and its guesses."""
    page = page_of(f"<div>{markup}</div>", "text/html; charset=utf-8")
    page.fetched = FETCHED
    extractor = extractor_for({"fields": {"x": {"css": "div", "as": type_, **spec}}})
    extraction = extractor.extract(page)
    guesses = [note for note in extraction.notes if not note.startswith("x: not a")]
    return items_of(extraction)[0]["x"], guesses
