"""Puts a number together from its sign, digits, fraction, exponent and multipliers."""

import re
import unicodedata
from decimal import Decimal

from crawlerhub.extract.base.guesses import UNHEARD, Doubts
from crawlerhub.extract.documents.edges import EDGE, MARKS, RAISED, WALL, unmarked
from crawlerhub.extract.values.languages import LETTER, UNSPACED, has_han, normalized
from crawlerhub.extract.values.numbers.currencies import currency_after, currency_before
from crawlerhub.extract.values.numbers.digits import Digits, find_digits, plain_digits
from crawlerhub.extract.values.numbers.multipliers import (
    Multiplier,
    Setting,
    power_around,
    read_multiplier,
)
from crawlerhub.extract.values.numerals import NUMERAL, read_numeral

_LONGEST = 400  # A number may have this many digits.
_AHEAD = 600  # So much of the text is looked at, from the first digit on.

_SPREADSHEET_ERROR = re.compile(r"\s*(?:#[^\W\d]+/0!?|Err:\d+)\s*")
_SUPERSCRIPT = re.compile("[⁻¹²³⁰⁴-⁹₀-₉]+")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_OWN_MARKS = str.maketrans("٫٬،", ".',")
_MINUS = re.compile(
    rf"""(?:(?<![^\W{UNSPACED}])[-−–](?:[^\w\s.,-]{{1,2}}[A-Z]{{0,2}}\s?|[A-Z]{{1,3}}(?:[$£¥]\s?|\s))?
        |(?<=[^\w\s.,-])[-−–]\s|−\s|零下|^[负負])\Z""",
    re.VERBOSE,
)
_EXPONENT = re.compile(
    rf"[eE\u0415]([-+−]?\d{{1,3}})(?!\w)| ?[×x*·] ?10(?:\^|{RAISED})([-+−]?\d{{1,3}})(?!\d)"
)
_FRACTION = re.compile(
    rf"(?:(\d+)[ {MARKS}]+)?(\d\d?){WALL}?([/⁄]){RAISED}?(\d\d?)(?![\d/]|[.,]\d)"
)
_RANGE = re.compile(rf" ?{EDGE}?(?:[-–—~〜至到]|to )[ {EDGE}]*[$€£¥]?(?=\d)")


def read_number(text: str, locale: str | None, doubts: Doubts) -> int | Decimal | None:
    """The first number: an int where it is written as a whole one, or is multiplied to one."""
    if not text.isascii():
        text = _SUPERSCRIPT.sub(lambda raised: f"{RAISED}{raised[0]}{WALL}", text)
        text = normalized(_VULGAR.sub(r" \g<0>", text)).translate(_OWN_MARKS)
    if (first := re.search(r"\d", text)) is None:
        return _in_numerals(unmarked(text))
    if _SPREADSHEET_ERROR.fullmatch(text):
        return None
    text = text[max(0, first.start() - 40) : first.start() + _AHEAD]
    # Such a digit is part of a unit, as in m².
    text = re.sub(rf"(?<={LETTER}){RAISED}[23]{WALL}", " ;", text)
    if (digits := find_digits(text, locale)) is None or len(digits.written) > _LONGEST:
        return None
    if (amount := _fraction(text, digits, doubts) or _amount(text, digits, locale, doubts)) is None:
        return None
    number, end = amount
    if not _is_negative(
        unmarked(text[: digits.start]), digits, unmarked(text[end:]), locale, doubts
    ):
        return number
    return -number if isinstance(number, int) else number.copy_negate()


def _in_numerals(text: str) -> int | None:
    """A text that is only Chinese numerals. Among other words, 一 is seldom a number."""
    found = re.fullmatch(rf"({NUMERAL}+)(?:[元圆圓円]整?)?", text.strip())
    return read_numeral(found[1]) if found else None


def _fraction(text: str, digits: Digits, doubts: Doubts) -> tuple[Decimal, int] | None:
    """The value of ½ or 1 1/2. A bare 4/5 is a score or a page, of which 4 is the first number."""
    found = _FRACTION.match(text, digits.start)
    if found is None or not 0 < int(found[2]) < int(found[4]):
        return None
    is_usual = int(found[4]) in (2, 3, 4, 8, 16)
    if found[3] == "⁄" or RAISED in found[0] or (found[1] and is_usual):
        return int(found[1] or 0) + Decimal(found[2]) / int(found[4]), found.end()
    if is_usual:
        doubts.guessed("guessed that a slash makes no fraction; take the part meant with `regex`")
    return None


