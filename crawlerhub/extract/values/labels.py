"""Finds the values that stand beside labels."""

import re
from functools import lru_cache
from itertools import accumulate

from selectolax.lexbor import LexborNode

from crawlerhub.extract.documents.data.rows import loose_name
from crawlerhub.extract.documents.hidden import is_hidden, keeps_its_column
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.documents.nodes import Node, squeeze
from crawlerhub.extract.selectors.query import css
from crawlerhub.extract.values.tables import span

_START = re.compile(r"[a-z0-9]+|.|")  # No padding comes within this much of a label.
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("!"), ord("~") + 1)}


def label_key(text: str) -> str:
    return squeeze(text).rstrip(":： ")


def beside_label(scope: Node, label: str) -> list[HtmlNode]:
    """The cells or definitions beside a label. Its spelling counts only if it matches exactly."""
    wanted, loose, start, other_starts = _spellings(label)
    exact: list[HtmlNode] = []
    near: list[HtmlNode] = []
    neighbours = _Neighbours()
    for cell in scope.select(css("th, td, dt")):
        if not isinstance(cell, HtmlNode):
            continue
        # How the label starts rules out most cells quickly.
        raw = cell.node.text_lexbor().casefold()
        if start in raw or (other_starts and not raw.isascii() and other_starts.search(raw)):
            is_exact = label_key(cell.content()) == wanted
            if is_exact or _is_spelt_like(cell, loose):
                values = [HtmlNode(node, cell.tree) for node in neighbours.of(cell.node)]
                (exact if is_exact else near).extend(values)
    return exact or near


@lru_cache(maxsize=1024)
def _spellings(label: str) -> tuple[str, str, str, re.Pattern[str] | None]:
    """A label as written, its loose name, how that starts, and the other ways to write that."""
    wanted, loose = label_key(label), loose_name(label)
    start, as_written = (_START.findall(text)[0] for text in (loose, wanted.casefold()))
    others = {as_written, start.translate(_FULL_WIDTH)} - {start}
    return wanted, loose, start, re.compile("|".join(map(re.escape, others))) if others else None


def _is_spelt_like(cell: HtmlNode, loose: str) -> bool:
    # A label may be padded with text that is hidden.
    return any(loose_name(one.content()) == loose for one in {cell, cell.visible()})


class _Neighbours:
    """Finds the values of labels. It reads each row or group once, however many labels it has."""

    def __init__(self) -> None:
        self._terms: set[int] = set()
        self._under: dict[int, dict[int, LexborNode]] = {}

    def of(self, label: LexborNode) -> list[LexborNode]:
        if label.tag == "dt":
            return self._definitions(label)
        after = _next_element(label)
        if after is not None and after.text_lexbor().strip() in (":", "："):
            after = _next_element(after)
        if after is not None and after.attrs:
            after = _first_shown(after, label)
        if label.tag == "th" and (after is None or after.tag == "th"):
            after = self._below(label) or after
        return [] if after is None else [after]

    def _definitions(self, term: LexborNode) -> list[LexborNode]:
        after: LexborNode | None = term
        while after is not None and after.tag == "dt":
            if after.mem_id in self._terms:
                return []
            self._terms.add(after.mem_id)
            after = _next_element(after)
        definitions = []
        while after is not None and after.tag == "dd":
            definitions.append(after)
            after = _next_element(after)
        return definitions

    def _below(self, heading: LexborNode) -> LexborNode | None:
        if (row := heading.parent) is None:
            return None
        if row.mem_id not in self._under:
            self._under[row.mem_id] = _cells_under(row)
        return self._under[row.mem_id].get(heading.mem_id)


def _first_shown(cell: LexborNode, label: LexborNode) -> LexborNode:
    """The cell itself, unless it is hidden and another value takes its place beside the label."""
    after: LexborNode | None = cell
    while after is not None and _is_gone(after) and not _is_gone(label):
        after = _next_element(after)
    return after if after is not None and after.tag == "td" else cell


def _cells_under(row: LexborNode) -> dict[int, LexborNode]:
    """The cell under each heading, by the heading's id, where labels run along the top."""
    under = _next_element(row)
    if under is None and row.parent and (body := _next_element(row.parent)) is not None:
        under = body.css_first("tr")
    if under is None:
        return {}
    lines = _cells(row), _cells(under)
    is_even = _width(lines[0]) == _width(lines[1])
    headings, cells = (
        _by_column([cell for cell in line if is_even or not _is_gone(cell)]) for line in lines
    )
    pairs = ((heading, cells.get(column)) for column, heading in headings.items())
    return {heading.mem_id: cell for heading, cell in pairs if cell and cell.tag == "td"}


def _by_column(cells: list[LexborNode]) -> dict[int, LexborNode]:
    starts = accumulate((span(cell, "colspan") or 1 for cell in cells), initial=0)
    return dict(zip(starts, cells, strict=False))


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
