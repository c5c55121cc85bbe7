"""Finds the time of day in a text, with the part of the day that it lies in."""

import re
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from crawlerhub.extract.values.types.dates.vocabulary import (
    AM,
    MIDNIGHT,
    NOON,
    PM,
    Period,
    Vocabulary,
    any_of,
    whole,
)
from crawlerhub.extract.values.types.languages import has_han

_OFTEN_NAMES = {"morning", "afternoon", "evening", "night", "matin", "soir"}
_HOUR_WORDS = {"h", "hr", "hrs", "uhr", "u", "uur", "o'clock", "ч", *"时時点點시"}
_PARTS_OF_HOUR = {"半": 30, "1刻": 15, "3刻": 45, "반": 30}
_THROUGH = re.compile(" ?(?:[-~至到]|to |bis |until ) ?")
_OFFSET = re.compile(r"-(?:0\d|1[0-2]):[03]0")


class Clock(NamedTuple):
    since_midnight: timedelta
    start: int
    end: int
    is_plain: bool  # It has a colon or a part of the day, so it is no price or length of time.
    guess: str | None = None


def find_clock(text: str, vocabulary: Vocabulary) -> Clock | None:
    """The first time, or the start of the first range."""
    form, periods = _form(vocabulary), vocabulary.periods
    for found in form.finditer(text):
        if found["named"]:
            return Clock(timedelta(hours=periods[found["named"]].start), *found.span(), True)
        through = _THROUGH.match(text, found.end())
        last = form.match(text, through.end()) if through else None
        last = last if last and _is_range(found, last) else None
        period = periods.get(found["before"] or _period_after(found))
        if (time := _as_written(found)) is None:
            continue
        if last and not period and (closing := periods.get(_period_after(last))):
            period = _period_before(time, _in_period(_as_written(last) or time, closing))
        if not (period or found["colon"] or found["dotted"] or found["unit"]):
            continue
        return Clock(
            _in_period(time, period),
            found.start(),
            (last or found).end(),
            is_plain=bool(period or found["colon"]),
            guess=_doubt(found, last, period, vocabulary),
        )
    return None