def _amount(
    text: str, digits: Digits, locale: str | None, doubts: Doubts
) -> tuple[int | Decimal, int] | None:
    before = text[: digits.start]
    leading = currency_before(before, locale)
    has_fraction = bool(digits.cents or re.search(r"[.,]\d", digits.written))
    setting = Setting(locale, leading, has_fraction, before)
    exponent = _EXPONENT.match(text, digits.end)
    multiplier = read_multiplier(text, exponent.end() if exponent else digits.end, setting)
    if around := power_around(before, text[digits.end :], locale):
        multiplier = Multiplier(around, digits.end)
    # Digits that are multiplied are seldom grouped, and Chinese is written with a decimal point.
    currency = None if multiplier.power else leading or currency_after(text[digits.end :], locale)
    marks_of = locale or ("zh" if has_han(text) else None)
    if (plain := plain_digits(digits, marks_of, currency, doubts)) is None:
        return None
    for guess in filter(None, (digits.guess, multiplier.guess)):
        doubts.guessed(guess)
    if exponent:
        power = int((exponent[1] or exponent[2]).replace("−", "-")) + multiplier.power
        return (
            Decimal(f"{plain}e{power}") if power or "." in plain else int(plain)
        ), multiplier.end
    if not multiplier.power:
        multiplier = _of_range(text, digits.end, Decimal(plain), setting) or multiplier
    if not multiplier.power:
        if digits.written == "10" and re.match(rf"(?:\^|{RAISED})[-−]?\d", text[digits.end :]):
            doubts.guessed("guessed that a raised digit is no power; use `regex`")
        return (Decimal(plain) if "." in plain else int(plain)), digits.end
    number, end = _with_lower_parts(
        text, Decimal(f"{plain}e{multiplier.power}"), multiplier, setting
    )
    return (int(number) if number == int(number) else number), end


def _next_part(text: str, start: int, setting: Setting) -> tuple[Decimal, Multiplier] | None:
    """The number that begins exactly here, and its multiplier."""
    digits = find_digits(text[start:], setting.locale)
    plain = digits and not digits.start and plain_digits(digits, setting.locale, None, UNHEARD)
    if not (digits and plain):
        return None
    setting = setting._replace(has_fraction="." in plain)
    return Decimal(plain), read_multiplier(text, start + digits.end, setting)


def _of_range(text: str, start: int, low: Decimal, setting: Setting) -> Multiplier | None:
    """In 10-15K, the multiplier is that of both ends."""
    dash = _RANGE.match(text, start)
    high = _next_part(text, dash.end(), setting) if dash else None
    return high[1] if high and high[1].power and not high[1].guess and low < high[0] else None


def _with_lower_parts(
    text: str, number: Decimal, last: Multiplier, setting: Setting
) -> tuple[Decimal, int]:
    """Add up the likes of 1亿2000万, 3万5 and 2 million 500 thousand."""
    while gap := re.match(rf"(?: |(零)|{EDGE})?(?=\d)", text[last.end :]):
        part = _next_part(text, last.end + gap.end(), setting)
        if part is None or number != int(number) or int(number) % 10**last.power:
            break
        value, multiplier = part
        is_east_asian = unicodedata.east_asian_width(text[last.end - 1]) == "W"
        if not multiplier.power and not (is_east_asian and gap[0] in ("", "零")):
            break
        is_short = not (multiplier.power or gap[1]) and multiplier.end == last.end + 1
        value = value.scaleb(last.power - 1 if is_short else multiplier.power)
        if value >= 10**last.power:
            break
        number, last = number + value, multiplier
    return number, last.end


def _is_negative(
    before: str, digits: Digits, after: str, locale: str | None, doubts: Doubts
) -> bool:
    if _MINUS.search(before[-12:]):
        if re.search(rf"[{UNSPACED}]-\Z", before) and not after.startswith("%"):
            doubts.guessed("guessed that a dash after a word is a minus; use `regex`")
        return True
    if not re.search(r"[-−–(]", before[-12:] + after[:12]):
        return False
    leading, trailing = currency_before(before, locale), currency_after(after, locale)
    # The sign may stand before or after a currency or a multiplier that leads.
    is_led = leading or power_around(before, after, locale)
    if is_led and re.search(r"(?<!\w)[-−–][^\s\d]+ ?\Z|\w[-−–]\Z", before[-12:]):
        return True
    # Accounts write a debt with a minus after it, or in brackets.
    has_cents = re.search(r"[.,]\d\d\Z", digits.written)
    if has_cents and re.fullmatch(r"[-−]\s*\S{0,3}", after) and not re.search(r"\d", after):
        doubts.guessed("guessed that a minus after the number is its sign; use `regex`")
        return True
    opening, closing = before.replace(leading or "", "", 1), after.replace(trailing or "", "", 1)
    is_enclosed = opening.strip() == "(" and re.fullmatch(r" *(?:[A-Z]{2})?\)", closing)
    if is_enclosed and (has_cents or leading or trailing):
        doubts.guessed("guessed that brackets make the amount negative; use `regex`")
        return True
    return False
