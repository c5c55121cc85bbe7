"""Telling the selector languages apart, and whether a selector is valid in one."""

import re
from typing import Literal

_PLAIN_PATH = re.compile(r"[\w-]+(\.[\w-]+)*")
_READER = re.compile(r"::(text|attr\([\w:-]+\))$")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_XPATH_CALLS = {
    *("and", "or", "div", "mod", "comment", "node", "processing-instruction", "text"),
    *("count", "id", "last", "local-name", "name", "namespace-uri", "position", "has-class"),
    *("concat", "contains", "normalize-space", "starts-with", "string", "string-length"),
    *("substring", "substring-after", "substring-before", "translate"),
    *("boolean", "false", "lang", "not", "true", "ceiling", "floor", "number", "round", "sum"),
}
# Most selectors have this simple form, so most rules load without importing a CSS parser.
_NAME = r"[a-zA-Z_][\w-]*"
_STEP = rf"(?:{_NAME}|[.#]{_NAME})(?:[.#]{_NAME})*"
_SIMPLE_CSS = re.compile(rf"{_STEP}(?: (?:[>+~] )?{_STEP})*", re.ASCII)


def language(text: str) -> Literal["css", "xpath"]:
    """The language of a bare string on an HTML or XML page."""
    text = text.strip()
    return "xpath" if text.startswith(("/", "./", "../", "(")) or text in (".", "..") else "css"


def is_plain_path(text: str) -> bool:
    """Whether, on JSON, the text is literal keys joined by dots, and not JMESPath."""
    return _PLAIN_PATH.fullmatch(text) is not None


def css_problem(text: str) -> str | None:
    # Pages are searched by lexbor, or by way of XPath where lexbor lacks a feature.
    if _SIMPLE_CSS.fullmatch(text) or _lexbor_accepts(text):
        return None
    from cssselect import SelectorError
    from parsel.csstranslator import HTMLTranslator

    try:
        # A selector may begin with a combinator, relative to the row.
        HTMLTranslator().css_to_xpath(re.sub(r"(^|,)\s*(?=[>+~])", r"\1*", text))
    except SelectorError as error:
        return str(error)
    except RecursionError:
        return "it is nested too deeply"
    return None


def xpath_problem(text: str) -> str | None:
    from lxml import etree

    try:
        etree.XPath(text)
    except (etree.XPathError, ValueError) as error:
        return str(error)
    bare = _QUOTED.sub("''", text)
    if bare.count("(") != bare.count(")"):
        return "a bracket is not closed"
    if "$" in bare:
        return "it has no variables; a param is written ${name}"
    for name in re.findall(r"(?<![\w:.-])([a-zA-Z][\w-]*)\s*\(", bare):
        if name not in _XPATH_CALLS:
            return f"XPath 1.0 has no {name}()"
    return None


def jmespath_problem(text: str) -> str | None:
    if is_plain_path(text):
        return None
    import jmespath
    from jmespath.functions import Functions

    try:
        jmespath.compile(text)
    except ValueError as error:
        return str(error).splitlines()[0].removesuffix(", for expression:").rstrip(":")
    except RecursionError:
        return "it is nested too deeply"
    for name in re.findall(r"(\w+)\s*\(", re.sub("`[^`]*`", "", _QUOTED.sub("", text))):
        if name not in Functions.FUNCTION_TABLE:
            return f"there is no function {name}()"
    return None


def _lexbor_accepts(text: str) -> bool:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    css = _READER.sub("", text)
    bare = _QUOTED.sub("", re.sub(r"\\.", "", css))
    # Like a browser, lexbor closes a bracket that is left open, but in a rule that is a mistake.
    unclosed = bare.count("[") != bare.count("]") or bare.count("(") != bare.count(")")
    if unclosed or not bare.strip() or re.search(r"""::|["']|/\*|[>+~,]\s*$|\|\|""", bare):
        return False
    try:
        LexborHTMLParser("").css_first(css)
    except SelectolaxError:
        return False
    return True
