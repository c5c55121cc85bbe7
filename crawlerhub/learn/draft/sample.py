"""A page that a draft is judged on: its elements by number, and those that a value reads."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from crawlerhub.extract import Page, PageError
from crawlerhub.extract.documents.data.node import DataNode
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.links.targets import read_link
from crawlerhub.extract.selectors.query import Query
from crawlerhub.extract.values.labels import beside_label
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.budget import check_time
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.targets import Goal, document_of
from crawlerhub.rules import Rule
from crawlerhub.rules.base.selectors import language
from crawlerhub.rules.schema.models import Value
from crawlerhub.rules.schema.types import as_list

MOST_ELEMENTS = 50_000

_PSEUDO = re.compile(r"::(text|attr\(.*?\))")
_WITHOUT_ELEMENT = {"jsonld", "structured", "header", "value", "expr"}


class Sample:
    def __init__(self, page: Page, rule: Rule) -> None:
        self.page, self.document = page, document_of(page, rule)
        self._goal = Goal(rule=rule)
        self.elements: list[Element] = []
        self.obstacle = self._parse()  # This says why nothing on the page can be clicked.

    def _parse(self) -> str | None:
        try:
            root = self.document.root
        except PageError as error:
            return f"This page cannot be read: {error.reason}."
        if not isinstance(root, HtmlNode):
            return f"This page is {self.document.kind.upper()}, so it has nothing to click."
        elements = [node for node in root.node.traverse() if node.is_element_node]
        if len(elements) > MOST_ELEMENTS:
            return f"This page has over {MOST_ELEMENTS:,} elements, which is too many to show."
        self.elements, self._tree = elements, root.tree
        return None

    @property
    def root(self) -> Element:
        return self.elements[0]

    @cached_property
    def number_by_id(self) -> dict[int, int]:
        return {element.mem_id: number for number, element in enumerate(self.elements)}

    def numbers(self, elements: Iterable[Element]) -> list[int]:
        known = self.number_by_id
        return [known[element.mem_id] for element in elements if element.mem_id in known]

    def node(self, element: Element) -> HtmlNode:
        return HtmlNode(element, self._tree)

    def read(self, spec: Any, scope: Element) -> Any:
        """What a value gives in a row, or at the root."""
        return self._goal.read(spec, self.node(scope), self.document)

    def cut(self, text: str, regex: str) -> str | None:
        found: str | None = self._goal.read({"regex": regex}, DataNode(text), self.document)
        return found

    def select(self, spec: Any, scope: Element | None = None) -> list[Element]:
        """The elements that a value could be read from. It may be loaded, or as it is written."""
        for one in as_list(spec) if self.elements and spec is not None else ():
            keys = keys_of(one)
            with suppress(PageError):
                found = self._selected(keys, self.root if scope is None else scope)
                if found := [element for element in found if self._passes(keys, element)]:
                    return found
        return []

    def _selected(self, keys: dict[str, Any], scope: Element) -> list[Element]:
        check_time()
        node = self.node(scope)
        found: list[Any]
        if "request" in keys or keys.keys() & _WITHOUT_ELEMENT:
            found = []
        elif "label" in keys:
            found = beside_label(node, str(keys["label"]))
        elif "css" in keys:
            css = _PSEUDO.sub("", keys["css"]).strip()
            found = node.select(Query(css, "css")) if css else [node]
        elif "xpath" in keys:
            found = node.select(Query(keys["xpath"], "xpath"))
            # A text or an attribute stands for the element that it belongs to.
            if found and isinstance(found[0], str):
                found = node.select(Query(f"({keys['xpath']})/..", "xpath"))
        else:
            found = [] if dom.same(scope, self.root) else [node]
        return [one.node for one in found if isinstance(one, HtmlNode)]

    def _passes(self, keys: dict[str, Any], element: Element) -> bool:
        if "attr" in keys:
            return keys["attr"] in element.attributes
        return "regex" not in keys or bool(self.cut(dom.text_of(element), keys["regex"]))

    def address(self, link: Element) -> str | None:
        """Where a click on the element leads. One that stays on the page leads nowhere."""
        written = read_link(self.node(link), self.document)
        is_away = isinstance(written, str) and not written.startswith("#")
        return self.document.base.resolve(written) if is_away else None

    def link_at(self, element: Element) -> Element | None:
        """The link that holds the element, or else the only one that it holds."""
        around = [one for one in dom.lineage(element) if self.address(one)]
        inside = [one for one in element.css("a[href]") if self.address(one)]
        links = around or (inside if len(set(map(self.address, inside))) == 1 else [])
        return next(iter(links), None)


def keys_of(spec: Any) -> dict[str, Any]:
    """One fallback of a value, as the mapping that it stands for."""
    if isinstance(spec, Value):
        return spec.model_dump(exclude_defaults=True, by_alias=True, warnings=False)
    return dict(spec) if isinstance(spec, dict) else {language(str(spec)): str(spec)}


def is_rooted(keys: dict[str, Any]) -> bool:
    """Whether a value selects the same in every row."""
    return str(keys.get("xpath", "")).lstrip("(").startswith("/")
