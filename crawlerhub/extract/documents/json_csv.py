"""JSON and CSV documents, and any other plain value that serves as a row."""

from __future__ import annotations

import csv
import io
import json
import re
from typing import Any

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.html import HtmlNode, parse_html
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.selectors.query import Query
from crawlerhub.rules.base.templates import as_text

_DECODER = json.JSONDecoder(strict=False)
_DELIMITERS = ",;\t|"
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


class DataNode(Node):
    __slots__ = ("_html", "_source", "value")

    def __init__(self, value: Any, source: str | None = None) -> None:
        self.value, self._source = value, source
        self._html: HtmlNode | None = None

    def select(self, query: Query, first: bool = False) -> list[Any]:
        if query.for_markup or (isinstance(self.value, str) and query.text != "@"):
            return self.as_html().select(query, first)
        found = query.search(self.value)
        return [] if found is None else [found]

    def content(self) -> Any:
        return self.value

    def source(self) -> str:
        return as_text(self.value) if self._source is None else self._source

    def attr(self, name: str) -> Any:
        return self.value.get(name) if isinstance(self.value, dict) else None

    def without(self, query: Query) -> Node:
        return self.as_html().without(query)

    def as_html(self) -> HtmlNode:
        """The value parsed as HTML, for markup inside data, as in the response to an AJAX call."""
        if self._html is None:
            self._html = parse_fragment(self.source())
        return self._html


def parse_fragment(text: str) -> HtmlNode:
    """Parse a piece of HTML. Bare rows and cells get a table, or the parser would drop them."""
    in_table = re.match(r"\s*<(?:t[rdh]|tbody)[\s>]", text, re.I)
    return parse_html(f"<table>{text}" if in_table else text)


def as_node(match: Any) -> Node:
    return match if isinstance(match, Node) else DataNode(match)


def as_html(node: Node) -> HtmlNode:
    """The node itself if it is HTML, or else the HTML that it holds."""
    if isinstance(node, HtmlNode):
        return node
    return node.as_html() if isinstance(node, DataNode) else parse_fragment(node.markup())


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


def csv_delimiter(source: str) -> str | None:
    """The delimiter that gives the first rows one width, of two columns or more."""
    widths = {}
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(source[:20_000], newline=""), delimiter=delimiter)
        rows = [row for row in reader if row][: -1 if len(source) > 20_000 else None]
        if len(rows) > 1 and len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows):
            widths[delimiter] = len(rows[0])
    return max(widths, key=widths.__getitem__, default=None)


def parse_csv(source: str) -> list[dict[str, str | None]]:
    """The rows as objects by header."""
    if hint := re.match(r"sep=(.)\r?\n", source):  # Excel may name the delimiter in a first line.
        delimiter, source = hint[1], source[hint.end() :]
    else:
        heading = source.lstrip().partition("\n")[0]
        delimiter = csv_delimiter(source) or max(_DELIMITERS, key=heading.count)
    csv.field_size_limit(max(csv.field_size_limit(), len(source) + 10))
    # The added line is a row of its own unless a quote that was left open has swallowed the rest.
    lines = io.StringIO(f"{source}\nend", newline="")
    *records, last = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    if last != ["end"]:
        raise PageError(f"not valid CSV: a quote in row {len(records) + 1} is never closed")
    rows = [[cell.strip() for cell in row] for row in records if "".join(row).strip()]
    return by_header(rows[0], rows[1:]) if rows else []


def by_header(header: list[str], rows: list[list[Any]]) -> list[dict[str, Any]]:
    """Rows as objects. No cell is lost to a missing or repeated heading."""
    names: dict[str, None] = {}
    uses: dict[str, int] = {}
    for column in range(max(len(row) for row in [header, *rows])):
        name = heading = (header[column] if column < len(header) else "") or f"column {column + 1}"
        while name in names:
            uses[heading] = uses.get(heading, 1) + 1
            name = f"{heading} {uses[heading]}"
        names[name] = None
    return [names | dict(zip(names, row, strict=False)) for row in rows]
