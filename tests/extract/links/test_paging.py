import json

import pytest

from crawlerhub.extract.base.result import answer_key
from crawlerhub.rules import Link
from crawlerhub.rules.base.templates import reveal
from tests.extract.helpers import ORIGIN, extractor_for, items_of, page_of

ROWS = {"each": "li", "fields": {"name": "."}}


def walk(page, bodies, start=None, **top):
    """Follow `next` through the bodies. Gives the links that were made and the items."""
    extractor, link = extractor_for(page, top), start or Link(f"{ORIGIN}/list", "page")
    links, items = [], []
    for body in bodies:
        extraction = extractor.extract(page_of(body, link=link))
        items += items_of(extraction)
        turning = [link for link in extraction.links if not link.deeper]
        if not turning:
            break
        link = Link(*json.loads(json.dumps(turning[0])))  # as the hub stores it
        links.append(link)
    return links, items


def paths(links):
    return [link.url.removeprefix(ORIGIN) for link in links]


@pytest.mark.parametrize(
    ("next_", "start", "following"),
    [
        ({"param": "page"}, "/list", ["/list?page=2", "/list?page=3"]),
        ({"param": "page"}, "/l?page=0&q=%D6+x#t", ["/l?page=1&q=%D6+x", "/l?page=2&q=%D6+x"]),
        ({"param": "at", "step": 20}, "/l", ["/l?at=20", "/l?at=40"]),
        ({"param": "p", "from": 1}, "/l", ["/l?p=1", "/l?p=2"]),
        ({"param": "p[n]"}, "/l?p%5Bn%5D=4", ["/l?p[n]=5", "/l?p[n]=6"]),
        ({"url": "/l/${value}", "from": 2}, "/l", ["/l/2", "/l/3"]),
        ({"url": "l_${value}.html"}, "/l_7.html", ["/l_8.html", "/l_9.html"]),
        ({"url": "/l/${value}", "from": 9, "step": -1}, "/l", ["/l/9", "/l/8"]),
    ],
)
def test_a_counter_counts_on_from_the_page_it_is_on(next_, start, following):
    links, _ = walk(ROWS | {"next": next_}, ["<li>a", "<li>b"], Link(ORIGIN + start, "page"))
    assert paths(links) == following


@pytest.mark.parametrize(
    ("sent", "param", "after"),
    [
        ({"form": [["q", "x"], ["p", "1"]]}, "p", {"form": [["q", "x"], ["p", "2"]]}),
        ({"body": {"p": 1}}, "p", {"body": {"p": 2}}),
        ({"body": {"v": {"p": "1"}}}, "v.p", {"body": {"v": {"p": "2"}}}),
        ({"body": {"v": {"p": 1}}}, "p", {"body": {"v": {"p": 2}}}),
        ({"body": '{"q": 1}'}, "p", {"body": {"q": 1, "p": 2}}),
        ({"body": "p=4&q=x"}, "p", {"body": "p=5&q=x"}),
    ],
)
def test_a_counter_counts_in_the_form_or_body(sent, param, after):
    start = Link(f"{ORIGIN}/api", "page", extra={"method": "POST", **sent})
    [link], _ = walk(ROWS | {"next": {"param": param}}, ["<li>a"], start)
    del link.extra["paging"]
    assert (link.url, link.extra) == (start.url, {"method": "POST", **after})


@pytest.mark.parametrize("end", ["<h1>Page 3</h1><li>b", "<li>a", "<p>No results</p>"])
def test_counting_stops_at_a_page_that_repeats_or_is_empty(end):
    links, items = walk(ROWS | {"next": {"param": "p"}}, ["<li>a", "<li>b", end, "<li>c"])
    assert len(links) == 2
    assert items == [{"name": "a"}, {"name": "b"}]


def test_a_list_of_links_repeats_whatever_its_pager_shows():
    page = {"follow": [{"css": "li a", "to": "detail"}, "nav a"], "next": {"param": "p"}}
    bodies = [f"<li><a href=/{x}></a></li><nav><a href=?z={n}>{n}" for n, x in enumerate("abbc")]
    assert len(walk(page, bodies)[0]) == 2


