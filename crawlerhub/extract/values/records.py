"""The values of one row by name, each read when it is first needed and then kept."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.nodes import Node

T = TypeVar("T")

MISSING = object()


class Pending(Exception):
    """A value needs an answer that the worker has yet to fetch."""


def for_all(function: Callable[[T], Any], things: Iterable[T]) -> list[Any]:
    """Go on past one that is pending, so that a single round finds all the requests."""
    results, pending = [], False
    for thing in things:
        try:
            results.append(function(thing))
        except Pending:
            pending = True
    if pending:
        raise Pending
    return results


class Record:
    """Reading on demand spares the requests and notes of rows that `where` leaves out."""

    def __init__(
        self,
        fields: Mapping[str, Callable[[Node, Document], Any]],
        node: Node,
        document: Document,
        outer: "Visible | None",
        given: Mapping[str, Any] | None = None,
    ) -> None:
        self.node, self.outer, self.given = node, outer, given or {}
        self.verdict: Any = MISSING  # This is how `where` has judged the row.
        self.places = {name: place for place, name in enumerate(fields)}
        self._fields, self._document = fields, document
        self._read: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._read:
            self._read[name] = Pending
            with self.in_view(before=name):
                self._read[name] = self._fields[name](self.node, self._document)
        if self._read[name] is Pending:
            raise Pending
        return self._read[name]

    def all(self) -> dict[str, Any]:
        return dict(zip(self._fields, for_all(self.__getitem__, self._fields), strict=True))

    @contextmanager
    def in_view(self, before: str | None = None) -> Iterator[None]:
        """Let expressions see these fields: all of them, or those above one."""
        reading = self._document.reading
        earlier = reading.visible
        reading.visible = Visible(self, len(self.places) if before is None else self.places[before])
        try:
            yield
        finally:
            reading.visible = earlier


class Visible(NamedTuple):
    record: Record
    above: int  # So many of its fields are seen.

    def find(self, name: str) -> Any:
        """The innermost field of that name, or MISSING."""
        record = self.record
        if record.places.get(name, self.above) < self.above:
            return record[name]
        if name in record.given:
            return record.given[name]
        return record.outer.find(name) if record.outer else MISSING
