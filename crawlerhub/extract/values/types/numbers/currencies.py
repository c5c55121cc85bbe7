"""Finds the currency beside a number. A price is read with more confidence than other numbers."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

from crawlerhub.extract.documents.edges import MARKS
from crawlerhub.extract.values.types.languages import LETTER
from crawlerhub.rules.base.locales import cldr

# CLDR has each of these only under its own country, and loading every country takes seconds.
_LOCAL = "kr zł kč ft lei lv kn tl rp rm rs đ руб р грн лв euro eur 元 圆 圓 円 원 块 บาท rmb"
# Prices in these are written with a decimal point where they are at home.
_WITH_POINT = {*"$ US$ £ ¥ ₹ Rs 元 円 RM USD GBP CNY RMB JPY INR CHF".split()}  # noqa: SIM905

_BEFORE = re.compile(rf"(?:(?<!{LETTER})({LETTER}{{1,4}})\.?|({LETTER}{{0,3}}[^\s\d.,:(-]))\Z")
_AFTER = re.compile(rf"{LETTER}{{0,3}}[$£¥]|{LETTER}{{1,4}}(?!{LETTER})|บาท|\S")
_DOTTED = re.compile(rf"(?:{LETTER}{{1,3}}\.){{2}}")  # Some are abbreviations, such as щ.д.
_AROUND = " \n-−–" + MARKS


def currency_before(text: str, locale: str | None) -> str | None:
    found = _BEFORE.search(text[-16:].rstrip(_AROUND))
    return _known(found[1] or found[2], locale) if found else None


def currency_after(text: str, locale: str | None) -> str | None:
    text = text[:16].lstrip(" \n" + MARKS)
    if (found := _AFTER.match(text)) is None:
        return None
    dotted = _DOTTED.match(text)
    return (dotted and _known(dotted[0], locale)) or _known(found[0], locale)


def has_decimal_point(currency: str) -> bool:
    """Whether its prices mostly have a decimal point, as dollars do and euros do not."""
    from babel.numbers import get_currency_precision

    return currency in _WITH_POINT or get_currency_precision(currency) > 2


@lru_cache(maxsize=4096)
def _known(word: str, locale: str | None) -> str | None:
    if unicodedata.category(word[-1]) == "Sc":
        return word if word.isupper() else word[-1]
    if word.lower() in _LOCAL.split() or (len(word) == 3 and word.isupper() and word in _codes()):
        return word
    own = cldr(locale).currency_symbols.values() if locale else ()
    return word if word in own or f"{word}." in own else None


@cache
def _codes() -> Any:
    from babel.core import get_global

    return get_global("all_currencies")
