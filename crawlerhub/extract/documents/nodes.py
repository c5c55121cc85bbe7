"""The interface that every kind of document gives to its parts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crawlerhub.extract.selectors.query import Query


class Node(ABC):
    """A page, a row or a match."""

    __slots__ = ()

    @abstractmethod
    def select(self, query: Query, first: bool = False) -> list[Any]:
        """The matches in order: elements as nodes, all else as plain values.

        With `first`, the list may end after one match.
        """

    @abstractmethod
    def content(self) -> Any:
        """The text that a reader sees; of data, the value with its type."""

    @abstractmethod
    def source(self) -> str:
        """The node as markup, or as JSON."""

    @abstractmethod
    def attr(self, name: str) -> Any:
        """An attribute's value, or None."""

    @abstractmethod
    def without(self, query: Query) -> Node:
        """A copy that lacks the matching elements."""


def squeeze(text: str) -> str:
    """The text with each run of white space as one space, and none at its ends."""
    return " ".join(text.split())
