"""What a rule says about the dates of one value."""

from datetime import tzinfo
from typing import NamedTuple


class DateSetting(NamedTuple):
    locale: str | None = None
    zone: tzinfo | None = None
    with_time: bool = True  # Otherwise only the day is wanted, and no doubt about a time matters.
