"""Finds the header of a table, a CSV file or a sheet below its titles and notes."""

import re
from collections.abc import Collection, Sequence
from statistics import median_high
from typing import Any

from crawlerhub.extract.documents.data.rows import loose_name
from crawlerhub.rules.base.templates import as_text

TITLE_ROWS = 10  # This many rows may stand above the header.
SAMPLE_ROWS = 40  # This many rows show how wide a table is.
GUESSED = "guessed that a table begins with a title, and took its header from below that"

Cells = list[Any]  # An empty cell is "".

_FIGURE = re.compile(r"[\W_]*+\d[\d\W_年月日]*+")
_YEAR = re.compile(r"(?:19|20)\d\d年?")
_LABEL = re.compile(r"：|:(?: |$)")


def header_at(rows: Sequence[Cells], columns: Collection[str] = ()) -> int:
    """The index of the header among rows that are not empty.

    Its shape tells, unless another row holds more of the `columns` that a rule names.
    """
    rows = rows[:SAMPLE_ROWS]
    shaped = _by_shape(rows)
    held = names_held(rows[shaped], columns)
    if held < len(columns):
        counts = [names_held(row, columns) for row in rows]
        if max(counts) > held and max(counts) * 2 >= len(columns):
            return counts.index(max(counts))
    return shaped


def is_a_guess(rows: Sequence[Cells], header: int, columns: Collection[str] = ()) -> bool:
    """Whether rows above the header were dropped, and nothing shows that it is not data."""
    return header > 0 and not (names_held(rows[header], columns) or has_figures(rows[header + 1 :]))


def names_held(row: Cells, columns: Collection[str]) -> int:
    """How many of the columns the row would name if it were the header."""
    headings = {loose_name(as_text(cell)) for cell in row} if columns else ()
    return sum(loose_name(name) in headings for name in columns)


def is_text(row: Cells) -> bool:
    """Whether the row holds no number, price or date. A year may be a heading."""
    return all(_YEAR.fullmatch(as_text(cell)) or not _is_figure(cell) for cell in row)


def has_figures(rows: Sequence[Cells]) -> bool:
    """Whether some column holds only numbers, prices or dates. Footnotes do not count."""
    columns = zip(*(row for row in rows if filled(row) > 1), strict=False)
    return any(all(map(_is_figure, column)) for column in columns)


def filled(row: Cells) -> int:
    return len(row) - row.count("")


def _is_figure(cell: Any) -> bool:
    return not isinstance(cell, str) or _FIGURE.fullmatch(cell) is not None


def _by_shape(rows: Sequence[Cells]) -> int:
    counts = list(map(filled, rows))
    first_wide = next((number for number, count in enumerate(counts) if count > 1), 0)
    if first_wide == len(rows) - 1 <= TITLE_ROWS and counts[-1] > 2 and is_text(rows[-1]):
        return first_wide  # The table has no rows yet.
    for number, row in enumerate(rows[: TITLE_ROWS + 1]):
        # Further titles say nothing of the table's width.
        below = max(number + 1, first_wide if first_wide < len(rows) - 1 else 0)
        width = median_high(counts[below:] or [0])
        if counts[number] < width and _is_title(row, rows[number + 1 :], width):
            continue
        if is_text(row):
            return number
        # This may be data, under a header that leaves most of its columns unnamed.
        wider = [above for above in range(number) if counts[above] > 1]
        return wider[-1] if wider and not _is_note(rows[wider[-1]]) else number
    return 0


def _is_title(row: Cells, below: Sequence[Cells], width: int) -> bool:
    """Whether a row that is narrower than its table stands above the header."""
    count = filled(row)
    if row[0] == "" and count == width - 1:
        return False  # It lacks only its corner.
    return count == 1 or _is_note(row) or _starts_with_header(below, width)


def _is_note(row: Cells) -> bool:
    """Whether the row is like `Updated:` and a date, or like `Unit: kg`."""
    cells = [as_text(cell) for cell in row if cell != ""]
    return all(map(_LABEL.search, cells)) or all(c.endswith((":", "：")) for c in cells[::2])


def _starts_with_header(rows: Sequence[Cells], width: int) -> bool:
    """Whether a full row of text, perhaps after further titles, stands over a column of figures."""
    start = next(number for number, row in enumerate(rows) if filled(row) >= width)
    return is_text(rows[start]) and has_figures(rows[start + 1 :])
