"""The time as a run sees it."""

from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

CLOCK_NAMES = ("today", "now", "last_run")


class Clock(NamedTuple):
    """It is fixed when the run starts, so that all workers agree, whenever they join."""

    now: float
    last_run: float | None = None  # The dataset's last complete run started at this time.

    def values(self, timezone: str | None) -> dict[str, str | None]:
        zone = zone_of(timezone)
        now, last = (
            None if stamp is None else datetime.fromtimestamp(int(stamp), zone).isoformat()
            for stamp in self
        )
        return {"today": now and now[:10], "now": now, "last_run": last}


def zone_of(timezone: str | None) -> tzinfo:
    if timezone is None:
        return UTC
    from zoneinfo import ZoneInfo

    return ZoneInfo(timezone)
