"""Reads the zone of a time: an offset, an abbreviation or a name."""

import re
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from babel.core import get_global

from crawlerhub.extract.base.guesses import Doubts
from crawlerhub.extract.values.types.dates.setting import DateSetting
from crawlerhub.extract.values.types.dates.vocabulary import Vocabulary, any_of, key, whole
from crawlerhub.extract.values.types.languages import has_han
from crawlerhub.rules.base.locales import cldr

_UNKNOWN = "a time zone was not understood; cut it off with `regex` and set `timezone`"
_NUMBERS = r"(?P<sign>[-+]) ?(?P<hours>[01]?\d)(?:[:.]?(?P<minutes>[03]0|45))?(?![\d:%]|\.\d)"
# With no GMT before it, an offset is written in full or touches its time, unlike a rise of +1.30.
_OFFSET = re.compile(
    r"(?:[ ,(\[]*(?:[A-Z]{3,4}|Z) ?|[ ,(\[]*(?=[-+](?:\d{4}| ?\d\d?:))|(?=[-+]\d\d)| (?=[-+]0\d\Z))"
    + _NUMBERS
)
_FROM_UTC = re.compile(rf"(?i:gmt|utc?) ?{_NUMBERS}")
_LEADING = re.compile(rf"(?:(?i:gmt|utc?) ?|(?<= )(?=[-+]\d{{4}} ?\Z)){_NUMBERS}")
_ABBREVIATION = re.compile(r"[ ,(\[]*([A-Z]{1,5}\b|[a-z]{1,4}\Z|(?i:utc|gmt)\b)")
_LOOKS_LIKE_ONE = re.compile(r"[ ,(\[]*(?:[A-Z]{1,3}T\b|(?:[^\W\d]+ ){1,3}(?i:time)\b)")
_TIME_OF_A_PLACE = re.compile(r"(\w{2,6})[时時][间間]")
# CLDR lacks the names by which these are best known.
_MORE_NAMES = {
    "China": "北京时间, 北京時間, beijing time, 东八区, 東八區",
    "America_Eastern": "美东时间, 美東時間, 美国东部时间, eastern",
    "America_Pacific": "美西时间, 美西時間, pacific",
    "America_Central": "central",
    "America_Mountain": "mountain",
    "Moscow": "мск",
    "Japan": "日本時間",
}

Name = tuple[str, str]  # This is a zone or CLDR's metazone, and standard, daylight or generic.


class ZoneReader:
    """Reads the zone of one time. The texts that it is given are folded, and keep their case."""

    def __init__(
        self, moment: datetime, setting: DateSetting, vocabulary: Vocabulary, doubts: Doubts
    ) -> None:
        self._moment, self._setting, self._doubts = moment, setting, doubts
        self._vocabulary = vocabulary

    def read(self, before: str, after: str) -> tzinfo | None:
        """The zone that follows the time, or else one that is named before it."""
        found = _OFFSET.match(after) or _FROM_UTC.search(after[:40]) or _LEADING.search(before)
        if found:
            return _offset(found)
        if not re.search(r"[^\W\d]", before + after):
            return None
        names, form = _names(self._vocabulary)
        if found := form.match(after.lower().lstrip(" ,([")) or form.search(before.lower()):
            return self._by_name(*names[found[0]])
        if (found := re.match(r"[ ,(\[]*(\w+/[\w/]+)", after)) and found[1] in _zone_keys():
            return ZoneInfo(found[1])
        found = _ABBREVIATION.match(after) or re.search(r"\b([A-Z]{2,4}T|UTC|[CE]T) ?\Z", before)
        if found and (zone := self._by_abbreviation(found[1], has_han(before + after) is not None)):
            return zone
        if _LOOKS_LIKE_ONE.match(after) or _names_a_place(f"{before} {after[:12]}"):
            self._doubts.guessed(_UNKNOWN)
        return None

    def _by_name(self, metazone: str, variant: str) -> tzinfo:
        if metazone == "UTC":
            return UTC
        zones = [ZoneInfo(name) for name in _zones_by_metazone().get(metazone, [metazone])]
        zones = [zone for zone in zones if zone is self._setting.zone] or zones
        offsets = Counter(_offset_in(zone, variant, self._moment) for zone in zones)
        # CLDR tells which zones share the name today. Where they differed, today's offset decides.
        offsets[_offset_in(zones[0], "standard", datetime.now(UTC))] += len(offsets) > 1
        return timezone(offsets.most_common(1)[0][0])

    def _by_abbreviation(self, written: str, is_chinese: bool) -> tzinfo | None:
        """CST is in the rule's zone or in the locale's country, if either has a CST."""
        name, locale, zone = written.upper(), self._setting.locale, self._setting.zone
        if name in ("Z", "UT", "UTC", "GMT"):
            return UTC
        if written != name and name not in _offsets_by_abbreviation():
            return None
        near = [zone] if zone else []
        near += map(ZoneInfo, _zones_of_country(locale or ("zh" if is_chinese else None)))
        for one in near:
            for moment in self._moment, *_seasons(self._moment.year):
                if one.tzname(moment) == name:
                    return timezone(one.utcoffset(moment) or timedelta())
        if short := _short_names(self._vocabulary).get(name):
            found: tzinfo | None = self._by_name(*short)
        else:
            from dateparser.timezone_parser import pop_tz_offset_from_string

            found = pop_tz_offset_from_string(f" {name}")[1]
        # dateparser has one meaning for each abbreviation, though many have several.
        meanings = len(_offsets_by_abbreviation().get(name, ())) or (1 if short else 2)
        own = zone.utcoffset(self._moment) if zone else None
        if own is not None and own in _offsets_by_abbreviation().get(name, ()):
            return timezone(own)
        if found and meanings > 1 and found.utcoffset(self._moment) != own:
            self._doubts.guessed("guessed which zone an abbreviation means; set `timezone`")
        return found


