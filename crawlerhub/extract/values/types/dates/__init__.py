"""Reads dates and times as people and machines write them."""

from datetime import datetime
from typing import Any

from crawlerhub.extract.base.guesses import UNHEARD, Doubts
from crawlerhub.extract.values.types.dates.machine import read_machine_form
from crawlerhub.extract.values.types.dates.setting import DateSetting

__all__ = ["DateSetting", "read_plain", "to_moment"]

_NO_DATE = ValueError, OverflowError, OSError


def read_plain(value: Any, setting: DateSetting) -> datetime | None:
    """The quick way for a text that is only a date in a machine's form. None for any other."""
    try:
        moment = read_machine_form(value, setting.zone) if type(value) is str else None
    except _NO_DATE:
        return None
    return _in_zone(moment, setting) if setting.zone else moment


def to_moment(
    value: Any, setting: DateSetting, now: float, doubts: Doubts = UNHEARD
) -> datetime | None:
    """The first date in a text, with its time. It keeps its own offset, or gets the setting's."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = getattr(value, "marked", None) or str(value)
    if moment := read_plain(text, setting):
        return moment
    # This import is slow, and a rule that meets only machines' dates never needs it.
    from crawlerhub.extract.values.types.dates.reader import read_date

    if doubts.guesses:
        doubts.guesses.saw_time = True
    try:
        return _in_zone(read_date(text, setting, now, doubts), setting)
    except _NO_DATE:
        return None


def _in_zone(moment: datetime | None, setting: DateSetting) -> datetime | None:
    return moment.replace(tzinfo=setting.zone) if moment and moment.tzinfo is None else moment
