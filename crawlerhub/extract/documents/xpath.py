"""Runs XPath and CSS on an lxml tree through parsel, with namespaces optional."""

import re
from functools import lru_cache
from typing import Any, ClassVar

from lxml import etree
from parsel import Selector, SelectorList

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.place import check_lxml_allowed
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.nodes import squeeze, text_match
from crawlerhub.extract.documents.url_text import UrlText, attribute_text
from crawlerhub.extract.selectors.css import to_xpath
from crawlerhub.extract.selectors.query import Query

_EXSLT = {"re": "http://exslt.org/regular-expressions", "set": "http://exslt.org/sets"}
_NAME = r"[^\W\d][\w.-]*"
_TOKEN = re.compile(
    rf"""(?P<literal>"[^"]*"|'[^']*'|\d+\.?\d*|\.\d+)
       | (?P<call>{_NAME}(?::{_NAME})?(?=\s*(?:\(|::)))
       | (?P<name>{_NAME}(?::(?:{_NAME}|\*))?|\*)
       | \S""",
    re.VERBOSE,
)


class ElementSelector(Selector):
    """A parsel selector whose text matches know the element that they come from."""

    __slots__ = ()

    # An attribute, a script's text and other text are each trimmed in their own way, and only
    # lxml's "smart strings" tell them apart.
    _lxml_smart_strings = True
    # These two make a short query cheaper. lxml registers the EXSLT functions anew for every query
    # that has their namespaces, and parsel's own list class is a slow alias.
    _default_namespaces: ClassVar[dict[str, str]] = {}  # type: ignore[misc]
    selectorlist_cls = SelectorList


def evaluate(query: Query, scope: ElementSelector, dialect: str, based: bool = False) -> list[Any]:
    """The matches below an element: elements as selectors, and all else as plain values.

    The dialect is html, quirks, xml or loose-xml. `based` says that the document uses xml:base.
    """
    check_lxml_allowed()
    try:
        found = scope.xpath(*_as_xpath(query.text, query.language, dialect))
    except ValueError as error:
        if not isinstance(error.__context__, etree.XPathError):
            raise
        # parsel's message quotes the rewritten expression, which the rule's author never saw.
        raise PageError(f"bad XPath: {error.__context__} in {query.text}") from None
    if (
        not query.takes_self and len(found) > 1
    ):  # The element itself matches only where no other does.
        others = _matches([match for match in found if _owner(match.root) is not scope.root], based)
        if others:
            return others
    return _matches(found, based)


def bases_of(element: Any) -> tuple[str, ...]:
    """The values of xml:base that apply to an element, the outermost first."""
    bases = tuple(element.xpath("ancestor-or-self::*/@xml:base", smart_strings=False))
    if len(bases) > limits.XML_BASES:
        raise PageError(f"nested too deep: more than {limits.XML_BASES} levels of xml:base")
    return bases


def under_base(text: str, element: Any) -> str:
    """Text of this element, which as a URL is relative to the element's xml:base."""
    bases = () if element is None else bases_of(element)
    return UrlText.of(text, getattr(text, "target", text), bases) if bases else text


def _matches(found: list[ElementSelector], based: bool) -> list[Any]:
    values: list[Any] = []
    for match in found:
        node = match.root
        if type(getattr(node, "tag", None)) is str:  # A comment has a tag too, but not as text.
            values.append(match)
        elif (value := _value(node)) is not None:
            values.append(
                under_base(value, _owner(node)) if based and isinstance(node, str) else value
            )
    return values


def _owner(node: Any) -> Any:
    """The element that a node is, or whose text or attribute it is."""
    if not isinstance(node, str):
        return node
    parent = node.getparent()  # type: ignore[attr-defined]
    return parent.getparent() if node.is_tail else parent  # type: ignore[attr-defined]


def _value(node: Any) -> Any:
    """The value of a result that is not an element. White space between tags gives None."""
    if isinstance(node, str):
        return _text(node)
    if etree.iselement(node):  # It is a comment or a processing instruction.
        return squeeze(node.text or "")
    if isinstance(node, tuple):  # A namespace node is a prefix and a URI.
        return node[1]
    return int(node) if isinstance(node, float) and node.is_integer() else node


def _text(node: Any) -> str | None:
    if node.is_attribute:
        return attribute_text(node.attrname, node)
    parent = node.getparent()
    if parent is None:  # A function such as concat() has made it, so its spaces are meant.
        return str(node)
    owner = parent.getparent() if node.is_tail else parent
    return text_match(node, getattr(owner, "tag", None)) or None


@lru_cache(maxsize=4096)
def _as_xpath(text: str, language: str, dialect: str) -> tuple[str, dict[str, str] | None]:
    """The expression that parsel runs for a selector, and the namespaces that it needs."""
    xpath = _without_namespaces(text if language == "xpath" else to_xpath(text, dialect), dialect)
    return xpath, {name: uri for name, uri in _EXSLT.items() if f"{name}:" in xpath} or None


def _without_namespaces(xpath: str, dialect: str) -> str:
    """The XPath with its names compared as they are written, whatever their namespace."""
    after_operand = False

    def replace(token: re.Match[str]) -> str:
        nonlocal after_operand
        text = token[0]
        if token.lastgroup != "name":
            after_operand = token.lastgroup == "literal" or text in (")", "]", ".")
            return text
        after_operand = not after_operand  # A name that follows an operand is an operator.
        return _name_test(text, dialect) if after_operand and text != "*" else text

    return _TOKEN.sub(replace, xpath)


def _name_test(name: str, dialect: str) -> str:
    prefix, _, local = name.rpartition(":")
    if local == "*":
        return f"*[starts-with(name(), '{prefix}:')]"
    if dialect == "loose-xml":
        return f"*[local-name()='{local}']"
    return f"*[name()='{name}']" if prefix or dialect == "xml" else name
