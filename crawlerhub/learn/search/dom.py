"""Walking the browser's tree, and quoting what is found in it."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from crawlerhub.extract.documents.html import HtmlNode, Tree

Element = LexborNode
_LONGEST_CONTINUATION = 3


def same(one: Element, other: Element) -> bool:
    """lexbor's own `==` compares markup."""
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
    """The nearest earlier sibling that is an element or says something."""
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
    """The siblings that a row may run on into, as a dt does into its dd."""
    return islice(
        takewhile(lambda other: kind(other) != kind(row), after(row)), _LONGEST_CONTINUATION
    )


def first_peer(element: Element) -> Element:
    """The first child of the element's parent."""
    return children(element.parent)[0] if element.parent else element


def _says_something(node: LexborNode) -> bool:
    return bool(node.is_text_node and (node.text_content or "").strip(" \t\r\n\xa0:："))


def text_of(node: LexborNode) -> str:
    """The text that a reader sees."""
    if node.is_text_node:
        return " ".join((node.text_content or "").split())
    return HtmlNode(node, Tree(node)).content()


def classes(element: Element) -> list[str]:
    return (element.attributes.get("class") or "").split()


def kind(element: Element) -> tuple[str | None, str | None]:
    """What like elements share."""
    return element.tag, next(iter(classes(element)), None)


def css_name(name: str) -> str:
    escaped = re.sub(r"[^\w-]", lambda found: "\\" + found[0], name)
    return re.sub(r"^(-?)(\d)", lambda found: f"{found[1]}\\{ord(found[2]):x} ", escaped)


def quoted(text: str) -> str | None:
    """As a literal of both CSS and XPath, if it can be one in a rule."""
    if "\\" in text or "${" in text or "\n" in text or ("'" in text and '"' in text):
        return None
    return f'"{text}"' if "'" in text else f"'{text}'"
