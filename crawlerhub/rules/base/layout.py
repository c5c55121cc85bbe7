"""Working out, from its first lines, how a list of URLs is laid out."""

import csv
import re
from dataclasses import dataclass, field

DELIMITERS = "\t;,|"
PADDING = " \t\u00a0\u3000\u200b\u200e\u200f\ufeff\x1a"

_URL = re.compile(r"""[<"']?https?://""", re.I)
_URL_CELL = re.compile(rf"""(^|[{DELIMITERS}])[{PADDING}]*[<"']?https?://""", re.I)
_URL_ATTEMPT = re.compile(r"\S*://|www\.|\S+\.[a-z]{2,}(:\d+)?(/|$)|/\S+$|(mailto|javascript):")
_URL_TITLE = re.compile(
    r"_?((start|page|web)[ _-]?)?(url|uri|link|href|address|website)s?|网址|链接", re.I
)


@dataclass(slots=True)
class Layout:
    first: int = 0  # the index of the first line after titles and header
    delimiter: str | None = None  # None: each line is a URL
    header: list[str] = field(default_factory=list)
    column: int = 0  # of the URL, under a header


def is_url(cell: str) -> bool:
    return _URL.match(cell) is not None


def is_url_title(text: str) -> bool:
    return _URL_TITLE.fullmatch(text.strip(PADDING + '"#')) is not None


def is_note(line: str) -> bool:
    """Whether a line is blank, a row of empty cells, or a comment."""
    text = line.strip(PADDING + DELIMITERS + '"')
    return not text or (text.startswith(("#", "```")) and not _URL_CELL.search(text))


def split(line: str, delimiter: str) -> list[str]:
    cells = line.split(delimiter)
    if '"' in line:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip(PADDING) for cell in cells]


def sniff(lines: list[str]) -> Layout:
    start = next((i for i, line in enumerate(lines) if _URL_CELL.search(line)), len(lines))
    rows = [line for line in lines[start:] if _URL_CELL.search(line)]
    for named in (True, False):
        for index in reversed(range(start)):
            if layout := _under_header(lines[index], rows, named):
                layout.first = index + 1
                return layout
    # Titles are passed over, but a first line that was meant for a URL is reported.
    attempts = (i for i in range(start) if _URL_ATTEMPT.match(lines[i].strip(PADDING)))
    return Layout(next(attempts, start) if rows else 0, _delimiter(rows))


def _under_header(line: str, rows: list[str], named: bool) -> Layout | None:
    """The layout if `line` is the header: by a URL column's name, or else by its width."""
    if _URL_ATTEMPT.match(line) or line.lower().startswith("sep="):
        return None
    if named and is_url_title(line):
        return Layout(delimiter=_delimiter(rows))
    for delimiter in DELIMITERS:
        header = split(line, delimiter)
        table = [split(row, delimiter) for row in rows]
        titled = [i for i, name in enumerate(header) if is_url_title(name)]
        filled = [i for cells in table for i, cell in enumerate(cells) if is_url(cell)]
        if named and titled and len(header) > 1:
            titled.sort(key=lambda i: (i not in filled, header[i].lower().strip("_") != "url"))
            return Layout(0, delimiter, header, titled[0])
        fits = sum(len(cells) == len(header) for cells in table) * 2 > len(table)
        prose = f"{delimiter} " in line and not any(f"{delimiter} " in row for row in rows)
        if not (named or prose) and fits and filled and sum(map(bool, header)) > 1:
            return Layout(0, delimiter, header, max(sorted(set(filled)), key=filled.count))
    return None


def _delimiter(rows: list[str]) -> str | None:
    """With no header, `,` and `;` are part of a URL unless the rows show that they part cells."""
    for delimiter in DELIMITERS:
        if not rows or not all(delimiter in row.strip(PADDING) for row in rows):
            continue
        tails = [row.strip(PADDING).partition(delimiter)[2] for row in rows]
        if (
            not all(is_url(row.lstrip(PADDING)) for row in rows)
            or any(re.search(r'[\s"]', tail) for tail in tails)
            or (delimiter == ";" and len(rows) > 1 and not re.search("[=/&]", "".join(tails)))
        ):
            return delimiter
    return None
