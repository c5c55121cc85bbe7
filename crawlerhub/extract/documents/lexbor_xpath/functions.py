"""The XPath functions that rules commonly call."""

import math
import operator
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from crawlerhub.extract.documents.lexbor_xpath.scalars import SPACE
from crawlerhub.extract.documents.lexbor_xpath.values import Compiled, Evaluate, Kind, Place
from crawlerhub.extract.documents.lexbor_xpath.walk import Attribute, Item, NeedsLxml, Walk
from crawlerhub.extract.documents.xml_text import legal_name

_CONTEXT_NODE = Compiled("nodes", lambda node, walk, place: [node])
_SPACES = re.compile(f"[{SPACE}]+")
_OF_CONTEXT_NODE = {"local-name", "name", "normalize-space", "number", "string", "string-length"}


def call(name: str, arguments: list[Compiled]) -> Compiled:
    if not arguments and name in _OF_CONTEXT_NODE:
        arguments = [_CONTEXT_NODE]
    match name, arguments:
        case "position", []:
            return Compiled("number", lambda node, walk, place: float(place[0]))
        case "last", []:
            return Compiled("number", lambda node, walk, place: float(place[1]))
        case "string" | "number" | "boolean" as kind, [argument]:
            return Compiled(kind, argument.to(kind))
        case "concat", [_, _, *_]:
            return Compiled("string", _applied(_concat, [one.to("string") for one in arguments]))
        case "has-class", [_, *_] if all(one.kind == "string" for one in arguments):
            return Compiled("boolean", _has_class([one.evaluate for one in arguments]))
    if (name, len(arguments)) not in _FUNCTIONS:
        raise NeedsLxml
    result, function, kinds = _FUNCTIONS[name, len(arguments)]
    apply = _applied(function, list(map(Compiled.to, arguments, kinds)))
    if result == "string":  # Nested calls go over the same text again and again.
        return Compiled(result, lambda node, walk, place: walk.read(apply(node, walk, place)))
    return Compiled(result, apply)


def _applied(function: Callable[..., Any], arguments: list[Evaluate]) -> Evaluate:
    match arguments:  # The common cases are much quicker without a list.
        case [a]:
            return lambda node, walk, place: function(a(node, walk, place))
        case [a, b]:
            return lambda node, walk, place: function(a(node, walk, place), b(node, walk, place))
    return lambda node, walk, place: function(*[one(node, walk, place) for one in arguments])


def _has_class(names: list[Evaluate]) -> Evaluate:
    def evaluate(node: Item, walk: Walk, place: Place) -> bool:
        if not node.is_element_node:
            raise NeedsLxml
        if (classes := walk.attribute(node, "class")) is None:
            return False
        classes = _SPACES.sub(" ", f" {classes} ")
        return all(f" {name(node, walk, place)} " in classes for name in names)

    return evaluate


def _concat(*texts: str) -> str:
    return "".join(texts)


def _count(nodes: Iterable[Item]) -> float:
    return float(len(nodes if isinstance(nodes, list) else list(nodes)))


def _name(nodes: Iterable[Item]) -> str:
    """The first node's name. HTML has no namespaces, so a prefix is part of the local name too."""
    node = next(iter(nodes), None)
    if isinstance(node, Attribute):
        return node.name
    return legal_name(node.tag) if node is not None and node.is_element_node else ""


def _normalize_space(text: str) -> str:
    # The only white space in ASCII that Python knows and XPath does not has been replaced.
    return " ".join(text.split()) if text.isascii() else _SPACES.sub(" ", text).strip(" ")


def _substring(text: str, start: float, length: float = 2.0**31) -> str:
    if not math.isfinite(start + length):
        raise NeedsLxml
    first = math.floor(start + 0.5) - 1
    return text[max(first, 0) : max(first + math.floor(length + 0.5), 0)]


def _before(text: str, mark: str) -> str:
    return text[: max(text.find(mark), 0)]


def _after(text: str, mark: str) -> str:
    return text.partition(mark)[2] if mark else text


def _translate(text: str, old: str, new: str) -> str:
    return text.translate(_translation(old, new))


@lru_cache(maxsize=64)
def _translation(old: str, new: str) -> dict[int, str]:
    # Of a character that is listed twice, the first place counts.
    return {ord(old[place]): new[place : place + 1] for place in reversed(range(len(old)))}


_SIGNATURES: list[tuple[str, Kind, Callable[..., Any], tuple[Kind, ...]]] = [
    ("true", "boolean", lambda: True, ()),
    ("false", "boolean", lambda: False, ()),
    ("not", "boolean", operator.not_, ("boolean",)),
    ("count", "number", _count, ("nodes",)),
    ("name", "string", _name, ("nodes",)),
    ("local-name", "string", _name, ("nodes",)),
    ("contains", "boolean", operator.contains, ("string", "string")),
    ("starts-with", "boolean", str.startswith, ("string", "string")),
    ("normalize-space", "string", _normalize_space, ("string",)),
    ("string-length", "number", lambda text: float(len(text)), ("string",)),
    ("substring", "string", _substring, ("string", "number")),
    ("substring", "string", _substring, ("string", "number", "number")),
    ("substring-before", "string", _before, ("string", "string")),
    ("substring-after", "string", _after, ("string", "string")),
    ("translate", "string", _translate, ("string", "string", "string")),
]
_FUNCTIONS = {(name, len(kinds)): (kind, run, kinds) for name, kind, run, kinds in _SIGNATURES}
