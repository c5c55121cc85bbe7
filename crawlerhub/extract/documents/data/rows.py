"""Turns the rows of a table into objects by header, in which a name need not be spelt exactly."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.nodes import squeeze

_WIDE = "[\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3]"  # These are kana, Han and Hangul.
_PADDING = re.compile(f"(?<={_WIDE}) | (?={_WIDE})")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")


def loose_name(text: str) -> str:
    """A heading or label without differences of case, width, padding and a final colon."""
    if text.isascii():
        return squeeze(text.lower()).rstrip(": ")
    plain = normalize("NFKC", _INVISIBLE.sub("", text)).casefold()
    return _PADDING.sub("", squeeze(plain)).rstrip(": ")


_loose_wanted = lru_cache(maxsize=1024)(loose_name)


class Row(dict[str, Any]):
    """A row, in which a name that no column has finds the one column that is spelt like it."""

    __slots__ = ("spellings",)
    spellings: dict[str, str | None]  # These are its keys by loose name, or None if two share one.

    def __contains__(self, name: object) -> bool:
        return dict.__contains__(self, name) or self._like(name) is not None

    def __missing__(self, name: str) -> Any:
        if (key := self._like(name)) is None:
            raise KeyError(name)
        return self[key]

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def _like(self, name: object) -> str | None:
        return self.spellings.get(_loose_wanted(name)) if isinstance(name, str) else None


Row.__name__ = "dict"  # JMESPath's functions go by the name of a value's type.


def by_header(header: list[str], rows: Sequence[list[Any]]) -> list[Row]:
    """Rows as objects. No cell is lost to a missing or repeated heading."""
    width = max(len(row) for row in [header, *rows])
    if width * len(rows) - sum(map(len, rows)) > limits.TABLE_CELLS:
        raise too_many_cells()
    names = _column_names(header, width)
    spellings: dict[str, str | None] = {}
    for name in names:
        loose = loose_name(name)
        spellings[loose] = None if loose in spellings else name
    objects = []
    for cells in rows:
        # A long table may repeat its header.
        if cells != header or len(set(header)) == 1:
            row = Row(zip(names, cells + [None] * (width - len(cells)), strict=True))
            row.spellings = spellings
            objects.append(row)
    return objects


def too_many_cells() -> PageError:
    return PageError(f"too large: a table of over {limits.TABLE_CELLS:,} cells")


def _column_names(header: list[str], width: int) -> list[str]:
    names: dict[str, None] = {}
    uses: dict[str, int] = {}
    for column in range(width):
        written = header[column] if column < len(header) else ""
        name = heading = written or f"column {column + 1}"
        while name in names:
            uses[heading] = uses.get(heading, 1) + 1
            name = f"{heading} {uses[heading]}"
        names[name] = None
    return list(names)
