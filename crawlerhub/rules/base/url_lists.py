"""Reading lists of URLs as people save them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

from crawlerhub.rules.base.text_files import MAX_LINE_LENGTH, read_lines
from crawlerhub.rules.urls.parsing import absolute

SAMPLE_LINES = 100
MAX_CELL_LINES = 100

_BARE = re.compile(r"""https?://[^\s,;"\u200b\u200e\u200f\ufeff\x1a]+""")
_BETWEEN_CELLS = re.compile(
    r"""\t|(?<=")\s*+[,;]|(?:[,;]|(?<!\s)\s)\s*+(?=[<"']?https?://)|(?<!\s)\s++#\s""", re.I
)
_PACKED = ("PK\x03\x04", "\x1f", "%PDF", "{\\rtf", "SQLite format")
_DELIMITERS = "\t;,|"
_SPACES = " \u00a0\u3000\u200b\u200e\u200f\ufeff\x1a"
_PADDING = f"\t{_SPACES}"

_URL = re.compile(r"""[<"']?https?://""", re.I)
_URL_CELL = re.compile(rf"""(^|[{_DELIMITERS}])[{_SPACES}]*+[<"']?https?://""", re.I)
_URL_ATTEMPT = re.compile(r"\S*://|www\.|\S+\.[a-z]{2,}(:\d+)?(/|$)|/\S+$|(mailto|javascript):")
_URL_TITLE = re.compile(
    r"_?((start|page|web)[ _-]?)?(url|uri|link|href|address|website)s?|网址|链接", re.I
)


@dataclass(slots=True)
class _Layout:
    """How a list is laid out, as far as its first lines show."""

    first: int = 0  # This is the index of the first line after the titles and the header.
    delimiter: str | None = None  # With no delimiter, each line is a URL.
    header: list[str] = field(default_factory=list)
    column: int = 0  # Under a header, this column holds the URL.


def _is_url(cell: str) -> bool:
    return _URL.match(cell) is not None


def _is_url_title(text: str) -> bool:
    return _URL_TITLE.fullmatch(text.strip(_PADDING + '"#')) is not None


def _is_note(line: str) -> bool:
    """Whether a line is blank, a row of empty cells, or a comment."""
    text = line.strip(_PADDING + _DELIMITERS + '"')
    return not text or (text.startswith(("#", "```")) and not _URL_CELL.search(text))


def _split(line: str, delimiter: str) -> list[str]:
    cells = line.split(delimiter)
    if '"' in line:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip(_PADDING) for cell in cells]


def _sniff(lines: list[str]) -> _Layout:
    start = next((i for i, line in enumerate(lines) if _URL_CELL.search(line)), len(lines))
    rows = [line for line in lines[start:] if _URL_CELL.search(line)]
    for named in (True, False):
        for index in reversed(range(start)):
            if layout := _under_header(lines[index], rows, named):
                layout.first = index + 1
                return layout
    # Titles are passed over, but a first line that was meant for a URL is reported.
    attempts = (i for i in range(start) if _URL_ATTEMPT.match(lines[i].strip(_PADDING)))
    return _Layout(next(attempts, start) if rows else 0, _delimiter(rows))


def _under_header(line: str, rows: list[str], named: bool) -> _Layout | None:
    """The layout if `line` is the header, or else None.

    With `named`, a header must name a URL column. Without, it must have as many cells as the rows.
    """
    if _URL_ATTEMPT.match(line) or line.lower().startswith("sep="):
        return None
    if named and _is_url_title(line):
        return _Layout(delimiter=_delimiter(rows))
    for delimiter in _DELIMITERS:
        header = _split(line, delimiter)
        table = [_split(row, delimiter) for row in rows]
        titled = [i for i, name in enumerate(header) if _is_url_title(name)]
        filled = [i for cells in table for i, cell in enumerate(cells) if _is_url(cell)]
        if named and titled and len(header) > 1:
            titled.sort(key=lambda i: (i not in filled, header[i].lower().strip("_") != "url"))
            return _Layout(0, delimiter, header, titled[0])
        fits = sum(len(cells) == len(header) for cells in table) * 2 > len(table)
        prose = f"{delimiter} " in line and not any(f"{delimiter} " in row for row in rows)
        if not (named or prose) and fits and filled and sum(map(bool, header)) > 1:
            return _Layout(0, delimiter, header, max(sorted(set(filled)), key=filled.count))
    return None


def _delimiter(rows: list[str]) -> str | None:
    """The delimiter of a list with no header.

    `,` and `;` are legal in a URL, so they count only where the rows show that they separate cells.
    """
    for delimiter in _DELIMITERS:
        if not rows or not all(delimiter in row.strip(_PADDING) for row in rows):
            continue
        tails = [row.strip(_PADDING).partition(delimiter)[2] for row in rows]
        if (
            not all(_is_url(row.lstrip(_PADDING)) for row in rows)
            or any(re.search(r'[\s"]', tail) for tail in tails)
            or (delimiter == ";" and len(rows) > 1 and not re.search("[=/&]", "".join(tails)))
        ):
            return delimiter
    return None


class ListedUrl(NamedTuple):
    line: int
    url: str  # The URL is absolute. For a rejected line, this is the start of its text.
    carry: dict[str, str] | None  # These are the other named columns.
    problem: str | None  # If the line is rejected, this says why.


def read_url_list(stream: BinaryIO) -> Iterator[ListedUrl]:
    """Every URL of the list and every rejected line, in order. Titles and headers give nothing."""
    lines = read_lines(stream)
    head = list(islice(lines, SAMPLE_LINES))
    if head[0].startswith(_PACKED) or "\0\0\0" in head[0]:
        yield ListedUrl(1, "", None, "not a text file: save the list as CSV or plain text")
        return
    layout = _sniff([line[:MAX_LINE_LENGTH] for line in head])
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
        elif not _is_note(line) and not _is_url_title(line):
            yield from _unnamed(number, line, _loose_cells(line))


def _loose_cells(line: str) -> list[str]:
    cells = [cell.strip(_PADDING).rstrip(",;" + _PADDING) for cell in _BETWEEN_CELLS.split(line)]
    # URLs in the query of another, as in `?images=http://a,http://b`, stay there.
    return [line.strip(_PADDING)] if cells[0].count("://") > 1 and "\t" not in line else cells


def _unnamed(number: int, line: str, cells: list[str]) -> list[ListedUrl]:
    return [_listed(number, url) for url in [*filter(_is_url, cells)] or [line.strip(_PADDING)]]


def _from_table(
    numbered: Iterator[tuple[int, str]], layout: _Layout, delimiter: str
) -> Iterator[ListedUrl]:
    header, column = layout.header, layout.column
    carried = _carried_columns(layout)
    for number, line in _records(numbered, delimiter):
        if len(line) > MAX_LINE_LENGTH:
            yield _too_long(number, line)
        elif _is_note(line) or (cells := _split(line, delimiter)) == header:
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


def _carried_columns(layout: _Layout) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, name in enumerate(layout.header):
        if index != layout.column and name not in ("", "_url", "_page"):
            columns[f"{name}_{index + 1}" if name in columns else name] = index
    return columns


def _records(numbered: Iterator[tuple[int, str]], delimiter: str) -> Iterator[tuple[int, str]]:
    """The lines, joined where a quoted cell spans several. A quote left open joins none."""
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
