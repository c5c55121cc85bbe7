"""Expressions on a page: what they see, in fields, conditions, links and paging."""

import json

import pytest

from crawlerhub.errors import RuleError
from crawlerhub.extract import Page
from crawlerhub.extract.explain import Explainer
from crawlerhub.rules import Clock, Link
from tests.extract.helpers import URL, extractor_for, items_of, links_of, page_of, run, value_of

TABLE = """<h1>Notices</h1><table>
<tr><td class=id>a/1?x=y#z</td><td class=day>2024-03-05</td><td class=fee>1250</td></tr>
<tr><td class=id>../2</td><td class=day>2024-03-04</td><td class=fee></td></tr>
<tr><td class=id>3</td><td class=day>2024-02-01</td><td class=fee>free</td></tr>
</table><a class=next href="?page=2">next</a>"""
ROWS = {
    "each": "tr",
    "fields": {
        "id": "td.id",
        "day": "td.day",
        "cents": {"css": "td.fee", "as": "int", "helper": True},
        "fee": {"expr": "cents / 100"},
    },
    "where": {"expr": "day >= since"},
}
SINCE = {"params": {"since": "2024-03-01"}}


def on_json(page, data):
    return items_of(run(page, json.dumps(data), "application/json"))


def test_a_helper_is_seen_but_not_kept_and_only_wanted_rows_are_counted():
    result = run(ROWS, TABLE, **SINCE)
    assert items_of(result) == [
        {"id": "a/1?x=y#z", "day": "2024-03-05", "fee": 12.5},
        {"id": "../2", "day": "2024-03-04", "fee": None},
    ]
    assert result.notes == {"fee: needs `cents`, which is empty": 1}


def test_what_a_condition_leaves_out_is_counted_but_not_what_it_cannot_judge():
    page = ROWS | {
        "follow": {"url": "/n/${id}", "to": "detail"},
        "next": {"css": "a.next", "while": {"css": "tr:last-child .day", "then": "value >= since"}},
    }
    assert run(page, TABLE, **SINCE).filtered == {"items": 1, "links detail": 1, "next": 1}
    assert run(page, TABLE.replace("class=day", "class=date"), **SINCE).filtered == {}
    link = {"css": "a.next", "to": "detail", "where": {"expr": "'page=3' in value"}}
    assert run({"follow": link}, TABLE).filtered == {"links detail": 1}


def test_a_field_hides_a_carried_value_in_expressions_but_not_as_a_bare_name():
    fields = {
        "before": {"expr": "city"},
        "city": {"value": "field"},
        "bare": {"value": "${city}"},
        "after": {"value": "${city | upper}"},
        "value": {"value": "a field too"},
        "own": {"css": "h1", "then": "value | lower"},
    }
    extractor = extractor_for({"fields": fields}, {"params": {"city": "param"}})
    [item] = items_of(
        extractor.extract(page_of(TABLE, link=Link(URL, "page", {"city": "carried"})))
    )
    assert [item[name] for name in ("before", "bare", "after", "own")] == [
        *("carried", "carried", "FIELD", "notices")
    ]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"css": "td.fee", "many": True, "as": "int", "then": "value * 2"}, [2500, None, None]),
        ({"css": "td.id", "many": True, "clean": "count", "then": "value + 1"}, 4),
        ({"css": "h2", "then": "'never'", "default": "none"}, "none"),
        ({"expr": "[1, 2]", "many": True, "then": "[value]"}, [[1], [2]]),
        ({"expr": "'n: 12'", "regex": r"\d+", "as": "int"}, 12),
        ({"expr": "'../x' | as_url"}, "http://shop.test/x"),
        ({"expr": "'1.250' | as_number", "locale": "de"}, 1250),
        ({"value": "${1 + 1}"}, 2),
        ({"value": "a${1 if false}b"}, None),
        ([{"expr": "none"}, "h1"], "Notices"),
    ],
)
def test_expr_and_then_are_steps_among_the_others(spec, expected):
    assert value_of(spec, TABLE) == expected


def test_nested_fields_see_their_own_and_the_outer_ones():
    inner = {"n": {"css": "td.id", "helper": True}, "text": {"expr": "title ~ ' ' ~ n"}}
    fields = {"title": "h1", "last": {"css": "tr:last-child", "fields": inner}}
    assert items_of(run({"fields": fields}, TABLE))[0]["last"] == {"text": "Notices 3"}


def test_let_gives_rows_the_values_of_their_page():
    page = {
        "let": {"title": "h1", "loud": {"expr": "title | upper"}},
        "each": {"css": "script", "json": "@"},
        "fields": {"x": {"expr": "loud ~ row"}},
    }
    assert items_of(run(page, "<h1>a</h1><script>[1, 2]</script>")) == [{"x": "A1"}, {"x": "A2"}]


