"""Finds the day in a text: in digits or with its month's name, with or without a year."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from crawlerhub.extract.base.guesses import UNHEARD, Doubts, Question
from crawlerhub.extract.values.dates.calendars import whole_year, without_year
from crawlerhub.extract.values.dates.vocabulary import Vocabulary, any_of, vocabulary_of, whole
from crawlerhub.extract.values.languages import LETTER, cldr, has_han

ORDER = Question(
    "guessed the order of day and month; set `locale`, such as en-GB or en-US",
    "a date has its day and month in another order than its `locale`",
)
# How much of a date is written. Of several in a text, the first of the fullest kind is read.
WITH_YEAR, WITH_SHORT_YEAR, NO_YEAR, NO_DAY = range(4)

_START = r"(?<!\d)(?<!\d[:.h])"
_NO_TIME = r"(?!\d|:\d| ?(?:[ap]\.? ?m\b|h\b|h\d|uhr|[时時点點시]))"
_DAY, _YEAR = rf"(?P<day>\d\d?){_NO_TIME}", r"(?P<year>[12]\d{3})(?!\d)"
_MARK = " ?[-/.] ?"
_IN_DIGITS = [
    (WITH_YEAR, rf"(?<!\d)(?P<year>\d{{4}}){_MARK}(?P<month>\d\d?)(?:{_MARK}(?P<day>\d\d?)(?!\d))"),
    (
        WITH_YEAR,
        rf"(?<!\d)(?=19|20){_YEAR}(?:{_MARK}|年? )(?P<month>\d\d?)(?:{_MARK}| )"
        rf"{_DAY}(?![./-]\d|[a-z])",
    ),
    (WITH_YEAR, rf"{_START}(?P<a>\d\d?)(?P<mark>{_MARK}| )(?P<b>\d\d?)(?P=mark){_YEAR}"),
    (WITH_YEAR, rf"{_START}(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)[.,]? {_YEAR}(?![-/.年]\d)"),
    (WITH_YEAR, rf"{_START}{_DAY}日? {_YEAR}[-/.年](?P<month>\d\d?)(?!\d|[-/.月] ?\d)"),
    (
        WITH_SHORT_YEAR,
        rf"(?<![\d.,/-])(?P<year>1[0-2]\d)(?P<mark>[-/.])(?P<month>\d\d)(?P=mark){_DAY}(?![./-]\d)",
    ),
    (
        WITH_SHORT_YEAR,
        rf"{_START}(?<!\d[/-])(?P<a>\d\d?)(?P<mark>[-/.] ?)(?P<b>\d\d?)(?P=mark)(?P<c>\d\d?)"
        r"(?!\d|:\d|(?P=mark)\d(?<! \d))",
    ),
    (
        NO_YEAR,
        rf"{_START}(?<![a-z/.$€£¥-])(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)"
        r"(?!\d|[:/]\d|(?P=mark)\d)",
    ),
    (NO_DAY, rf"\A\W*{_YEAR}[-/](?P<month>\d\d?)\W*\Z"),
    (NO_DAY, rf"\A\W*{_YEAR}\.(?P<month>0\d|1[0-2])\W+\Z"),
    (NO_DAY, rf"\A\W*(?P<month>\d\d?)[-/]{_YEAR}\W*\Z"),
]
_THROUGH = "(?: ?[-~&至到] ?| (?:to|and|bis|und|au|et|al?|tot|по|through|until) )"
_MOST_MATCHES = 50  # So many of each form are looked at.


class Found(NamedTuple):
    kind: int
    match: re.Match[str]


class Day(NamedTuple):
    day: date
    start: int
    end: int


class DayReader:
    """Reads the day of one text, which is folded and in lower case."""

    def __init__(self, text: str, locale: str | None, today: date, doubts: Doubts) -> None:
        self._text, self._locale, self._today, self._doubts = text, locale, today, doubts
        self._found = sorted(self._find(), key=lambda one: (one.kind, one.match.start()))

    @property
    def kind(self) -> int | None:
        return self._found[0].kind if self._found else None

    def read(self) -> Day:
        """ValueError if what is written names no day, as 30 February does."""
        match = self._found[0].match
        parts, start = match.groupdict(), match.start()
        if "a" in parts:
            parts = self._in_order(parts, self._doubts)
        month, day = self._month(parts), int(parts.get("day") or 1)
        if not parts.get("year"):
            last = without_year(month, day, self._weekday(match), self._today, self._doubts)
        else:
            year = whole_year(parts["year"], self._text, self._locale, self._today, self._doubts)
            last = date(year, month, day)
        first, start = self._start_of_range(last, match) or (last, start)
        return Day(first, start, match.end())

    def _find(self) -> Iterator[Found]:
        forms = _forms_in_digits()
        if re.search(r"[^\W\d]", self._text):
            forms = [*forms, *_forms_with_names(vocabulary_of(self._locale))]
        for kind, form in forms:
            for match in islice(form.finditer(self._text), _MOST_MATCHES):
                if self._is_likely(kind, match):
                    yield Found(kind, match)

    def _is_likely(self, kind: int, match: re.Match[str]) -> bool:
        """Whether it is a date rather than a score, a decimal or a word of another language."""
        parts, text = match.groupdict(), self._text
        before, after = text[: match.start()], text[match.end() :]
        is_alone = not re.search(r"\w", before) and re.fullmatch(r"\W*(?:\d\d?:\d\d.*)?", after)
        if parts.get("mark") == " ":
            return bool(is_alone)
        if "c" in parts:
            return len(parts["c"]) == 2 or (len(parts["a"]) == 2 and self._expected() == "YMD")
        if kind < NO_YEAR or (not (name := parts.get("name")) and kind == NO_DAY):
            return True
        has_weekday = self._weekday(match) is not None
        if name:
            is_foreign = len(name) < 4 and name not in vocabulary_of("en").months
            return bool(is_alone or self._locale or not is_foreign or has_weekday)
        if "a" not in parts:
            return True
        if parts["mark"] == ".":
            return bool(re.match(r"\.(?!\d)| \d\d?:\d\d", after))
        return bool(is_alone) or len(parts["a"] + parts["b"]) == 4 or has_weekday

    def _month(self, parts: dict[str, str]) -> int:
        name = parts.get("name")
        return vocabulary_of(self._locale).months[name] if name else int(parts["month"])

    def _in_order(self, parts: dict[str, str], doubts: Doubts) -> dict[str, str]:
        """The year, month and day of a date in digits."""
        a, b, year = parts["a"], parts["b"], parts.get("year") or parts.get("c") or ""
        ways = {"MDY": (year, a, b), "DMY": (year, b, a)}
        # Dates with dots put the day first nearly everywhere.
        if "." in parts["mark"] and self._expected() != "YMD":
            ways = {"DMY": ways["DMY"]} | ways
        if "c" in parts:
            ways = {way: ymd for way, ymd in ways.items() if len(year) == 2}
            ways |= {"YMD": (a, b, year)} if len(a) == 2 else {}
        expected = self._expected()
        if expected == "YMD" and "c" not in parts:
            expected = None if year else "MDY"
        if not (readings := {way: ymd for way, ymd in ways.items() if _exists(*ymd[1:])}):
            raise ValueError("no such day")
        if self._locale is None and "." in parts["mark"] and "DMY" in readings and "c" not in parts:
            expected = "DMY"
        return dict(
            zip(("year", "month", "day"), doubts.choose(ORDER, readings, expected), strict=True)
        )

    def _expected(self) -> str | None:
        return _order_of(self._locale) if self._locale else "YMD" if has_han(self._text) else None

    def _weekday(self, match: re.Match[str]) -> int | None:
        vocabulary = vocabulary_of(self._locale)
        before, after = _weekday_forms(vocabulary)
        found = before.search(self._text[: match.start()][-30:]) or after.match(
            self._text, match.end()
        )
        return vocabulary.weekdays[found[1]] if found else None

    def _start_of_range(self, last: date, match: re.Match[str]) -> tuple[date, int] | None:
        """The first day of "5-7 March 2024" or "Dec 28 - Jan 3, 2025", and where it is written."""
        before = self._text[: match.start()]
        through = re.search(
            rf"(?:\.|st|nd|rd|th|er|日)?{_THROUGH}(?:{LETTER}+\.?,? )?\Z", before[-30:]
        )
        if through is None:
            return None
        end = len(before) - len(through[0])
        for kind, earlier in self._found:
            if kind == NO_YEAR and earlier.end() in (end, end + 1):
                parts = earlier.groupdict()
                with suppress(ValueError):
                    parts = self._in_order(parts, UNHEARD) if "a" in parts else parts
                    month, day = self._month(parts), int(parts["day"])
                    year = last.year - ((month, day) > (last.month, last.day))
                    return date(year, month, day), earlier.start()
        bare, leads = re.search(r"(?<![\w:./-])(\d\d?)\Z", before[:end]), re.match(r"\d+", match[0])
        if not (bare and leads and 0 < int(bare[1]) < int(leads[0]) == last.day):
            return None
        if through[0] == " - ":
            self._doubts.guessed("guessed that a number before a date begins a range; use `regex`")
        return last.replace(day=int(bare[1])), bare.start()


def _exists(month: str, day: str) -> bool:
    return 1 <= int(month) <= 12 and 1 <= int(day) <= monthrange(2000, int(month))[1]


@lru_cache(maxsize=256)
def _order_of(locale: str) -> str:
    pattern = re.sub("'.*?'", "", cldr(locale).date_formats["short"].pattern)
    order = "".join(sorted("yMd", key=pattern.find)).upper()
    return "YMD" if order[0] == "Y" else order


@lru_cache(maxsize=1)
def _forms_in_digits() -> list[tuple[int, re.Pattern[str]]]:
    return [(kind, re.compile(form)) for kind, form in _IN_DIGITS]


@lru_cache(maxsize=64)
def _forms_with_names(vocabulary: Vocabulary) -> list[tuple[int, re.Pattern[str]]]:
    name = rf"(?P<name>{any_of(vocabulary.months)})(?:(?<!\d)|(?!\d))"
    numbered = r"(?<!\d)(?P<month>\d\d?) ?[月월]"
    month, word = f"(?:{name}|{numbered})", f"(?:{whole(name)}|{numbered})"
    gap = rf"(?:[ ,./'-]|{any_of(vocabulary.within_dates)}){{0,7}}?"
    after_year = any_of(vocabulary.after_field("y"))
    days = rf"{_DAY}(?:(?:st|nd|rd|th)?{_THROUGH}\d\d?(?!\d))?"
    short = (
        r"(?:(?:(?<=['/-])|(?=\d\d(?:\W*\Z|[ ,]+(?:\w+ )?\d\d?:)))(?P<year>\d\d)(?![\d:]|\.[\d.]))"
    )
    forms = [
        (WITH_YEAR, rf"{_START}{_DAY}{gap}{month}{gap}{_YEAR}"),
        (WITH_YEAR, rf"{word}{gap}{days}{gap}{_YEAR}"),
        (WITH_YEAR, rf"(?<!\d){_YEAR}{gap}{month}{gap}{_DAY}"),
        (WITH_YEAR, rf"(?<!\d){_YEAR}\.? {after_year}\.? {_DAY}{gap}{name}"),
        (WITH_SHORT_YEAR, rf"{_START}{_DAY}{gap}{name}{gap}{short}"),
        (WITH_SHORT_YEAR, rf"{whole(name)}{gap}{_DAY}(?:st|nd|rd|th)?(?:, ?| ?'|/| ){short}"),
        (NO_YEAR, rf"{_START}{_DAY}{gap}{name}(?!{LETTER})"),
        (NO_YEAR, rf"{word}\.?(?:, |[ /-])?{_DAY}(?![.,]\d)"),
        (NO_DAY, rf"{word}{gap}{_YEAR}"),
        (NO_DAY, rf"{whole(name)}\.? ?'(?P<year>\d\d)(?!\d)"),
        (NO_DAY, rf"(?<!\d){_YEAR}{gap}{month}(?!{LETTER}|[初上中下底末])"),
        (NO_DAY, rf"\A{month}\Z"),
    ]
    return [(kind, re.compile(form)) for kind, form in forms]


@lru_cache(maxsize=64)
def _weekday_forms(vocabulary: Vocabulary) -> tuple[re.Pattern[str], re.Pattern[str]]:
    weekday = whole(f"({any_of(w for w in vocabulary.weekdays if len(w) > 2 or not w.isascii())})")
    return re.compile(rf"{weekday}[ ,.]*\Z"), re.compile(rf"[日号일]?+[ ,(]*{weekday}")
