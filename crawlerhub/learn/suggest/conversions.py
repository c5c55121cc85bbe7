"""Chooses the type of a field from its texts, and the locale that settles how to read them."""

import re
import time
from collections.abc import Iterator, Sequence
from typing import Any

from crawlerhub.extract import Document
from crawlerhub.extract.base.guesses import Doubts, Guesses
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.values.types.dates import DateSetting, to_moment
from crawlerhub.extract.values.types.languages import number_marks
from crawlerhub.extract.values.types.numbers import to_number
from crawlerhub.extract.values.types.numbers.currencies import currency_after, currency_before
from crawlerhub.learn.search.columns import spread
from crawlerhub.rules.base.locales import locale_problem

_MOST_TEXTS = 60
_AMOUNT = re.compile(
    r"(?P<before>[^\d\n]{0,5}?)\s?[-−+]?"
    r"(?P<whole>0|[1-9]\d{0,11}|[1-9]\d{0,2}(?P<group>[,.' ])(?:\d\d(?P=group))*\d{3}"
    r"(?:(?P=group)\d{3})*)(?:[.,]\d+|[.,]-)?\s?(?P<after>[^\d\n]{0,5})"
)
_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|2[01])\d\d(?!\d)|(?<!\d)\d\d?([/.-])\d\d?\1\d\d(?!\d)")
_TIME = re.compile(r"\d:\d\d")
_RANGE = re.compile(r"\s(?:[-–—]|to)\s|\d[–—]\d")
_MOST_DATE_WORDS = 4  # A weekday, a month, "at" and "pm".
_CODES = frozenset(
    """sku isbn issn ean upc gtin mpn code zip postcode postal phone tel telephone fax mobile
    version release room model ref reference account iban""".split()  # noqa: SIM905
)
_DEGREES = ("lat", "latitude", "lng", "lon", "longitude")  # They have a point in any language.
_BLANK = re.compile(r"[-–—?]*|n/?a", re.I)  # Tables write these for no value.


def conversion_for(texts: Sequence[str], document: Document, name: str = "") -> dict[str, Any]:
    """The `as` and `locale` that lose nothing of any text, or no keys if they are best as text."""
    given = spread(
        [text for text in dict.fromkeys(texts) if not _BLANK.fullmatch(text)], _MOST_TEXTS
    )
    if given and all(map(_is_amount, given)) and not _is_code(name, given):
        if len({re.sub(r"[\d\s.,'+−-]", "", text) for text in given} - {""}) > 1:
            return {}  # A number alone would not say which currency it is in.
        if name in _DEGREES:
            return {"as": "number"}
        return _settled("number", given, document, ("en", "de"))
    if given and all(map(_may_be_date, given)):
        type_ = "datetime" if any(map(_TIME.search, given)) else "date"
        return _settled(type_, given, document, ("en-US", "en-GB"))
    return {}


def is_price(text: str) -> bool:
    """Whether the text is a number with its currency, and nothing else."""
    found = _AMOUNT.fullmatch(text)
    return bool(found and (found["before"] or found["after"]) and _is_amount(text))


def _is_code(name: str, texts: list[str]) -> bool:
    """A code may be all digits, but it is no amount, and another may begin with a zero."""
    is_even = len(texts) > 4 and len({len(text) for text in texts}) == 1 and len(texts[0]) > 4
    return not _CODES.isdisjoint(name.split("_")) or (is_even and all(map(str.isdecimal, texts)))


def _is_amount(text: str) -> bool:
    if not (found := _AMOUNT.fullmatch(text)):
        return False
    before, after = found["before"].strip(), found["after"].strip()
    return bool(
        (not before or _is_all(currency_before(before, None), before))
        and (not after or _is_all(currency_after(after, None), after))
    )


def _is_all(currency: str | None, text: str) -> bool:
    """Whether the text is that currency alone, perhaps with its country, as in `AU $`."""
    rest = text.replace(currency, "").strip(" .") if currency else "x"
    return not rest or rest.isupper()


def _may_be_date(text: str) -> bool:
    """A date that names its day and year. One like "2 days ago" would change at each crawl."""
    if len(text) > 45 or "\n" in text or _RANGE.search(text) or len(_YEAR.findall(text)) != 1:
        return False
    words, numbers = re.findall(r"[^\W\d]+", text), re.findall(r"\d+", text)
    return len(words) <= _MOST_DATE_WORDS and len(numbers) >= (2 if words else 3)


def _settled(
    type_: str, texts: list[str], document: Document, ways: tuple[str, str]
) -> dict[str, Any]:
    """The conversion with the first locale that fits all the texts, if they need one.

    Where only a guess could choose between two locales, none is set, so that each run says so.
    """
    if (plain := _read(type_, texts, None)) is None:
        return {}
    may_mislead = type_ != "number" and plain.columns
    if not (may_mislead or any(column.undecided for column in plain.columns.values())):
        return {"as": type_}
    fitting = [way for way in ways if _fits(type_, texts, way, plain)]
    for locale in _languages(document, is_exact=type_ != "number" and len(fitting) > 1):
        if _fits(type_, texts, locale, plain):
            return {"as": type_, "locale": locale}
    return {"as": type_} | ({"locale": fitting[0]} if len(fitting) == 1 else {})


def _fits(type_: str, texts: list[str], locale: str, plain: Guesses) -> bool:
    if type_ == "number":
        mark = number_marks(locale)[0]
        # A currency says more of its marks than the page's language does.
        if any(is_price(t) and to_number(t, locale) != to_number(t, None) for t in texts):
            return False
        return all(mark in (column.possible or ()) for column in plain.columns.values())
    guesses = _read(type_, texts, locale)
    return guesses is not None and not any(column.unfit for column in guesses.columns.values())


def _read(type_: str, texts: list[str], locale: str | None) -> Guesses | None:
    """What reading the texts has to guess, or None if one cannot be read."""
    guesses, setting, now = Guesses(), DateSetting(locale, None, type_ == "datetime"), time.time()
    for text in texts:
        doubts = Doubts(guesses, "", text)
        if type_ == "number":
            value: object = to_number(text, locale, doubts)
        else:
            value = to_moment(text, setting, now, doubts)
        if value is None:
            return None
    return guesses


def _languages(document: Document, is_exact: bool) -> Iterator[str]:
    """The page's own language. Plain English does not tell the order of day and month."""
    root = document.root
    tag = (root.attr("lang") or "").replace("_", "-") if isinstance(root, HtmlNode) else ""
    if tag and not locale_problem(tag) and not (is_exact and tag.lower() == "en"):
        yield tag
