"""The interface through which selectors read every kind of document."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any

from crawlerhub.extract.selectors.query import Query

SOURCE_TAGS = frozenset({"script", "style"})  # Their text is code, in which white space matters.


class Node:
    """A page, a row or a match.

    It does not derive from ABC, whose `isinstance` is slow, and is asked of every match.
    """

    __slots__ = ()

    @abstractmethod
    def select(self, query: Query, first: bool = False) -> list[Any]:
        """The matches in order: elements as nodes, all else as plain values.

        With `first`, the list may end after one match.
        """

    @abstractmethod
    def content(self) -> Any:
        """The text without scripts and styles or, in JSON and CSV, the value with its type."""

    @abstractmethod
    def source(self) -> str:
        """The node as markup, or as JSON."""

    @abstractmethod
    def attr(self, name: str) -> Any:
        """An attribute's value, or None."""

    @abstractmethod
    def without(self, query: Query) -> Node:
        """A copy that lacks the matching elements."""

    def visible(self) -> Node:
        """A copy that lacks the hidden descendants, or the node itself if it has none."""
        return self

    def edged_text(self) -> Any:
        """What `as` reads: the text that is not hidden, if any, with the edges of its elements."""
        return self.content()

    def bases(self) -> tuple[str, ...]:
        """The values of xml:base that apply to it, the outermost first."""
        return ()

    def markup(self) -> str:
        """The HTML that the node is or holds."""
        return self.source()


def distinct(nodes: Iterable[Any]) -> list[Any]:
    """Each of lexbor's nodes once, in the place where it first stands."""
    return list({node.mem_id: node for node in nodes}.values())


def squeeze(text: str) -> str:
    """The text with each run of white space as one space, and none at its ends."""
    return " ".join(text.split())


def text_match(text: str, parent: str | None) -> str:
    """The value of a selected text node, given the tag of the element that holds it."""
    return text.strip() if parent in SOURCE_TAGS else squeeze(text)