def test_a_row_knows_the_object_that_holds_it_and_its_key():
    data = {
        "cinemas": [{"name": "Rex", "halls": [{"n": 1}, {"n": 1}]}, {"name": "Lux", "halls": [{}]}],
        "prices": {"adult": 1, "child": 1, "dog": "x"},
    }
    place = {"in": {"expr": "parent.name"}, "at": {"expr": "row_key"}}
    assert on_json({"each": "cinemas[].halls[]", "fields": place}, data) == [
        *({"in": "Rex", "at": 0}, {"in": "Rex", "at": 1}, {"in": "Lux", "at": 0})
    ]
    keyed = {"each": "prices.*", "fields": {"who": {"expr": "row_key"}, "price": "@"}}
    assert [[*item.values()] for item in on_json(keyed, data)] == [
        *(["adult", 1], ["child", 1], ["dog", "x"])
    ]
    embedded = {"each": {"css": "script", "json": "cinemas[].halls[]"}, "fields": place}
    assert items_of(run(embedded, f"<script>x = {json.dumps(data)}</script>"))[2]["in"] == "Lux"


def test_rows_may_come_from_an_expression():
    page = {"each": {"json": "packed", "then": "value | base64 | json"}, "fields": {"n": "n"}}
    assert on_json(page, {"packed": "W3sibiI6MX0seyJuIjoyfV0="}) == [{"n": 1}, {"n": 2}]


def test_a_link_that_names_fields_is_made_for_each_item_and_keeps_them_text():
    follow = {"url": "/d/${id}?q=${id}", "to": "detail", "carry": {"f": {"expr": "fee"}}}
    result = run(ROWS | {"follow": follow}, TABLE, **SINCE)
    assert links_of(result) == ["/d/a/1%3Fx=y%23z?q=a%2F1%3Fx%3Dy%23z", "/d/..%2F2?q=..%2F2"]
    assert [link.carry for link in result.links] == [{"f": 12.5}, {"f": None}]


def test_a_link_is_left_out_rather_than_built_with_a_gap():
    result = run(ROWS | {"follow": {"url": "/d/${fee}"}}, TABLE, **SINCE)
    assert links_of(result) == ["/d/12.5"]
    body = run(ROWS | {"follow": {"url": "/d", "body": {"fee": "${fee}"}}}, TABLE, **SINCE)
    assert [link.extra["body"] for link in body.links] == [{"fee": 12.5}, {"fee": None}]


def test_a_links_where_sees_its_row_its_carried_values_and_its_match():
    follow = {
        "each": "tr",
        "css": "td.day",
        "url": "/d/${value | format_date('%d')}",
        "to": "detail",
        "carry": {"day": {"css": "td.day", "helper": True}, "id": "td.id"},
        "where": {"expr": "day >= since and not value.endswith('5')"},
    }
    extractor = extractor_for({"follow": follow}, SINCE)
    result = extractor.extract(page_of(TABLE))
    assert links_of(result) == ["/d/04"]
    below = extractor.extract(page_of("<h1>x</h1>", link=result.links[0]))
    assert items_of(below) == [{"id": "../2", "title": "x"}]
    assert extractor.rule.columns == ["id", "title", "_url", "_page"]


def test_a_page_with_only_helpers_gives_links_and_no_item():
    page = {"fields": {"n": {"css": "h1", "helper": True}}, "follow": {"url": "/${n | lower}"}}
    result = run(page, TABLE)
    assert (result.items, links_of(result)) == ([], ["/notices"])


@pytest.mark.parametrize(
    "condition",
    [{"expr": "day >= since"}, {"css": "tr:last-child td.day", "then": "value >= since"}],
)
@pytest.mark.parametrize(("since", "links"), [("2024-02-01", 1), ("2024-02-02", 0), ("2025", 0)])
def test_paging_ends_where_while_is_false(condition, since, links):
    page = ROWS | {"next": {"css": "a.next", "while": condition}}
    assert len(links_of(run(page, TABLE, params={"since": since}))) == links


def test_paging_goes_on_past_a_page_whose_rows_are_all_left_out():
    page = ROWS | {"next": {"url": "?after=${id}"}}
    assert links_of(run(page, TABLE, params={"since": "2025"})) == ["/cat/list.html?after=3"]


def test_a_counter_may_stand_in_an_expression():
    assert links_of(run({"next": {"url": "/p/${value * 10}"}}, TABLE)) == ["/p/20"]


