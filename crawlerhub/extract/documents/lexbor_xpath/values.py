"""Compiled expressions, and the conversions between their four types."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from crawlerhub.extract.documents.lexbor_xpath.scalars import format_number, parse_number
from crawlerhub.extract.documents.lexbor_xpath.walk import Item, NeedsLxml, Walk

Kind = Literal["nodes", "string", "number", "boolean"]
Place = tuple[int, int]  # These are the values of position() and last().
Evaluate = Callable[[Item, Walk, Place], Any]

NOWHERE = (0, 0)  # This is the place for an expression that does not ask for one.


class Compiled(NamedTuple):
    """Nodes come as an iterable in document order, which may find them only as they are taken."""

    kind: Kind
    evaluate: Evaluate

    def to(self, kind: Kind) -> Evaluate:
        if kind == self.kind:
            return self.evaluate
        if kind == "nodes":
            raise NeedsLxml
        if self.kind != "nodes":
            convert, evaluate = _CONVERSIONS[self.kind, kind], self.evaluate
            return lambda node, walk, place: convert(evaluate(node, walk, place))
        if kind == "boolean":
            return _exists(self.evaluate)
        return Compiled("string", _first_text(self.evaluate)).to(kind)


def _exists(nodes: Evaluate) -> Evaluate:
    return lambda node, walk, place: next(iter(nodes(node, walk, place)), None) is not None


def _first_text(nodes: Evaluate) -> Evaluate:
    def evaluate(node: Item, walk: Walk, place: Place) -> str:
        for first in nodes(node, walk, place):
            return walk.text(first)
        return ""

    return evaluate


_CONVERSIONS: dict[tuple[Kind, Kind], Callable[[Any], Any]] = {
    ("string", "number"): parse_number,
    ("string", "boolean"): bool,
    ("number", "string"): format_number,
    ("number", "boolean"): lambda number: abs(number) > 0,  # NaN is false.
    ("boolean", "string"): lambda truth: "true" if truth else "false",
    ("boolean", "number"): float,
}
