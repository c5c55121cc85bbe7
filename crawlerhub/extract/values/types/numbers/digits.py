"""Finds the digits of a number, across spaces and the edges of elements."""

import re
from typing import NamedTuple

from crawlerhub.extract.documents.edges import EDGE, MARKS, RAISED, WALL, unmarked
from crawlerhub.extract.values.types.languages import LETTER, has_han
from crawlerhub.extract.values.types.numbers.currencies import currency_after, currency_before

_JOINED = "guessed whether digits that stand apart are one number; select one part, or `remove` one"

_E = f"{EDGE}?"
_RUN = re.compile(
    rf"""(?:\d{{1,3}}|\d++(?=['’]))
        (?:(?:[ '’]{_E}|{EDGE}['’]{_E})\d{{3}}(?!\d))+(?:{_E}[.,]{_E}\d+)?  # 1 299,50
        |\d+(?:{_E}[.,]{_E}\d+)*  # 1,299.50
        |(?<!{LETTER})(?<![\d.]){_E}\.\d++(?![.,]\d)|\A,\d\d(?!\d)  # .99
        """,
    re.VERBOSE,
)
_FOOTNOTE = re.compile(rf"{RAISED}[^{WALL}\n]{{1,8}}{WALL}")
# A counter shows each digit in an element of its own.
_COUNTER = re.compile(rf"\d(?:{EDGE}(?:[.,]{EDGE})?\d){{2,}}(?:{_E}\.\d+)?(?![\d.,])")
_MORE_DIGITS = re.compile(rf"{EDGE}(\d+)({EDGE}\.\d\d?)?(?![\d.,{EDGE}]*\d)")
_MORE_DECIMALS = re.compile(rf"{EDGE}(\d\d?)(?=\Z|{RAISED})|{RAISED}(9)(?!\d)")
_GAP = rf"[ \n{EDGE}{RAISED}]"
_CENTS = re.compile(
    rf"""(?P<link>{_GAP}{{0,3}}(?:(?P<mark>[.,])|(?P<sign>[^\w\s.,]{WALL}?))?{_GAP}{{0,3}})
        (?P<cents>\d\d?)(?![\d%+]|[.,:/-]\d)""",
    re.VERBOSE,
)
_YUAN_AND_JIAO = re.compile(r"[块塊元](\d\d?)(?:[角毛](?:(\d)分?)?|(?!\w)|(?=包|起|一))")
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
    if counter := _COUNTER.match(text, run.start()):
        return Digits(*counter.span(), unmarked(counter[0]))
    digits = _over_spaces(text, run, locale)
    if re.search(r"[.,](?:\d\d?|\d{4,})\Z", digits.written):
        return _with_more_decimals(text, digits, locale)
    return _with_cents(text, digits, locale) or _with_more(text, digits)


def _over_spaces(text: str, run: re.Match[str], locale: str | None) -> Digits:
    """A space groups thousands, unless two numbers are likelier: <s>199</s> <b>149</b>."""
    whole = Digits(*run.span(), unmarked(run[0]))
    apart = re.match(rf"(\d+) ({_E})[1-9]\d\d(?![ '’]{_E}\d)", run[0])
    if apart is None:
        return whole
    first = Digits(run.start(), run.start() + len(apart[1]), apart[1], guess=_JOINED)
    if _counts_something(text[run.end() :], locale):  # ¥59 200人付款
        return first
    if not apart[2]:  # Among words, and with no currency, they may be two: iPhone 15 128GB.
        before, after = text[: run.start()], text[run.end() :]
        is_money = currency_before(before, locale) or currency_after(after, locale)
        touches = re.search(rf"{LETTER} \Z", before) or re.match(LETTER, after)
        return whole._replace(guess=_JOINED) if touches and not (is_money or locale) else whole
    return first if len(apart[1]) == 3 else whole._replace(guess=_JOINED)


def _counts_something(after: str, locale: str | None) -> bool:
    """Whether a Chinese word that is no currency follows, so that the digits are a count."""
    word = after.lstrip("+")[:1]
    return bool(has_han(word)) and word not in "万萬亿億起" and not currency_after(word, locale)


