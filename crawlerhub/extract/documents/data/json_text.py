"""Reads JSON documents, and finds the data in scripts."""

import json
import re
from typing import Any

_DECODER = json.JSONDecoder(strict=False)
# What may stand before JSON: a guard against inclusion as a script, a JSONP call, an assignment.
_WRAPPER = re.compile(
    r"""\s*(?:\)\]\}',?|while\s*\(1\);|for\s*\(;;\);|(?:/\*\*/\s*)?[\w$.]+\s*\(
        |(?:var\s+)?[\w$.]+\s*=)?\s*(?=[\[{])""",
    re.VERBOSE,
)
_BLANK = re.compile(r"\s*")
_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_START = re.compile(rf"JSON\.parse\(\s*({_STRING})|[\[{{]", re.S)
_KEYWORD = re.compile(
    rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)|(?<![\w$])(true|false|null|undefined|![01])(?![\w$])",
    re.S,
)
_KEYWORDS = {"undefined": "null", "!0": "true", "!1": "false"}


def parse_json(source: str, lenient: bool = False) -> Any:
    """A whole JSON document, or else ValueError. JSON Lines give a list."""
    wrapper = _WRAPPER.match(source)
    if wrapper is None:
        return _DECODER.decode(source)
    values: list[Any] = []
    position = wrapper.end()
    while not values or source.startswith(("{", "["), position):
        try:
            value, end = _DECODER.raw_decode(source, position)
        except ValueError:
            if lenient and not values and (value := _javascript(source[position:])) is not None:
                return value
            raise
        values.append(value)
        position = _BLANK.match(source, end).end()  # type: ignore[union-attr]
    if source[position:].strip("); \r\n"):
        raise ValueError(f"text follows the data at character {position}")
    return values if len(values) > 1 else values[0]


def find_json(text: str) -> Any:
    """The data in a piece of JSON or JavaScript, or None."""
    try:
        return parse_json(text)
    except ValueError:
        pass
    start = _START.search(text)
    if start is None:
        return None
    if start[1]:
        quoted = _javascript(f"[{start[1]}]")
        return find_json(quoted[0]) if quoted else None
    try:
        return _DECODER.raw_decode(text, start.start())[0]
    except ValueError:
        return _javascript(text[start.start() :])


def _javascript(text: str) -> Any:
    import chompjs

    # chompjs takes a keyword for a string unless a space follows it.
    spaced = _KEYWORD.sub(lambda m: f"{_KEYWORDS.get(m[1], m[1])} " if m[1] else m[0], text)
    try:
        return chompjs.parse_js_object(spaced, loader=_DECODER.decode)
    except ValueError:
        return None
