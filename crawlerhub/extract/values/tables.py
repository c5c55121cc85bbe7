"""Reads tables as objects by header, and the values that stand beside labels."""

from typing import Any

from selectolax.lexbor import LexborNode

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.documents.json_csv import by_header, parse_fragment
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
    rows = [[row.children("td", "th") for row in s.children("tr")] for s in sections]
    grid = [line for section in rows for line in _spread(section) if line]
    if not grid:
        return []
    headed = sections[0].node.tag == "thead" and any(rows[0])
    height = sum(map(bool, rows[0])) if headed else _header_height([r for s in rows for r in s])
    return by_header(_header(grid[:height]), grid[height:])


def _header_height(rows: list[list[HtmlNode]]) -> int:
    """How many rows make the header: the first, and those after it that hold only headings."""
    rows = [row for row in rows if row]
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


def _spread(rows: list[list[HtmlNode]]) -> list[list[str | None]]:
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
            places = dict.fromkeys(range(column, column + width), cell.content())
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
