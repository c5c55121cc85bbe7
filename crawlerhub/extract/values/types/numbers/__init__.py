"""Reads the first number in a text, as people write it."""

import math
import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from crawlerhub.extract.base.guesses import DECIMAL_MARK, UNHEARD, Doubts, Guesses
from crawlerhub.extract.documents.edges import RAISED

_PLAIN = re.compile(r"[$€£¥₹]? ?(\d{1,18}(?:([.,])\d\d?)?)(?: ?[€元])?").fullmatch
_AMONG_WORDS = re.compile(
    rf"[^\d{RAISED}]{{0,60}}+([0-9]{{1,18}}(?:([.,])[0-9][0-9]?)?)[^\d{RAISED}/⁄^]{{0,60}}+"
).fullmatch
_ANY_DIGITS = str.maketrans("123456789", "7" * 9)  # A zero may matter, as in #DIV/0!.


def read_plain(text: str, locale: str | None) -> tuple[int | float, str] | None:
    """The quick way for a text with one simple number: it, and its decimal mark if it has one."""
    if (found := _PLAIN(text)) is None:
        found = _AMONG_WORDS(text)
        if found is None or not _words_change_nothing(text.translate(_ANY_DIGITS), locale):
            return None
    digits, mark = found.groups("")
    return (float(digits.replace(",", ".")) if mark else int(digits)), mark


@lru_cache(maxsize=1024)
def _words_change_nothing(sample: str, locale: str | None) -> bool:
    """The rows of a list mostly have the same words, so they are read only once."""
    guesses, found = Guesses(), _AMONG_WORDS(sample)
    number = _read(sample, locale, Doubts(guesses))
    return found is not None and str(number) == found[1].replace(",", ".") and not guesses.remarks


def _read(text: str, locale: str | None, doubts: Doubts) -> int | Decimal | None:
    # Its regexes take long to compile, and many rules meet only plain numbers.
    from crawlerhub.extract.values.types.numbers.reader import read_number

    return read_number(text, locale, doubts)


def to_number(value: Any, locale: str | None, doubts: Doubts = UNHEARD) -> int | float | None:
    if not isinstance(value, str):
        return value if isinstance(value, int | float) and not isinstance(value, bool) else None
    text = getattr(value, "marked", value)
    if plain := read_plain(text, locale):
        if plain[1] and locale is None:
            doubts.shows(DECIMAL_MARK, [plain[1]], None)
        return plain[0]
    number = _read(text, locale, doubts)
    if not isinstance(number, Decimal):
        return number
    return float(number) if math.isfinite(number) else None


def to_int(value: Any, locale: str | None, doubts: Doubts = UNHEARD) -> int | None:
    number = to_number(value, locale, doubts)
    if isinstance(number, float) and not number.is_integer() and locale is None:
        number = to_number(value, "de")  # Of the two readings of 1.299, only one is whole.
    if isinstance(number, float):
        return int(number) if number.is_integer() else None
    return number
