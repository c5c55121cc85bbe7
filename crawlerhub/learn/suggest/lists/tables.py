"""Finds the headings over the columns of a table."""

import re

from crawlerhub.learn.search import dom
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.suggest.lists.boxes import Box, Row

_MOST_DETAILS = 25
_TOTAL = re.compile(r"(?i)((grand |sub)?totals?|sum|summe|gesamt|итого|[合总總小]\s*[计計])[:：]?")
_CELLS = ("td", "th")


def data_rows(rows: list[Row]) -> list[Row]:
    """Of a table's rows, those that are no header, no title and no pager."""
    if rows[0][0].tag != "tr" or len(rows[0]) > 1:
        return rows
    by_width = sorted((box for [box] in rows), key=lambda box: len(_cells(box.element)))
    usual = by_width[len(by_width) // 2]
    boxes = [box for [box] in rows if len(usual.children) < 2 or not _spans_table(box, usual)]
    boxes = [box for box in boxes if any(cell.tag == "td" for cell in box.children)]
    if len(boxes) > 2 and _is_first(boxes[0].element) and _is_header(boxes[0], boxes[1:]):
        boxes = [box for box in boxes if box.text != boxes[0].text]
    return [[box] for box in boxes if box is not boxes[-1] or not _is_total(box)] or rows


def headings(rows: list[Row]) -> list[str]:
    """The heading of each cell of these rows, or none if they are no table with a header."""
    first = rows[0][0].element
    if first.tag != "tr" or len(rows[0]) > 1 or (table := table_of(first)) is None:
        return []
    width = sum(_span(cell, "colspan") for cell in _cells(first))
    above: list[list[str]] = []
    hanging: dict[int, tuple[str, int]] = {}  # By column, a heading and how many rows it has left.
    for row in (row for row in table.css("tr") if _is_in(row, table)):
        if dom.same(row, first):
            break
        texts = _texts(row, hanging)
        if len(texts) == width and len(set(texts) - {""}) >= 2 and 2 * texts.count("") <= width:
            above.append(texts)
    if not above:
        return []
    # A heading may cover several columns, which the row below it tells apart.
    return [" ".join(dict.fromkeys(filter(None, texts))) for texts in zip(*above[-2:], strict=True)]


def _texts(row: Element, hanging: dict[int, tuple[str, int]]) -> list[str]:
    """The text over each column, with that of the cells which reach down from the rows above."""
    texts: list[str] = []
    own = [cell for cell in _cells(row) for _ in range(_span(cell, "colspan"))]
    while own or len(texts) in hanging:
        place = len(texts)
        if place not in hanging:
            cell = own.pop(0)
            hanging[place] = dom.text_of(cell), _span(cell, "rowspan")
        text, left = hanging.pop(place)
        texts.append(text)
        if left > 1:
            hanging[place] = text, left - 1
    return texts


def are_labelled_values(rows: list[Row]) -> bool:
    """Whether these are the details of one thing, with a label and a value in each row."""
    pairs = [row if len(row) > 1 else row[0].children for row in rows]
    if len(rows) > _MOST_DETAILS or any(len(pair) != 2 for pair in pairs) or headings(rows):
        return False
    labels = [pair[0] for pair in pairs]
    is_marked = all(one.tag in ("th", "dt") or one.text.endswith((":", "：")) for one in labels)
    return is_marked and all(one.size < 40 and not one.linked for one in labels)


def has_spans(rows: list[Row]) -> bool:
    """Whether cells cover several rows or columns, so that their places do not tell columns."""
    if not headings(rows):
        return False
    cells = [cell for row in rows for cell in _cells(row[0].element)]
    wide = sum(_span(cell, "colspan") > 1 for cell in cells)
    return 0 < wide < len(rows) or any(_span(cell, "rowspan") > 1 for cell in cells)


def _is_total(row: Box) -> bool:
    return bool(_TOTAL.fullmatch(next((cell.text for cell in row.children if cell.size), "")))


def table_of(row: Element) -> Element | None:
    return next((one for one in dom.lineage(row) if one.tag == "table"), None)


def _spans_table(row: Box, usual: Box) -> bool:
    """Whether it is a title or a pager, and no row that only has fewer parts than usual."""
    cells = _cells(row.element)
    is_named = row.linked and row.names and row.names == usual.names
    return len(cells) == 1 and not is_named


def _is_in(row: Element, table: Element) -> bool:
    return dom.same(table_of(row) or row, table)


def _is_first(row: Element) -> bool:
    """Whether no row of its width stands above it in its table."""
    table = table_of(row)
    wide = (one for one in table.css("tr") if len(_cells(one)) == len(_cells(row))) if table else ()
    return dom.same(next(iter(wide), row), row)


def _is_header(first: Box, others: list[Box]) -> bool:
    """Whether a row of ordinary cells is styled apart, or has words where the others have more."""

    def marks(row: Box) -> list[tuple[bool, bool, bool]]:
        return [
            (
                any(map(str.isdigit, cell.text)),
                cell.linked > 0,
                not any(
                    one.tag in ("b", "strong") and one.size == cell.size for one in cell.within()
                ),
            )
            for cell in row.children
        ]

    own, below = marks(first), [marks(row) for row in others[:30] if row.text != first.text]
    if any(has_digits for has_digits, *_ in own) and any(is_plain for *_, is_plain in own):
        return False
    return any(
        not own[place][kind] and all(place < len(row) and row[place][kind] for row in below)
        for place in range(len(own))
        for kind in range(3)
        if first.children[place].size
    )


def _cells(row: Element) -> list[Element]:
    return [cell for cell in dom.children(row) if cell.tag in _CELLS]


def _span(cell: Element, name: str) -> int:
    text = (cell.attrs.get(name) or "").strip()
    return min(int(text), 100) or 1 if text.isdecimal() and len(text) < 6 else 1
