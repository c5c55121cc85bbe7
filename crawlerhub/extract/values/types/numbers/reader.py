"""Puts a number together from its sign, digits, fraction, exponent and multipliers."""

import re
from decimal import Decimal

from crawlerhub.extract.base.guesses import UNHEARD, Doubts
from crawlerhub.extract.documents.edges import EDGE, MARKS, RAISED, WALL, unmarked
from crawlerhub.extract.values.types.languages import LETTER, UNSPACED, has_han, normalized
from crawlerhub.extract.values.types.numbers.currencies import currency_after, currency_before
from crawlerhub.extract.values.types.numbers.digits import Digits, find_digits
from crawlerhub.extract.values.types.numbers.letters import Surroundings
from crawlerhub.extract.values.types.numbers.marks import plain_digits
from crawlerhub.extract.values.types.numbers.multipliers import (
    Multiplier,
    power_around,
    read_multiplier,
)
from crawlerhub.extract.values.types.numbers.signs import is_negative
from crawlerhub.extract.values.types.numerals import NUMERAL, read_numeral

_MOST_DIGITS = 400  # A number may have this many digits.
_AHEAD = 600  # So much of the text is looked at, from the first digit on.

_SPREADSHEET_ERROR = re.compile(r"\s*(?:#[^\W\d]+/0!?|Err:\d+)\s*")
_SUPERSCRIPT = re.compile("[⁻¹²³⁰⁴-⁹₀-₉]+")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_OWN_MARKS = str.maketrans("٫٬،", ".',")
# NFKC would make digits of these: circled numbers, and units such as ㎡.
_NO_DIGITS = re.compile("[\u2460-\u249b\u3380-\u33df]")
# Between ASCII digits, a full-width comma is punctuation, unless a group of thousands follows.
_WIDE_COMMA = re.compile(r"(?<=[0-9])，(?=[0-9])(?![0-9]{3}(?![0-9])(?!条|人|件|个|次))")
# Sites hide digits behind ? and X, or draw them with a font of their own in the private use area.
_PRIVATE = "[\ue000-\uf8ff]"
_MASKED_BEFORE = re.compile(rf"{_PRIVATE}{EDGE}?\.\Z|{_PRIVATE}{{2}}\Z")
_MASKED_AFTER = re.compile(
    rf"{EDGE}?\.?(?:(?:{_PRIVATE}{EDGE}?|\?)+\.?\d|[Xx]{{2}}(?![A-Za-z])|\*+\d\*|\*{{3}}|{_PRIVATE}{{2}})"
)
_EXPONENT = re.compile(
    rf"[eE\u0415]([-+−]?\d{{1,3}})(?!\w)| ?[×x*·] ?10(?:\^|{RAISED})([-+−]?\d{{1,3}})(?!\d)"
)
_FRACTION = re.compile(
    rf"(?:(\d+)[ {MARKS}]+)?(\d\d?){WALL}?([/⁄]){RAISED}?(\d\d?)(?![\d/]|[.,]\d)"
)
_RANGE = re.compile(rf" ?{EDGE}?(?:[-–—~〜至到]{{1,2}}|(?:to|and|bis|à) )[ {EDGE}]*[$€£¥]?(?=\d)")


def read_number(text: str, locale: str | None, doubts: Doubts) -> int | Decimal | None:
    """The first number: an int where it is written as a whole one, or is multiplied to one."""
    if not text.isascii():
        text = _SUPERSCRIPT.sub(lambda raised: f"{RAISED}{raised[0]}{WALL}", text)
        text = _WIDE_COMMA.sub("; ", _NO_DIGITS.sub(" ;", text) if len(text) > 1 else text)
        text = normalized(_VULGAR.sub(r" \g<0>", text)).translate(_OWN_MARKS)
    if (first := re.search(r"\d", text)) is None:
        return _in_numerals(unmarked(text))
    if _SPREADSHEET_ERROR.fullmatch(text):
        return None
    text = text[max(0, first.start() - 40) : first.start() + _AHEAD]
    # Such a digit is part of a unit, as in m².
    text = re.sub(rf"(?<={LETTER}){RAISED}[23](?:{WALL}|\Z)", " ;", text)
    if (digits := find_digits(text, locale)) is None or len(digits.written) > _MOST_DIGITS:
        return None
    before, after = text[: digits.start], text[digits.end :]
    if _MASKED_BEFORE.search(before + "." * text.startswith(".", digits.start)):
        return None
    if _MASKED_AFTER.match(after):
        return None
    _doubt_masks(before, after, doubts)
    if (amount := _fraction(text, digits, doubts) or _amount(text, digits, locale, doubts)) is None:
        return None
    number, end = amount
    if not is_negative(before, digits.written, text[end:], locale, doubts):
        return number
    return -number if isinstance(number, int) else number.copy_negate()


