"""Parses numbers and truth values as people write them."""

import math
import re
import unicodedata
from functools import cache
from typing import Any

_NUMBER = re.compile(
    r"""(?P<sign>(?<!\w)[-−–](?:[^\w\s.,-]{1,2}\s?|[A-Z]{1,3}[$\s])?)?
        (?P<digits>\d{1,3}(?:[ '’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)
        (?P<power>[eE][-+]?\d{1,3}(?!\w))?
        (?P<unit>\s?[万萬亿億]|[kK](?!\w))?""",
    re.VERBOSE,
)
# Most numbers are written as in code. Three digits after the point may be a group, as in 1.250.
_PLAIN = re.compile(r"\d+(?:\.\d\d?)?").fullmatch
_UNITS = {"万": 4, "萬": 4, "亿": 8, "億": 8, "k": 3, "K": 3}
_ARABIC = str.maketrans("٫٬", ".,")
_SUPERSCRIPT = re.compile("[¹²³⁰-⁹¼-¾⅐-⅞]")
_YES = "true yes y on 1 ja oui si sí sim да 是 有 はい ✓ ✔ instock available"
_NO = "false no n off 0 nein non não нет 否 无 無 いいえ ✗ ✘ outofstock soldout unavailable"
_TRUTH = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def to_number(value: Any, locale: str | None) -> int | float | None:
    """The first number in a text. Currency signs and grouping are ignored."""
    if not isinstance(value, str):
        return value if isinstance(value, int | float) and not isinstance(value, bool) else None
    if len(value) < 20 and _PLAIN(value):
        return float(value) if "." in value else int(value)
    if not value.isascii():
        value = unicodedata.normalize("NFKC", _SUPERSCRIPT.sub(" ;", value)).translate(_ARABIC)
    found = _NUMBER.search(value)
    digits = found and _plain_digits(found["digits"], decimal_mark(locale) if locale else None)
    if not found or not digits or len(digits) > 400:
        return None
    power = int((found["power"] or "e0")[1:]) + _UNITS.get((found["unit"] or "").strip(), 0)
    number = float(f"{digits}e{power}") if "." in digits or power else int(digits)
    if isinstance(number, float) and not math.isfinite(number):
        return None
    if found["unit"] and number == int(number):
        number = int(number)
    return -number if found["sign"] else number


def _plain_digits(written: str, decimal: str | None) -> str | None:
    """The number as Python writes it, or None if its marks make no number, as in 1.2.3."""
    if _PLAIN(written):
        return written
    spaced = re.sub("[ '’]", "", written)
    marks, groups = re.findall("[.,]", spaced), re.split("[.,]", spaced)
    fraction = ""
    if marks and (spaced != written or _is_decimal(marks, groups, decimal)):
        fraction = f".{groups.pop()}"
        marks.pop()
    grouped = len(set(marks)) == 1 and len(groups[-1]) == 3 and min(map(len, groups[1:])) > 1
    return "".join(groups) + fraction if grouped or not marks else None


def _is_decimal(marks: list[str], groups: list[str], decimal: str | None) -> bool:
    """Whether the last mark starts a fraction. Only the likes of 1.250 depend on the locale."""
    if len(marks) > 1:
        return marks[-1] not in marks[:-1]
    if len(groups[1]) != 3 or groups[0] in ("", "0") or len(groups[0]) > 3:
        return True
    return marks[0] == (decimal or ".")


@cache
def decimal_mark(locale: str) -> str:
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        return get_decimal_symbol(Locale.parse(locale.replace("-", "_")))
    except (UnknownLocaleError, ValueError):
        raise ValueError(f"Unknown locale {locale!r}. Use a tag such as de or pt-BR.") from None


def to_int(value: Any, locale: str | None) -> int | None:
    number = to_number(value, locale)
    if isinstance(number, float):
        return int(number) if number.is_integer() else None
    return number


def to_bool(value: Any) -> bool | None:
    if isinstance(value, int | float):
        return bool(value)
    word = str(value).lower().rpartition("schema.org/")[2]
    return _TRUTH.get("".join(word.split()).rstrip(".!"))
