"""Runs XPath, and the CSS that lexbor lacks, on lexbor's tree or else on an lxml copy of it."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from selectolax.lexbor import LexborNode

from crawlerhub.extract.base.place import check_lxml_allowed
from crawlerhub.extract.documents.lexbor_xpath import engine
from crawlerhub.extract.documents.lexbor_xpath.walk import NeedsLxml, Walk

if TYPE_CHECKING:
    from crawlerhub.extract.documents.lxml_tree import LxmlTree
    from crawlerhub.extract.selectors.query import Query


class HtmlXPath:
    """The two engines for one tree, which has about so many elements."""

    def __init__(self, root: LexborNode, elements: int) -> None:
        self._root, self._walk = root, Walk(root, elements)

    @cached_property
    def lxml_tree(self) -> LxmlTree:
        from crawlerhub.extract.documents.lxml_tree import LxmlTree

        return LxmlTree(self._root)

    @cached_property
    def dialect(self) -> str:
        probe = self._root.parser.create_node("i")
        probe.attrs["class"] = "A"
        return "quirks" if probe.css_matches(".a") else "html"

    def select(self, query: Query, node: LexborNode, first: bool = False) -> list[Any]:
        """The matches, with elements as lexbor's nodes."""
        xpath = query.text if query.language == "xpath" else _translated(query.text, self.dialect)
        try:
            return engine.select(xpath, node, self._walk, first, query.takes_self)
        except NeedsLxml:
            check_lxml_allowed()  # If it is not, the copy would be wasted.
            return self.lxml_tree.select(query, node, self.dialect)


@lru_cache(maxsize=4096)
def _translated(css: str, dialect: str) -> str:
    from crawlerhub.extract.selectors.css import to_xpath

    return to_xpath(css, dialect)
