"""Widens a few picked elements to their whole list: its rows, and the member in each."""

from itertools import islice
from typing import NamedTuple

from crawlerhub.learn.draft.likeness import Model, named_classes, position
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.budget import check_time
from crawlerhub.learn.search.dom import Element

# Siblings with one of these tags are a list even if they hold nothing but a text.
_LISTED = ("li", "tr", "td", "dt", "dd", "a", "p", "article")
_ALIKE, _AKIN = 0.6, 0.3  # These are shares of the structure that two elements have in common.
_LOOKED_AT = 200  # So many nodes of an element tell its structure.
_NEIGHBOURS = 8


class Listing(NamedTuple):
    cells: list[tuple[Element, Element | None]]  # Each is a row, and its member if it has one.
    has_heading: bool = False  # A first row was left out.

    @property
    def rows(self) -> list[Element]:
        return [row for row, _ in self.cells]

    @property
    def members(self) -> list[Element]:
        return [member for _, member in self.cells if member is not None]


def are_alike(one: Element, other: Element) -> bool:
    """Whether two elements could be members of one list."""
    own, others = named_classes(one), named_classes(other)
    paths = [[step.tag for step in dom.lineage(element)] for element in (one, other)]
    return paths[0] == paths[1] and bool(own & others or not own or not others)


def listing(picks: list[Element], has_heading: bool | None = None) -> Listing:
    """The list of elements that are alike. A single one is taken with those that repeat it."""
    lines = [dom.lineage(one)[::-1] for one in picks]
    levels = [list(level) for level in zip(*lines, strict=True)]
    parting = next((n for n, level in enumerate(levels) if _distinct(level) > 1), None)
    depth = _repeating(lines[0]) if parting is None else _row_depth(levels, parting)
    if depth is None:
        return Listing([(one, one) for one in picks])
    picked = levels[depth]
    own = {row.mem_id: one for row, one in zip(picked, picks, strict=True)}
    model, is_named = Model(picks[0], picked[0]), bool(_shared_classes(picked))
    cells = []
    for row in _rows(levels, depth if parting is None else parting, depth):
        if row.mem_id in own or _is_row(row, picked):
            member = own[row.mem_id] if row.mem_id in own else model.counterpart(row)
            # A row that lacks just this value is a row all the same.
            if member is not None or is_named or _similarity(row, picked[0]) >= _ALIKE:
                cells.append((row, member))
    first, *others = (row for row, _ in cells)
    if has_heading is None:
        has_heading = first.mem_id not in own and _is_heading(first, others[:_NEIGHBOURS])
    has_heading = has_heading and any(member is not None for _, member in cells[1:])
    return Listing(cells[has_heading:], has_heading)


def heading_over(element: Element, rows: list[Element]) -> str:
    """The text over the element's column, if a table's first row heads the given rows."""
    line = dom.lineage(element)
    cell, table = (next((one for one in line if one.tag == tag), None) for tag in ("td", "table"))
    if cell is None or cell.parent is None or table is None:
        return ""
    top, known = table.css_first("tr") or table, {row.mem_id for row in rows}
    headings, cells = dom.children(top), [one.mem_id for one in dom.children(cell.parent)]
    if top.mem_id in known or cell.parent.mem_id not in known or len(headings) != len(cells):
        return ""
    return dom.text_of(headings[cells.index(cell.mem_id)])


def _distinct(level: list[Element]) -> int:
    return len({one.mem_id for one in level})


def _differ(level: list[Element]) -> bool:
    return len(set(map(position, level))) > 1


def _row_depth(levels: list[list[Element]], parting: int) -> int:
    """Rows are where the picks part, unless those elements only group them, as in a grid."""
    depth = parting
    for below, level in enumerate(levels[parting + 1 :], parting + 1):
        first = level[0]
        if _differ(level):
            is_row = (
                first.tag in _LISTED or _repeats(first) or _distinct(levels[depth]) < len(level)
            )
        else:
            texts = "".join(one.text_lexbor() for one in _peers(first)).split()
            fills = "".join(texts) == "".join(levels[depth][0].text_lexbor().split())
            is_row = first.tag != "td" and _repeats(first) and fills
        depth = below if is_row else depth
    return depth


