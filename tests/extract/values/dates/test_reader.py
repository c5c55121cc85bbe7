"""Dates as pages write them, fetched at noon on 2025-01-10. The values are model-labelled."""

import pytest

from tests.extract.helpers import read_as

DAYS = [
    ("24年3月5日", "2024-03-05"),
    ("民国113年3月5日", "2024-03-05"),
    ("113/03/05", "2024-03-05"),
    ("平成元年1月8日", "1989-01-08"),
    pytest.param("平成元年1月8日" + "十" * 90_000, "1989-01-08", id="many numerals"),
    pytest.param("5" * 90_000, None, id="many digits"),
    ("R6.3.5", "2024-03-05"),
    ("令和6年(2024年)3月5日", "2024-03-05"),
    ("5 มีนาคม พ.ศ. 2567", "2024-03-05"),
    ("农历2024年3月5日", None),
    ("در 1394/12/15", None),
    ("三月 5, 2024", "2024-03-05"),
    ("<b>05</b><i>2024-03</i>", "2024-03-05"),
    ("<b>2024</b><i>03-05</i>", "2024-03-05"),
    ("5<sup>th</sup> March 2024", "2024-03-05"),
    ("mar. 5 mars 2024", "2024-03-05"),
    ("5 fevrier 2024", "2024-02-05"),
    ("asked Apr 1 '12", "2012-04-01"),
    ("Mar '24", "2024-03-01"),
    ("12 comments March 5, 2024", "2024-03-05"),
    ("March 5-7, 2024", "2024-03-05"),
    ("5.-7.3.2024", "2024-03-05"),
    ("Dec 28 - Jan 3, 2025", "2024-12-28"),
    ("6Sic6 - 27.08.2014", "2014-08-27"),
    ("Fri, March 8", "2024-03-08"),
    ("2024-03-04 TBD", "2024-03-04"),
    ("2 months ago", "2024-11-10"),
    ("1个月前", "2024-12-10"),
    ("1 year ago", "2024-01-10"),
    ("三天前", "2025-01-07"),
    ("发布于 3天前", "2025-01-07"),
    ("半年前", "2024-07-10"),
    ("3 дня назад", "2025-01-07"),
    ("Publié il y a 3 jours", "2025-01-07"),
    ("Posted 1 year 2 months ago", "2023-11-10"),
    ("Latest activity 6 minutes ago", "2025-01-10"),
]
NO_DATES = ["$11.77", "-7%", "#10", "3-in-1", "2 out of 5", "7-9 Anos", "$100,000 a year"]
NO_DATES += ["十几天前", "Buy now", "5 min read", "10.10.10.10", "13812345678", "31 April 2024"]
TIMES = [
    ("2024年3月5日 中午1点", "13:00:00"),
    ("2024年3月5日 凌晨12:30", "00:30:00"),
    ("2024年3月5日 下午3点半", "15:30:00"),
    ("2024年3月5日 星期三十点", "10:00:00"),
    ("2024年3月4日 晚上12点", "00:00:00"),
    ("二〇二四年三月五日 上午十点三十分", "10:30:00"),
    ("日期：2024-03-05 时间：15:30", "15:30:00"),
    ("北京时间2024年3月5日15:30", "15:30:00+08:00"),
    ("2024년 3월 5일 오후 3시 30분", "15:30:00"),
    ("<b>2024-03-05</b><i>15:30</i>", "15:30:00"),
    ("2024-03-05 noon", "12:00:00"),
    ("2024-03-05 14.00 Uhr", "14:00:00"),
    ("2024-03-05 18.30", "18:30:00"),
    ("5.3.2024 18h30", "18:30:00"),
    ("2024-03-05 6:30-8:00 PM", "18:30:00"),
    ("2024-03-05 11-1pm", "11:00:00"),
    ("2024-03-05 14:00-16:00", "14:00:00"),
    ("2024-03-05 10:00:00-05:00", "10:00:00-05:00"),
    ("2024-03-05T10:00-05:00", "10:00:00-05:00"),
    ("March 5, 2024 12:00 AM", "00:00:00"),
    ("March 5, 2024 8 in the evening", "20:00:00"),
    ("3:30 PM · Mar 5, 2024", "15:30:00"),
    ("10:00 GMT, 5 March 2024", "10:00:00+00:00"),
    ("05/Mar/2024:15:30:00 +0000", "15:30:00+00:00"),
    ("Tue Mar 05 2024 15:30:00 GMT+0800 (China Standard Time)", "15:30:00+08:00"),
    ("5. März 2024, 15:00 MEZ", "15:00:00+01:00"),
]
MOMENTS = [
    ("2024-07-04 10:00 ET", {}, "2024-07-04T10:00:00-04:00"),
    ("July 4, 2024 3pm IST", {"timezone": "Europe/Dublin"}, "2024-07-04T15:00:00+01:00"),
    ("July 4, 2024 3pm CST", {"locale": "zh"}, "2024-07-04T15:00:00+08:00"),
    ("2小時前", {"locale": "zh-TW"}, "2025-01-10T10:00:00"),
    ("2小時前", {"timezone": "Asia/Taipei"}, "2025-01-10T18:00:00+08:00"),
    ("昨晚8点", {"timezone": "Asia/Shanghai"}, "2025-01-09T20:00:00+08:00"),
    ("Yesterday at 3:30 p.m.", {"timezone": "UTC"}, "2025-01-09T15:30:00+00:00"),
    ("il y a 30 h", {}, "2025-01-09T06:00:00"),
    ("half an hour ago", {}, "2025-01-10T11:30:00"),
    ("2024-03-05 25:61", {}, None),
]


