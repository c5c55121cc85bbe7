"""The words of dates in some languages, from CLDR and from dateparser's additions to it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from babel.dates import tokenize_pattern

from crawlerhub.extract.documents.nodes import squeeze
from crawlerhub.extract.values.types.languages import COMMON, LETTER, normalized
from crawlerhub.rules.base.locales import cldr

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_ACCENT = re.compile("[\u0300-\u036f]")
_ONE_SPELLING = str.maketrans("ı’ʼ،–—‐−〜\n", "i'',----~ ")


class Period(NamedTuple):
    """A part of the day, in hours. It may go on past 24."""

    start: float
    end: float


AM, PM, NOON, MIDNIGHT = Period(0, 11.99), Period(12, 23.99), Period(12, 12), Period(0, 0)
_FIXED = {"am": AM, "pm": PM, "noon": NOON, "midnight": MIDNIGHT}
# CLDR lacks these everyday words.
_MORE_PERIODS = {
    Period(5, 12): "早 早晨 morning",
    Period(12, 19): "午后 傍晚 afternoon",
    Period(17, 24): "晚 晚间 晚間 evening",
    Period(20, 29): "夜里 夜裡 夜间 夜間 深夜 半夜",
    NOON: "正午 midday",
}


def folded(text: str) -> str:
    """The text without accents, which sites often leave out, and with one kind of dash."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))
    return text.translate(_ONE_SPELLING)


def key(word: str) -> str:
    """A word as the vocabulary holds it."""
    return squeeze(folded(normalized(word)).lower()).rstrip(".")


def any_of(words: Iterable[str]) -> str:
    """A regex for one of these words, the longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(filter(None, words), key=_longest))) or '(?!)'})"


def whole(pattern: str) -> str:
    """A regex that begins and ends within no word, in the scripts that set words apart."""
    edge = f"(?:(?<!{LETTER})|(?!{LETTER}))"
    return f"{edge}{pattern}{edge}"


def _longest(word: str) -> tuple[int, str]:
    return -len(word), word


class Vocabulary:
    """Where two languages spell different things alike, the first one counts."""

    def __init__(self, locale: str | None) -> None:
        self.locale = locale
        tags = [locale, "en"] if locale else [*COMMON]
        if locale and cldr(locale).language in ("zh", "yue"):
            tags += ["zh", "zh_Hant"]
        self.locales = [cldr(tag) for tag in tags]
        names = (name for one in self.locales for name in _in_dateparser(one))
        self.extras: dict[str, dict[str, Any]] = {name: _extras(name) for name in names}

    @cached_property
    def months(self) -> dict[str, int]:
        months = self._named("months", _MONTHS, first=1)
        # Those that are only a number, as in 3 or 3月, are read as numbers.
        return {w: n for w, n in months.items() if not re.fullmatch(r"[\d.]*|\d+ ?[月월]", w)}

    @cached_property
    def weekdays(self) -> dict[str, int]:
        return self._named("days", _WEEKDAYS, first=0)

    @cached_property
    def periods(self) -> dict[str, Period]:
        found: dict[str, Period] = {}
        for one in self.locales:
            rules = one.day_period_rules.get(None, {})
            for by_width in one.day_periods.values():
                for by_period in by_width.values():
                    for name, word in by_period.items():
                        if period := _FIXED.get(name) or _period(rules.get(name)):
                            found.setdefault(key(word), period)
        for extras in self.extras.values():
            for name in ("am", "pm"):
                found = dict.fromkeys(map(key, extras.get(name, ())), _FIXED[name]) | found
        more = {word: period for period, words in _MORE_PERIODS.items() for word in words.split()}
        found = more | found | dict.fromkeys(("am", "a.m", "a. m"), AM)
        found |= dict.fromkeys(("pm", "p.m", "p. m"), PM)
        # English has the narrow forms a, p, n and mi, which are words in other languages.
        return {w: p for w, p in found.items() if not re.fullmatch("[a-z]|mi", w)}

    @cached_property
    def within_dates(self) -> set[str]:
        """The words between the parts of a date, as in "5 de marzo"."""
        words = {"st", "nd", "rd", "th", "of", "the", "er", "o", "°", "del", "e", "年", "년"}
        for one in self.locales:
            words |= {w for form in one.date_formats.values() for w in _literals(form.pattern)}
            words.add(key(one.eras["abbreviated"][1]))
        words.update(word for word in self.words("pertain", "year") if len(word) > 1)
        return words - {*"日일月월"}

    @cached_property
    def around_dates(self) -> set[str]:
        """The words that may stand between a date and its time."""
        words = {*self.within_dates, *self.weekdays, *self.words("skip"), *"日号號일t"}
        words |= {"from", "time", "时间", "時間"}
        for one in self.locales:
            patterns = [*one.datetime_formats.values()]
            patterns += [form.pattern for form in one.time_formats.values()]
            words |= {word for pattern in patterns for word in _literals(pattern)}
        return {word for word in words if re.search(r"\w", word)}

    @cached_property
    def has_dotted_times(self) -> bool:
        return bool(self.locale) and ".mm" in self.locales[0].time_formats["short"].pattern

    def after_field(self, letters: str) -> set[str]:
        """The words that follow a part of a date or time, such as 時 after the hour."""
        tables = (table for one in self.locales for table in (one.date_formats, one.time_formats))
        patterns = " ".join(f"{form.pattern}|" for table in tables for form in table.values())
        found = re.findall(
            rf"(?<![A-Za-z'])[{letters}]+\.?\s?(?:'(\w+)\.?'|([^\0-\x7f\s،]+))", patterns
        )
        return {key(quoted or bare) for quoted, bare in found}

    def words(self, *entries: str) -> set[str]:
        """The words that dateparser lists under these entries."""
        lists = (extras.get(entry, ()) for extras in self.extras.values() for entry in entries)
        return {key(word) for words in lists for word in words}

    def _named(self, kind: str, in_english: str, first: int) -> dict[str, int]:
        found: dict[str, int] = {}
        for one in self.locales:
            for by_width in getattr(one, kind).values():
                for width in ("wide", "abbreviated"):
                    found = {key(w): number for number, w in by_width[width].items()} | found
            for name in _in_dateparser(one):
                for number, entry in enumerate(in_english.split(), first):
                    found = (
                        dict.fromkeys(map(key, self.extras[name].get(entry, ())), number) | found
                    )
        return found


vocabulary_of = lru_cache(maxsize=64)(Vocabulary)


def _period(rules: list[dict[str, int]] | None) -> Period | None:
    if not rules or "from" not in rules[0]:
        return None
    start, end = rules[0]["from"] / 3600, rules[0]["before"] / 3600
    return Period(start, end if end > start else end + 24)


def _literals(pattern: str) -> Iterator[str]:
    for kind, text in tokenize_pattern(re.sub(r"\{\d\}", " ", pattern)):
        if kind == "chars" and isinstance(text, str):
            yield from filter(None, (key(word).strip(",.") for word in text.split()))


def _in_dateparser(locale: Any) -> list[str]:
    """The name of the locale's language in dateparser, if it has one."""
    from dateparser.data.languages_info import language_locale_dict

    language = "nb" if locale.language == "no" else locale.language
    names = [f"{language}-{locale.script}"] * (locale.script != "Hans") + [language]
    return [name for name in names if name in language_locale_dict][:1]


def _extras(name: str) -> dict[str, Any]:
    return dict(import_module(f"dateparser.data.date_translation_data.{name}").info)
