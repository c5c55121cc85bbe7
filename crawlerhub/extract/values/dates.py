"""Parses dates and times as people and machines write them."""

import re
import unicodedata
from datetime import UTC, datetime, tzinfo
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any

_YEAR_FIRST = re.compile(
    r"""(?<!\d)(\d{4})\s*[-/.年년]\s*(\d\d?)\s*[-/.月월]\s*(\d\d?)(?!\d)[日号일]?
        (?:(?:\s*\(.\)|\s*星期.)?[T\s]*(上午|下午|午前|午後)?\s*(\d\d?)
           (?:(?:[:时時点]\s*|h(?=\d\d))(\d\d?)(?:[:分](\d\d))?|(?=\s*[AaPp]\.?[Mm]\b))
           (?:\s*([AaPp])\.?[Mm]\b)?(?:\.\d+)?
           (?:\s*([A-Z]{1,4}(?:[-+][\d:]+)?\b|[-+]\d\d:?\d\d\b))?)?""",
    re.VERBOSE,
)
_MAIL = re.compile(r"(?:\w{3}, )?\d\d? \w{3} \d{4} \d\d:\d\d(?::\d\d)? (?:[-+]\d{4}|GMT|UTC?)")
_STAMP = re.compile(r"(?:/Date\()?(\d{9,13})(?:\.\d+)?(?:(?:[-+]\d{4})?\)/)?")
_DOTTED = re.compile(r"\b\d\d?\.\d\d?\.\d\d")
_WITHIN = re.compile(
    r"""(?:\b\d\d?[./-]\d\d?[./-]\d{4}
        |\b\d\d?(?:\.|st|nd|rd|th|er)?\s+(?:de\s+|of\s+)?[^\W\d]{3,}\.?,?\s+(?:de\s+)?\d{4}
        |\b[^\W\d]{3,}\.?\s+\d\d?(?:st|nd|rd|th)?,?\s+\d{4})
       (?:,?\s+(?:\w{1,3}\s+)?\d\d?:\d\d(?::\d\d)?(?:\s*[ap]m\b)?)?
       |\b(?:\d+|an?)\s+\w+\s+ago\b""",
    re.VERBOSE | re.IGNORECASE,
)
# Trying every language that dateparser knows takes seconds for each text that is no date.
_LANGUAGES = ["en", "zh", "de", "fr", "es", "pt", "it", "nl", "ru", "ja"]
_LONGEST = 100  # dateparser is slow, so it gets no text that is longer than this.


def to_moment(value: Any, locale: str | None, zone: tzinfo | None, now: float) -> datetime | None:
    """The time that a text names. It keeps its own offset; without one it gets `zone`."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = unicodedata.normalize("NFKC", str(value)).strip()
    try:
        moment = _by_form(text, zone) or _by_language(text, locale, zone, now)
    except (ValueError, OverflowError, OSError):
        return None
    return moment.replace(tzinfo=zone) if moment and moment.tzinfo is None else moment


def _by_form(text: str, zone: tzinfo | None) -> datetime | None:
    """Parse the forms that mean the same in every language, such as ISO 8601 and timestamps."""
    if stamp := _STAMP.fullmatch(text):
        seconds = int(stamp[1]) / (1000 if len(stamp[1]) > 11 else 1)
        return datetime.fromtimestamp(seconds, zone or UTC)
    if _MAIL.fullmatch(text):
        return parsedate_to_datetime(text.replace("-0000", "+0000"))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        found = _YEAR_FIRST.search(text)
    if found is None:
        return None
    year, month, day, half, hour, minute, second, am_pm, offset = found.groups()
    hours = int(hour or 0)
    if half or am_pm:
        hours = hours % 12 + 12 * (half in ("下午", "午後") or am_pm in ("p", "P"))
    own = _zone(offset) if offset else None
    clock = (hours, int(minute or 0), int(second or 0))
    return datetime(int(year), int(month), int(day), *clock, tzinfo=own)


def _zone(text: str) -> tzinfo | None:
    """The offset that +01:00, GMT+8 or EST stands for."""
    if text[0] in "+-Z":
        return datetime.strptime(text, "%z").tzinfo
    from dateparser.timezone_parser import pop_tz_offset_from_string

    zone: tzinfo | None = pop_tz_offset_from_string(f" {text}")[1]
    return zone


def _by_language(text: str, locale: str | None, zone: tzinfo | None, now: float) -> datetime | None:
    if text.replace(".", "", 1).isdecimal():
        return None
    base = datetime.fromtimestamp(int(now), zone or UTC).replace(tzinfo=None)
    # Dates with dots put the day first nearly everywhere.
    parser = _parser(locale or ("de" if _DOTTED.search(text) else None), base)
    for candidate in (text, *_WITHIN.findall(text)[:1]):
        if len(candidate) <= _LONGEST and (moment := parser.get_date_data(candidate).date_obj):
            return moment  # type: ignore[no-any-return]
    return None


@lru_cache(maxsize=8)
def _parser(locale: str | None, base: datetime) -> Any:
    from dateparser.date import DateDataParser

    settings = {
        "RELATIVE_BASE": base,
        "REQUIRE_PARTS": ["month"],
        "PREFER_DAY_OF_MONTH": "first",
        "PARSERS": ["relative-time", "absolute-time"],
    }
    locales = _known_locales(locale) if locale else _LANGUAGES
    return DateDataParser(locales=locales, use_given_order=True, settings=settings)


@lru_cache(maxsize=64)
def _known_locales(locale: str) -> list[str]:
    """The nearest locale that dateparser has, then English, which many sites leave in."""
    from dateparser.data.languages_info import language_locale_dict

    tag = locale.replace("_", "-").lower()
    language = tag.partition("-")[0]
    if language not in language_locale_dict:
        return ["en"]
    regional = (known for known in language_locale_dict[language] if known.lower() == tag)
    return [next(regional, language), *["en"] * (language != "en")]
