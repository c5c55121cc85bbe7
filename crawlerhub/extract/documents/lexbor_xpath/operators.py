"""XPath's operators."""

import math
import operator
from collections.abc import Callable
from itertools import chain
from typing import Any

from crawlerhub.extract.documents.lexbor_xpath.order import in_document_order
from crawlerhub.extract.documents.lexbor_xpath.scalars import parse_number
from crawlerhub.extract.documents.lexbor_xpath.values import Compiled, Evaluate, Kind, Place
from crawlerhub.extract.documents.lexbor_xpath.walk import Item, NeedsLxml, Walk

_Operation = Callable[[Any, Any], Any]

_COMPARISONS: dict[str, _Operation] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, _Operation] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "div": operator.truediv,
    "mod": math.fmod,
}
OPERATORS = {"and", "or", "|", *_COMPARISONS, *_ARITHMETIC}


def operation(name: str, left: Compiled, right: Compiled) -> Compiled:
    if name in _COMPARISONS:
        return Compiled("boolean", _comparison(name, left, right))
    if name in _ARITHMETIC:
        return Compiled("number", _sum(_ARITHMETIC[name], left.to("number"), right.to("number")))
    if name == "|":
        return Compiled("nodes", _union(left.to("nodes"), right.to("nodes")))
    a, b = left.to("boolean"), right.to("boolean")
    if name == "and":
        return Compiled("boolean", lambda n, walk, at: a(n, walk, at) and b(n, walk, at))
    return Compiled("boolean", lambda n, walk, at: a(n, walk, at) or b(n, walk, at))


def _union(left: Evaluate, right: Evaluate) -> Evaluate:
    def evaluate(node: Item, walk: Walk, place: Place) -> list[Item]:
        nodes = chain(left(node, walk, place), right(node, walk, place))
        return in_document_order(nodes, walk)

    return evaluate


def _sum(compute: _Operation, left: Evaluate, right: Evaluate) -> Evaluate:
    def evaluate(node: Item, walk: Walk, place: Place) -> Any:
        try:
            return compute(left(node, walk, place), right(node, walk, place))
        except (ZeroDivisionError, ValueError):  # XPath gives an infinity or NaN instead.
            raise NeedsLxml from None

    return evaluate


def _comparison(name: str, left: Compiled, right: Compiled) -> Evaluate:
    compare, kinds = _COMPARISONS[name], {left.kind, right.kind}
    is_equality = name in ("=", "!=")
    kind: Kind = "string" if is_equality and "number" not in kinds else "number"
    if "boolean" in kinds and (is_equality or "nodes" in kinds):
        kind = "boolean"
    elif kinds == {"nodes"}:
        raise NeedsLxml
    elif left.kind == "nodes":
        return _any_node(compare, left.evaluate, right.to(kind), kind)
    elif right.kind == "nodes":
        return _any_node(lambda a, b: compare(b, a), right.evaluate, left.to(kind), kind)
    a, b = left.to(kind), right.to(kind)
    return lambda node, walk, place: compare(a(node, walk, place), b(node, walk, place))


def _any_node(compare: _Operation, nodes: Evaluate, other: Evaluate, kind: Kind) -> Evaluate:
    convert = parse_number if kind == "number" else str

    def evaluate(node: Item, walk: Walk, place: Place) -> bool:
        value = other(node, walk, place)
        for one in nodes(node, walk, place):  # noqa: SIM110, since `any` is slower.
            if compare(convert(walk.text(one)), value):
                return True
        return False

    return evaluate
