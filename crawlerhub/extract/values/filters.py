"""The filters that only expressions have, such as those that read text as `as` and `json` do."""

from base64 import b64encode
from datetime import datetime
from functools import lru_cache
from typing import Any

from crawlerhub.extract.base.guesses import UNHEARD, Doubts
from crawlerhub.extract.documents.base_url import Base
from crawlerhub.extract.documents.data.json_text import find_json
from crawlerhub.extract.selectors.query import Query
from crawlerhub.extract.selectors.regex import Pattern
from crawlerhub.extract.values.types import numbers
from crawlerhub.extract.values.types.dates import DateSetting, to_moment
from crawlerhub.extract.values.types.truth import to_bool
from crawlerhub.plugins import built_in_filter
from crawlerhub.rules.base.templates import as_text
from crawlerhub.rules.expressions.clock import zone_of
from crawlerhub.rules.expressions.runtime import SETTING

_query, _pattern = lru_cache(maxsize=256)(Query), lru_cache(maxsize=256)(Pattern)


@built_in_filter("as_number")
def as_number(value: Any, locale: str | None = None) -> Any:
    return numbers.to_number(value, locale or SETTING.get().locale, _doubts(value))


@built_in_filter("as_int")
def as_int(value: Any, locale: str | None = None) -> Any:
    return numbers.to_int(value, locale or SETTING.get().locale, _doubts(value))


@built_in_filter("as_bool")
def as_bool(value: Any) -> bool | None:
    return to_bool(value)


@built_in_filter("as_datetime")
def as_datetime(value: Any, locale: str | None = None) -> str | None:
    moment = _moment(value, locale, with_time=True)
    return moment.isoformat() if moment else None


@built_in_filter("as_date")
def as_date(value: Any, locale: str | None = None) -> str | None:
    moment = _moment(value, locale, with_time=False)
    return moment.date().isoformat() if moment else None


def _moment(value: Any, locale: str | None, with_time: bool) -> datetime | None:
    setting = SETTING.get()
    zone = zone_of(setting.timezone) if setting.timezone else None
    dates = DateSetting(locale or setting.locale, zone, with_time)
    return to_moment(value, dates, setting.now, _doubts(value))


def _doubts(value: Any) -> Doubts:
    doubts: Doubts = SETTING.get().doubts or UNHEARD
    return doubts._replace(text=value) if isinstance(value, str) else doubts


@built_in_filter("as_url")
def as_url(value: Any) -> str | None:
    resolve = SETTING.get().resolve or Base("", "utf-8").resolve
    return resolve(value) if value and isinstance(value, str) else None


@built_in_filter("to_base64")
def to_base64(value: Any) -> str:
    return b64encode(as_text(value).encode(errors="replace")).decode()


@built_in_filter("json", lists=True)
def json(value: Any, path: str = "@") -> Any:
    data = find_json(value) if isinstance(value, str) else value
    return None if data is None else _query(path, "json").search(data)


@built_in_filter("regex")
def regex(value: Any, pattern: str) -> str | None:
    found = _pattern(pattern).search(as_text(value))
    return found[_pattern(pattern).group] if found else None
