"""Finds the digits of a number, across spaces and the edges of elements, and reads its marks."""

import re
from functools import lru_cache
from typing import NamedTuple

from crawlerhub.extract.base.guesses import Doubts, Question
from crawlerhub.extract.documents.edges import EDGE, MARKS, RAISED, WALL, unmarked
from crawlerhub.extract.values.languages import LETTER, cldr
from crawlerhub.extract.values.numbers.currencies import (
    currency_after,
    currency_before,
    groups_with_points,
)

DECIMAL_MARK = Question(
    "guessed whether a mark is decimal or groups thousands; set `locale`",
    "a number has another decimal mark than its `locale`",
)
_JOINED = (
    "guessed whether digits that stand apart are one number; narrow the selector or use `regex`"
)

_E = f"{EDGE}?"
_RUN = re.compile(
    rf"""(?:\d{{1,3}}|\d++(?=['’]))
        (?:(?:[ '’]{_E}|{EDGE}['’]{_E})\d{{3}}(?!\d))+(?:{_E}[.,]{_E}\d+)?
        |\d+(?:{_E}[.,]{_E}\d+)*
        |(?<![\w.]){_E}\.\d++(?![.,]\d)""",
    re.VERBOSE,
)
_FOOTNOTE = re.compile(rf"{RAISED}[^{WALL}\n]{{1,8}}{WALL}")
# A counter shows each digit in an element of its own.
_COUNTER = re.compile(rf"\d(?:{EDGE}(?:[.,]{EDGE})?\d){{2,}}(?![\d.,])")
_MORE_DIGITS = re.compile(rf"{EDGE}(\d+)(?![\d.,{EDGE}]*\d)")
_GAP = rf"[ \n{EDGE}{RAISED}]"
_CENTS = re.compile(
    rf"""(?P<link>{_GAP}{{0,3}}(?:(?P<mark>[.,])|(?P<sign>[^\w\s.,]{WALL}?))?{_GAP}{{0,3}})
        (?P<cents>\d\d)(?![\d%]|[.,:/-]\d)""",
    re.VERBOSE,
)
_ONLY_A_UNIT = re.compile(rf"[\W{MARKS}]*(?:{LETTER}{{1,3}}\b[\W{MARKS}]*)?")


class Digits(NamedTuple):
    start: int
    end: int
    written: str  # These are the digits with their marks, and no edges.
    cents: str = ""  # These stand apart from the rest, as in 24⁹⁵.
    guess: str | None = None


def find_digits(text: str, locale: str | None) -> Digits | None:
    run = _RUN.search(text)
    if run and (note := _FOOTNOTE.match(text, max(0, run.start() - 1))):
        run = _RUN.search(text, note.end()) or run
    if run is None:
        return None
    start, end = run.span()
    if counter := _COUNTER.match(text, start):
        return Digits(start, counter.end(), unmarked(counter[0]))
    digits = Digits(start, end, unmarked(run[0]))
    if apart := re.match(rf"(\d+) {EDGE}[1-9]\d\d(?![ '’]{_E}\d)", run[0]):
        if len(apart[1]) == 3:  # These are more likely two prices than one of six digits.
            return Digits(start, start + 3, apart[1], guess=_JOINED)
        digits = digits._replace(guess=_JOINED)
    if re.search(r"[.,](?:\d\d?|\d{4,})\Z", digits.written):
        return digits
    return _with_cents(text, digits, locale) or _with_more(text, digits)


def _with_cents(text: str, digits: Digits, locale: str | None) -> Digits | None:
    """The price, if two digits that follow are its cents: 24⁹⁵, 19€99 or $ 7. 45."""
    if re.fullmatch(r"\d+\.\d+,-|\d+,\d+\.-", digits.written + text[digits.end :][:2]):
        return digits._replace(cents="00")
    found = _CENTS.match(text, digits.end)
    if found is None or not found["link"]:
        return None
    link, before, after = found["link"], text[: digits.start], text[found.end() :]
    price = digits._replace(end=found.end(), cents=found["cents"])
    ends = _ONLY_A_UNIT.fullmatch(after[:20])
    if found["sign"]:
        is_mark = not currency_before(before, locale) and not currency_after(after, locale)
        return _at_a_sign(price, link, after) if is_mark and currency_after(link, locale) else None
    is_money = currency_before(before, locale) or currency_after(after, locale)
    if RAISED in link or (found["mark"] and not re.search(r"[.,]\W*\s", link)):
        return price if is_money or found["mark"] else price._replace(guess=_JOINED)
    if found["mark"]:
        if is_money and (ends or currency_after(after, locale) or after[0] in MARKS):
            return price
        is_alone = not re.search(r"\w", before) and not re.search(r"\w", after)
        return price._replace(guess=_JOINED) if is_alone or (is_money and "." in link) else None
    # With no mark, "25 30 €" may be two prices, but "$25 30" has nothing else to be.
    if currency_before(before, locale) and (ends or link == EDGE):
        return price._replace(guess=_JOINED)
    return price._replace(guess=_JOINED) if is_money and link == EDGE else None


