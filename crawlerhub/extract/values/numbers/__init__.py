"""Reads the first number in a text, as people write it."""

import math
import re
from decimal import Decimal
from typing import Any

from crawlerhub.extract.base.guesses import UNHEARD, Doubts
from crawlerhub.extract.values.numbers.digits import DECIMAL_MARK
from crawlerhub.extract.values.numbers.reader import read_number

# Most numbers are written as in code, or as simple prices. 1.250 is not among them.
match_plain = re.compile(
    r"[$€£¥₹]? ?(?:(\d{1,18})|(\d{1,18}\.\d\d?)|(\d{1,18},\d\d?))(?: ?[€元])?"
).fullmatch
INTEGER, WITH_POINT, WITH_COMMA = 1, 2, 3  # These are its groups.


def to_number(value: Any, locale: str | None, doubts: Doubts = UNHEARD) -> int | float | None:
    if not isinstance(value, str):
        return value if isinstance(value, int | float) and not isinstance(value, bool) else None
    if type(value) is str and (plain := match_plain(value)):
        if plain[INTEGER]:
            return int(plain[INTEGER])
        if locale is None:
            doubts.shows(DECIMAL_MARK, "." if plain[WITH_POINT] else ",", None)
        return float(plain[WITH_POINT] or plain[WITH_COMMA].replace(",", "."))
    number = read_number(getattr(value, "marked", value), locale, doubts)
    if not isinstance(number, Decimal):
        return number
    return float(number) if math.isfinite(number) else None


def to_int(value: Any, locale: str | None, doubts: Doubts = UNHEARD) -> int | None:
    number = to_number(value, locale, doubts)
    if isinstance(number, float):
        return int(number) if number.is_integer() else None
    return number
