"""Helpers for walking lexbor's tree, and for quoting its names and texts in selectors."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from crawlerhub.extract.documents.html import HtmlNode, Tree

Element = LexborNode
_LONGEST_CONTINUATION = 3


def same(one: Element, other: Element) -> bool:
    """Whether the two are one element. lexbor's own `==` compares their markup."""
    return one.mem_id == other.mem_id


def children(element: Element) -> list[Element]:
    return [child for child in element.iter() if child.is_element_node]


def lineage(element: Element, top: Element | None = None) -> list[Element]:
    """The element and its ancestors, nearest first, ending below `top`."""
    line: list[Element] = []
    step: Element | None = element
    while step is not None and step.is_element_node and not (top and same(step, top)):
        line.append(step)
        step = step.parent
    return line


def before(node: LexborNode) -> LexborNode | None:
    """The nearest earlier sibling that is an element, or a text of more than spaces and colons."""
    step = node.prev
    while step is not None and not (step.is_element_node or _says_something(step)):
        step = step.prev
    return step


def after(element: Element) -> Iterator[Element]:
    step = element.next
    while step is not None:
        if step.is_element_node:
            yield step
        step = step.next


def continuation(row: Element) -> Iterator[Element]:
    """The following siblings that may belong to a row, as a dd belongs to its dt."""
    return islice(
        takewhile(lambda other: kind(other) != kind(row), after(row)), _LONGEST_CONTINUATION
    )


def first_peer(element: Element) -> Element:
    """The first child of the element's parent."""
    return children(element.parent)[0] if element.parent else element


def _says_something(node: LexborNode) -> bool:
    return bool(node.is_text_node and (node.text_content or "").strip(" \t\r\n\xa0:："))


def text_of(node: LexborNode) -> str:
    """The text that a value reads."""
    if node.is_text_node:
        return " ".join((node.text_content or "").split())
    return HtmlNode(node, Tree(node)).content()


def is_link(element: Element) -> bool:
    """Whether all the element's text is that of one link."""
    link = element.css_first("a")
    return link is not None and text_of(link) == text_of(element)


def classes(element: Element) -> list[str]:
    return (element.attributes.get("class") or "").split()


def kind(element: Element) -> tuple[str | None, str | None]:
    """The element's tag and first class, which the members of a list share."""
    return element.tag, next(iter(classes(element)), None)


@lru_cache(maxsize=4096)
def css_name(name: str) -> str:
    escaped = re.sub(r"[^\w-]", lambda found: "\\" + found[0], name)
    return re.sub(r"^(-?)(\d)", lambda found: f"{found[1]}\\{ord(found[2]):x} ", escaped)


def quoted(text: str) -> str | None:
    """The text as a string literal of both CSS and XPath, or None if a rule cannot hold it."""
    if "\\" in text or "${" in text or "\n" in text or ("'" in text and '"' in text):
        return None
    return f'"{text}"' if "'" in text else f"'{text}'"


def start(top: Element) -> str:
    """The start of an XPath that searches a page, or a row."""
    return "//" if top.tag == "html" else ".//"
