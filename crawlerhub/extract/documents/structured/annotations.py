"""Reads the objects that a page describes in its attributes, as microdata or RDFa."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborNode

from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.html import HtmlNode, Tree
from crawlerhub.extract.documents.structured.schema_types import property_name

Object = dict[str, Any]

_MEDIA = ("audio", "embed", "iframe", "img", "source", "track", "video")
_URLS = dict.fromkeys(_MEDIA, "src") | {"a": "href", "area": "href", "link": "href"}
_URLS["object"] = "data"
_VALUES = {"time": "datetime", "data": "value", "meter": "value", "input": "value"}
_PREFIX = re.compile(r"(?<!\S)(\S+):\s+(\S+)")


class Syntax(ABC):
    """The objects of one syntax. Each starts at an element, and its properties are within it."""

    starts: str  # This CSS matches the elements that start an object.

    def __init__(self, tree: Tree, document: Document) -> None:
        self._tree, self._document = tree, document
        self._elements = tree.root.css(self.starts)
        # These are by the id of the element that starts each, in page order.
        self.objects = {node.mem_id: self._new(node) for node in self._elements}
        self._holders: dict[int, int | None] = {key: key for key in self.objects}
        # These count the objects that stand around each.
        self.depths: dict[int | None, int] = {None: -1}
        for node in self._elements:
            self.depths[node.mem_id] = self.depths[self._holder(node)] + 1
        if self.objects:
            self._fill()

    @abstractmethod
    def _new(self, node: LexborNode) -> Object:
        """The object that an element starts, with its type and its id."""

    @abstractmethod
    def _fill(self) -> None:
        """Give the objects their properties."""

    def _holder(self, node: LexborNode) -> int | None:
        """The id of the nearest element above this one that starts an object."""
        passed, above = [], node.parent
        while above is not None and above.mem_id not in self._holders:
            passed.append(above.mem_id)
            above = above.parent
        holder = None if above is None else self._holders[above.mem_id]
        self._holders.update(dict.fromkeys(passed, holder))
        return holder

    def _plain_value(self, node: LexborNode) -> str:
        element, tag = HtmlNode(node, self._tree), node.tag or ""
        # Microdata allows `content` only on meta, but sites put it on any element.
        if (content := element.attr("content")) is not None:
            return content
        if tag in _URLS and (url := element.attr(_URLS[tag])) is not None:
            return self._absolute(url)
        if tag in _VALUES and (value := element.attr(_VALUES[tag])) is not None:
            return value
        return element.content()

    def _absolute(self, url: str) -> str:
        return url and (self._document.base.resolve(url) or url)

    def _object(self, types: list[str], id_: str | None) -> Object:
        named: Object = {"@type": types[0] if len(types) == 1 else types} if types else {}
        return named | {"@id": self._absolute(id_.strip())} if id_ else named

    def _add(self, object_: Object, names: list[str], value: Any) -> None:
        self._document.check_time()
        for name in dict.fromkeys(names):
            if name.startswith("@"):
                continue
            if name not in object_:
                object_[name] = value
            elif isinstance(object_[name], list):
                object_[name].append(value)
            else:
                object_[name] = [object_[name], value]


class Microdata(Syntax):
    starts = "[itemscope]"

    def _new(self, node: LexborNode) -> Object:
        return self._object(_words(node, "itemtype"), node.attrs.get("itemid"))

    def _fill(self) -> None:
        borrowers: dict[int, dict[int, None]] = {}
        for item in self._elements:
            for node in self._borrowed(item):
                borrowers.setdefault(node.mem_id, {})[item.mem_id] = None
        for node in self._tree.root.css("[itemprop]"):
            holder, others = self._holder(node), borrowers.get(node.mem_id, {})
            if holder is None and not others:
                continue
            names = [property_name(name) for name in _words(node, "itemprop")]
            nested = self.objects.get(node.mem_id)
            value = self._plain_value(node) if nested is None else nested
            if holder is not None:
                self._add(self.objects[holder], names, value)
            if nested is not None and others:
                value = _reference(nested, node)
            for other in others.keys() - {holder, node.mem_id}:
                self._add(self.objects[other], names, value)

    def _borrowed(self, item: LexborNode) -> Iterator[LexborNode]:
        """The properties elsewhere on the page that an item takes by `itemref`."""
        for id_ in _words(item, "itemref"):
            self._document.check_time()
            if (named := self._by_id.get(id_)) is not None:
                holder = self._holder(named)
                yield from (n for n in named.css("[itemprop]") if self._holder(n) == holder)

    @cached_property
    def _by_id(self) -> dict[str | None, LexborNode]:
        return {node.id: node for node in reversed(self._tree.root.css("[id]"))}


class Rdfa(Syntax):
    """RDFa Lite, and the `about` and `content` of full RDFa."""

    starts = ":is([typeof], [about], [resource]:not([property]))"

    def _new(self, node: LexborNode) -> Object:
        ids = (node.attrs.get(name) for name in ("about", "resource", "href", "src"))
        return self._object(_words(node, "typeof"), next(filter(None, ids), None))

    def _fill(self) -> None:
        typed = {o["@id"]: o for o in self.objects.values() if "@id" in o and "@type" in o}
        for node in self._tree.root.css("[property]"):
            own, attributes = self.objects.get(node.mem_id), node.attrs
            # With `about` or `content`, an element describes the object that it starts.
            if own is not None and ("about" in attributes or "content" in attributes):
                subject, own = own, None
            elif (holder := self._holder(node)) is not None:
                subject = self.objects[holder]
            else:
                continue
            value: Any = own
            if own is None and (resource := attributes.get("resource")):
                url = self._absolute(resource.strip())
                value = {"@id": url} if url in typed else url
            elif own is None:
                value = self._plain_value(node)
            # An element with an id and no type adds to the object that has this id.
            if "@type" not in subject and subject.get("@id") in typed:
                subject = typed[subject["@id"]]
                value = value if own is None else _reference(own, node)
            self._add(subject, [self._name(n, subject) for n in _words(node, "property")], value)

    def _name(self, written: str, subject: Object) -> str:
        """A property's name, without its prefix if that is schema.org's or the subject's own."""
        prefix, _, rest = written.partition(":")
        if rest and str(subject.get("@type")).startswith(f"{prefix}:") and "/" not in rest:
            return rest
        if prefix in self._prefixes and property_name(self._prefixes[prefix] + rest) == rest:
            return rest
        return property_name(written)

    @cached_property
    def _prefixes(self) -> dict[str, str]:
        lists = (node.attrs.get("prefix") or "" for node in self._tree.root.css("[prefix]"))
        return dict(_PREFIX.findall(" ".join(lists)))


def _reference(object_: Object, node: LexborNode) -> Object:
    """What stands for an object from elsewhere on the page, since nesting it could make a cycle."""
    return {"@id": object_.setdefault("@id", f"_:element{node.mem_id}")}


def _words(node: LexborNode, attribute: str) -> list[str]:
    return (node.attrs.get(attribute) or "").split()
