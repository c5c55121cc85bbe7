"""XPath and CSS on an lxml tree, with namespaces optional."""

import re
from functools import lru_cache
from typing import Any

from lxml import etree

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.html import text_match
from crawlerhub.extract.documents.nodes import squeeze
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


def evaluate(query: Query, element: Any, dialect: str) -> list[Any]:
    """The matches below an element. The dialect is html, quirks, xml or loose-xml."""
    try:
        found = _compile(query.text, query.language, dialect)(element)
    except etree.XPathError as error:
        raise PageError(f"bad XPath: {error} in {query.text}") from None
    if not isinstance(found, list):
        return [int(found) if isinstance(found, float) and found.is_integer() else found]
    if not query.takes_self:  # the element itself matches only where no other does
        others = _matches([match for match in found if _owner(match) is not element])
        if others:
            return others
    return _matches(found)


def _matches(found: list[Any]) -> list[Any]:
    return [match for match in map(_plain, found) if match is not None]


def _owner(match: Any) -> Any:
    """The element that a match is, or is the text or an attribute of."""
    if not isinstance(match, str):
        return match
    parent = match.getparent()  # type: ignore[attr-defined]
    return parent.getparent() if match.is_tail else parent  # type: ignore[attr-defined]


def _plain(match: Any) -> Any:
    """An element as it is, and any other node as text. White space between tags is no match."""
    if isinstance(match, tuple):  # a namespace's prefix and name
        return match[1]
    if not isinstance(match, str):
        return match if isinstance(match.tag, str) else squeeze(match.text or "")
    if match.is_attribute:  # type: ignore[attr-defined]
        return match.strip()
    return text_match(match, getattr(_owner(match), "tag", None)) or None


@lru_cache(maxsize=4096)
def _compile(text: str, language: str, dialect: str) -> Any:
    if language != "xpath":
        from crawlerhub.extract.selectors.css import to_xpath

        text = to_xpath(text, dialect)
    if "has-class" in text:
        import parsel  # noqa: F401  (it registers the function)
    return etree.XPath(_free_names(text, dialect), namespaces=_EXSLT)


def _free_names(xpath: str, dialect: str) -> str:
    """The expression with its names compared as they are written, whatever their namespace."""
    after_operand = False

    def replace(token: re.Match[str]) -> str:
        nonlocal after_operand
        text = token[0]
        if token.lastgroup != "name":
            after_operand = token.lastgroup == "literal" or text in (")", "]", ".")
            return text
        after_operand = not after_operand  # a name that follows an operand is an operator
        return _name_test(text, dialect) if after_operand and text != "*" else text

    return _TOKEN.sub(replace, xpath)


def _name_test(name: str, dialect: str) -> str:
    prefix, _, local = name.rpartition(":")
    if local == "*":
        return f"*[starts-with(name(), '{prefix}:')]"
    if dialect == "loose-xml":
        return f"*[local-name()='{local}']"
    return f"*[name()='{name}']" if prefix or dialect == "xml" else name