def _in_numerals(text: str) -> int | None:
    """A text that is only Chinese numerals. Among other words, 一 is seldom a number."""
    found = re.fullmatch(rf"({NUMERAL}+)(?:[元圆圓円]整?|\+)?", text.strip())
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
    around = Surroundings(locale, leading, has_fraction, before)
    exponent = _EXPONENT.match(text, digits.end)
    multiplier = read_multiplier(text, exponent.end() if exponent else digits.end, around)
    if leading_power := power_around(before, text[digits.end :], locale):
        multiplier = Multiplier(leading_power, digits.end)
    # Digits that are multiplied are seldom grouped, and Chinese is written with a decimal point.
    currency = None if multiplier.power else leading or currency_after(text[digits.end :], locale)
    marks_of = locale or ("zh" if has_han(text) else None)
    if (plain := plain_digits(digits, marks_of, currency, doubts)) is None:
        return None
    if not (multiplier.power or exponent):
        multiplier = _of_range(text, digits.end, Decimal(plain), around) or multiplier
    for guess in filter(None, (digits.guess, multiplier.guess)):
        doubts.guessed(guess)
    if exponent:
        power = int((exponent[1] or exponent[2]).replace("−", "-")) + multiplier.power
        scaled = Decimal(f"{plain}e{power}") if power or "." in plain else int(plain)
        return scaled, multiplier.end
    if not multiplier.power:
        if digits.written == "10" and re.match(rf"(?:\^|{RAISED})[-−]?\d", text[digits.end :]):
            doubts.guessed("guessed that a raised digit is no power; use `regex`")
        return (Decimal(plain) if "." in plain else int(plain)), digits.end
    number, end = _with_lower_parts(
        text, Decimal(f"{plain}e{multiplier.power}"), multiplier, around
    )
    return (int(number) if number == int(number) else number), end


def _next_part(text: str, start: int, around: Surroundings) -> tuple[Decimal, Multiplier] | None:
    """The number that begins exactly here, and its multiplier."""
    digits = find_digits(text[start:], around.locale)
    plain = digits and not digits.start and plain_digits(digits, around.locale, None, UNHEARD)
    if not (digits and plain):
        return None
    around = around._replace(has_fraction="." in plain)
    return Decimal(plain), read_multiplier(text, start + digits.end, around)


def _of_range(text: str, start: int, low: Decimal, around: Surroundings) -> Multiplier | None:
    """In 10-15K, the multiplier is that of both ends."""
    dash = _RANGE.match(text, start)
    high = _next_part(text, dash.end(), around) if dash else None
    if not (dash and high and high[1].power and low < high[0]):
        return None
    guess = "guessed that both ends of a range are multiplied; cut one off with `regex`"
    return high[1]._replace(guess=guess) if dash[0].startswith((" -", " and")) else high[1]


def _with_lower_parts(
    text: str, number: Decimal, last: Multiplier, around: Surroundings
) -> tuple[Decimal, int]:
    """Add up the likes of 1亿2000万, 3万5 and 2 million 500 thousand."""
    while gap := re.match(r"( |零)?(?=\d)", text[last.end :]):
        part = _next_part(text, last.end + gap.end(), around)
        if part is None or number != int(number) or int(number) % 10**last.power:
            break
        value, multiplier = part
        if not _is_lower_part(text[last.end - 1], gap[1], multiplier, text[multiplier.end :]):
            break
        # One digit stands for the next lower unit, as in 3万5.
        is_short = not multiplier.power and multiplier.end == last.end + 1
        value = value.scaleb(last.power - 1 if is_short else multiplier.power)
        if value >= 10**last.power:
            break
        number, last = number + value, multiplier
    return number, last.end


def _is_lower_part(unit: str, gap: str | None, multiplier: Multiplier, after: str) -> bool:
    """Whether digits after a multiplier go on with the number, unlike those of 350万3室."""
    if not re.match(f"[{UNSPACED}]", unit):
        return bool(multiplier.power)
    if gap == " " and has_han(unit) and "円" not in after[:2]:  # Chinese writes no space in one.
        return False
    ends = re.match(r"[元块塊多余餘人左円원명]|\W|\Z", after) and after[1:2] != "/"
    return bool(multiplier.power or ends)


def _doubt_masks(before: str, after: str, doubts: Doubts) -> None:
    """Note what stands beside a number and might hide more of its digits."""
    if re.search(_PRIVATE, before[-1:] + after[:1]):
        doubts.guessed("guessed that a private character is an icon and no digit; `replace` it")
    if before.endswith("??") or after.startswith("??"):
        doubts.guessed("guessed that ?? stands for lost letters and no digits; `replace` it")
