"""Reads the events of an iCalendar file."""

import threading
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError

_KEYS = ("uid", "summary", "start", "end", "all_day", "location", "description", "url", "status")
_RENAMED = {"DTSTART": "start", "DTEND": "end"}
_LISTS = frozenset({"ATTACH", "ATTENDEE", "CATEGORIES", "EXDATE", "RDATE"})
# Most feeds set DTSTAMP to the time of the download, so every event would change in every run.
_SKIPPED = frozenset({"DTSTAMP", "DURATION"})
_LOCK = threading.Lock()  # icalendar keeps the zones that a file defines in a global table.


def read_calendar(text: str, timezone: str | None) -> list[dict[str, Any]]:
    """The events in the file's order. One that recurs is given once, with its `rrule`."""
    from icalendar import Calendar
    from icalendar.timezone import tzp

    # icalendar cannot read a date with a space after it, or lines that end in CR alone.
    data = b"\r\n".join(line.rstrip() for line in text.strip().encode().splitlines())
    if len(data) > limits.CALENDAR_BYTES:
        raise PageError(f"too large: a calendar of over {limits.CALENDAR_BYTES >> 20} MB")
    upper = data.upper()
    if (end := upper.rfind(b"END:VCALENDAR")) < upper.rfind(b"BEGIN:VCALENDAR"):
        raise PageError("broken calendar: it is cut short", retry=True)
    zone = ZoneInfo(timezone) if timezone else None
    try:
        with _LOCK:
            tzp.use_default()  # This forgets the zones of other files, whose names may be the same.
            # Some servers add a comment of their own after the end.
            calendars = Calendar.from_ical(data[: end + len("END:VCALENDAR")], multiple=True)
        return [_event(event, zone) for calendar in calendars for event in calendar.walk("VEVENT")]
    except OSError:  # A zone's name is that of a folder of zones, such as Europe.
        raise PageError("broken calendar: a TZID is not the name of a time zone") from None
    except Exception as error:  # icalendar raises errors of many kinds for a damaged file.
        raise PageError(f"broken calendar: {str(error)[:200]}") from None


def _event(event: Any, zone: tzinfo | None) -> dict[str, Any]:
    data: dict[str, Any] = dict.fromkeys(_KEYS) | {"categories": [], "rrule": None}
    for name, written in event.items():
        if name in _SKIPPED:
            continue
        parts = written if isinstance(written, list) else [written]
        values = [value for part in parts for value in _values(part, zone)]
        key = _RENAMED.get(name) or name.lower().replace("-", "_")
        # A key has one type in all events, so a repeat of what may stand only once is left out.
        data[key] = values if name in _LISTS else next(iter(values), None)
    start, length = _parsed(event.get("DTSTART")), _parsed(event.get("DURATION"))
    if isinstance(start, date):
        data["all_day"] = not isinstance(start, datetime)
        if data["end"] is None and isinstance(length, timedelta):
            data["end"] = _iso(_after(start, length, zone), zone)
    return data


def _after(start: date, length: timedelta, zone: tzinfo | None) -> date:
    """A duration's days follow the calendar, and its hours are exact."""
    if not isinstance(start, datetime) or not (zone := start.tzinfo or zone):
        return start + length
    days = timedelta(length.days)
    moment = (start.replace(tzinfo=zone) + days).astimezone(UTC)
    return (moment + (length - days)).astimezone(zone)


def _values(part: Any, zone: tzinfo | None) -> list[Any]:
    from icalendar import vCategory, vDDDLists, vGeo

    if isinstance(part, str):
        return [part.strip()]
    if isinstance(part, int):
        return [int(part)]
    if isinstance(part, vCategory):
        return [category.strip() for category in part.cats if category.strip()]
    if isinstance(part, vGeo):
        return [{"latitude": part.latitude, "longitude": part.longitude}]
    if isinstance(part, vDDDLists):
        return [value for one in part.dts for value in _values(one, zone)]
    if isinstance(moment := _parsed(part), date):
        return [_iso(moment, zone)]
    written = part.to_ical()
    return [written.decode() if isinstance(written, bytes) else written]


def _parsed(part: Any) -> Any:
    """The date, time or duration of a property. icalendar keeps one that it cannot read as text."""
    part = part[0] if isinstance(part, list) else part
    return None if isinstance(part, str) else getattr(part, "dt", None)


def _iso(moment: date, zone: tzinfo | None) -> str:
    if isinstance(moment, datetime) and moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone)
    return moment.isoformat()
