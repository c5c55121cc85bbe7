"""A fetched page that the picker works on: its elements by number, and selecting among them."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from crawlerhub.errors import UsageError
from crawlerhub.extract import Document, Page, PageError
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.learn.search import dom, pick
from crawlerhub.learn.search.dom import Element

MOST_ELEMENTS = 50_000


def _html_of(page: Page) -> tuple[Document, Element]:
    document = Document(page)
    try:
        root = document.root
    except PageError as error:
        raise UsageError(f"{page.url} cannot be shown: {error.reason}.") from None
    if not isinstance(root, HtmlNode):
        advice = "Start its rule with `crawlerhub new TASK URL`"
        raise UsageError(f"{page.url} is {document.kind.upper()}, with nothing to click. {advice}.")
    return document, root.node


class DraftPage:
    def __init__(self, page: Page, peer: Page | None = None) -> None:
        """The peer is another page of the same type."""
        self.response, self._peer = page, None
        with suppress(UsageError):
            self._peer = _html_of(peer)[1] if peer else None
        self.document, root = _html_of(page)
        self.elements = [node for node in root.traverse() if node.is_element_node]
        if len(self.elements) > MOST_ELEMENTS:
            advice = "Choose a shorter page of its kind"
            raise UsageError(f"{page.url} has over {MOST_ELEMENTS:,} elements. {advice}.")
        self.number_by_id = {element.mem_id: number for number, element in enumerate(self.elements)}

    def numbers(self, elements: Iterable[Element]) -> list[int]:
        return [self.number_by_id[element.mem_id] for element in elements]

    def select(self, spec: Any, row: Element | None = None) -> list[Element]:
        return pick.matches(spec, self.elements[0] if row is None else row)

    def general_first(self, specs: list[Any]) -> list[Any]:
        """A selector that finds nothing on the peer may name something that only this page has."""
        peer = self._peer
        return specs if peer is None else sorted(specs, key=lambda s: not pick.matches(s, peer))

    def address(self, link: Element) -> str | None:
        return self.document.base.resolve(link.attributes.get("href") or "")

    def link_at(self, element: Element) -> Element | None:
        """The link that holds the element, or else the only one that it holds."""
        inside = element.css("a[href]")
        around = [one for one in dom.lineage(element) if one.tag == "a"]
        links = around or (inside if len(inside) == 1 else [])
        return next((one for one in links if "href" in one.attributes and self.address(one)), None)


def row_of(element: Element, rows: list[Element]) -> Element | None:
    known = {row.mem_id for row in rows}
    return next((one for one in dom.lineage(element) if one.mem_id in known), None)


def place_of(element: Element, rows: list[Element]) -> tuple[Element | None, str]:
    """The element's row; or the sibling that its row runs on into, and the CSS that leads there."""
    if (row := row_of(element, rows)) is not None:
        return row, ""
    line = {one.mem_id for one in dom.lineage(element)}
    runs = [list(dom.continuation(row)) for row in rows]
    for run in runs:
        for length, sibling in enumerate(run, 1):
            if sibling.mem_id in line:
                tags = [one.tag for one in run[:length]]
                # What follows only a few of the rows, as a pager does the last, is no part of them.
                like = sum([one.tag for one in other[:length]] == tags for other in runs)
                if like > max(len(rows) / 2, 1):
                    return sibling, " ".join(f"+ {dom.css_name(tag or '')}" for tag in tags)
    return None, ""


def are_alike(one: Element, other: Element) -> bool:
    """Whether two elements could be members of one list."""
    own, others = set(dom.classes(one)), set(dom.classes(other))
    paths = [[step.tag for step in dom.lineage(element)] for element in (one, other)]
    return paths[0] == paths[1] and bool(own & others or not own or not others)
