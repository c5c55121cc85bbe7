"""Finds the day in a text: in digits or with its month's name, with or without a year."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from crawlerhub.extract.base.guesses import ORDER, UNHEARD, Doubts
from crawlerhub.extract.values.types.dates.calendars import whole_year, without_year
from crawlerhub.extract.values.types.dates.forms import (
    NO_DAY,
    NO_YEAR,
    THROUGH,
    forms_in_digits,
    forms_with_names,
    weekday_forms,
)
from crawlerhub.extract.values.types.dates.vocabulary import vocabulary_of
from crawlerhub.extract.values.types.languages import LETTER, has_han
from crawlerhub.rules.base.locales import cldr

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

    @property
    def start(self) -> int:
        return self._found[0].match.start()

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
        if any(one.kind == NO_YEAR and one.match.end() < start for one in self._found):
            self._doubts.guessed(
                "took the date that has a year, and not an earlier one; use `regex`"
            )
        return Day(first, start, match.end())

    def _find(self) -> Iterator[Found]:
        forms = forms_in_digits()
        if re.search(r"[^\W\d]", self._text):
            forms = [*forms, *forms_with_names(vocabulary_of(self._locale))]
        for kind, form in forms:
            for match in islice(form.finditer(self._text), _MOST_MATCHES):
                if self._is_likely(kind, match):
                    yield Found(kind, match)

    def _is_likely(self, kind: int, match: re.Match[str]) -> bool:
        """Whether it is a date rather than a score, a decimal or a word of another language."""
        parts, text = match.groupdict(), self._text
        before, after = text[: match.start()], text[match.end() :]
        is_alone = not re.search(r"\w", before) and re.fullmatch(r"\W*(?:\d\d?:\d\d.*)?", after)
        is_year_first = self._expected() == "YMD"
        if parts.get("mark") == " ":
            return bool(is_alone)
        if "c" in parts:
            return len(parts["c"]) == 2 or (
                len(parts["a"]) == 2 and (parts["mark"] == "-" or is_year_first)
            )
        name = parts.get("name")
        if kind == NO_DAY and re.fullmatch(r"\d+[-/]\d+", match[0]) and not is_alone:
            year = int(parts["year"])  # 2003-04 is a season.
            return year > 1900 and (year + 1) % 100 != int(parts["month"])
        if kind < NO_YEAR or (kind == NO_DAY and not name):
            return True
        has_weekday = self._weekday(match) is not None
        if name:
            is_foreign = len(name) < 4 and name not in vocabulary_of("en").months
            return bool(is_alone or self._locale or not is_foreign or has_weekday)
        if "a" not in parts:
            return True
        if "." in parts["mark"]:
            return bool(re.match(r"\.(?!\d)| \d\d?:\d\d", after))
        is_padded = len(parts["a"] + parts["b"]) == 4
        return bool(is_alone or is_padded or has_weekday or (is_year_first and after[:1] in " "))

    def _month(self, parts: dict[str, str]) -> int:
        name = parts.get("name")
        return vocabulary_of(self._locale).months[name] if name else int(parts["month"])

    def _in_order(self, parts: dict[str, str], doubts: Doubts) -> dict[str, str]:
        """The year, month and day of a date in digits."""
        a, b, year = parts["a"], parts["b"], parts.get("year") or parts.get("c") or ""
        ways = {"MDY": (year, a, b), "DMY": (year, b, a)}
        # The day comes first nearly wherever dots part a date, and in Europe's languages.
        if ("." in parts["mark"] and self._expected() != "YMD") or self._is_in_europe():
            ways = {"DMY": ways["DMY"]} | ways
        if "c" in parts:
            ways = {way: ymd for way, ymd in ways.items() if len(year) == 2}
            ways |= {"YMD": (a, b, year)} if len(a) == 2 else {}
        elif not year:
            ways["YMD"] = ways["MDY"]
        expected = self._expected()
        if expected == "YMD" and len(year) == 4:
            expected = None
        if not (readings := {way: ymd for way, ymd in ways.items() if _exists(*ymd[1:])}):
            raise ValueError("no such day")
        is_dotted = "." in parts["mark"] and "DMY" in readings and "c" not in parts
        if is_dotted and not (self._locale or expected):
            expected = "DMY"
        year, month, day = doubts.choose(ORDER, readings, expected)
        return {"year": year, "month": month, "day": day}

    def _is_in_europe(self) -> bool:
        """Whether, with no locale, a word such as the le of "le 03/04/2024" is not English."""
        words = set() if self._locale else set(re.findall("[a-zа-я]{2,}", self._text[:200]))
        if not words:
            return False
        known, english = vocabulary_of(None).around_dates, vocabulary_of("en").around_dates
        return bool((words & known) - english - {"am"})

    def _expected(self) -> str | None:
        return _order_of(self._locale) if self._locale else "YMD" if has_han(self._text) else None

    def _weekday(self, match: re.Match[str]) -> int | None:
        vocabulary = vocabulary_of(self._locale)
        before, after = weekday_forms(vocabulary)
        found = before.search(self._text[: match.start()][-30:]) or after.match(
            self._text, match.end()
        )
        return vocabulary.weekdays[found[1]] if found else None

    def _start_of_range(self, last: date, match: re.Match[str]) -> tuple[date, int] | None:
        """The first day of "5-7 March 2024" or "Dec 28 - Jan 3, 2025", and where it is written."""
        before = self._text[: match.start()]
        through = re.search(
            rf"(?:\.|st|nd|rd|th|er|日)?{THROUGH}(?:{LETTER}+\.?,? )?\Z", before[-30:]
        )
        if through is None:
            return None
        end = len(before) - len(through[0])
        for kind, earlier in self._found:
            parts = earlier.groupdict()
            if kind == NO_DAY and earlier.end() == end and len(parts.get("year", "")) == 4:
                return date(int(parts["year"]), self._month(parts), 1), earlier.start()
            if kind == NO_YEAR and earlier.end() in (end, end + 1):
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
