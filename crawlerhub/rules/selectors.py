"""Telling the selector languages apart, and whether a selector is valid in one."""

import re
from typing import Literal

_PLAIN_PATH = re.compile(r"[\w-]+(\.[\w-]+)*")
_PSEUDO_ELEMENT = re.compile(r"text|attr")
# What most selectors look like. It saves importing a parser to load a rule.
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
    if _SIMPLE_CSS.fullmatch(text):
        return None
    from cssselect import SelectorError, parse

    try:
        # A selector may begin with a combinator, relative to the row.
        selectors = parse(re.sub(r"(^|,)\s*(?=[>+~])", r"\1*", text))
    except SelectorError as error:
        return str(error)
    except RecursionError:
        return "it is nested too deeply"
    for selector in selectors:
        pseudo = getattr(selector.pseudo_element, "name", selector.pseudo_element)
        if pseudo and not _PSEUDO_ELEMENT.fullmatch(pseudo):
            return f"::{pseudo} is unknown; there are ::text and ::attr(name)"
    return None


def xpath_problem(text: str) -> str | None:
    from lxml import etree

    try:
        etree.XPath(text)
    except (etree.XPathError, ValueError) as error:
        return str(error)
    return None


def jmespath_problem(text: str) -> str | None:
    if is_plain_path(text):
        return None
    import jmespath
    from jmespath.exceptions import JMESPathError

    try:
        jmespath.compile(text)
    except JMESPathError as error:
        return str(error).splitlines()[0].rstrip(":")
    except RecursionError:
        return "it is nested too deeply"
    return None
