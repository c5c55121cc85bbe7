"""Runs a selector that is on trial, and gives the elements that it selects."""

from functools import lru_cache
from typing import Any

from crawlerhub.extract import Document, PageError
from crawlerhub.extract.documents.html import HtmlNode, Tree
from crawlerhub.extract.selectors.query import Query
from crawlerhub.extract.values.labels import beside_label
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.budget import check_time
from crawlerhub.learn.search.dom import Element

_query = lru_cache(maxsize=1024)(Query)


def html_of(document: Document) -> HtmlNode:
    """The root of a document that is known to be HTML."""
    assert isinstance(document.root, HtmlNode)
    return document.root


class Matcher:
    """It keeps each page's tree, since XPath needs a copy of the page that is slow to make."""

    def __init__(self) -> None:
        self._trees: dict[int, Tree] = {}
        self._scopes: dict[int, HtmlNode] = {}

    def __call__(self, spec: Any, within: Element) -> list[Element]:
        """The elements that a selector, or a value with a `label`, selects in a page or a row."""
        check_time()
        scope = self.scope(within)
        try:
            if isinstance(spec, dict) and "label" in spec:
                found: list[Any] = beside_label(scope, spec["label"])
            else:
                found = scope.select(_query(spec))
        except PageError:
            return []
        return [match.node for match in found if isinstance(match, HtmlNode)]

    def scope(self, element: Element) -> HtmlNode:
        if element.mem_id not in self._scopes:
            root = dom.lineage(element)[-1]
            tree = self._trees.setdefault(root.mem_id, Tree(root))
            self._scopes[element.mem_id] = HtmlNode(element, tree)
        return self._scopes[element.mem_id]
