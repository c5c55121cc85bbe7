"""Finds a page's objects by schema.org type, whether in JSON-LD, microdata or RDFa."""

from collections import deque
from functools import cached_property
from operator import itemgetter
from typing import Any

from crawlerhub.extract.base import limits
from crawlerhub.extract.documents.base_url import Base
from crawlerhub.extract.documents.data.node import DataNode, as_html
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.html import HtmlNode, Tree
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.documents.structured.annotations import Microdata, Object, Rdfa
from crawlerhub.extract.documents.structured.jsonld import SCRIPTS, read_pushed, read_script
from crawlerhub.extract.documents.structured.schema_types import (
    property_name,
    type_name,
    with_subtypes,
)

Placed = list[tuple[int, Object]]  # Each object comes with the number of objects around it.

_REFERENCE_KEYS = frozenset({"@id", "@type"})


def find_structured(scope: Node, type_: str, document: Document) -> list[Object]:
    """The objects of a type or a subtype, at any depth, the outermost first."""
    if isinstance(scope, DataNode) and not isinstance(scope.value, str):
        placed = _objects_in(scope.value, document)
        return _Search(_Graph(placed, document.base), document).of_type(placed, type_)
    element = as_html(scope)
    if element.tree.structured is None:
        element.tree.structured = _PageObjects(element.tree, document)
    page: _PageObjects = element.tree.structured
    return page.find(element, type_, document)


class _PageObjects:
    """All the objects of a page. It is read whole, since a row may refer to what is outside it."""

    def __init__(self, tree: Tree, document: Document) -> None:
        written = {
            node.mem_id: read_script(HtmlNode(node, tree).content(), document)
            for node in tree.root.css(SCRIPTS)
        }
        scripts = {key: _objects_in(data, document) for key, data in written.items()}
        is_page = isinstance(document.root, HtmlNode) and document.root.tree is tree
        pushed = read_pushed(list(written.values()), document) if is_page else []
        self._pushed = _objects_in(pushed, document)
        # Each syntax that the page uses has CSS for its elements, and the objects of each element.
        self._syntaxes = {SCRIPTS: scripts} if scripts else {}
        for syntax in (Microdata(tree, document), Rdfa(tree, document)):
            if syntax.objects:
                self._syntaxes[syntax.starts] = {
                    key: [(syntax.depths[key], object_)] for key, object_ in syntax.objects.items()
                }
        every = [o for syntax in self._syntaxes.values() for some in syntax.values() for o in some]
        self._graph = _Graph(every + self._pushed, document.base)
        self._found: dict[tuple[int, str], list[Object]] = {}

    def find(self, scope: HtmlNode, type_: str, document: Document) -> list[Object]:
        key = scope.node.mem_id, type_
        if key not in self._found:
            placed = [
                one
                for css, objects in self._syntaxes.items()
                for node in scope.node.css(css)
                for one in objects[node.mem_id]
            ]
            search = _Search(self._graph, document)
            self._found[key] = search.of_type(placed, type_)
            if self._pushed and scope is document.root:
                self._found[key] += search.of_type(self._pushed, type_)
        return list(self._found[key])


class _Graph:
    """Objects that may refer to each other by `@id`.

    It keeps no document, since that cycle would hold a parsed page until the next collection.
    """

    def __init__(self, placed: Placed, base: Base) -> None:
        self._placed, self._base = placed, base
        self.allowance = limits.REFERRED_VALUES  # References may repeat this many more values.

    @cached_property
    def definitions(self) -> dict[str, Object]:
        """The object that each id names. Where several have one id, it is the fullest."""
        placed = (o for _, o in reversed(self._placed) if not (_is_reference(o) or "@value" in o))
        objects = sorted(placed, key=len)
        return {id_: object_ for object_ in objects if (id_ := self.id_of(object_))}

    def id_of(self, object_: Object) -> str:
        id_ = object_.get("@id")
        if not isinstance(id_, str):
            return ""
        return (self._base.resolve(id_) or id_) if id_.startswith(("#", "/")) else id_


class _Search:
    """Finds objects of a graph, and gives copies that hold what they refer to."""

    def __init__(self, graph: _Graph, document: Document) -> None:
        self._graph, self._document = graph, document
        self._copied = 0
        # Each is a reference in a copy, the ids of the objects around it, and the number of
        # references that were followed to reach it.
        self._waiting: deque[tuple[Object, tuple[str, ...], int]] = deque()

    def of_type(self, placed: Placed, type_: str) -> list[Object]:
        wanted, graph = with_subtypes(type_), self._graph
        found = [
            self._copy(object_, (), 0)
            for _, object_ in sorted(placed, key=itemgetter(0))
            if any(name.lower() in wanted for name in _types(object_))
            and not (_is_reference(object_) and graph.id_of(object_) in graph.definitions)
        ]
        self._follow_references()
        return found

    def _follow_references(self) -> None:
        """Fill in the references of the copies, the nearest first, as far as the limits allow."""
        graph = self._graph
        while self._waiting:
            reference, around, hops = self._waiting.popleft()
            id_ = graph.id_of(reference)
            if id_ in graph.definitions and id_ not in around and hops < limits.REFERENCE_HOPS:
                if graph.allowance > 0:
                    before = self._copied
                    reference.update(self._copy(graph.definitions[id_], around, hops + 1))
                    graph.allowance -= self._copied - before
                else:
                    self._document.note("structured: too many references to fill in")
            if id_.startswith("_:"):
                del reference["@id"]

    def _copy(self, value: Any, around: tuple[str, ...], hops: int) -> Any:
        """The value with short names, so that every syntax gives one shape."""
        # Text is shared here, but an item repeats it, so long text counts as many values.
        self._copied += 1 + len(value) // 100 if isinstance(value, str) else 1
        if isinstance(value, list):
            return [self._copy(one, around, hops) for one in value]
        if not isinstance(value, dict):
            return value
        self._document.check_time()
        if "@value" in value:
            return self._copy(value["@value"], around, hops)
        id_ = self._graph.id_of(value)
        within = (*around, id_) if id_ else around
        copy = {property_name(key): self._copy(one, within, hops) for key, one in value.items()}
        copy.pop("@context", None)
        if types := _types(value):
            copy["@type"] = types[0] if len(types) == 1 else types
        if _is_reference(value):
            self._waiting.append((copy, around, hops))
        elif id_.startswith("_:"):  # Such an id means nothing outside its page.
            del copy["@id"]
        return copy


def _objects_in(data: Any, document: Document) -> Placed:
    """The objects in JSON-LD that have a type or an id, in the order written."""
    placed, waiting = [], [(0, data)]
    while waiting:
        depth, value = waiting.pop()
        if isinstance(value, dict):
            document.check_time()
            if "@type" in value or "@id" in value:
                placed.append((depth, value))
                depth += 1
            value = [one for key, one in value.items() if key != "@context"]
        if isinstance(value, list):
            waiting += [(depth, one) for one in reversed(value) if isinstance(one, dict | list)]
    return placed


def _types(object_: Object) -> list[str]:
    written = object_.get("@type")
    listed = written if isinstance(written, list) else [written]
    return list(dict.fromkeys(type_name(one) for one in listed if isinstance(one, str)))


def _is_reference(object_: Object) -> bool:
    return isinstance(object_.get("@id"), str) and object_.keys() <= _REFERENCE_KEYS
