"""XML documents, such as RSS and Atom feeds."""

from __future__ import annotations

import re
from copy import deepcopy
from html.entities import html5
from typing import Any

from lxml import etree

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.feed_bounds import without_junk
from crawlerhub.extract.documents.html import parse_html
from crawlerhub.extract.documents.nodes import Node, squeeze
from crawlerhub.extract.documents.url_text import attribute_text
from crawlerhub.extract.documents.xpath import ElementSelector, bases_of, evaluate, under_base
from crawlerhub.extract.selectors.query import Query

_AMPERSAND = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:(#\d{1,8}|#x[0-9a-fA-F]{1,8}|\w{1,40});)?", re.S
)
_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:[0-8]|1[124-9]|2\d|3[01]);")
_ROOT = re.compile(r"<[^\W\d][\w:.-]*")
_PREFIX = re.compile(r"[<\s]([a-zA-Z][\w-]{0,30}):\w")
_DECLARED = re.compile(r"xmlns:([\w-]++)\s*=")
# A path, string() and count() give these when they match nothing.
_NOTHING: tuple[list[Any], ...] = ([], [""], [0])
_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_XHTML = "{http://www.w3.org/1999/xhtml}"


def parse_xml(source: str) -> XmlNode:
    """The root element. The usual faults of feeds are fixed, but a cut file is refused."""
    based = "xml:base" in source
    try:
        return XmlNode.of(_parse(source), based)
    except etree.XMLSyntaxError:
        try:
            return XmlNode.of(_parse(_with_faults_fixed(without_junk(source))), based)
        except etree.XMLSyntaxError as error:
            raise PageError(f"not well-formed XML: {error.msg}") from None


def _parse(source: str) -> Any:
    # parsel's own parser recovers from every error, so it would take a cut feed for a whole one.
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", no_network=True, huge_tree=True
    )
    return etree.fromstring(source.lstrip().encode(), parser)


def _with_faults_fixed(source: str) -> str:
    """Fix bare ampersands, HTML's entities, control characters and undeclared prefixes."""
    declared = set(re.findall(r"<!ENTITY\s+(\w+)", source))

    def fix(fault: re.Match[str]) -> str:
        name = fault[1] or ""
        if fault[0][0] == "<" or name[:1] == "#" or name in declared:
            return fault[0]
        if known := html5.get(f"{name};"):
            return "".join(f"&#{ord(character)};" for character in known)
        return f"&amp;{fault[0][1:]}"

    source = _AMPERSAND.sub(fix, _CONTROL.sub(" ", source))
    root = _ROOT.search(source)
    if root is None:
        return source
    opening = source[root.end() : source.find(">", root.end())]
    prefixes = set(_PREFIX.findall(source)) - {"xml", "xmlns", *_DECLARED.findall(opening)}
    added = "".join(f' xmlns:{p}="urn:{p}"' for p in prefixes)
    return source[: root.end()] + added + source[root.end() :]


class XmlNode(Node):
    """An element of an XML document."""

    __slots__ = ("_based", "_selector", "element")

    def __init__(self, selector: ElementSelector, based: bool) -> None:
        """`based` says that the document uses xml:base, which few do."""
        self._selector, self.element, self._based = selector, selector.root, based

    @classmethod
    def of(cls, element: Any, based: bool = False) -> XmlNode:
        return cls(ElementSelector(root=element, type="xml"), based)

    def select(self, query: Query, first: bool = False) -> list[Any]:
        # Names as written come first, so that `link` in a feed is not its `atom:link`.
        found = evaluate(query, self._selector, "xml", self._based)
        if found in _NOTHING:
            found = evaluate(query, self._selector, "loose-xml", self._based)
        return [XmlNode(m, self._based) if isinstance(m, ElementSelector) else m for m in found]

    def content(self) -> str:
        if not len(self.element):
            return self._own(squeeze(self.element.text or ""))
        if any(str(child.tag).startswith(_XHTML) for child in self.element):
            return parse_html(self.source()).content()
        return squeeze(self._selector.xpath("string()").get(""))

    def source(self) -> str:
        return str(self._selector.get())

    def markup(self) -> str:
        if not len(self.element):  # A feed holds its HTML as text.
            return str(self.element.text or "")
        copy = deepcopy(self.element)
        for element in copy.iter(etree.Element):
            element.tag = etree.QName(element).localname
        for element in copy.iter("title", "link"):  # In HTML, these would show nothing.
            element.tag = "p"
        return str(etree.tostring(copy, method="html", encoding="unicode", with_tail=False))

    def attr(self, name: str) -> str | None:
        value = self.element.get(name)
        if value is None:
            local = name.rpartition(":")[2]
            value = next((v for k, v in self.element.items() if k.split("}")[-1] == local), None)
        return None if value is None else self._own(attribute_text(name, value))

    def bases(self) -> tuple[str, ...]:
        return bases_of(self.element) if self._based else ()

    def _own(self, text: str) -> str:
        return under_base(text, self.element) if self._based else text

    def without(self, query: Query) -> XmlNode:
        element = outermost = deepcopy(self.element)
        if self._based and (parent := self.element.getparent()) is not None:
            for base in reversed(bases_of(parent)):  # A copy has no ancestors to give it these.
                holder = etree.Element("copy", {_BASE: base})
                holder.append(outermost)
                outermost = holder
        copy = XmlNode.of(element, self._based)
        for match in copy.select(query):
            if isinstance(match, XmlNode) and match.element is not copy.element:
                match._selector.drop()
        return copy
