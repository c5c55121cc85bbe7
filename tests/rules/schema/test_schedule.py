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
