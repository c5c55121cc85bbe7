"""Joins a list to the pages that its rows link to, so that each gives one item with both."""

from typing import Any

from crawlerhub.extract import Document
from crawlerhub.learn.search.rows import select
from crawlerhub.learn.search.targets import Goal, bare
from crawlerhub.learn.suggest import names
from crawlerhub.learn.suggest.lists.fields import LINK
from crawlerhub.learn.suggest.proposal import Suggestion
from crawlerhub.learn.suggest.single.fields import suggest_single
from crawlerhub.learn.suggest.writing import Types
from crawlerhub.rules.base.templates import RESERVED

Row = dict[str, Any]
_EXCERPT = 50


def with_details(
    name: str, listed: Suggestion, list_pages: list[Document], samples: list[tuple[Row, Document]]
) -> tuple[Types, list[str]] | None:
    """The two page types, and the doubts of the second. None if the linked pages add too little."""
    detail = suggest_single([document for _, document in samples])
    if detail is None:
        return None
    goal, fields = Goal(), detail.page["fields"]
    theirs = {
        field: [goal.read(spec, document.root, document) for _, document in samples]
        for field, spec in fields.items()
    }
    own = {field: [row[field] for row, _ in samples] for field in listed.page["fields"]}
    # What all the linked pages have in common may be no more than the site's frame.
    added = [
        field
        for field, values in theirs.items()
        if not any(_are_same(values, column) for column in own.values()) and _vary(values)
    ]
    news = set(added) - {"title", "name"}
    if not news or (detail.kind == "page" and len(added) < 2 and "text" not in added):
        return None
    carry: dict[str, Any] = {}
    for field, spec in listed.page["fields"].items():
        is_copy = any(_are_same(own[field], column) for column in theirs.values())
        is_teaser = any(_are_within(own[field], column) for column in theirs.values())
        if (
            field != LINK
            and not is_teaser
            and not (is_copy and (field in fields or _vary(own[field])))
        ):
            taken = [*fields, *carry, *RESERVED]
            carry[names.unused(f"list_{field}" if field in taken else field, taken)] = spec
    to = detail.kind if detail.kind != "page" else "detail"
    link = _link(listed.page["fields"][LINK], listed.page["each"], list_pages)
    rows = {key: listed.page[key] for key in ("each", "where") if key in listed.page}
    page = {"follow": rows | link | {"to": to} | ({"carry": carry} if carry else {})}
    page |= {key: listed.page[key] for key in ("next",) if key in listed.page}
    return {name: page, to: detail.page}, detail.doubts


def _link(field: dict[str, Any], each: str, list_pages: list[Document]) -> dict[str, Any]:
    """The field as a link value, which takes every match and not just the first."""
    selects = {key: step for key, step in field.items() if key in ("css", "xpath")}
    goal = Goal()
    found = (
        goal.read(field, row, document, many=True)
        for document in list_pages
        for row in select(each, document)
    )
    has_others = any(len(set(urls or ())) > 1 for urls in found)
    return (selects or {"attr": "href"}) | ({"clean": "first"} if has_others else {})


def _are_same(one: list[Any], other: list[Any]) -> bool:
    return all(
        str(a or "").split() == str(b or "").split() or a == b
        for a, b in zip(one, other, strict=True)
    )


def _are_within(parts: list[Any], wholes: list[Any]) -> bool:
    """Whether each is an excerpt of the other's text."""
    cut = [str(part or "").rstrip(" .…") for part in parts]
    is_long = all(len(part) > _EXCERPT for part in cut)
    is_cut = any(str(part).endswith(("…", "...")) for part in parts)
    pairs = zip(cut, wholes, strict=True)
    return (is_long or is_cut) and all(bare(a)[:_EXCERPT] in bare(str(b)) for a, b in pairs)


def _vary(values: list[Any]) -> bool:
    return len(values) == 1 or any(value != values[0] for value in values)
