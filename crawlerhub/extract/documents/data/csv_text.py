"""Reads CSV as a list of objects by header."""

import csv
import io
import re
from typing import Any

from crawlerhub.extract.base.result import PageError

_DELIMITERS = ",;\t|"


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
