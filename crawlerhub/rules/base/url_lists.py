"""Reading lists of URLs as people save them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

from crawlerhub.rules.base.layout import (
    PADDING,
    Layout,
    is_note,
    is_url,
    is_url_title,
    sniff,
    split,
)
from crawlerhub.rules.base.text_files import MAX_LINE_LENGTH, read_lines
from crawlerhub.rules.urls.parsing import absolute

SAMPLE_LINES = 100
MAX_CELL_LINES = 100

_BARE = re.compile(r"""https?://[^\s,;"\u200b\u200e\u200f\ufeff\x1a]+""")
_BETWEEN_CELLS = re.compile(r"""\t|(?<=")\s*[,;]|[,;\s]\s*(?=[<"']?https?://)|\s+#\s""", re.I)
_PACKED = ("PK\x03\x04", "\x1f", "%PDF", "{\\rtf", "SQLite format")


class ListedUrl(NamedTuple):
    line: int
    url: str  # absolute; for a rejected line, the start of its text
    carry: dict[str, str] | None  # the other named columns
    problem: str | None  # why the line is rejected


def read_url_list(stream: BinaryIO) -> Iterator[ListedUrl]:
    """Every URL of the list and every rejected line, in order. Titles and headers give nothing."""
    lines = read_lines(stream)
    head = list(islice(lines, SAMPLE_LINES))
    if head[0].startswith(_PACKED) or "\0\0\0" in head[0]:
        yield ListedUrl(1, "", None, "not a text file: save the list as CSV or plain text")
        return
    layout = sniff([line[:MAX_LINE_LENGTH] for line in head])
    numbered = islice(enumerate(chain(head, lines), 1), layout.first, None)
    if layout.delimiter is None:
        yield from _from_lines(numbered)
    else:
        yield from _from_table(numbered, layout, layout.delimiter)


def _from_lines(numbered: Iterable[tuple[int, str]]) -> Iterator[ListedUrl]:
    for number, line in numbered:
        if _BARE.fullmatch(line):
            yield _listed(number, line)
        elif len(line) > MAX_LINE_LENGTH:
            yield _too_long(number, line)
        elif not is_note(line) and not is_url_title(line):
            yield from _unnamed(number, line, _loose_cells(line))


def _loose_cells(line: str) -> list[str]:
    cells = [cell.strip(PADDING).rstrip(",;" + PADDING) for cell in _BETWEEN_CELLS.split(line)]
    # URLs in the query of another, as in `?images=http://a,http://b`, stay there.
    return [line.strip(PADDING)] if cells[0].count("://") > 1 and "\t" not in line else cells


def _unnamed(number: int, line: str, cells: list[str]) -> list[ListedUrl]:
    return [_listed(number, url) for url in [*filter(is_url, cells)] or [line.strip(PADDING)]]


def _from_table(
    numbered: Iterator[tuple[int, str]], layout: Layout, delimiter: str
) -> Iterator[ListedUrl]:
    header, column = layout.header, layout.column
    carried = _carried_columns(layout)
    for number, line in _records(numbered, delimiter):
        if len(line) > MAX_LINE_LENGTH:
            yield _too_long(number, line)
        elif is_note(line) or (cells := split(line, delimiter)) == header:
            continue
        elif not header:
            yield from _unnamed(number, line, cells)
        elif any(cells[len(header) :]):
            problem = f"more cells than the header has: quote text that holds {delimiter!r}"
            yield ListedUrl(number, line[:200], None, problem)
        else:
            cells += [""] * (len(header) - len(cells))
            if cells[column]:
                carry = {name: cells[index] for name, index in carried.items()}
                yield _listed(number, cells[column], carry or None)
            else:
                yield ListedUrl(number, line[:200], None, "its URL cell is empty")


def _carried_columns(layout: Layout) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, name in enumerate(layout.header):
        if index != layout.column and name not in ("", "_url", "_page"):
            columns[f"{name}_{index + 1}" if name in columns else name] = index
    return columns


def _records(numbered: Iterator[tuple[int, str]], delimiter: str) -> Iterator[tuple[int, str]]:
    """Lines, joined where a quoted cell spans several. A stray quote swallows none."""
    ahead: deque[tuple[int, str]] = deque()
    while entry := (ahead.popleft() if ahead else next(numbered, None)):
        number, line = entry
        if line.count('"') % 2:
            ahead.extend(islice(numbered, MAX_CELL_LINES - len(ahead)))
            following = chain([line], (text for _, text in ahead))
            reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
            try:
                next(reader)
            except csv.Error:
                line = line.replace('"', "")
            else:
                line = "\n".join([line, *(ahead.popleft()[1] for _ in range(reader.line_num - 1))])
        yield number, line


def _listed(number: int, text: str, carry: dict[str, str] | None = None) -> ListedUrl:
    if text[:1] + text[-1:] in ('""', "''", "<>"):
        text = text[1:-1]
    if "\ufffd" in text:
        return ListedUrl(
            number, text[:200], None, "its encoding is unknown: save the list as UTF-8"
        )
    try:
        return ListedUrl(number, absolute(text), carry, None)
    except ValueError as error:
        return ListedUrl(number, text[:200], None, str(error))


def _too_long(number: int, line: str) -> ListedUrl:
    return ListedUrl(number, line[:200], None, f"a line of over {MAX_LINE_LENGTH:,} characters")