def test_a_page_whose_rows_are_all_filtered_out_is_not_the_end():
    page = ROWS | {"where": "b", "next": {"param": "p"}}
    assert walk(page, ["<li>a", "<li>b", "<li><b>c</b>", ""])[1] == [{"name": "c"}]


def test_the_empty_page_after_the_last_gives_no_item_and_no_failure():
    page = {"fields": {"t": {"css": "h1", "required": True}}, "next": {"param": "p"}}
    assert walk(page, ["<h1>a</h1>", "<p>Nothing here</p>", "<h1>b"])[1] == [{"t": "a"}]


def test_different_pages_with_equal_fields_are_no_repeat():
    bodies = [f"<h1>Book</h1><p>{n}</p><a href=/{n}></a>" for n in range(3)]
    assert len(walk({"fields": {"t": "h1"}, "next": "a"}, bodies)[1]) == 3


@pytest.mark.parametrize("author", ["", "<b><a href=/author></a></b>"])
def test_chapters_are_not_judged_by_their_links_to_other_types(author):
    page = {"fields": {"t": "h1"}, "follow": {"css": "b a", "to": "detail"}, "next": ".n"}
    bodies = [f"<h1>{n}</h1>{author}<a class=n href=/{n}></a>" for n in range(3)]
    assert len(walk(page, bodies)[1]) == 3


@pytest.mark.parametrize(
    "next_", [{"json": "after", "param": "c"}, {"json": "after", "url": "/list?c=${value}"}]
)
def test_a_cursor_leads_on_until_there_is_none(next_):
    cursors = ["a+b=", 0, None, "never"]
    bodies = [json.dumps({"rows": [{"n": n}], "after": c}) for n, c in enumerate(cursors)]
    links, items = walk({"each": "rows", "fields": {"n": "n"}, "next": next_}, bodies)
    assert paths(links) == ["/list?c=a%2Bb%3D", "/list?c=0"]
    assert len(items) == 3


def test_a_cursor_goes_into_a_json_body_at_the_same_url():
    page = {"fields": {"n": "after"}, "next": {"json": "after", "body": {"c": "${value}"}}}
    [link], _ = walk(page, ['{"after": "x\\"y"}'])
    assert (paths([link]), link.extra["body"]) == (["/list"], {"c": 'x"y'})


def test_a_scraped_cursor_cannot_name_a_secret(monkeypatch):
    monkeypatch.setenv("CRAWLERHUB_SECRET_KEY", "hush")
    start = Link(f"{ORIGIN}/api", "page", extra={"body": {"k": "${secret.KEY}"}, "secrets": True})
    [link], _ = walk({"next": {"json": "c", "param": "c"}}, ['{"c": "${secret.KEY}"}'], start)
    assert reveal(link).extra["body"] == {"k": "hush", "c": "${secret.KEY}"}


def test_the_next_page_keeps_depth_and_carried_values_over_a_plain_link_to_it():
    start = Link(f"{ORIGIN}/list", "page", {"city": "Oslo"}, 3)
    [link], _ = walk({"follow": "a", "next": "a"}, ["<a href=/2>2</a>"], start)
    assert (link.page, link.carry, link.priority) == ("page", {"city": "Oslo"}, 3)


def test_merged_pages_make_one_item_even_when_the_last_leads_back():
    fields = {
        "title": {"css": "h1", "required": True},
        "text": "p",
        "tags": {"css": "i", "many": True},
    }
    extractor = extractor_for({"fields": fields, "next": {"css": "a", "merge": ["text", "tags"]}})
    first = page_of("<h1>T</h1><p>a</p><i>1</i><a href=/2></a>")
    extraction = extractor.extract(first)
    key = extraction.items[0].key
    first.answers = {}
    for body in ["<p>b</p><a href=/3></a>", f"<h1>3</h1><p>c</p><i>2</i><a href={first.url}></a>"]:
        first.answers[answer_key(extraction.more)] = page_of(body, link=extraction.more)
        extraction = extractor.extract(first)
    assert items_of(extraction) == [{"title": "T", "text": "a\nb\nc", "tags": ["1", "2"]}]
    assert (extraction.more, extraction.links, extraction.items[0].key) == (None, [], key)
