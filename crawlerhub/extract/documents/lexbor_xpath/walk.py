"""lexbor's tree as XPath sees it, and the budget of steps that Python may take on it."""

from collections.abc import Iterable, Iterator
from itertools import chain
from random import Random
from typing import Any, NoReturn, TypeAlias

from selectolax.lexbor import LexborNode

from crawlerhub.extract.base import limits
from crawlerhub.extract.documents.xml_text import legal_text

# This is a LexborNode, an Attribute or a Root. Each has a `tag`, and a `mem_id` that identifies it.
# Nodes are never compared with `==`, for which lexbor compares their markup.
Item: TypeAlias = Any

_CHARACTERS_PER_STEP = 50
_ELEMENTS_PER_STEP = 16  # lexbor passes this many elements in the time of one step in Python.
_chance = Random(0).random


class NeedsLxml(Exception):
    """The expression is left to the lxml copy: it is unusual, wrong, or too much work here."""


class Attribute:
    __slots__ = ("mem_id", "name", "parent", "value")
    tag, is_element_node = "-attribute", False

    def __init__(self, parent: LexborNode, name: str, value: str) -> None:
        self.parent, self.name, self.value = parent, name, value
        self.mem_id = parent.mem_id, name

    def __getattr__(self, name: str) -> NoReturn:
        """libxml2 has its own ideas of what lies in and beside an attribute."""
        raise NeedsLxml


class Root:
    """The node `/`. Its one child is the tree's top element, which may be a copy of a row."""

    tag, is_element_node, mem_id = "-document", False, 0
    parent = next = prev = None

    def __init__(self, top: LexborNode) -> None:
        self._top = top
        self.css, self.text_lexbor = top.css, top.text_lexbor

    def iter(self, include_text: bool) -> Iterable[Item]:
        return [self._top]

    def traverse(self, include_text: bool) -> Iterable[Item]:
        return chain([self], self._top.traverse(include_text))


class Walk:
    """What all the queries on one tree share.

    They may take about as long as it takes to copy the tree for lxml, which then runs the rest. So
    no page costs much more than it would with lxml alone, and no query holds off the time limit.
    """

    def __init__(self, top: LexborNode, elements: int) -> None:
        self.root, self.top_id = Root(top), top.mem_id
        self.steps = elements * limits.XPATH_STEPS_PER_ELEMENT
        # An absolute path gives the same nodes in every row, so they are kept.
        self.absolute: dict[object, list[Item]] = {}

    def begin_query(self) -> None:
        if self.steps < 0:
            raise NeedsLxml
        self.steps += limits.XPATH_STEPS_PER_QUERY
        if self.steps > limits.XPATH_STEPS:
            self.steps = limits.XPATH_STEPS

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise NeedsLxml

    def counted(self, nodes: Iterable[Item], tag: str = "") -> Iterator[Item]:
        """The nodes, or those with the tag, at the price of a step for each that is passed."""
        for node in nodes:
            self.steps -= 1
            if self.steps < 0:
                raise NeedsLxml
            if not tag or node.tag == tag:
                yield node

    def parent(self, node: Item) -> Item:
        return self.root if node.mem_id == self.top_id else node.parent

    def search(self, node: Item, css: str) -> list[LexborNode]:
        """The matches in document order, of which the node itself may be one."""
        self._pay_for_descendants(node)
        found: list[LexborNode] = node.css(css)
        self.spend(8 + len(found))  # lexbor parses the selector each time.
        return found

    def attribute(self, node: Item, name: str) -> str | None:
        if not node.is_element_node:
            return None
        attributes = node.attrs
        names = [*attributes]  # lexbor looks names up in either case, but lists them as they are.
        self.steps -= len(names) // 4
        return self.read(attributes[name] or "") if name in names else None

    def text(self, node: Item) -> str:
        """The node's string value."""
        tag = node.tag
        if tag == "-text":
            return self.read(node.text_content or "")
        if tag == "-attribute":
            return self.read(node.value)
        if tag == "-comment":
            return self.read(node.comment_content or "")
        self._pay_for_descendants(node)
        return self.read(node.text_lexbor())

    def read(self, text: str) -> str:
        """The text as XPath sees it, at a price that grows with its length."""
        self.spend(1 + len(text) // _CHARACTERS_PER_STEP)
        return text if text.isprintable() else legal_text(text)

    def _pay_for_descendants(self, node: Item) -> None:
        # Counting them takes longer than the work that is paid for, so only a sample is counted.
        # Chance thus has a say in which engine runs a query, but none in its matches.
        if _chance() * _ELEMENTS_PER_STEP < 1:
            self.spend(len(node.css("*")))