@pytest.mark.parametrize(("markup", "day"), [*DAYS, *((text, None) for text in NO_DATES)])
def test_a_clear_day_is_read_with_no_remark(markup, day):
    assert read_as("date", markup) == (day, [])


@pytest.mark.parametrize(
    ("markup", "keys", "moment"),
    [*MOMENTS, *((markup, {}, f"2024-03-05T{time}") for markup, time in TIMES)],
)
def test_a_clear_time_is_read_with_no_remark(markup, keys, moment):
    assert read_as("datetime", markup, **keys) == (moment, [])


@pytest.mark.parametrize(
    ("text", "locale", "day"),
    [
        ("01月05日", None, "2025-01-05"),
        ("01-05", "zh", "2025-01-05"),
        ("1月8日", "zh", "2025-01-08"),
        ("12月28日", "zh", "2024-12-28"),
        ("March 5", None, "2025-03-05"),
        ("November 20th", None, "2024-11-20"),
        ("Feb 29", None, "2024-02-29"),
    ],
)
def test_a_date_with_no_year_is_recent_or_soon_and_noted(text, locale, day):
    value, [guess] = read_as("date", text, locale=locale)
    assert value == day
    assert "guessed the year" in guess


@pytest.mark.parametrize(
    ("text", "locale", "moment", "key"),
    [
        ("03/04/2024", None, "2024-03-04T00:00:00", "locale"),
        ("03/04/2024", "zh", "2024-03-04T00:00:00", "locale"),
        ("24-03-05", None, "2005-03-24T00:00:00", "locale"),
        ("25/03/2024", "en-US", "2024-03-25T00:00:00", "locale"),
        ("2567-03-05", None, "2024-03-05T00:00:00", "locale: th"),
        ("5 มี.ค. 67", "th", "2024-03-05T00:00:00", "sub"),
        ("2024-03-04 TBD", None, "2024-03-04T00:00:00", "as: date"),
        ("2024年3月4日 下午", None, "2024-03-04T00:00:00", "as: date"),
        ("2024-03-04 10:00-12:00", None, "2024-03-04T10:00:00", "regex"),
        ("March 5, 2024 doors open 7:30pm", None, "2024-03-05T19:30:00", "regex"),
        ("July 4, 2024 3pm CST", None, "2024-07-04T15:00:00-06:00", "timezone"),
        ("July 4, 2024 3pm Narnia time", None, "2024-07-04T15:00:00", "timezone"),
        ("昨天 15:30", None, "2025-01-09T15:30:00", "timezone"),
        ("2024030515", None, "2024-03-05T15:00:00", "suffix"),
        ("2d", None, "2025-01-08T12:00:00", "suffix"),
    ],
)
def test_a_guess_is_noted_with_the_key_that_settles_it(text, locale, moment, key):
    value, [guess] = read_as("datetime", text, locale=locale)
    assert value == moment
    assert f"`{key}`" in guess
