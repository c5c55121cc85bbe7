import json
from datetime import UTC, datetime

import pytest

from crawlerhub.errors import RuleError
from tests.extract.helpers import extractor_for, items_of, page_of, value_of


def converted(value, **spec):
    return value_of({"json": "v", **spec}, json.dumps({"v": value}))


@pytest.mark.parametrize(
    ("text", "locale", "number"),
    [
        ("1,299", None, 1299),
        ("1.299", None, 1.299),
        ("1.299,50 €", None, 1299.5),
        ("1.250.000", None, 1250000),
        ("12,5", None, 12.5),
        ("0,125", None, 0.125),
        ("1,250", "de", 1.25),
        ("19.99", "de", 19.99),
        ("1\u202f299,00\xa0€", "fr", 1299),
        ("R$ 1.234,56", "pt-BR", 1234.56),
        ("₹1,23,456.50", "en-IN", 123456.5),
        ("Rs. 499", None, 499),
        ("Rs.499", None, 499),
        ("12.-", "de-CH", 12),
        ("$.99", None, 0.99),
        ("-$5.00", None, -5),
        ("$-5", None, -5),
        ("−3 °C", None, -3),
        ("Mug - $5", None, 5),
        ("Mug - 5", None, 5),
        ("SKU-12", None, 12),
        ("10-20", None, 10),
        ("￥１，２００", None, 1200),
        ("١٢٫٥", None, 12.5),
        ("1.2万", None, 12000),
        ("3.4k views", None, 3400),
        ("5kg", None, 5),
        ("45m²", None, 45),
        ("1.5e3", None, 1500),
        ("4.5 out of 5", None, 4.5),
        ("In stock (22 available)", None, 22),
        (1.25, "de", 1.25),
        ("1.2.3", None, None),
        ("free", None, None),
        ("NaN", None, None),
        ("1e999", None, None),
        (True, None, None),
    ],
)
def test_numbers_are_read_as_they_are_written(text, locale, number):
    assert converted(text, **{"as": "number", "locale": locale}) == number


@pytest.mark.parametrize(
    ("type_", "text", "value"),
    [
        ("int", "1,234 reviews", 1234),
        ("int", "4.0", 4),
        ("int", "4.5", None),
        ("int", "9007199254740993", 9007199254740993),
        ("int", "1" * 30, "1" * 30),
        ("bool", "Yes", True),
        ("bool", "0", False),
        ("bool", "https://schema.org/InStock", True),
        ("bool", "Out of stock", False),
        ("bool", "perhaps", None),
        ("url", " ../a b ", "http://shop.test/a%20b"),
        ("url", "javascript:go()", None),
    ],
)
def test_other_types_convert_or_give_null(type_, text, value):
    result = converted(text, **{"as": type_})
    assert (result, type(result)) == (value, type(value))


@pytest.mark.parametrize(
    ("text", "locale", "day"),
    [
        ("03/04/2024", None, "2024-03-04"),
        ("04/03/2024", "en-GB", "2024-03-04"),
        ("25/03/2024", None, "2024-03-25"),
        ("04.03.2024", None, "2024-03-04"),
        ("04/03/24", "fr", "2024-03-04"),
        ("4. März 2024", "de", "2024-03-04"),
        ("4 mars 2024", None, "2024-03-04"),
        ("4 de marzo de 2024", "es", "2024-03-04"),
        ("March 4, 2024", "de", "2024-03-04"),
        ("Posted on March 4th, 2024 by the editors", None, "2024-03-04"),
        ("Stand: 04.03.2024", "de-AT", "2024-03-04"),
        ("发布时间：2024/3/4 09:00", None, "2024-03-04"),
        ("2024년 3월 4일", "ko", "2024-03-04"),
        ("20240304", None, "2024-03-04"),
        ("2024-03-04T23:30:00-08:00", "fr", "2024-03-04"),
        (1709546400, None, "2024-03-04"),
        ("March 2024", None, "2024-03-01"),
        ("2024-02-30", None, None),
        ("31.02.2024", "de", None),
        ("12", None, None),
        ("2024", None, None),
        ("10:30", None, None),
        ("soon", None, None),
    ],
)
def test_dates_are_read_as_they_are_written(text, locale, day):
    assert converted(text, **{"as": "date", "locale": locale}) == day


