"""First guesses at names and at how to read an element, so that clicking alone is enough."""

import re
from collections.abc import Container, Iterator
from itertools import count
from urllib.parse import urlsplit

from crawlerhub.learn.draft.page import DraftPage
from crawlerhub.learn.search import dom, pick
from crawlerhub.learn.search.costs import name_cost
from crawlerhub.learn.search.dom import Element
from crawlerhub.rules import scope_host

_AMOUNT = re.compile(r"[$£€¥₹]?\s?-?(0|[1-9][\d,. \xa0]{0,12})([.,]\d+)?\s?[$£€¥₹]?")
_HEADINGS = ("h1", "h2", "h3", "h4")
_RESERVED = ("task", "url", "value")  # a carried value cannot have these names


def readings(page: DraftPage, element: Element) -> dict[str, str]:
    """The ways to read an element, with their labels. The likeliest comes first."""
    text = dom.text_of(element)
    ways = {"text": "Text", "number": "Number", "date": "Date"} if text else {}
    if _AMOUNT.fullmatch(text):
        ways = {"number": "Number"} | ways
    if element.tag == "img":
        ways["image"] = "Image URL"
    if page.link_at(element) is not None:
        ways["link"] = "Link URL"
    named = (name for name in element.attributes if name not in ("style", "href", "src"))
    return ways | {f"@{name}": f"Attribute {name}" for name in named} | {"html": "HTML"}


def field_name(element: Element, taken: Container[str]) -> str:
    slugs = (slug for hint in _hints(element) if (slug := _slug(hint)) not in ("", *_RESERVED))
    return unused(next(slugs, "text"), taken)


def _hints(element: Element) -> Iterator[str]:
    if element.tag == "img":
        yield "image"
    if element.tag in ("td", "dd"):
        specs = pick.for_value(element)
        yield from (spec["label"] for spec in specs if isinstance(spec, dict) and "label" in spec)
    for one in dom.lineage(element)[:2]:
        yield one.attributes.get("itemprop") or ""
        yield from (name for name in dom.classes(one) if name_cost(name, frozenset()) < 1)
        if one.tag in _HEADINGS:
            yield "title"


def type_name(url: str, taken: Container[str]) -> str:
    """What the path calls such pages: /product/teapot is a `product`."""
    *folders, last = urlsplit(url).path.strip("/").split("/")
    words = [word for word in folders if re.fullmatch("(?!html)[A-Za-z]{3,30}", word)]
    name = words[-1].lower() if words else "page" if last else "home"
    return unused("detail" if name in taken else name, taken)


def task_name(url: str, taken: Container[str]) -> str:
    label = scope_host(url).partition(":")[0].partition(".")[0]
    return unused(_slug(label) or "site", taken)


def unused(name: str, taken: Container[str]) -> str:
    names = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(one for one in names if one not in taken)


def _slug(text: str) -> str:
    return "_".join(re.findall(r"[^\W\d_][^\W_]*", text.lower()))[:40]
