"""Tells whether a letter after a number multiplies it, as in 1.2M, or is a unit, as in 12 m."""

import re
from enum import Enum
from typing import NamedTuple

from crawlerhub.extract.values.types.languages import LETTER, has_han
from crawlerhub.extract.values.types.numbers.currencies import currency_after

# These multiply, as in 5 M€. Other letters are part of the sign, as in 5 T$.
_BEFORE_A_SIGN = {"k", "K", "M", "Md", "Mn", "mn", "bn", "w", "W"}
# What Chinese and Japanese count after a multiplier begins with one of these: 元, 人, 粉丝, 播放.
_COUNTED = (
    "元块塊圆円美港欧歐日韩英台人名位户戶家次个個件条條份张張本篇字只套辆輛股手笔单單"
    "吨亩里米平公斤年岁多余餘左以起至到的粉播阅閱点點赞讚评評浏瀏观觀看收销銷热熱关關弹转订已用回部薪"
)


class Surroundings(NamedTuple):
    """What stands around a number, and helps to tell a multiplier from a unit."""

    locale: str | None
    currency: str | None  # This one stands before the number.
    has_fraction: bool
    before: str  # This is the text that stands before the number.


class Verdict(Enum):
    """Whether a letter after a number multiplies it, and whether that is a guess."""

    MULTIPLIER = True, False
    LIKELY_MULTIPLIER = True, True
    LIKELY_UNIT = False, True
    UNIT = False, False


class Symbol(NamedTuple):
    letters: str
    is_attached: bool
    rest: str  # This is the text that follows.

    @property
    def is_last(self) -> bool:
        return not re.match(r"\W*\w", self.rest)

    @property
    def is_often_a_unit(self) -> bool:
        return len(self.letters) == 1 and (self.letters.islower() or self.letters in "LTWE")


def judge(symbol: Symbol, around: Surroundings, is_own: bool) -> Verdict:
    """`is_own` says that CLDR has the letters as a multiplier of the locale."""
    letters, locale = symbol.letters, around.locale
    if currency_after(symbol.rest, locale) and (is_own or letters in _BEFORE_A_SIGN):
        return Verdict.MULTIPLIER
    if symbol.is_attached and letters in ("k", "K", "к", "К"):
        return Verdict.LIKELY_UNIT if begins_another_word(symbol.rest) else Verdict.MULTIPLIER
    if around.currency:
        return _in_a_price(symbol, around, is_own)
    if is_own:
        return _of_the_locale(symbol, around)
    is_east_asian = has_han(around.before + symbol.rest) or (locale or "")[:2] in ("zh", "ja", "ko")
    return (_w if letters in "wW" else _foreign)(symbol, around, bool(is_east_asian))


def begins_another_word(text: str) -> bool:
    """Whether Chinese follows that is not what is counted, as in 4K高清 or 万能胶."""
    return bool(has_han(text[:1])) and text[0] not in _COUNTED


def _in_a_price(symbol: Symbol, around: Surroundings, is_own: bool) -> Verdict:
    """$5m is five million. $5 m may be the price of a metre, and $20 M that of a size."""
    if symbol.is_attached or is_own or len(symbol.letters) > 1 or symbol.letters in "kK":
        return Verdict.MULTIPLIER
    if symbol.is_often_a_unit or not around.has_fraction:
        return Verdict.LIKELY_UNIT
    return Verdict.MULTIPLIER


def _of_the_locale(symbol: Symbol, around: Surroundings) -> Verdict:
    if not symbol.is_often_a_unit or symbol.letters == "k":
        return Verdict.MULTIPLIER
    if symbol.is_last:
        return Verdict.LIKELY_MULTIPLIER
    return Verdict.LIKELY_UNIT if symbol.is_attached or around.has_fraction else Verdict.UNIT


def _w(symbol: Symbol, around: Surroundings, is_east_asian: bool) -> Verdict:
    """Chinese sites write w for 万, and W is a watt everywhere."""
    is_lower = symbol.letters == "w"
    if re.search("功率|瓦", around.before):
        return Verdict.UNIT
    if begins_another_word(symbol.rest.lstrip("+")) or re.match(r"\+\d", symbol.rest):
        return Verdict.LIKELY_UNIT
    if symbol.is_attached and symbol.rest.startswith("+"):
        return Verdict.MULTIPLIER
    if is_east_asian and is_lower and around.has_fraction:
        return Verdict.MULTIPLIER
    if is_east_asian and symbol.is_attached:
        is_likely = is_lower or (around.has_fraction and symbol.is_last)
        return Verdict.LIKELY_MULTIPLIER if is_likely else Verdict.LIKELY_UNIT
    return Verdict.LIKELY_UNIT if around.has_fraction and is_lower else Verdict.UNIT


def _foreign(symbol: Symbol, around: Surroundings, is_east_asian: bool) -> Verdict:
    """A letter of English. In Chinese, M is nearly always metres or megabytes."""
    letters = symbol.letters
    if letters in ("bn", "Bn", "Cr"):
        return Verdict.MULTIPLIER
    if letters not in ("M", "B") or is_east_asian or not symbol.is_attached:
        is_doubtful = letters in ("k", "K", "M", "B") or (symbol.is_attached and letters != "MM")
        return Verdict.LIKELY_UNIT if is_doubtful else Verdict.UNIT
    if re.search(rf"(?:{LETTER}|%)\Z", around.before):  # It is part of a name, as in S4M.
        return Verdict.UNIT
    if around.has_fraction:
        return Verdict.MULTIPLIER
    is_likely = letters == "M" or not re.search(r"\w", around.before)
    return Verdict.LIKELY_MULTIPLIER if is_likely else Verdict.LIKELY_UNIT
