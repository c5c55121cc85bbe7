import pytest

from crawlerhub.rules import Link
from tests.rules.helpers import rule


@pytest.mark.parametrize(
    ("written", "paths"),
    [
        ("{1..3}", ["1", "2", "3"]),
        ("{0..50..25}", ["0", "25", "50"]),
        ("{3..1}", ["3", "2", "1"]),
        ("{09..10}", ["09", "10"]),
        ("{1..2}-{7..8}", ["1-7", "1-8", "2-7", "2-8"]),
        ("{1..${last}}", ["1", "2"]),
        ("{${last}..3}?q=${q}", ["2?q=%7B1..2%7D", "3?q=%7B1..2%7D"]),
    ],
)
def test_ranges_count(written, paths):
    loaded = rule(f"params: {{last: 2, q: '{{1..2}}'}}\nstart: http://a.test/{written}")
    assert [link.url.removeprefix("http://a.test/") for link in loaded.start_links()] == paths


def test_a_long_range_is_made_one_link_at_a_time():
    assert next(rule("start: http://a.test/{1..10000000}").start_links()).url == "http://a.test/1"


def test_for_repeats_an_entry_with_its_form_and_carried_values():
    text = """
        params: {cities: [x]}
        start:
          url: http://a.test/?in=${city}
          for: {city: '${cities}', n: 1}
          form: {n: '${n}'}
          carry: {city: '${city}'}
        """
    post = {"method": "POST", "form": [["n", "1"]]}
    assert list(rule(text, {"cities": "A&B,C"}).start_links()) == [
        Link("http://a.test/?in=A%26B", "p", {"city": "A&B"}, extra=post),
        Link("http://a.test/?in=C", "p", {"city": "C"}, extra=post),
    ]


def test_a_type_comes_from_to_then_match_then_the_first_but_a_sitemap_leaves_it_open():
    loaded = rule("""
        start:
          - {url: 'http://a.test/b/1', to: list}
          - http://a.test/b/2
          - http://a.test/
          - sitemap: http://a.test/sitemap.xml
        pages: {list: {}, book: {match: /b/}}
        """)
    links = list(loaded.start_links())
    assert [link.page for link in links] == ["list", "book", "list", ""]
    assert links[-1].extra == {"sitemap": True}


def test_a_file_carries_its_columns_and_warns_of_rejected_lines(caplog):
    listing = "url;sku\nhttp://a.test/?q=${sku}{1..2};007\noops;8\n"
    loaded = rule("start: {file: u.csv, carry: {shop: A}}", files={"u.csv": listing})
    assert list(loaded.start_links()) == [
        Link("http://a.test/?q=${sku}{1..2}", "p", {"shop": "A", "sku": "007"})
    ]
    assert caplog.messages == ["u.csv:3: left out 'oops': no http:// or https://"]
    assert loaded.columns == ["shop", "sku", "title", "_url", "_page"]