def _repeating(line: list[Element]) -> int | None:
    """The depth of the nearest element with siblings like it. One of several parts is preferred."""
    depths = range(len(line) - 1, max(len(line) - _NEIGHBOURS, 1), -1)
    plain = (n for n in depths[:3] if line[n].tag != "td" and _has_twin(line[n]))
    return next((n for n in depths if line[n].tag != "td" and _repeats(line[n])), next(plain, None))


def _rows(levels: list[list[Element]], parting: int, depth: int) -> list[Element]:
    """All elements that stand where the picks' rows do."""
    is_named = bool(_shared_classes(levels[depth]) or _shared_classes(levels[-1]))
    # Without a class to go by, a list may only go on in the next group of its kind.
    in_groups = parting == depth and _is_compound(levels[depth][0])
    found = levels[0][:1]
    for number, level in enumerate(levels[1 : depth + 1], 1):
        first, shared = level[0], _shared_classes(level)
        is_free = is_named or number in (parting, depth) or _differ(level)
        is_free = is_free or (in_groups and number == depth - 1)
        place, below = position(first), []
        for parent in found:
            peers = [child for child in dom.children(parent) if child.tag == first.tag]
            below += peers if is_free else peers[place : place + 1]
        if number < parting:
            below = [one for one in below if named_classes(one) == shared]
        found = [one for one in below if not shared or shared & named_classes(one)]
    return found


def _shared_classes(level: list[Element]) -> set[str]:
    return set.intersection(*map(named_classes, level))


def _is_row(row: Element, picked: list[Element]) -> bool:
    """A blank row is none, and nor is one that spans a table's columns."""
    if not (row.text_lexbor().strip() or row.css_first("img, a") is not None):
        return False
    if row.tag == "tr":
        return len(dom.children(row)) > min(len(dom.children(one)) for one in picked) / 2
    return any(_similarity(row, one) >= _AKIN for one in picked[:_NEIGHBOURS])


def _is_heading(first: Element, others: list[Element]) -> bool:
    if len(others) < 2 or not _is_compound(first) or first.css_first("img") is not None:
        return False
    has_digits = [any(map(str.isdigit, row.text_lexbor())) for row in (first, *others)]
    if all(has_digits[1:]) and not has_digits[0]:
        return True
    looks = [(_structure(row), frozenset(row.attributes) - {"class"}) for row in (first, *others)]
    return first.tag == "tr" and len(set(looks[1:])) == 1 and looks[0] != looks[1]


def _peers(element: Element) -> list[Element]:
    return [one for one in dom.children(element.parent or element) if one.tag == element.tag]


def _repeats(element: Element) -> bool:
    return _is_compound(element) and _has_twin(element)


def _has_twin(element: Element) -> bool:
    others = [one for one in _peers(element) if not dom.same(one, element)][:_NEIGHBOURS]
    return any(_similarity(element, one) >= _ALIKE for one in others)


def _is_compound(element: Element) -> bool:
    """Whether it holds several texts or images."""
    nodes = islice(element.traverse(include_text=True), _LOOKED_AT)
    return sum(node.tag == "img" or bool((node.text_content or "").strip()) for node in nodes) > 1


def _structure(element: Element) -> frozenset[tuple[str | None, str | None]]:
    """The tags within it, each with that of its parent."""
    check_time()
    inside = (one for one in islice(element.traverse(), 1, _LOOKED_AT) if one.is_element_node)
    return frozenset([(None, element.tag), *(((one.parent or one).tag, one.tag) for one in inside)])


def _similarity(one: Element, other: Element) -> float:
    own, its = _structure(one), _structure(other)
    return len(own & its) / len(own | its)
