"""Puts a moment together from a text's day, time and zone, and says what it could not read."""

import re
from datetime import UTC, datetime, time, timedelta

from crawlerhub.extract.base.guesses import UNHEARD, Doubts
from crawlerhub.extract.documents.edges import MARKS, unmarked
from crawlerhub.extract.documents.nodes import squeeze
from crawlerhub.extract.values.types.dates.calendars import in_gregorian, is_lunar
from crawlerhub.extract.values.types.dates.clock import Clock, find_clock, names_a_period
from crawlerhub.extract.values.types.dates.days import DayReader
from crawlerhub.extract.values.types.dates.forms import NO_DAY, NO_YEAR
from crawlerhub.extract.values.types.dates.machine import COMPACT_HOUR, read_machine_form
from crawlerhub.extract.values.types.dates.relative import names_a_day, read_relative
from crawlerhub.extract.values.types.dates.setting import DateSetting
from crawlerhub.extract.values.types.dates.vocabulary import Vocabulary, folded, vocabulary_of
from crawlerhub.extract.values.types.dates.zones import ZoneReader, is_zone_or_known
from crawlerhub.extract.values.types.languages import normalized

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
    r"\A(\D*[^\W\d]\.? \d\d? )"
    r"(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: [AP]M)?(?: [A-Z]{1,5})?(?: ?[-+][\d:]{2,5})?)"
    r",? ([12]\d{3})(?!\w|[./-]\d| [a-z]+s\b)"
)
_HOUR_OF_DAY = re.compile(r"[点點時시]|uhr|h ?\d")
# A day and a part of it in one word: 昨晚, tonight.
_IN_ONE_WORD = re.compile(r"([今昨明前])(?=[晚早夜])|(?i:(tonight)|last night)")
_TIME_LIKE = re.compile(
    r"\A\W*\d|\d[:.h]\d\d|[点點时時](?![间間击擊赞讚])|\b(?:tb[acd]|at|um|half|quarter|o'clock)\b"
)


def read_date(marked: str, setting: DateSetting, now: float, doubts: Doubts) -> datetime | None:
    """ValueError if the text names a day or a time that does not exist."""
    text, edges = _BETWEEN_ELEMENTS.subn(" ", marked[:_LONGEST])
    text = squeeze(normalized(unmarked(text)))
    # In a machine's form, the 1523 of <b>2024-03-05</b><i>1523</i> would be a time.
    if not edges and (moment := read_machine_form(text, setting.zone)):
        return moment
    if COMPACT_HOUR.fullmatch(text):
        doubts.guessed(_AS_HOUR)
        return read_machine_form(f"{text}00", None)
    fetched = datetime.fromtimestamp(int(now), setting.zone or UTC)
    text = _IN_ONE_WORD.sub(_in_two_words, _YEAR_LAST.sub(r"\1\3 \2", text))
    text = folded(in_gregorian(text, setting.locale, fetched.date(), doubts))
    # Places in the two texts must agree, and a few letters grow in lower case.
    text = text if len(text.lower()) == len(text) else text.lower()
    return _Reader(text, setting, fetched, doubts).read()


def _in_two_words(found: re.Match[str]) -> str:
    return f"{found[1]}天 " if found[1] else "today evening" if found[2] else "yesterday evening"


class _Reader:
    def __init__(self, text: str, setting: DateSetting, now: datetime, doubts: Doubts) -> None:
        self._text, self._lower, self._setting, self._doubts = text, text.lower(), setting, doubts
        self._now = now
        self._of_time = doubts if setting.with_time else UNHEARD

    def read(self) -> datetime | None:
        days = DayReader(self._lower, self._setting.locale, self._now.date(), self._doubts)
        # "1-2 days ago" and 3月前 only look like dates.
        is_weak = days.kind in (None, NO_DAY) or (days.kind == NO_YEAR and " ago" in self._lower)
        if is_weak and ((moment := self._relative()) or days.kind is None):
            return moment
        # In "2 hours ago, in reply to 5 March" the first date counts. In brackets, the second does.
        leading = self._lower[: days.start]
        if re.search(r"\d.*(?:ago\b|前)[^(]*\Z", leading[-_NEAR:]) and not is_weak:
            first = _Reader(self._text[: days.start], self._setting, self._now, self._doubts)
            if moment := first._relative():
                return moment
        day, start, end = days.read()
        if is_lunar(self._lower[:start]):
            return None
        midnight = datetime.combine(day, time())
        rest = self._text[:start] + self._text[end:]
        if not (self._setting.with_time and re.search(r"\w", rest)):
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
        if not before and re.fullmatch(r"[ T]\d\d:\d\d(?::\d\d)?\S*", after):
            raise ValueError("no such time")
        words = f"{after} {before.lstrip('0123456789')}".lower().lstrip("日号號일")
        if _TIME_LIKE.search(words) or names_a_period(words, vocabulary):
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
            # The clock of "12:35 2 hours ago" is a video's length.
            if day and (day - base) % timedelta(days=1):
                return self._exactly(day - base)
            if day and clock.start == 0 and not names_a_day(text, vocabulary):
                return day
            if day:
                self._check_today(vocabulary)
                before, after = self._text[: clock.start], self._text[clock.end :][:_NEAR]
                return self._at(datetime.combine(day, time()), clock, before, after)
        if (moment := read_relative(text, vocabulary, base, self._doubts)) is None:
            return None
        if not (moment - base) % timedelta(days=1):
            self._check_today(vocabulary)
        elif names_a_period(text, vocabulary) and self._check_today(vocabulary):
            self._of_time.guessed(_VAGUE)
        else:
            return self._exactly(moment - base)
        return moment

    def _exactly(self, length: timedelta) -> datetime:
        """Hours pass evenly, whatever the clocks do."""
        moment, zone = self._now.astimezone(UTC) + length, self._setting.zone
        return moment.astimezone(zone) if zone else moment.replace(tzinfo=None)

    def _check_today(self, vocabulary: Vocabulary) -> bool:
        """Whether the text names a day such as yesterday, which depends on the zone."""
        if (found := names_a_day(self._lower, vocabulary)) and self._setting.zone is None:
            self._doubts.guessed(_NO_ZONE)
        return found
