"""Tells the decimal mark from the marks that group thousands."""

import re

from crawlerhub.extract.base.guesses import DECIMAL_MARK, Doubts
from crawlerhub.extract.values.types.languages import number_marks
from crawlerhub.extract.values.types.numbers.currencies import has_decimal_point
from crawlerhub.extract.values.types.numbers.digits import Digits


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
    # These are its readings, by the decimal mark.
    readings = {last: f"{''.join(groups[:-1])}.{groups[-1]}", other: "".join(groups)}
    if re.fullmatch(r"(?!0[.,])\d{1,3}[.,]\d{3}", digits.written):
        return _either(readings, last, locale, currency, doubts)
    is_decimal = last not in marks[:-1]
    if not _are_groups(*((marks[:-1], groups[:-1]) if is_decimal else (marks, groups))):
        return None
    decimal = last if is_decimal else other
    # Many sites write 19.99 whatever their language, so only a grouped number can be unfit.
    if locale is None or len(marks) > 1:
        doubts.shows(DECIMAL_MARK, [decimal], locale and number_marks(locale)[0])
    return readings[decimal]


def _either(
    readings: dict[str, str], mark: str, locale: str | None, currency: str | None, doubts: Doubts
) -> str:
    """Choose for the likes of 1.250. Few prices have three decimals."""
    if locale:
        decimal, group = number_marks(locale)
        if mark not in (decimal, group):
            doubts.guessed("guessed that a mark groups thousands, which its `locale` does not use")
        return readings[decimal]
    if currency and mark == "," and has_decimal_point(currency):
        return readings["."]
    first = "," if currency and mark == "." and not has_decimal_point(currency) else "."
    return doubts.choose(DECIMAL_MARK, {first: readings[first]} | readings, None)


def _are_groups(marks: list[str], groups: list[str]) -> bool:
    """Whether one mark parts the digits into thousands, or in the Indian way."""
    if not marks:
        return True
    return len(set(marks)) == 1 and len(groups[-1]) == 3 and min(map(len, groups[1:])) > 1