@pytest.mark.parametrize(
    ("header", "links"),
    [
        ('</a?x=1,2;3>; rel="prev", </b?x=1,2;3>; title="a, <b>"; rel="last next"', ["/b?x=1,2;3"]),
        ("</b>;REL=next", ["/b"]),
        ('</a>; rel="next-archive"', []),
    ],
)
def test_the_link_header_gives_its_next(header, links):
    extractor = extractor_for({"fields": {"n": {"header": "X-N"}}, "next": {"header": "Link"}})
    page = page_of(TABLE)
    page.headers = {"link": header, "x-n": "7"}
    result = extractor.extract(page)
    assert (items_of(result), links_of(result)) == ([{"n": "7"}], links)


def test_a_conversion_reads_what_is_shown_and_plain_text_keeps_the_rest():
    body = '<p><span style="display: none">00999</span> 12 kg</p><b><i hidden>7</i></b>'
    assert value_of({"css": "p", "as": "int"}, body) == 12
    assert value_of({"css": "b", "as": "int"}, body) == 7
    assert value_of("p", body) == "00999 12 kg"
    assert value_of({"css": "p", "visible": True}, body) == "12 kg"


def test_a_stored_page_is_read_at_the_clock_of_its_run():
    extractor = extractor_for({"fields": {"day": {"expr": "today"}}})
    page = Page(URL, b"<p>", "text/html", Link(URL, "page"), fetched=3 * 86_400, clock=Clock(0))
    assert items_of(extractor.extract(page)) == [{"day": "1970-01-01"}]
    page.clock = None
    assert items_of(extractor.extract(page)) == [{"day": "1970-01-04"}]


def test_a_runaway_expression_fails_its_page():
    result = run({"fields": {"x": {"css": "h1", "then": "value * 10**9"}}}, TABLE)
    assert result.failure.startswith("an expression ran away: x: ")


def test_an_unknown_filter_is_a_mistake_in_the_rule():
    with pytest.raises(RuleError, match=r"task.json:1: there is no filter `lowr`"):
        extractor_for({"follow": {"url": "/${url | lowr}"}})


def test_an_empty_expression_is_explained():
    page = ROWS | {"next": {"css": "a.next", "while": {"expr": "day >= since"}}}
    page["fields"] = page["fields"] | {"big": {"css": "td.id", "then": "value > 1"}}
    extractor, fetched = extractor_for(page, SINCE), page_of(TABLE)
    explainer = Explainer.of(extractor, fetched, result := extractor.extract(fetched))
    causes = explainer.items(result, 2)[1].causes
    assert causes["fee"] == "`cents / 100` needs `cents`, which is empty"
    assert "compares text with a number" in causes["big"]
    assert causes["(cents)"] == "it matches, and is empty"
    assert [*explainer.no_links()] == ["next: while: it is false"]


@pytest.mark.parametrize(
    "top",
    [
        {"params": {"expr": "cats|dogs"}},
        {"start": {"url": "http://shop.test/", "form": {"expr": "cats|dogs", "then": "today"}}},
        {"start": {"url": "http://shop.test/", "body": "f(`${a || g({b: 1})}`)"}},
    ],
)
def test_text_that_only_looks_like_an_expression_is_none(top):
    fields = {"then": "h1", "x": {"css": "h1", "regex": r"\${a|b{2}}|T"}}
    extractor = extractor_for({"fields": fields}, top)
    assert list(extractor.rule.expressions()) == []
    assert items_of(extractor.extract(page_of("<h1>T"))) == [{"then": "T", "x": "T"}]


def test_a_field_whose_name_would_be_a_subtraction_is_refused_in_a_template():
    with pytest.raises(RuleError, match="cannot name the field `product-id`"):
        extractor_for({"fields": {"product-id": "b", "x": {"value": "/p/${product-id}"}}})


def test_a_link_for_zero_stays_when_rows_know_their_keys():
    spec = {"fields": {"key": {"expr": "row_key"}}, "follow": {"json": "ids", "url": "/i/${value}"}}
    assert links_of(run(spec, '{"ids": [0, 1]}', "application/json")) == ["/i/0", "/i/1"]


def test_a_link_carries_a_field_under_its_own_name():
    follow = {"css": "a", "to": "detail", "carry": {"name": {"expr": "name"}}}
    body = "<p><b>x</b><a href=/1></a><p><b>y</b><a href=/2></a>"
    result = run({"each": "p", "fields": {"name": "b"}, "follow": follow}, body)
    assert [link.carry for link in result.links] == [{"name": "x"}, {"name": "y"}]


def test_a_value_that_is_urlencoded_is_not_encoded_again():
    follow = {"css": "b", "url": "/s?a=${value | urlencode}&b=${value}"}
    assert links_of(run({"follow": follow}, "<b>5% &amp; c</b>")) == [
        "/s?a=5%25%20%26%20c&b=5%25%20%26%20c"
    ]
