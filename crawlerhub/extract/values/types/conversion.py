"""The `as` step of a value."""

import re
import time
from typing import Any

from crawlerhub.extract.base.guesses import DECIMAL_MARK, Doubts, Way
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.values.convert import Finish
from crawlerhub.extract.values.types import numbers
from crawlerhub.extract.values.types.languages import number_marks
from crawlerhub.extract.values.types.truth import to_bool
from crawlerhub.rules.base.locales import cldr

WITH_EDGES = ("number", "int", "date", "datetime")  # These types read text with its edges.

_NOUNS = {"int": "an integer", "bool": "yes or no", "url": "a URL", "datetime": "a date"}
_IS_DECIMAL = re.compile(r"-?\d+\.\d+").fullmatch
_COULD_GROUP = re.compile(r"-?[1-9]\d{0,2}\.\d{3}").fullmatch
_AGAINST_LOCALE = "read a point as decimal, as schema.org has it; if it is not, `replace` it"


def conversion(
    type_: str, field: str, locale: str | None, timezone: str | None, markup: str | None
) -> Finish:
    """A value that does not convert becomes None, and is noted in the summary.

    `markup` names the key, such as `jsonld`, by which the value is read from data for machines.
    """
    parse = _parser(type_, field, locale, timezone, markup)
    note = f"{field}: not {_NOUNS.get(type_, f'a {type_}')}"

    def convert(value: Any, document: Document) -> Any:
        if isinstance(value, list):
            return [convert(one, document) for one in value]
        if value is None or value == "":
            return None
        result = parse(value, document)
        if result is None:
            document.note(note, value if isinstance(value, str) else None)
        return result

    return convert


def _parser(
    type_: str, field: str, locale: str | None, timezone: str | None, markup: str | None
) -> Finish:
    if type_ == "url":
        return lambda text, doc: doc.base.resolve(text) if isinstance(text, str) else None
    if type_ == "bool":
        return lambda value, _: to_bool(value)
    if type_ in ("date", "datetime"):
        return _date_parser(type_ == "datetime", field, locale, timezone)
    if locale:
        cldr(locale)
    parse = _number_parser(type_ == "int", field, locale)
    return _for_machines(parse, type_ == "int", field, locale, markup) if markup else parse


def _number_parser(is_whole: bool, field: str, locale: str | None) -> Finish:
    to_number, read_plain = numbers.to_int if is_whole else numbers.to_number, numbers.read_plain
    ways = {mark: Way(field, DECIMAL_MARK, mark) for mark in ".,"}

    def parse(value: Any, document: Document) -> Any:
        # Making a value's `Doubts` would take longer than reading a plain number does.
        if type(value) is str:
            whole, mark, decimals = value.partition(".")
            if len(decimals) < 3 and len(whole) < 19 and (whole + decimals).isdecimal() and whole:
                if not decimals:
                    return int(whole)
                number: int | float = float(value)
            elif plain := read_plain(value, locale):
                number, mark = plain
            else:
                return to_number(value, locale, Doubts(document.guesses, field, value))
            if mark and locale is None:
                document.guesses.shown.add(ways[mark])
            return to_number(number, locale) if mark and is_whole else number
        if not isinstance(value, str):
            return to_number(value, locale)
        return to_number(value, locale, Doubts(document.guesses, field, value))

    return parse


def _for_machines(
    parse: Finish, is_whole: bool, field: str, locale: str | None, markup: str
) -> Finish:
    """In data for machines, a point is decimal whatever the language of the page."""

    def with_point(value: Any, document: Document) -> Any:
        if type(value) is not str or not _IS_DECIMAL(value):
            return parse(value, document)
        # Microdata may be the very text that people read.
        if markup != "jsonld" and locale and number_marks(locale)[0] != "." and _COULD_GROUP(value):
            document.note(f"{field}: {_AGAINST_LOCALE}", value)
        return (numbers.to_int if is_whole else numbers.to_number)(value, "en")

    return with_point


def _date_parser(with_time: bool, field: str, locale: str | None, timezone: str | None) -> Finish:
    from zoneinfo import ZoneInfo

    from crawlerhub.extract.values.types.dates import DateSetting, read_plain, to_moment

    setting = DateSetting(locale, ZoneInfo(timezone) if timezone else None, with_time)

    def parse(value: Any, document: Document) -> str | None:
        if (moment := read_plain(value, setting)) is None:
            document.check_time()
            doubts = Doubts(document.guesses, field, str(value))
            moment = to_moment(value, setting, document.page.fetched or time.time(), doubts)
        if moment is None:
            return None
        return moment.isoformat() if with_time else moment.date().isoformat()

    return parse
