"""Arithmetic on ISO 8601 text: `shift`, `format_date` and `dates`."""

from calendar import monthrange
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

from crawlerhub.plugins import built_in_filter
from crawlerhub.rules.base.durations import MONTHS, SECONDS, spans
from crawlerhub.rules.expressions.clock import zone_of
from crawlerhub.rules.expressions.runtime import SETTING, EmptyOperand, NoValue, Runaway

MAX_DATES = 100_000


class _Length(NamedTuple):
    months: int
    days: int  # These follow the calendar, so one of them may have 23 or 25 hours.
    seconds: float


@built_in_filter("shift")
def shift(value: Any, length: str) -> str:
    """A date stays a date, unless the length has a part of a day."""
    moment, (months, days, seconds) = _moment(value), _length(length)
    try:
        moment = _plus_months(moment, months) + timedelta(days)
        if len(value) <= len("2000-01-01") and not seconds:
            return moment.date().isoformat()
        # Python adds to the wall clock, which is wrong for hours where the offset changes.
        zone = moment.tzinfo
        moment = moment.astimezone(UTC) if zone else moment
        moment += timedelta(seconds=seconds)
        return (moment.astimezone(zone) if zone else moment).isoformat()
    except (OverflowError, ValueError):
        raise NoValue("`shift` leaves the years 1 to 9999") from None


@built_in_filter("format_date")
def format_date(value: Any, codes: str) -> str | int:
    moment = _moment(value)
    if codes == "unix":
        return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    return moment.strftime(codes)


def dates(start: Any, end: Any, step: str = "1d") -> list[str]:
    """The first day of each step that the span touches, from `start` towards `end`."""
    first, last = _moment(start).date(), _moment(end).date()
    if first > last:
        return dates(end, start, step)[::-1]
    months, days, seconds = _length(step)
    if seconds and (last - first).total_seconds() / abs(seconds) > MAX_DATES:
        raise _too_many()
    if seconds or bool(months) == bool(days):
        raise NoValue("`dates` takes a step of whole days, weeks, months or years, such as '1mo'")
    if days:
        numbers = range(first.toordinal(), last.toordinal() + 1, abs(days))
    else:
        january = months % 12 == 0 and "y" in step
        since = first.year * 12 + (0 if january else first.month - 1)
        numbers = range(since, last.year * 12 + last.month, abs(months))
    if len(numbers) > MAX_DATES:
        raise _too_many()
    if days:
        return [date.fromordinal(number).isoformat() for number in numbers]
    return [date(number // 12, number % 12 + 1, 1).isoformat() for number in numbers]


def _too_many() -> Runaway:
    return Runaway(f"`dates` gives more than {MAX_DATES:,} dates: narrow it, or take longer steps")


def _moment(value: Any) -> datetime:
    """The time, in the rule's zone if it names none or has that zone's offset."""
    if value is None or value == "":
        raise EmptyOperand
    try:
        moment = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        raise NoValue("needs an ISO 8601 date: convert the text with `as_date`") from None
    if (timezone := SETTING.get().timezone) is None:
        return moment
    if moment.tzinfo is None:
        return moment.replace(tzinfo=zone_of(timezone))
    local = moment.astimezone(zone_of(timezone))
    return local if local.utcoffset() == moment.utcoffset() else moment


def _length(written: Any) -> _Length:
    text = str(written).strip()
    parts = spans(text.lstrip("+-"), SECONDS | MONTHS)
    months = sum(amount * MONTHS.get(unit, 0) for amount, unit in parts)
    if not parts or months % 1:
        raise NoValue("needs a length of time, such as '-7d', '6h', '1mo' or '1y'")
    days, part = divmod(sum(n * SECONDS[unit] for n, unit in parts if unit in ("d", "w")), 86_400)
    seconds = part + sum(n * SECONDS[unit] for n, unit in parts if unit in ("ms", "s", "m", "h"))
    sign = -1 if text.startswith("-") else 1
    return _Length(sign * int(months), sign * int(days), sign * seconds)


def _plus_months(moment: datetime, months: int) -> datetime:
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    return moment.replace(year, month + 1, min(moment.day, monthrange(year, month + 1)[1]))
