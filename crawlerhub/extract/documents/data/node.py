"""A plain value, such as a piece of JSON, as a node that selectors can read."""

from __future__ import annotations

import re
from typing import Any

from crawlerhub.extract.documents.html import HtmlNode, parse_html
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.selectors.query import Query
from crawlerhub.rules.base.templates import as_text


class DataNode(Node):
    __slots__ = ("_html", "_source", "value")

    def __init__(self, value: Any, source: str | None = None) -> None:
        self.value, self._source = value, source
        self._html: HtmlNode | None = None

    def select(self, query: Query, first: bool = False) -> list[Any]:
        if query.for_markup or (isinstance(self.value, str) and query.text != "@"):
            return self.as_html().select(query, first)
        found = query.search(self.value)
        return [] if found is None else [found]

    def content(self) -> Any:
        return self.value

    def source(self) -> str:
        return as_text(self.value) if self._source is None else self._source

    def attr(self, name: str) -> Any:
        return self.value.get(name) if isinstance(self.value, dict) else None

    def without(self, query: Query) -> Node:
        return self.as_html().without(query)

    def as_html(self) -> HtmlNode:
        """The value parsed as HTML, for markup inside data, as in the response to an AJAX call."""
        if self._html is None:
            self._html = parse_fragment(self.source())
        return self._html


def parse_fragment(text: str) -> HtmlNode:
    """Parse a piece of HTML. Bare rows and cells get a table, or the parser would drop them."""
    in_table = re.match(r"\s*<(?:t[rdh]|tbody)[\s>]", text, re.I)
    return parse_html(f"<table>{text}" if in_table else text)


def as_node(match: Any) -> Node:
    return match if isinstance(match, Node) else DataNode(match)


def as_html(node: Node) -> HtmlNode:
    """The node itself if it is HTML, or else the HTML that it holds."""
    if isinstance(node, HtmlNode):
        return node
    return node.as_html() if isinstance(node, DataNode) else parse_fragment(node.markup())
