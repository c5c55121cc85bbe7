"""Reads the first number in a text, as people write it."""

import math
import re
from decimal import Decimal
from typing import Any

from crawlerhub.extract.base.guesses import UNHEARD, Doubts
from crawlerhub.extract.values.numbers.marks import DECIMAL_MARK
from crawlerhub.extract.values.numbers.reader import read_number

_PLAIN = re.compile(r"[$€£¥₹]? ?(\d{1,18})(?:([.,])(\d\d?))?(?: ?[€元])?").fullmatch


def read_plain(text: str) -> tuple[int | float, str | None] | None:
    """The quick way for a number as in code, or a simple price: it and its decimal mark."""
    if (found := _PLAIN(text)) is None:
        return None
    whole, mark, fraction = found.groups()
    return (float(f"{whole}.{fraction}") if mark else int(whole)), mark


def to_number(value: Any, locale: str | None, doubts: Doubts = UNHEARD) -> int | float | None:
    if not isinstance(value, str):
        return value if isinstance(value, int | float) and not isinstance(value, bool) else None
    text = getattr(value, "marked", value)
    if plain := read_plain(text):
        if plain[1] and locale is None:
            doubts.shows(DECIMAL_MARK, [plain[1]], None)
        return plain[0]
    number = read_number(text, locale, doubts)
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
