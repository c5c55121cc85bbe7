"""The rules that are suggested for JSON and CSV."""

import json

import pytest

from tests.learn.suggest.helpers import TEAS, URL, suggested

RECORDS = [{"id": n, "teaName": name, "price": {"net": "1.50"}} for n, name in enumerate(TEAS)]


@pytest.mark.parametrize(
    "data",
    [
        RECORDS,
        {"facets": [{"name": "green", "n": 1}] * 50, "data": {"hits": RECORDS}},
        {"id": "request 7", "code": 0, "message": "ok", "teas": RECORDS},
        {"data": {"teas": {"edges": [{"cursor": "x", "node": one} for one in RECORDS]}}},
        {"teas": {f"tea-{one['id']}": one for one in RECORDS}},
        {
            "columns": ["id", "teaName", "price_net"],
            "rows": [[n, t, "1.50"] for n, t in enumerate(TEAS)],
        },
    ],
)
def test_the_records_are_found_and_flattened(data):
    found = suggested(data)
    assert (found.kind, found.type["key"], len(found.items)) == ("api", "id", len(TEAS))
    assert found.items[1] == {"id": 1, "tea_name": "Bancha", "price_net": 1.5}


@pytest.mark.parametrize(
    ("query", "beside", "following"),
    [
        ("", {"next": "/teas?page=2", "previous": None}, "?page=2"),
        ("", {"_links": {"self": {"href": "/teas"}, "next": {"href": "?p=2"}}}, "?p=2"),
        ("", {"nextPageToken": "abc"}, "?pageToken=abc"),
        ("", {"meta": {"next_cursor": "abc"}}, "?cursor=abc"),
        ("", {"next_page": 2}, "?page=2"),
        ("", {"page": 1, "pages": 9}, "?page=2"),
        ("", {"page": 0}, "?page=1"),
        ("", {"pageNum": 1}, "?pageNum=2"),
        ("", {"number": 0, "totalPages": 3}, "?page=1"),
        ("", {"page": 1, "next": 2}, "?page=2"),
        ("?offset=0", {"total": 90}, "?offset=8"),
        ("", {"next": None, "total": 8}, None),
    ],
)
def test_the_next_page_is_a_url_a_cursor_or_a_counter(query, beside, following):
    assert suggested({"teas": RECORDS} | beside, URL + query).next == (
        following and URL + following
    )


def test_one_record_is_one_item_though_it_holds_a_list():
    record = {
        "id": 7,
        "name": "Assam",
        "zip": "01234",
        "url": "/t/7",
        "sizes": [{"g": 1}, {"g": 2}],
    }
    assert suggested(record).items == [record | {"url": "http://shop.test/t/7"}]


@pytest.mark.parametrize("data", [[], {}, [1, 2, 3]])
def test_data_with_no_records_gets_no_rule(data):
    assert suggested(data).rule is None


def test_a_csv_file_gets_typed_columns():
    found = suggested("SKU;Unit price;Day\n001;1,50;25/01/2024\n002;1.250,00;03/01/2024\n")
    assert (found.kind, found.type["key"]) == ("table", "sku")
    assert found.items[1] == {"sku": "002", "unit_price": 1250, "day": "2024-01-03"}


def test_more_rows_that_cannot_be_asked_for_are_mentioned():
    assert "more rows" in suggested({"teas": RECORDS, "has_more": True}).doubts[0]
    assert suggested({"teas": RECORDS, "has_more": False, "total": 8}).doubts == []


def test_records_by_name_keep_their_names_and_quoted_digits_stay_text():
    data = {name: {"owner_id": number, "tag": "1.10"} for number, name in enumerate(TEAS)}
    found = suggested(data)
    assert (found.type["key"], found.items[0]) == (
        "id",
        {"id": "Assam", "owner_id": 0, "tag": "1.10"},
    )


def test_records_in_a_script_are_read_where_the_page_shows_none():
    data = json.dumps({"props": {"teas": RECORDS}})
    found = suggested(
        f'<div id="app"></div><script id="state" type="application/json">{data}</script>'
    )
    assert found.column("tea_name") == TEAS