def _names_a_place(text: str) -> bool:
    """Whether Chinese speaks of local time or of a country's, and not of 发布时间."""
    words = _TIME_OF_A_PLACE.findall(text)
    return any(word.endswith(_places()) for word in words)


@cache
def _places() -> tuple[str, ...]:
    countries = (name for tag in ("zh", "zh_Hant") for name in cldr(tag).territories.values())
    return ("当地", "當地", "本地", "现地", "現地", "中部", "西部", *countries)


def is_zone_or_known(text: str, vocabulary: Vocabulary) -> bool:
    """Whether a text holds only what may stand between a date and its time."""
    return not re.search(r"\w", _known(vocabulary).sub("", text.lower()))


@lru_cache(maxsize=64)
def _known(vocabulary: Vocabulary) -> re.Pattern[str]:
    words = any_of({*vocabulary.around_dates, *_names(vocabulary)[0]})
    return re.compile(rf"(?:gmt|utc) ?[-+][\d:]+|{whole(f'(?:{words}|[a-z]{{1,3}}t|utc)')}|\(\w\)")


def _offset(found: re.Match[str]) -> tzinfo:
    offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
    return timezone(-offset if found["sign"] == "-" else offset)


def _offset_in(zone: ZoneInfo, variant: str, moment: datetime) -> timedelta:
    offset, saving = zone.utcoffset(moment) or timedelta(), zone.dst(moment) or timedelta()
    if variant == "generic" or (variant == "daylight" and saving):
        return offset
    return offset - saving + timedelta(hours=variant == "daylight")


def _seasons(year: int) -> tuple[datetime, datetime]:
    return datetime(year, 1, 15), datetime(year, 7, 15)


def _names_of(vocabulary: Vocabulary, width: str) -> dict[str, Name]:
    names: dict[str, Name] = {}
    for locale in reversed(vocabulary.locales):
        known = {name: locale.meta_zones.get(name, {}) for name in _zones_by_metazone()}
        for metazone, widths in {**known, "UTC": locale.time_zones.get("Etc/UTC", {})}.items():
            names |= {key(n): (metazone, variant) for variant, n in widths.get(width, {}).items()}
    return names


@lru_cache(maxsize=64)
def _names(vocabulary: Vocabulary) -> tuple[dict[str, Name], re.Pattern[str]]:
    more = {n: (zone, "generic") for zone, names in _MORE_NAMES.items() for n in names.split(", ")}
    short = {
        name: zone for name, zone in _names_of(vocabulary, "short").items() if not name.isascii()
    }
    cities = {
        key(locale.zone_formats["region"] % facts["city"]): (zone, "generic")
        for locale in vocabulary.locales
        if locale.language in ("zh", "ja")
        for zone, facts in locale.time_zones.items()
        if "city" in facts and zone in _zone_keys()
    }
    names = cities | short | _names_of(vocabulary, "long") | more
    return names, re.compile(whole(any_of(names)))


@lru_cache(maxsize=64)
def _short_names(vocabulary: Vocabulary) -> dict[str, Name]:
    names = {name.upper(): zone for name, zone in _names_of(vocabulary, "short").items()}
    return {"IST": ("India", "standard")} | names


@lru_cache(maxsize=256)
def _zones_of_country(locale: str | None) -> list[str]:
    if locale is None:
        return []
    likely = get_global("likely_subtags").get(cldr(locale).language, "")
    country = cldr(locale).territory or likely.rpartition("_")[2]
    return [name for name in get_global("territory_zones").get(country, ()) if name in _zone_keys()]


_zone_keys = cache(available_timezones)


@cache
def _zones_by_metazone() -> dict[str, list[str]]:
    zones: dict[str, list[str]] = {}
    for name, metazone in sorted(get_global("meta_zones").items()):
        if name in _zone_keys():
            zones.setdefault(metazone, []).append(name)
    return zones


@cache
def _offsets_by_abbreviation() -> dict[str | None, set[timedelta | None]]:
    offsets = defaultdict(set)
    for zone in map(ZoneInfo, _zone_keys()):
        for moment in _seasons(datetime.now(UTC).year):
            offsets[zone.tzname(moment)].add(zone.utcoffset(moment))
    return dict(offsets)
