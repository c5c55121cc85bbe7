"""Rewrites other numerals and eras as Gregorian years, and completes short and missing ones."""

import re
from datetime import date, timedelta

from crawlerhub.extract.base.guesses import UNHEARD, Doubts
from crawlerhub.extract.values.types.numerals import NUMERAL, read_numeral
from crawlerhub.rules.base.locales import cldr

# This is the year before each era's first. Babel carries only the Gregorian calendar of CLDR.
_BUDDHIST, _MINGUO = -543, 1911
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "明治": 1867, "R": 2018, "H": 1988}
_ERAS |= {"S": 1925, "民国": _MINGUO, "民國": _MINGUO, "พ.ศ.": _BUDDHIST, "ค.ศ.": 0}
_ERA = re.compile(
    r"(令和|平成|昭和|大正|明治|民[国國]|[พค]\.ศ\.|(?<![A-Za-z])[RHS](?=\d\d?(?:年|[./]\d\d?[./]\d)))"
    r" ?(元|\d{1,4})(?: ?年? ?\(\d{4}年?\))?"
)
_NUMERALS = re.compile(
    rf"((?:星期|礼拜|禮拜|(?<![\d{NUMERAL[1:-1]}])[周週])[一二三四五六])"
    rf"|({NUMERAL}{{1,12}}+)(?= ?(?:[年月日号號时時点點分秒天周週个個刻]|小[时時]|星期|[かヶカ]月))"
    rf"|(?<=[月点點])({NUMERAL}+)"
)
_SHORT_YEAR = re.compile(r"(?<!\d)(1?\d\d)(?= ?[年년] ?\d\d? ?[月월])")
_AFTER_A_WORD = re.compile(r"[\u3400-\u9fff](?<![于於在至到自])\d\d年\d")
_LETTER_O = re.compile("(?<=[二九])[OoΟО0](?=[〇一二三四五六七八九])")
_YEARS_AWAY = {"前": -2, "去": -1, "昨": -1, "今": 0, "本": 0, "明": 1, "来": 1}
_NAMED_YEAR = re.compile(rf"([{''.join(_YEARS_AWAY)}])年[の的]?(?=\d\d?月)")
_LUNAR = re.compile(r"(?:[农農阴陰旧舊][历曆暦]|음력|[闰閏])\W{0,3}\Z")
_THAI = re.compile("[\u0e00-\u0e7f]")

_AHEAD = timedelta(days=90)  # A date with no year lies at most this far in the future.


def in_gregorian(text: str, locale: str | None, today: date, doubts: Doubts) -> str:
    """The text with digits for Chinese numerals, and whole Gregorian years for those of eras."""
    if text.isascii():
        return _ERA.sub(_era_year, text)
    text = _NUMERALS.sub(_as_digits, _LETTER_O.sub("〇", text)).replace("元月", "1月")
    text = _ERA.sub(_era_year, text)
    text = _NAMED_YEAR.sub(lambda found: f"{today.year + _YEARS_AWAY[found[1]]}年", text)
    if _AFTER_A_WORD.search(text):
        doubts.guessed("guessed that a short year is of no era; complete it with `sub`")
    return _SHORT_YEAR.sub(lambda found: str(_in_century(found[1], locale, today, doubts)), text)


def is_lunar(before: str) -> bool:
    """Whether the words before a date call it one of the lunar calendar, which is not read."""
    return bool(_LUNAR.search(before[-8:]))


def whole_year(written: str, text: str, locale: str | None, today: date, doubts: Doubts) -> int:
    """The Gregorian year. ValueError for one of the Persian or Islamic calendar."""
    year, is_thai = int(written), _language(locale) == "th" or bool(_THAI.search(text))
    if len(written) < 4:
        year = _in_century(written, locale, today, UNHEARD if is_thai else doubts)
        if is_thai and len(written) == 2:
            doubts.guessed("guessed the calendar of a year with two digits; complete it with `sub`")
            buddhist = 2500 + int(written) + _BUDDHIST
            return max((one for one in (year, buddhist) if one <= today.year + 10), default=year)
    elif 2400 <= year < 2700:
        if not is_thai:
            doubts.guessed("guessed that a year is of the Buddhist era; set `locale: th`")
        return year + _BUDDHIST
    elif 1300 <= year < 1500:
        if _language(locale) in ("fa", "ar", "ps") or re.search("[\u0600-\u06ff]", text):
            raise ValueError("a year of another calendar")
        if locale is None:
            doubts.guessed("guessed that a year before 1500 is Gregorian; set `locale`")
    return year


def without_year(month: int, day: int, weekday: int | None, today: date, doubts: Doubts) -> date:
    """The last such day up to a little after today, unless its weekday tells the year."""
    near = [
        date(year, month, 1) + timedelta(day - 1)
        for year in range(today.year + 1, today.year - 8, -1)
    ]
    near = [one for one in near if one.month == month]
    for one in near:
        if one.weekday() == weekday and abs(one - today).days < 366:
            return one
    if not near:
        raise ValueError("no such day")
    doubts.guessed("guessed the year of a date that has none; put it in front with `prefix`")
    return next(one for one in near if one <= today + _AHEAD)


def _language(locale: str | None) -> str | None:
    return cldr(locale).language if locale else None


def _in_century(written: str, locale: str | None, today: date, doubts: Doubts) -> int:
    """Two digits are a year from 1969 to 2068, as in POSIX. Taiwan counts from 1912."""
    year = int(written)
    if len(written) == 3 or (year > 68 and locale and cldr(locale).territory == "TW"):
        return year + _MINGUO
    year += 1900 if year > 68 else 2000
    if year > today.year + 15:
        doubts.guessed("guessed that a year with two digits lies far ahead; complete it with `sub`")
    return year


def _as_digits(found: re.Match[str]) -> str:
    if found[1]:  # The numeral of a weekday is no part of a number that follows.
        return f"{found[1]} "
    number = read_numeral(found[0])
    return found[0] if number is None else str(number)


def _era_year(found: re.Match[str]) -> str:
    year = 1 if found[2] == "元" else int(found[2])
    if found[1][-1] == "." and year < 100:
        year += 2500 if _ERAS[found[1]] else 2000
    return f" {year + _ERAS[found[1]]}{'年' * found[0].endswith(')')}"