def _at_a_sign(price: Digits, link: str, after: str) -> Digits | None:
    """The price, if a currency's sign is its decimal mark and begins no other price."""
    if RAISED in link or len(link) == 1:
        return price
    if link[0] in " \n" or link.strip(f" \n{MARKS}") in "$£¥₹":
        return None
    if link[-1] in " \n":
        return None if after.strip(" " + MARKS) else price
    return price if link[-1] in MARKS else price._replace(guess=_JOINED)


def _with_more(text: str, digits: Digits) -> Digits:
    """Digits in the next element belong to the number as a group of thousands, or one by one."""
    more = _MORE_DIGITS.match(text, digits.end)
    if more and (len(digits.written), len(more[1])) in ((1, 1), (1, 3), (2, 3)):
        return Digits(digits.start, more.end(), digits.written + more[1], guess=_JOINED)
    return digits._replace(guess=_JOINED) if re.match(rf"{EDGE}\d", text[digits.end :]) else digits


def plain_digits(
    digits: Digits, locale: str | None, currency: str | None, doubts: Doubts
) -> str | None:
    """The number as Python writes it, or None if its marks make no number, as in 1.2.3."""
    spaced = re.sub("[ '’]", "", digits.written)
    marks, groups = re.findall("[.,]", spaced), re.split("[.,]", spaced)
    if digits.cents:
        return f"{''.join(groups)}.{digits.cents}" if _are_groups(marks, groups) else None
    if not marks:
        return spaced
    last, other = marks[-1], "," if marks[-1] == "." else "."
    as_fraction = f"{''.join(groups[:-1])}.{groups[-1]}"
    could_group = len(groups[-1]) == 3 and 0 < len(groups[0]) < 4 and groups[0] != "0"
    if len(marks) == 1 and could_group and spaced == digits.written:
        readings = {last: as_fraction, other: "".join(groups)}
        first = "," if last == "." and currency and groups_with_points(currency) else "."
        readings = {first: readings[first]} | readings
        return _by_locale(readings, last, locale, doubts)
    is_decimal = last not in marks[:-1]
    if not _are_groups(*((marks[:-1], groups[:-1]) if is_decimal else (marks, groups))):
        return None
    if locale is None:
        doubts.shows(DECIMAL_MARK, last if is_decimal else other, None)
    elif not is_decimal or len(marks) > 1:
        doubts.shows(DECIMAL_MARK, last if is_decimal else other, decimal_mark(locale))
    return as_fraction if is_decimal else "".join(groups)


def _by_locale(readings: dict[str, str], mark: str, locale: str | None, doubts: Doubts) -> str:
    if locale is None:
        return doubts.choose(DECIMAL_MARK, readings, None)
    decimal, group = _marks(locale)
    if mark not in (decimal, group):
        doubts.guessed("guessed that a mark groups thousands, which its `locale` does not use")
    return doubts.choose(DECIMAL_MARK, readings, decimal)


def _are_groups(marks: list[str], groups: list[str]) -> bool:
    """Whether one mark parts the digits into thousands, or in the Indian way."""
    if not marks:
        return True
    return len(set(marks)) == 1 and len(groups[-1]) == 3 and min(map(len, groups[1:])) > 1


def decimal_mark(locale: str) -> str:
    return _marks(locale)[0]


@lru_cache(maxsize=256)
def _marks(locale: str) -> tuple[str, str]:
    symbols = cldr(locale).number_symbols["latn"]
    return symbols["decimal"], symbols["group"]
