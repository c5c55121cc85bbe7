from datetime import datetime

import pytest

from crawlerhub.rules.schema.schedule import next_after


def at(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("schedule", "zone", "due"),
    [
        ("every 30s", None, "2024-03-30T12:00:30Z"),
        ("Every 1 hour 30 min", None, "2024-03-30T13:30Z"),
        ("every day", None, "2024-03-31T12:00Z"),
        ("0 12 * * *", None, "2024-03-31T12:00Z"),
        ("0 6 * * mon-fri", "Asia/Tokyo", "2024-04-01T06:00+09:00"),
        ("@daily", "Asia/Tokyo", "2024-03-31T00:00+09:00"),
        pytest.param("30 2 * * *", "Europe/Berlin", "2024-03-31T03:00+02:00", id="a skipped hour"),
    ],
)
def test_the_next_due_time(schedule, zone, due):
    assert next_after(schedule, at("2024-03-30T12:00Z"), zone) == at(due)


@pytest.mark.parametrize("schedule", ["every 0s", "every 5", "daily", "0 0 30 2 *", ""])
def test_a_bad_schedule_says_what_to_write(schedule):
    with pytest.raises(ValueError, match="write"):
        next_after(schedule, 0)


@pytest.mark.parametrize(
    ("schedule", "when", "due"),
    [
        # In Berlin, 02:00 to 03:00 passes from 00:00Z and again from 01:00Z.
        ("55 2 * * *", "2024-10-27T00:00Z", "2024-10-27T00:55Z"),
        ("55 2 * * *", "2024-10-27T00:55Z", "2024-10-28T01:55Z"),
        ("5 2 * * *", "2024-10-27T01:00Z", "2024-10-28T01:05Z"),
        ("0 55 2 * * *", "2024-10-27T00:55Z", "2024-10-28T01:55Z"),
        ("0,30 2,3 * * *", "2024-10-27T01:10Z", "2024-10-27T02:00Z"),
        ("30 * * * *", "2024-10-27T00:30Z", "2024-10-27T01:30Z"),
        # At 01:00Z the clocks go from 02:00 to 03:00.
        ("15,45 2 * * *", "2024-03-31T00:00Z", "2024-03-31T01:00Z"),
        ("15,45 2 * * *", "2024-03-31T01:00Z", "2024-04-01T00:15Z"),
    ],
)
def test_a_time_of_day_comes_once_when_the_clocks_change(schedule, when, due):
    assert next_after(schedule, at(when), "Europe/Berlin") == at(due)
