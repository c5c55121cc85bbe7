"""The events of calendars."""

import pytest

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.files.reader import read_file
from tests.extract.documents.files.sample_files import calendar_of
from tests.extract.helpers import page_of

ZONE = """BEGIN:VTIMEZONE\nTZID:Ours\nBEGIN:STANDARD\nDTSTART:19700101T000000
TZOFFSETFROM:{0}\nTZOFFSETTO:{0}\nEND:STANDARD\nEND:VTIMEZONE\n"""


def read(body, timezone=None, type_="text/calendar"):
    return read_file("ical", page_of(body, type_), timezone)


def test_an_event_is_plain_data():
    event = r"""UID:7
DTSTAMP:20240101T000000Z
SUMMARY;LANGUAGE=en:Board\, in full
DESCRIPTION:One\ntwo and th
 ree
DTSTART;TZID=America/Chicago:20240304T100000
DURATION:PT90M
URL:https://town.test/7?a=1,2
CATEGORIES:Public,Budget
CATEGORIES:Roads
RRULE:FREQ=WEEKLY;BYDAY=MO
EXDATE;TZID=America/Chicago:20240311T100000
GEO:41.5;-87.5
SEQUENCE:2
X-ROOM:4
BEGIN:VALARM
DESCRIPTION:Wake up
END:VALARM"""
    assert read(calendar_of(event)) == [
        {
            "uid": "7",
            "summary": "Board, in full",
            "description": "One\ntwo and three",
            "start": "2024-03-04T10:00:00-06:00",
            "end": "2024-03-04T11:30:00-06:00",
            "all_day": False,
            "location": None,
            "status": None,
            "url": "https://town.test/7?a=1,2",
            "categories": ["Public", "Budget", "Roads"],
            "rrule": "FREQ=WEEKLY;BYDAY=MO",
            "exdate": ["2024-03-11T10:00:00-05:00"],
            "geo": {"latitude": 41.5, "longitude": -87.5},
            "sequence": 2,
            "x_room": "4",
        }
    ]


@pytest.mark.parametrize(
    ("written", "timezone", "start"),
    [
        (":20240704T100000Z", "Europe/Oslo", "2024-07-04T10:00:00+00:00"),
        (":20240704T100000", "Europe/Oslo", "2024-07-04T10:00:00+02:00"),
        (":20240704T100000", None, "2024-07-04T10:00:00"),
        (";TZID=Eastern Standard Time:20240704T100000", None, "2024-07-04T10:00:00-04:00"),
        (";TZID=Nowhere:20240704T100000", "Europe/Oslo", "2024-07-04T10:00:00+02:00"),
        (";VALUE=DATE:20240704", "Europe/Oslo", "2024-07-04"),
    ],
)
def test_a_time_keeps_its_zone_or_gets_the_rules(written, timezone, start):
    [event] = read(calendar_of(f"DTSTART{written}"), timezone)
    assert (event["start"], event["all_day"]) == (start, "T" not in start)


def test_a_zone_that_one_file_defines_does_not_reach_the_next():
    for offset in ("+03", "-05"):
        body = calendar_of("DTSTART;TZID=Ours:20240704T100000", before=ZONE.format(f"{offset}00"))
        assert read(body)[0]["start"] == f"2024-07-04T10:00:00{offset}:00"


def test_a_date_that_cannot_be_read_stays_as_written():
    events = read(calendar_of("DTSTART:soon", "DTSTART:20240704"))
    assert [event["start"] for event in events] == ["soon", "2024-07-04"]


@pytest.mark.parametrize(
    "save",
    [
        lambda body: body.replace(b"\xc3\xa9", b"\xc3\r\n \xa9"),
        lambda body: b"\xef\xbb\xbf" + body.replace(b"\r\n", b"\n"),
        lambda body: b"\r\n " + body + b"<!-- cached -->",
        lambda body: body.decode().encode("latin-1"),
        lambda body: calendar_of() + body,
        lambda body: body.replace(b"\r\n", b" \r"),
    ],
    ids=["folded in a character", "mark and LF", "stray text", "Latin-1", "two calendars", "CR"],
)
def test_a_calendar_is_read_as_servers_send_it(save):
    body = save(calendar_of("SUMMARY:Café"))
    assert [e["summary"] for e in read(body, None, "text/calendar; charset=latin-1")] == ["Café"]


def test_a_calendar_may_have_no_events():
    assert read(calendar_of()) == []


def test_a_broken_or_huge_calendar_says_so():
    with pytest.raises(PageError, match="broken calendar"):
        read(calendar_of(before="no colon\n"))
    with pytest.raises(PageError, match="broken calendar: a TZID"):
        read(calendar_of("DTSTART;TZID=Europe:20240704T100000"))
    with pytest.raises(PageError, match="too large: a calendar"):
        read(calendar_of("SUMMARY:" + "x" * limits.CALENDAR_BYTES))


@pytest.mark.parametrize(
    ("length", "end"), [("PT2H", "2024-03-31T04:00:00+02:00"), ("P1D", "2024-04-01T01:00:00+02:00")]
)
def test_a_duration_counts_exact_hours_and_calendar_days(length, end):
    event = f"DTSTART;TZID=Europe/Oslo:20240331T010000\nDURATION:{length}"
    assert read(calendar_of(event))[0]["end"] == end
