"""Reads JSON documents, and finds the data in scripts."""

import re
from typing import Any

from crawlerhub.extract.documents.scripts.search import DECODER, first_data, read_literal
from crawlerhub.extract.documents.scripts.tokens import Check

# What may stand before JSON: a guard against inclusion as a script, a JSONP call, an assignment.
_WRAPPER = re.compile(
    r"""\s*+(?:\)\]\}',?|while\s*\(1\);|for\s*\(;;\);|(?:/\*\*/\s*)?[\w$.]++\s*\(
        |(?:var\s+)?[\w$.]++\s*=)?\s*+(?=[\[{])""",
    re.VERBOSE,
)
_BLANK = re.compile(r"\s*")


def parse_json(source: str, lenient: bool = False, check: Check = lambda: None) -> Any:
    """A whole JSON document, or else ValueError. JSON Lines give a list."""
    wrapper = _WRAPPER.match(source)
    if wrapper is None:
        return DECODER.decode(source)
    values: list[Any] = []
    position = wrapper.end()
    while not values or source.startswith(("{", "["), position):
        try:
            value, end = DECODER.raw_decode(source, position)
        except ValueError:
            if lenient and not values and (value := _literal(source, position, check)) is not None:
                return value
            raise
        values.append(value)
        position = _BLANK.match(source, end).end()  # type: ignore[union-attr]
    if source[position:].strip("); \r\n"):
        raise ValueError(f"text follows the data at character {position}")
    return values if len(values) > 1 else values[0]


def find_json(text: str, check: Check = lambda: None) -> Any:
    """The data in a piece of JSON or JavaScript, or None."""
    try:
        return parse_json(text)
    except ValueError:
        return first_data(text, check)


def _literal(source: str, position: int, check: Check) -> Any:
    try:
        return read_literal(source, position, check)[0]
    except ValueError:
        return None