def names_a_period(text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text has a word such as evening."""
    return bool(_period_words(vocabulary).search(text))


@lru_cache(maxsize=64)
def _period_words(vocabulary: Vocabulary) -> re.Pattern[str]:
    return re.compile(
        whole(any_of(w for w in vocabulary.periods if len(w) > 2 - (not w.isascii())))
    )


def _doubt(
    found: re.Match[str], last: re.Match[str] | None, period: Period | None, vocabulary: Vocabulary
) -> str | None:
    if found["before"] in ("上午", "午前") and found["hour"] == "12":
        return "guessed that 12 in the morning is midnight; respell it with `replace`"
    if period:
        return None
    is_whole = found["unit"] and not (found["minutes"] or last)
    if is_whole and has_han(found.string[found.end() :][:1].strip("许許左起止前后後开開准準截")):
        return "guessed that a word such as 时 means the hour; use `as: date`, or `regex`"
    if last and _OFFSET.fullmatch(found.string[found.end() : last.end()]):
        return "guessed that two times are a range, and no offset; cut one off with `regex`"
    # 3.50 may be a price. So may 12.50, if a word such as EUR follows.
    is_bare = found["dotted"] and not (found["suffix"] or found["dotted_second"] or last)
    is_odd = len(found["hour"]) == 1 or re.match(r" ?[^\W\d]", found.string[found.end() :])
    if is_bare and is_odd and not vocabulary.has_dotted_times:
        return "guessed that a number with a point is a time; use `as: date`, or `regex`"
    return None


def _period_after(found: re.Match[str]) -> str:
    return found["after"] or (found["letter"] and f"{found['letter']}m") or ""


def _is_range(first: re.Match[str], last: re.Match[str]) -> bool:
    """Whether a time after a dash ends a range. After seconds, -05:00 is an offset."""
    if last["before"] or last["after"] or last["letter"] or last["unit"] or last["dotted"]:
        return True
    is_stamp = first["second"] or first.string[: first.start()].endswith("t")
    return bool(last["colon"] and (last["second"] or int(last["hour"]) > 12 or not is_stamp))


def _as_written(found: re.Match[str]) -> timedelta | None:
    minute = found["minute"] or found["dotted"] or found["minutes"] or "0"
    second = found["second"] or found["dotted_second"] or found["seconds"] or "0"
    hours, minutes = int(found["hour"]), _PARTS_OF_HOUR.get(minute) or int(minute)
    fraction = int((found["fraction"] or "").ljust(6, "0")[:6])
    time = timedelta(hours=hours, minutes=minutes, seconds=int(second), microseconds=fraction)
    return time if max(minutes, int(second)) < 60 and time <= timedelta(days=1) else None


def _in_period(time: timedelta, period: Period | None) -> timedelta:
    """Of the two times that a clock with 12 hours shows alike, the one nearer to the period."""
    hours = time / timedelta(hours=1)
    if period is None or hours >= 13:
        return time
    morning = time - timedelta(hours=12 * (hours >= 12))
    # An evening that ends at midnight goes on into the next day, as with 晚上12点.
    steps = (0, 12, 24) if period.end == 24 else (0, 12)

    def distance(step: int) -> float:
        hour = hours % 12 + step
        days = (0,) if len(steps) > 2 or period in (AM, PM) else (-24, 0, 24)
        return min(max(period.start - hour - day, hour + day - period.end, 0) for day in days)

    return morning + timedelta(hours=min(steps, key=distance))


def _period_before(start: timedelta, end: timedelta) -> Period:
    """The half of the day of a range's start: 11-1 PM begins in the morning, 6-8 PM does not."""
    half = timedelta(hours=12)
    return PM if start % half + half <= end or start % half > end else AM


@lru_cache(maxsize=64)
def _form(vocabulary: Vocabulary) -> re.Pattern[str]:
    periods = vocabulary.periods
    # After a time, these may begin a name, as in 08:30 晚报 or 08:30 Evening Standard.
    bound = {word for word in periods if has_han(word) or word in _OFTEN_NAMES}
    period = rf"{any_of(periods.keys() - bound)}|{any_of(bound)}(?!\ ?\w)"
    leading = any_of(word for word in periods if word != "am" or vocabulary.locale)
    named = any_of(word for word in periods if periods[word] in (NOON, MIDNIGHT))
    hour_word = any_of(_HOUR_WORDS | vocabulary.after_field("Hh"))
    minute_word = any_of({"min", *"分분", *vocabulary.after_field("m")})
    second_word = any_of({"s", *"秒초", *vocabulary.after_field("s")})
    return re.compile(
        rf"""(?:{whole(f"(?P<before>{leading})")}\.?\ ?)?
            (?<![\d$€£¥])(?<!\d[:.,])(?P<hour>\d\d?)
            (?:(?P<colon>\ ?:\ ?)(?P<minute>\d\d?)(?::(?P<second>\d\d?)(?:[.,:](?P<fraction>\d+))?)?
              |\.(?P<dotted>\d\d)(?:[.:](?P<dotted_second>\d\d))?(?![.,]\d|\ ?[$€£%元])
              |\ ?(?P<unit>{whole(hour_word)})(?![赞贊讚击擊评評间間]|\ ?\d+\ ?m\b)[整钟鐘]?
                (?:\ ?(?P<minutes>[半반]|[13]刻|\d\d?(?!\d))(?:\ ?{whole(minute_word)})?
                   (?:\ ?(?P<seconds>\d\d?)\ ?{whole(second_word)})?)?)?
            (?!\d)
            (?P<suffix>\ ?{whole(f"(?:{hour_word}|{minute_word}|{second_word})")}\.?)?
            (?:(?!(?<=uhr)\ am\b)\ ?{whole(f"(?P<after>{period})")}\.?|(?P<letter>[ap])\b)?
            |{whole(f"(?P<named>{named})")}(?!\ ?\d)""",
        re.VERBOSE,
    )