@pytest.mark.parametrize(
    ("text", "timezone", "moment"),
    [
        ("2024-03-04 10:00", None, "2024-03-04T10:00:00"),
        ("2024-07-04 10:00", "Europe/Berlin", "2024-07-04T10:00:00+02:00"),
        ("2024-03-04T10:00:00Z", "Europe/Berlin", "2024-03-04T10:00:00+00:00"),
        ("2024年3月4日 下午3:05", "Asia/Shanghai", "2024-03-04T15:05:00+08:00"),
        ("2024/03/04 3:05 PM", None, "2024-03-04T15:05:00"),
        ("2024-03-04 6 PM", None, "2024-03-04T18:00:00"),
        ("2024-03-04 6pm - 8pm", None, "2024-03-04T18:00:00"),
        ("2024-03-04 18h30", None, "2024-03-04T18:30:00"),
        ("2024-03-04 10:00 EST", None, "2024-03-04T10:00:00-05:00"),
        ("Mar 4, 2024 3:05 pm EST", None, "2024-03-04T15:05:00-05:00"),
        ("Mon, 04 Mar 2024 10:00:00 +0100", None, "2024-03-04T10:00:00+01:00"),
        ("/Date(1709546400000)/", "Asia/Tokyo", "2024-03-04T19:00:00+09:00"),
    ],
)
def test_a_time_keeps_its_own_offset_or_gets_the_rules(text, timezone, moment):
    assert converted(text, **{"as": "datetime", "timezone": timezone}) == moment


@pytest.mark.parametrize("text", ["2 days ago", "vor 2 Tagen", "2天前", "Updated 2 days ago by us"])
def test_relative_dates_count_from_the_fetch(text):
    page = page_of(f"<p>{text}</p>")
    page.fetched = datetime(2024, 3, 6, 12, tzinfo=UTC).timestamp()
    extractor = extractor_for({"fields": {"day": {"css": "p", "as": "date"}}})
    assert items_of(extractor.extract(page)) == [{"day": "2024-03-04"}]


@pytest.mark.parametrize(
    ("value", "clean", "cleaned"),
    [
        ("Ab", ["lower"], "ab"),
        (["a", None], ["upper"], ["A", None]),
        ("it's ok", ["title"], "It's Ok"),
        ("*a*", [{"strip": "*"}], "a"),
        ("a\n b", ["squeeze"], "a b"),
        ("a-b", [{"replace": ["-", ""]}], "ab"),
        ("a1", [{"sub": [r"(\d)", r"<\1>"]}], "a<1>"),
        (["a", ""], [{"prefix": "<"}, {"suffix": 1}], ["<a1", ""]),
        ("a&amp;b%20c", ["unescape", "unquote"], "a&b c"),
        ("Ａ１", ["normalize"], "A1"),
        ("<p>a</p>b", ["text"], "a\nb"),
        (["One", "x", 2], [{"map": {"One": 1, "2": False}}], [1, "x", False]),
        ("a, b,,a", [{"split": ","}], ["a", "b", "", "a"]),
        (["a b", "a"], ["split", "unique", {"join": "/"}], "a/b"),
        ("a,,b", [{"split": ","}, "compact", "count"], 2),
        ([1, 2, 3], [{"nth": 1}], 2),
        ([1, 2], ["first"], 1),
        ([1, 2], ["last"], 2),
        ([], ["first"], None),
        (None, ["lower", {"join": ""}], None),
    ],
)
def test_cleaners_run_in_order(value, clean, cleaned):
    assert converted(value, clean=clean) == cleaned


@pytest.mark.parametrize(
    ("clean", "message"),
    [
        ("lowr", "no cleaner named 'lowr'.*lower"),
        ({"replace": "a"}, r"Write \{replace: \[old, new\]\}"),
        ({"lower": 1}, "Write lower"),
        ({"map": "a"}, "wrong arguments"),
        ({"nth": "a"}, "wrong arguments"),
        ({"sub": ["(", ""]}, "wrong arguments"),
    ],
)
def test_a_bad_cleaner_is_refused_with_its_place(clean, message):
    with pytest.raises(RuleError, match=rf"task.json:1: .*{message}"):
        converted("a", clean=[clean])
