"""Reads CSV as a list of objects by header."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable
from itertools import islice, pairwise

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.data.rows import Row, by_header
from crawlerhub.extract.documents.data.titles import (
    GUESSED,
    SAMPLE_ROWS,
    header_at,
    is_a_guess,
    names_held,
)

_DELIMITERS = "\t;,|"  # Of two that fit equally well, the earlier is less likely to be mere text.
# This stands for no delimiter: a spreadsheet may save a single column of 1,50 with no quotes.
_ONE_COLUMN = "\x1f"
_SAMPLE = 20_000
_HINT = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.I)  # Excel reads such a first line.
_LONG_ROW = "a CSV row has more cells than its header: is a delimiter in its text not quoted?"


def is_csv(source: str, columns: Collection[str] = ()) -> bool:
    """Whether a text that nothing calls CSV has rows of one width, of two columns or more.

    Titles and footnotes are allowed only if the header has some of the `columns` that a rule names,
    since any text may hold a few such lines.
    """
    if _HINT.match(source):
        return True
    for delimiter in _DELIMITERS:
        rows = _sample(source, delimiter, None)
        if len(rows) > 1 and len(rows[0]) > 1 and len(set(map(len, rows))) == 1:
            return True
        pairs = pairwise(rows[:SAMPLE_ROWS])
        if any(1 < len(row) == len(under) and names_held(row, columns) for row, under in pairs):
            return True
    return False


def parse_csv(
    source: str, columns: Collection[str] = (), note: Callable[[str], object] = str
) -> list[Row]:
    """The rows as objects by header. `columns` are the names that a rule expects in it."""
    # A DOS program ends a file with the first, and text copied from Markdown with the second.
    source = source.rstrip("\r\n\x1a").removesuffix("\n```")
    csv.field_size_limit(max(csv.field_size_limit(), len(source) + 10))
    if hint := _HINT.match(source):
        delimiter, source = hint[1], source[hint.end() :]
    else:
        delimiter = max(_ONE_COLUMN + _DELIMITERS, key=lambda one: _fit(source, one, columns))
    rows = _rows(source, delimiter)
    if not rows:
        return []
    start = header_at(rows, columns)
    if is_a_guess(rows[:SAMPLE_ROWS], start, columns):
        note(GUESSED)
    width = len(rows[start])
    # A rule that takes whole rows gets the further cells, but one that names columns would not.
    if columns and any(any(row[width:]) for row in rows[start + 1 :] if len(row) > width):
        note(_LONG_ROW)
    return by_header(rows[start], rows[start + 1 :])


def _rows(source: str, delimiter: str) -> list[list[str]]:
    # The added line is a row of its own unless a quote that was left open has swallowed the rest.
    *records, last = _records(f"{source}\n\x01", delimiter)
    if last != ["\x01"]:
        raise PageError(f"not valid CSV: a quote in row {len(records) + 1} is never closed")
    return [[cell.strip() for cell in row] for row in records if "".join(row).strip()]


def _records(text: str, delimiter: str) -> Iterable[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")


def _sample(source: str, delimiter: str, most: int | None) -> list[list[str]]:
    records = (row for row in _records(source[:_SAMPLE], delimiter) if "".join(row).strip())
    rows = [[cell.strip() for cell in row] for row in islice(records, most)]
    return rows[:-1] if len(source) > _SAMPLE and len(rows) > 1 else rows  # The last may be cut.


def _fit(source: str, delimiter: str, columns: Collection[str]) -> tuple[int, ...]:
    """How well a delimiter parts the first lines into a header and rows."""
    rows = _sample(source, delimiter, SAMPLE_ROWS)
    header, *body = rows[header_at(rows, columns) :] if rows else [[]]
    if len(header) < 2:
        return (names_held(header, columns),)
    fitting = sum(1 if 1 < len(row) <= len(header) else -1 for row in body)
    even = all(len(row) == len(header) for row in body)
    return names_held(header, columns), fitting, even, len(header)
