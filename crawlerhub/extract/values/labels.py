"""Finds the values that stand beside labels."""

import re

from selectolax.lexbor import LexborNode

from crawlerhub.extract.documents.data.rows import folded, loose_name
from crawlerhub.extract.documents.hidden import is_hidden, keeps_its_column
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.documents.nodes import Node, squeeze
from crawlerhub.extract.selectors.query import css
from crawlerhub.extract.values.tables import span

_START = re.compile(r"[a-z0-9]+|.|")  # No padding comes within this much of a label.


def label_key(text: str) -> str:
    return squeeze(text).rstrip(":： ")


def beside_label(scope: Node, label: str) -> list[HtmlNode]:
    """The cells or definitions beside a label. Its spelling counts only if it matches exactly."""
    wanted, loose = label_key(label), loose_name(label)
    start = _START.findall(loose)[0]
    exact: list[HtmlNode] = []
    near: list[HtmlNode] = []
    for cell in scope.select(css("th, td, dt")):
        if isinstance(cell, HtmlNode) and start in folded(cell.node.text_lexbor()):
            text = cell.content()
            # A label may be padded with text that is hidden.
            if loose_name(text) == loose or loose_name(cell.visible().content()) == loose:
                values = [HtmlNode(node, cell.tree) for node in _beside(cell.node)]
                (exact if label_key(text) == wanted else near).extend(values)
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
    if after is not None and after.attrs:
        after = _first_shown(after, cell)
    if after is None or (cell.tag == after.tag == "th"):
        return _below(cell) or ([] if after is None else [after])
    return [after]


def _first_shown(cell: LexborNode, label: LexborNode) -> LexborNode:
    """The cell itself, unless it is hidden and another value takes its place beside the label."""
    after: LexborNode | None = cell
    while after is not None and _is_gone(after) and not _is_gone(label):
        after = _next_element(after)
    return after if after is not None and after.tag == "td" else cell


def _below(heading: LexborNode) -> list[LexborNode]:
    """The cell under a heading, in a table whose labels run along the top."""
    row = heading.parent
    section = row and row.parent
    if heading.tag != "th" or row is None or section is None:
        return []
    under = _next_element(row)
    if under is None and (body := _next_element(section)) is not None:
        under = body.css_first("tr")
    if under is None:
        return []
    headings, cells = _cells(row), _cells(under)
    if _width(headings) != _width(cells):
        headings, cells = ([one for one in line if not _is_gone(one)] for line in (headings, cells))
    ids = [one.mem_id for one in headings]
    if heading.mem_id not in ids:
        return []
    column = _width(headings[: ids.index(heading.mem_id)])
    for cell in cells:
        if column == 0:
            return [cell] if cell.tag == "td" else []
        column -= span(cell, "colspan") or 1
    return []


def _cells(row: LexborNode) -> list[LexborNode]:
    return [cell for cell in row.iter() if cell.tag in ("td", "th")]


def _width(cells: list[LexborNode]) -> int:
    return sum(span(cell, "colspan") or 1 for cell in cells)


def _is_gone(cell: LexborNode) -> bool:
    return is_hidden(cell) and not keeps_its_column(cell)


def _next_element(node: LexborNode) -> LexborNode | None:
    after = node.next
    while after is not None and not after.is_element_node:
        after = after.next
    return after
