"""Puts a moment together from a text's day, time and zone, and says what it could not read."""

import re
from datetime import UTC, datetime, time, timedelta

from crawlerhub.extract.base.guesses import UNHEARD, Doubts
from crawlerhub.extract.documents.edges import MARKS, unmarked
from crawlerhub.extract.values.dates.calendars import in_gregorian, is_lunar
from crawlerhub.extract.values.dates.clock import Clock, find_clock
from crawlerhub.extract.values.dates.days import NO_DAY, NO_YEAR, DayReader
from crawlerhub.extract.values.dates.machine import COMPACT_HOUR, read_machine_form
from crawlerhub.extract.values.dates.relative import names_a_day, read_relative
from crawlerhub.extract.values.dates.setting import DateSetting
from crawlerhub.extract.values.dates.vocabulary import Vocabulary, folded, vocabulary_of
from crawlerhub.extract.values.dates.zones import ZoneReader, is_zone_or_known
from crawlerhub.extract.values.languages import normalized

_UNREAD = "read no time after a date, and gave midnight; use `as: date`, or `clean` the time"
_APART = "guessed that a time belongs to the date, though other text parts them; use `regex`"
_VAGUE = "guessed an hour for a part of the day; use `as: date`"
_AS_HOUR = "guessed that ten digits are a date and an hour, and no Unix time; add 000 with `suffix`"
_NO_ZONE = "counted a day such as yesterday from today in UTC; set `timezone`"

_LONGEST = 100_000  # A date is sought in so many characters of a text.
_NEAR = 80  # A date's time and zone are sought within so many characters of it.
_BETWEEN_ELEMENTS = re.compile(rf"(?<=\d)[{MARKS}]+(?=\d)|(?<=[^\W\d])[{MARKS}]+(?=[^\W\d])")
# C, Java and many microblogs put the year last: Tue Mar 05 08:36:13 +0800 2024.
_YEAR_LAST = re.compile(
    r"(?<=\d )(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: [AP]M)?(?: [A-Z]{1,5})?(?: ?[-+][\d:]{2,5})?)"
    r",? ([12]\d{3})(?![\d./年-])"
)
_HOUR_OF_DAY = re.compile(r"[点點時시]|uhr|h ?\d")
_COMPACT_DAY = re.compile(r"\A((?:19|20)\d\d)(\d\d)(\d\d)(?=[ T]\d\d?:)")


def read_date(marked: str, setting: DateSetting, now: float, doubts: Doubts) -> datetime | None:
    """ValueError if the text names a day or a time that does not exist."""
    text = " ".join(normalized(unmarked(_BETWEEN_ELEMENTS.sub(" ", marked[:_LONGEST]))).split())
    if moment := read_machine_form(text, setting.zone):
        return moment
    if COMPACT_HOUR.fullmatch(text):
        doubts.guessed(_AS_HOUR)
        return read_machine_form(f"{text}00", None)
    text = _YEAR_LAST.sub(r"\2 \1", _COMPACT_DAY.sub(r"\1-\2-\3", text))
    text = folded(in_gregorian(text, setting.locale))
    # Places in the two texts must agree, and a few letters grow in lower case.
    text = text if len(text.lower()) == len(text) else text.lower()
    return _Reader(text, setting, now, doubts).read()


class _Reader:
    def __init__(self, text: str, setting: DateSetting, now: float, doubts: Doubts) -> None:
        self._text, self._lower, self._setting, self._doubts = text, text.lower(), setting, doubts
        self._now = datetime.fromtimestamp(int(now), setting.zone or UTC)
        self._of_time = doubts if setting.with_time else UNHEARD

    def read(self) -> datetime | None:
        days = DayReader(self._lower, self._setting.locale, self._now.date(), self._doubts)
        # "1-2 days ago" and 3月前 only look like dates.
        is_weak = days.kind in (None, NO_DAY) or (days.kind == NO_YEAR and " ago" in self._lower)
        if is_weak and ((moment := self._relative()) or days.kind is None):
            return moment
        day, start, end = days.read()
        if is_lunar(self._lower[:start]):
            return None
        midnight = datetime.combine(day, time())
        if not self._setting.with_time or not re.search(
            r"\w", self._text[:start] + self._text[end:]
        ):
            return midnight
        return self._with_time(midnight, start, end)

    def _with_time(self, midnight: datetime, start: int, end: int) -> datetime:
        vocabulary = vocabulary_of(self._setting.locale)
        first = max(0, start - _NEAR)
        before, after = self._text[first:start], self._text[end : end + _NEAR]
        for side in after, before:
            if (clock := self._clock(side)) is None:
                continue
            gap = after[: clock.start] if side is after else before[clock.end :]
            is_beside = is_zone_or_known(re.sub(r"[-+]\d\d:?\d\d", "", gap), vocabulary)
            # A time after another date is that date's.
            if is_beside or (clock.is_plain and not re.search(r"\d[-/.月]\d|\d{4}", gap)):
                if not is_beside:
                    self._doubts.guessed(_APART)
                earlier = before + gap if side is after else before[: clock.start]
                return self._at(midnight, clock, earlier, side[clock.end :])
        if not is_zone_or_known(after, vocabulary) or re.search(r"\d", before):
            self._doubts.guessed(_UNREAD)
        return midnight

    def _clock(self, text: str) -> Clock | None:
        return find_clock(text.lower(), vocabulary_of(self._setting.locale))

    def _at(self, midnight: datetime, clock: Clock, before: str, after: str) -> datetime:
        if clock.guess:
            self._of_time.guessed(clock.guess)
        moment, vocabulary = midnight + clock.since_midnight, vocabulary_of(self._setting.locale)
        zone = ZoneReader(moment, self._setting, vocabulary, self._of_time).read(before, after)
        return moment.replace(tzinfo=zone)

    def _relative(self) -> datetime | None:
        text, base = self._lower, self._now.replace(tzinfo=None)
        vocabulary, clock = vocabulary_of(self._setting.locale), self._clock(text[: 4 * _NEAR])
        # "il y a 2 h" holds no time of day, and 昨天3点 does.
        if clock and (clock.is_plain or _HOUR_OF_DAY.search(text, clock.start)):
            day = read_relative(
                f"{text[: clock.start]} {text[clock.end :]}", vocabulary, base, self._doubts
            )
            if day:
                self._check_today(vocabulary)
                before, after = self._text[: clock.start], self._text[clock.end :][:_NEAR]
                return self._at(datetime.combine(day, time()), clock, before, after)
        if (moment := read_relative(text, vocabulary, base, self._doubts)) is None:
            return None
        is_by_days = not (moment - base) % timedelta(days=1)
        if self._check_today(vocabulary) and not is_by_days:
            self._of_time.guessed(_VAGUE)
        elif self._setting.zone and not is_by_days:  # Hours pass evenly, whatever the clocks do.
            return (self._now.astimezone(UTC) + (moment - base)).astimezone(self._setting.zone)
        return moment

    def _check_today(self, vocabulary: Vocabulary) -> bool:
        """Whether the text names a day such as yesterday, which depends on the zone."""
        if (found := names_a_day(self._lower, vocabulary)) and self._setting.zone is None:
            self._doubts.guessed(_NO_ZONE)
        return found
