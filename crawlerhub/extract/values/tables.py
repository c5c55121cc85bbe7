"""Reads tables as objects by header."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress, takewhile

from selectolax.lexbor import LexborNode

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.data.node import parse_fragment
from crawlerhub.extract.documents.data.rows import Row, by_header, too_many_cells
from crawlerhub.extract.documents.data.titles import (
    GUESSED,
    SAMPLE_ROWS,
    filled,
    has_figures,
    header_at,
    is_a_guess,
    is_text,
)
from crawlerhub.extract.documents.edges import ElementText
from crawlerhub.extract.documents.hidden import Hidden, hidden_within, keeps_its_column
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.documents.nodes import Node, squeeze
from crawlerhub.extract.selectors.query import css

_LONGEST_HEADING = 60
_TALLEST_HEADER = 3
_has_digit = re.compile(r"\d").search

Line = list[str | None]  # These are the texts of a row, by column.


def read_table(node: Node, note: Callable[[str], object] = str) -> list[Row] | None:
    """The rows of the table that the node is, or holds."""
    table = node if isinstance(node, HtmlNode) else parse_fragment(node.source())
    if table.node.tag == "tbody" and table.node.parent is not None:
        table = HtmlNode(table.node.parent, table.tree)
    elif table.node.tag != "table":
        found = table.select(css("table"), first=True)
        if not found:
            return None
        table = found[0]
    sections = [s for tag in ("thead", "tbody", "tfoot") for s in table.children(tag)]
    hidden = hidden_within(table.node)
    rows = [[_row(row, s, hidden) for row in s.children("tr")] for s in sections]
    every = [row for section in rows for row in section]
    # A header that is hidden still names the columns.
    if not any(row.shown for row in every if row.heads):
        for row in every:
            row.shown = row.shown or row.heads
    objects = _objects(rows, hidden, note)
    if not objects and not all(row.shown for row in every):
        for row in every:
            row.shown = True
        objects = _objects(rows, hidden, note)
    return objects


@dataclass(slots=True)
class _Row:
    cells: list[HtmlNode]
    in_head: bool
    shown: bool

    @property
    def heads(self) -> bool:
        return self.in_head or {cell.node.tag for cell in self.cells} == {"th"}


def _row(row: HtmlNode, section: HtmlNode, hidden: Hidden) -> _Row:
    shown = row.node.mem_id not in hidden and section.node.mem_id not in hidden
    return _Row(row.children("td", "th"), section.node.tag == "thead", shown)


def _objects(
    sections: list[list[_Row]], hidden: Hidden, note: Callable[[str], object]
) -> list[Row]:
    every = (row for section in sections for row in section if row.shown and row.cells)
    laid_out = [pair for pair in zip(every, _lines(sections, hidden), strict=True) if pair[1]]
    if not laid_out:
        return []
    rows, lines = map(list, zip(*laid_out, strict=True))
    start = _header_start(rows, lines, note)
    end = start + _header_height(rows[start:])
    return by_header(_header(lines[start:end]), [line for line in lines[end:] if any(line)])


def _header_start(rows: list[_Row], lines: list[Line], note: Callable[[str], object]) -> int:
    """The index of the first row that is neither a title nor empty."""
    numbers = [number for number, line in enumerate(lines[:SAMPLE_ROWS]) if any(line)]
    texts = [_without_repeats(rows[number], lines[number]) for number in numbers]
    found = header_at(texts) if texts else 0
    for number in numbers[: found + 1]:
        # Markup that calls a row headings is believed, however few of them it holds.
        if rows[number].heads and len(rows[number].cells) > 1:
            return number
    if found + 1 < len(numbers) and numbers[found] > 0:
        row, under = rows[numbers[found]], rows[numbers[found + 1]]
        if _is_like_header(texts[found:]) and not _has_labels(row, under):
            if is_a_guess(texts, found) and _depth(row) == 1:
                note(GUESSED)
            return numbers[found]
    return 0


def _without_repeats(row: _Row, line: Line) -> list[str]:
    """The texts of a row, in which a cell that spans counts once, unless in a tall header."""
    texts = [text or "" for text in line]
    spans = len(row.cells) < len(line) and _depth(row) == 1
    return list(dict.fromkeys(texts)) if spans or len(set(texts)) == 1 else texts


def _is_like_header(texts: list[list[str]]) -> bool:
    """Whether the first of these rows names columns. Data too may stand right under a title."""
    own, *body = texts
    is_wordy = all(len(text) <= _LONGEST_HEADING and not text.endswith((":", "：")) for text in own)
    has_digits = any(map(str.isdigit, "".join(own)))
    return filled(own) > 1 and is_wordy and is_text(own) and (not has_digits or has_figures(body))


def _has_labels(row: _Row, under: _Row) -> bool:
    """Whether the table marks its first column out from the second, as it would labels."""
    own, next_ = ([_look(cell.node) for cell in one.cells[:2]] for one in (row, under))
    return own == next_ and len(set(own)) > 1


def _look(cell: LexborNode) -> tuple[object, ...]:
    is_bold = cell.css_first("b, strong") is not None
    return cell.tag, cell.attrs.get("class"), cell.attrs.get("bgcolor"), is_bold


def _depth(row: _Row) -> int:
    """How many rows a header fills, in which some headings reach down and others over several."""
    spans = [(span(cell.node, "rowspan"), span(cell.node, "colspan")) for cell in row.cells]
    depth = max(height for height, _ in spans)
    return depth if any(height < depth and width > 1 for height, width in spans) else 1


def _lines(sections: list[list[_Row]], hidden: Hidden) -> list[Line]:
    """The texts of each row that is shown, by column.

    A browser closes the gap that a hidden cell or row leaves. That is right for a hidden column, or
    a filler under a span, but it moves values under the wrong heading if only some rows hide a
    cell. So the table is laid out both ways, and the one whose rows are more even is taken.
    """
    if not hidden:
        grids = ([row.cells for row in rows] for rows in sections)
        return [line for cells in grids for line in compress(_spread(cells), cells)]
    gone = {key for key, node in hidden.items() if not keeps_its_column(node)}
    closed: list[Line] = []
    written: list[Line] = []
    for rows in sections:
        shown = [row for row in rows if row.shown]
        kept = [[cell for cell in row.cells if cell.node.mem_id not in gone] for row in shown]
        closed += compress(_spread(kept, _seen_text), (row.cells for row in shown))
        lines = _spread([row.cells for row in rows], _seen_text)
        written += compress(lines, (row.shown and row.cells for row in rows))
    return min(closed, written, key=_unevenness)


def _unevenness(lines: list[Line]) -> int:
    return sum(not line or len(line) != len(lines[0]) for line in lines)


def _seen_text(cell: HtmlNode) -> str:
    return cell.visible().content() or cell.content()


def _header_height(rows: list[_Row]) -> int:
    """How many rows make the header: the first, and those after it that hold only headings."""
    if rows[0].in_head:
        return sum(1 for _ in takewhile(lambda row: row.in_head, rows))
    if not rows[0].heads:
        return depth if (depth := _depth(rows[0])) < min(len(rows), _TALLEST_HEADER + 1) else 1
    for height, row in enumerate(rows):
        if not row.heads or (height > 1 and len(row.cells) == 1):
            return height
    return 1


def _header(lines: list[Line]) -> list[str]:
    """A heading for each column: its different texts from top to bottom."""
    # One cell across the whole first row is the table's title.
    if len(lines) > 1 and len(set(lines[0])) == 1:
        lines = lines[1:]
    columns: list[dict[str, None]] = [{} for _ in max(lines, key=len)]
    for line in lines:
        for texts, text in zip(columns, line, strict=False):
            texts[text or ""] = None
    return [squeeze(" ".join(texts)) for texts in columns]


def _spread(
    rows: list[list[HtmlNode]], text: Callable[[HtmlNode], str] = HtmlNode.content
) -> list[Line]:
    """The text at each place in one section of a table, with spans filled in."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    size = 0
    for number, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while column in grid[number]:
                column += 1
            width = min(span(cell.node, "colspan") or 1, 1000)
            lines = grid[number : number + (span(cell.node, "rowspan") or len(rows))]
            size += width * len(lines)
            if size > limits.TABLE_CELLS:
                raise too_many_cells()
            if column + width > limits.TABLE_COLUMNS:
                raise PageError(f"too large: a table of over {limits.TABLE_COLUMNS:,} columns")
            places = dict.fromkeys(range(column, column + width), _with_edges(cell, text(cell)))
            for line in lines:
                line.update(places)
    widths = [max(line, default=-1) + 1 for line in grid]
    if sum(widths) > limits.TABLE_CELLS:
        raise too_many_cells()
    return [list(map(line.get, range(width))) for line, width in zip(grid, widths, strict=True)]


def _with_edges(cell: HtmlNode, text: str) -> str:
    """The text, from which `as` can still tell 24<sup>95</sup> from 2495."""
    child = cell.node.first_child
    if child is None or (child.next is None and child.is_text_node) or not _has_digit(text):
        return text
    return ElementText.of_element(text, cell.edged_text)


def span(cell: LexborNode, name: str) -> int:
    text = (cell.attrs.get(name) or "").strip()
    return int(text[:9]) if text.isdecimal() else 1