def _with_more_decimals(text: str, digits: Digits, locale: str | None) -> Digits:
    """A quote may set its last digits apart, and fuel costs $3.49⁹."""
    more = _MORE_DECIMALS.match(text, digits.end)
    if more is None:
        return digits
    before, after = text[: digits.start], text[more.end() :]
    if more[2] and not (currency_before(before, locale) or currency_after(after, locale)):
        return digits
    whole, decimals = re.split(r"[.,](?=\d+\Z)", digits.written)
    return Digits(digits.start, more.end(), whole, decimals + (more[1] or more[2]), _JOINED)


def _with_cents(text: str, digits: Digits, locale: str | None) -> Digits | None:
    """The price, if the digits that follow are its cents."""
    if re.fullmatch(r"\d+\.\d+,[-–—]|\d+,\d+\.[-–—]", digits.written + text[digits.end :][:2]):
        return digits._replace(cents="00")  # 1.899,-
    if jiao := _YUAN_AND_JIAO.match(text, digits.end):  # 9块9
        return digits._replace(end=jiao.end(), cents=jiao[1] + (jiao[2] or ""))
    found = _CENTS.match(text, digits.end)
    if found is None or not found["link"]:
        return None
    link, before, after = found["link"], text[: digits.start], text[found.end() :]
    price = digits._replace(end=found.end(), cents=found["cents"])
    leading, trailing = currency_before(before, locale), currency_after(after, locale)
    if found["mark"] and not re.search(r"[.,]\W*\s", link):  # 24<sup>.9</sup>
        return price
    if len(price.cents) < 2 or _counts_something(after, locale):
        # The 9 of ¥24⁹ may be tenths or a footnote.
        return digits._replace(guess=_JOINED) if RAISED in link and (leading or trailing) else None
    if found["sign"]:
        is_mark = not (leading or trailing) and currency_after(link, locale)
        return _at_a_sign(price, link, after) if is_mark else None
    if RAISED in link:  # Without a currency, it may be a footnote.
        return price if leading or trailing else price._replace(guess=_JOINED)
    if found["mark"]:
        return _after_a_space(price, found["mark"], before, after, bool(leading), bool(trailing))
    # With no mark, "25 30 €" may be two prices, but "$25 30" has nothing else to be.
    is_likely = (leading or trailing) if link == EDGE else leading and _ONLY_A_UNIT.fullmatch(after)
    return price._replace(guess=_JOINED) if is_likely else None


def _after_a_space(
    price: Digits, mark: str, before: str, after: str, is_led: bool, is_followed: bool
) -> Digits | None:
    """The price, if a space after the mark is a slip, as in "$ 7. 45", and no pause in a text."""
    ends = not re.match(r"\W*\w", after) or after[0] in MARKS
    if is_followed or (is_led and ends):
        return price
    is_likely = (is_led and mark == ".") or (ends and not re.search(r"\w", before))
    return price._replace(guess=_JOINED) if is_likely else None


def _at_a_sign(price: Digits, link: str, after: str) -> Digits | None:
    """The price, if a currency's sign is its decimal mark and begins no other price."""
    if RAISED in link or len(link) == 1:  # 19€99
        return price
    if link[0] in " \n" or link.strip(f" \n{MARKS}") in "$£¥₹":  # Dec 12 $10
        return None
    if link[-1] in " \n":  # 35€ 99, but not 35€ 12 left
        return None if after.strip(" " + MARKS) else price
    return price if link[-1] in MARKS else price._replace(guess=_JOINED)


def _with_more(text: str, digits: Digits) -> Digits:
    """Digits in the next element belong to the number as a group of thousands, or one by one."""
    more = _MORE_DIGITS.match(text, digits.end)
    fits = more and (len(digits.written), len(more[1])) in ((1, 1), (1, 3), (2, 3))
    if more and fits and not _counts_something(text[more.end() :], None):
        return Digits(digits.start, more.end(), digits.written + unmarked(more[0]), guess=_JOINED)
    return digits._replace(guess=_JOINED) if re.match(rf"{EDGE}\d", text[digits.end :]) else digits
