"""Reads the forms that mean the same in every language, such as ISO 8601 and Unix time."""

import re
from datetime import UTC, datetime, tzinfo
from email.utils import parsedate_to_datetime

# Years from 1300 to 1499 and from 2400 to 2699 are more likely those of another calendar.
_YEAR = r"(?!1[34]|2[4-6])\d{4}"
# `fromisoformat` takes more than this, such as `18.30` for 0.3 s past 18:00, and the end of
# `10:00-12:00` for an offset.
_ISO = re.compile(
    rf"""{_YEAR}(?:-\d\d-\d\d|\d{{4}}|-?W\d\d(?:-?\d)?)
        (?:(?:T[01]\d|T2[0-3]|[T\ ](?:[01]\d|2[0-3]):?\d\d(?::?\d\d(?:[.,]\d+)?)?)
           (?:Z|\+\d\d(?::?\d\d)?|(?<!\ \d\d:\d\d)-\d\d(?::?\d\d)?)?)?""",
    re.VERBOSE | re.ASCII,
)
_YEAR_FIRST = re.compile(
    rf"({_YEAR})[-/.年](\d\d?)[-/.月](\d\d?)(?:日?|(?:日 ?| )([01]?\d|2[0-3]):(\d\d)(?::(\d\d))?)"
)
_COMPACT = re.compile(
    r"(19[7-9]\d|20\d\d)(0[1-9]|1[0-2])([0-2]\d|3[01])([01]\d|2[0-3])([0-5]\d)([0-5]\d)?"
)
# This may as well be a Unix time in 2033 or 2034.
COMPACT_HOUR = re.compile(r"20[0-3]\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:[01]\d|2[0-3])")
_MAIL = re.compile(
    r"(?:\w{3}, )?\d\d? (?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec) \d{4} \d\d:\d\d(?::\d\d)?"
    r" (?:[-+]\d{4}|GMT|UTC?)"
)
_STAMP = re.compile(r"(\d{9,10}|\d{12,13})(?:\.\d+)?")
_ASP_NET = re.compile(r"\\?/Date\((-?\d{1,15})(?:[-+]\d{4})?\)\\?/")


def read_machine_form(text: str, zone: tzinfo | None) -> datetime | None:
    """None if the text has another form. ValueError if it has such a form, and is no date."""
    if _ISO.fullmatch(text):
        return datetime.fromisoformat(text)
    if parts := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        year, month, day, hour, minute, second = map(int, parts.groups("0"))
        return datetime(year, month, day, hour, minute, second)
    if (stamp := _STAMP.fullmatch(text)) and not COMPACT_HOUR.fullmatch(text):
        seconds = int(stamp[1]) / (1000 if len(stamp[1]) > 10 else 1)
        return datetime.fromtimestamp(seconds, zone or UTC)
    if _MAIL.fullmatch(text):
        return parsedate_to_datetime(text.replace("-0000", "+0000"))
    if stamp := _ASP_NET.fullmatch(text):
        return datetime.fromtimestamp(int(stamp[1]) / 1000, zone or UTC)
    return None
