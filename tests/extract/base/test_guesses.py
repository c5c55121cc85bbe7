import pytest

from crawlerhub.extract.explain import Explainer
from tests.extract.helpers import extractor_for, items_of, page_of, run

ORDER = "x: guessed the order of day and month; set `locale`, such as en-GB or en-US"
MARK = "x: guessed whether a mark is decimal or groups thousands; set `locale`"


def column(texts, value, **top):
    extraction = run(
        {"each": "p", "fields": {"x": value}}, "".join(f"<p>{t}" for t in texts), **top
    )
    return [item["x"] for item in items_of(extraction)], extraction


@pytest.mark.parametrize(
    ("texts", "value", "values"),
    [
        (["03/01/2024", "25/01/2024"], {"as": "date"}, ["2024-01-03", "2024-01-25"]),
        (["25/01/2024", "03/01/2024"], {"as": "date"}, ["2024-01-25", "2024-01-03"]),
        (["03/01/2024", "01/25/2024"], {"as": "date"}, ["2024-03-01", "2024-01-25"]),
        (["03.01.2024", "01.25.2024"], {"as": "date"}, ["2024-03-01", "2024-01-25"]),
        (["03/01/2024", "25/01/2024"], {"then": "value | as_date"}, ["2024-01-03", "2024-01-25"]),
        (["03/03/2024"], {"as": "date"}, ["2024-03-03"]),
        (["1.250", "2,50"], {"as": "number"}, [1250, 2.5]),
        (["1,250", "2.50"], {"as": "number"}, [1250, 2.5]),
        (["1.250 €", "2.50 €"], {"as": "number"}, [1.25, 2.5]),
        (["1.250", "1.250.000"], {"as": "int"}, [1250, 1250000]),
    ],
)
def test_one_value_settles_how_the_others_of_its_field_are_read(texts, value, values):
    read, extraction = column(texts, value)
    assert (read, extraction.notes) == (values, {})


@pytest.mark.parametrize(
    ("texts", "value", "note"),
    [
        (["03/01/2024", "04/01/2024"], {"as": "date"}, ORDER),
        (["03/01/2024", "04/01/2024", "25/01/2024", "01/25/2024"], {"as": "date"}, ORDER),
        (["1.250", "2.250", "7"], {"as": "number"}, MARK),
        (["1.250", "2.250"], {"then": "value | as_number"}, MARK),
    ],
)
def test_what_no_value_settles_is_counted_with_an_example(texts, value, note):
    _, extraction = column(texts, value)
    assert (extraction.notes, extraction.examples) == ({note: 2}, {note: texts[0]})


def test_a_column_that_cannot_be_in_the_locales_order_is_read_in_its_own_and_noted():
    read, extraction = column(["03/01/2024", "25/01/2024"], {"as": "date"}, locale="en-US")
    assert read == ["2024-01-03", "2024-01-25"]
    assert extraction.examples == {
        "x: a date has its day and month in another order than its `locale`": "25/01/2024"
    }


def test_a_second_reading_counts_nothing_twice_and_is_the_one_that_is_explained():
    fields = {"day": {"css": "i", "as": "date"}, "n": {"css": "b", "as": "int"}}
    rule = {"each": "p", "fields": fields, "where": {"expr": "day < '2024-02-01'"}}
    extractor = extractor_for(rule)
    page = page_of("<p><i>03/01/2024</i><b>many</b><p><i>25/01/2024</i><b>2</b>")
    extraction = extractor.extract(page)
    assert extraction.notes == {"n: not an integer": 1}
    explained = Explainer.of(extractor, page, extraction).items(extraction, 10)
    assert [row.data["day"] for row in explained] == ["2024-01-03", "2024-01-25"]


def test_dates_with_and_without_a_year_share_the_order_of_a_chinese_column():
    read, _ = column(["24-01-05", "01-03"], {"as": "date"}, locale="zh")
    assert (read[0], read[1][4:]) == ("2024-01-05", "-01-03")


def test_no_other_value_overrules_the_decimal_mark_of_a_locale():
    assert column(["$1,299", "$1.000.000"], {"as": "number"}, locale="en")[0] == [1299, 1_000_000]
