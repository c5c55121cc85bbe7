"""When a task's `schedule` is next due."""

from datetime import datetime
from zoneinfo import ZoneInfo

from crawlerhub.rules.base.durations import seconds

MIN_INTERVAL = 0.1
MAX_INTERVAL = 366 * 86_400

_NAMED = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def next_after(schedule: str, when: float, timezone: str | None = None) -> float:
    """The first due time after `when`, in seconds since the epoch. A bad schedule is a ValueError.

    A cron line is read in `timezone`, or else in UTC.
    """
    text = " ".join(schedule.lower().split())
    if text.startswith("every "):
        return when + _interval(text.removeprefix("every "))
    from cronsim import CronSim, CronSimError

    moment = datetime.fromtimestamp(when, ZoneInfo(timezone or "UTC"))
    line = _NAMED.get(text, text)
    # A time of day that autumn repeats means its first passing, which may be over. As in cron, a
    # line with `*` for its minutes or hours goes by elapsed time instead.
    time_of_day = not any(field.startswith("*") for field in line.split()[-5:-3])
    try:
        times = (due.timestamp() for due in CronSim(line, moment) if not (time_of_day and due.fold))
        return next(due for due in times if due > when)
    except (CronSimError, StopIteration) as error:
        cause = str(error).lower() or "it never comes"
        fix = "write `every 30s`, `every 6h` or a cron line such as '0 6 * * 1-5'"
        raise ValueError(f"`{schedule}` is not a schedule ({cause}): {fix}") from None


def _interval(text: str) -> float:
    length = seconds(f"1 {text}" if text.isalpha() else text)
    if not MIN_INTERVAL <= length <= MAX_INTERVAL:
        raise ValueError(f"write an interval between {MIN_INTERVAL}s and 366d")
    return length
