"""Reads tables as objects by header, and the values that stand beside labels."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from typing import Any

from selectolax.lexbor import LexborNode

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.data.csv_text import by_header
from crawlerhub.extract.documents.data.node import parse_fragment
from crawlerhub.extract.documents.hidden import Hidden, hidden_within, keeps_its_column
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.documents.nodes import Node, squeeze
from crawlerhub.extract.selectors.query import css


def read_table(node: Node) -> list[dict[str, Any]] | None:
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
    objects = _objects(rows, hidden)
    if not objects and not all(row.shown for row in every):
        for row in every:
            row.shown = True
        objects = _objects(rows, hidden)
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


def _objects(sections: list[list[_Row]], hidden: Hidden) -> list[dict[str, Any]]:
    grid = [line for line in _lines(sections, hidden) if line]
    if not grid:
        return []
    rows = [row for section in sections for row in section if row.shown and row.cells]
    height = sum(row.in_head for row in sections[0] if row.shown and row.cells)
    height = height or _header_height([row.cells for row in rows])
    return by_header(_header(grid[:height]), grid[height:])


def _lines(sections: list[list[_Row]], hidden: Hidden) -> list[list[str | None]]:
    """The texts of each row that is shown, by column.

    A browser closes the gap that a hidden cell or row leaves. That is right for a hidden column, or
    a filler under a span, but it moves values under the wrong heading if only some rows hide a
    cell. So the table is laid out both ways, and the one whose rows are more even is taken.
    """
    if not hidden:
        return [line for rows in sections for line in _spread([row.cells for row in rows])]
    gone = {key for key, node in hidden.items() if not keeps_its_column(node)}
    closed: list[list[str | None]] = []
    written: list[list[str | None]] = []
    for rows in sections:
        shown = [row for row in rows if row.shown]
        kept = [[cell for cell in row.cells if cell.node.mem_id not in gone] for row in shown]
        closed += compress(_spread(kept, _seen_text), (row.cells for row in shown))
        lines = _spread([row.cells for row in rows], _seen_text)
        written += compress(lines, (row.shown and row.cells for row in rows))
    return min(closed, written, key=_unevenness)


def _unevenness(lines: list[list[str | None]]) -> int:
    return sum(not line or len(line) != len(lines[0]) for line in lines)


def _seen_text(cell: HtmlNode) -> str:
    return cell.visible().content() or cell.content()


def _header_height(rows: list[list[HtmlNode]]) -> int:
    """How many rows make the header: the first, and those after it that hold only headings."""
    for height, row in enumerate(rows):
        if any(cell.node.tag == "td" for cell in row) or (height > 1 and len(row) == 1):
            return max(height, 1)
    return 1


def _header(lines: list[list[str | None]]) -> list[str]:
    """A heading for each column: its different texts from top to bottom."""
    # One cell across the whole first row is the table's title.
    if len(lines) > 1 and len(set(lines[0])) == 1:
        lines = lines[1:]
    width = max(map(len, lines))
    columns = ([line[i] for line in lines if i < len(line)] for i in range(width))
    return [squeeze(" ".join(dict.fromkeys(filter(None, column)))) for column in columns]


def _spread(
    rows: list[list[HtmlNode]], text: Callable[[HtmlNode], str] = HtmlNode.content
) -> list[list[str | None]]:
    """The text at each place in one section of a table, with spans filled in."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    size = 0
    for number, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while column in grid[number]:
                column += 1
            width = min(_span(cell, "colspan") or 1, 1000)
            lines = grid[number : number + (_span(cell, "rowspan") or len(rows))]
            size += width * len(lines)
            if size > limits.TABLE_CELLS:
                raise PageError(f"too large: a table of over {limits.TABLE_CELLS:,} cells")
            places = dict.fromkeys(range(column, column + width), text(cell))
            for line in lines:
                line.update(places)
    return [[line.get(i) for i in range(max(line, default=-1) + 1)] for line in grid]


def _span(cell: HtmlNode, name: str) -> int:
    text = cell.attr(name) or ""
    return int(text[:9]) if text.isdecimal() else 1


def label_key(text: str) -> str:
    return squeeze(text).rstrip(":： ")


def beside_label(scope: Node, label: str) -> list[HtmlNode]:
    """The cells or definitions beside a label. Case is ignored only if nothing matches exactly."""
    wanted = label_key(label)
    folded = wanted.casefold()
    word = folded.partition(" ")[0]
    exact: list[HtmlNode] = []
    near: list[HtmlNode] = []
    for cell in scope.select(css("th, td, dt")):
        if isinstance(cell, HtmlNode) and word in cell.node.text_lexbor().casefold():
            text = label_key(cell.content())
            if text.casefold() == folded:
                values = [HtmlNode(node, cell.tree) for node in _beside(cell.node)]
                (exact if text == wanted else near).extend(values)
    return exact or near


def _beside(cell: LexborNode) -> list[LexborNode]:
    after = _next_element(cell)
    if cell.tag == "dt":
        while after is not None and after.tag == "dt":
            after = _next_element(after)
        definitions = []
        while after is not None and after.tag == "dd":
            definitions.append(after)
            after = _next_element(after)
        return definitions
    if after is not None and after.text_lexbor().strip() in (":", "："):
        after = _next_element(after)
    if after is None or (cell.tag == after.tag == "th"):
        return _below(cell) or ([] if after is None else [after])
    return [after]


def _below(heading: LexborNode) -> list[LexborNode]:
    """The cell under a heading, in a table whose labels run along the top."""
    row = heading.parent
    section = row and row.parent
    if heading.tag != "th" or row is None or section is None:
        return []
    under = _next_element(row)
    if under is None and (body := _next_element(section)) is not None:
        under = body.css_first("tr")
    headings, cells = (_cells(row), _cells(under)) if under is not None else ([], [])
    pairs = zip(headings, cells, strict=False)
    return [cell for top, cell in pairs if top.mem_id == heading.mem_id and cell.tag == "td"]


def _cells(row: LexborNode) -> list[LexborNode]:
    return [cell for cell in row.iter() if cell.tag in ("td", "th")]


def _next_element(node: LexborNode) -> LexborNode | None:
    after = node.next
    while after is not None and not after.is_element_node:
        after = after.next
    return after
