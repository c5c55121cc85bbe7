"""Values from other pages: the rounds of requests, their replay, and the item hook."""

import json
import time

import pytest

from crawlerhub import hook
from crawlerhub.extract import Page
from crawlerhub.extract.base.saved import context_of, with_context
from crawlerhub.extract.explain import Explainer
from crawlerhub.rules import Link
from tests.extract.helpers import ORIGIN, extractor_for, items_of, links_of, page_of

LIST = """<ul><li><b>1</b><a href="/people/ann">by</a></li><li><b>2</b><a href="/people/ann">by</a>
<a href="/people/bo">and</a></li><li><b>3</b></li><li><b></b></li></ul>"""
SITE = {
    "/api/1": '{"count": 10}',
    "/api/2": '{"count": 20}',
    "/people/ann": '<h1>Ann</h1><a class=town href="towns/oslo">town</a>',
    "/people/bo": "<h1>Bo</h1>",
    "/people/towns/oslo": "<h1>Oslo</h1>",
}
VIEWS = {"request": "/api/${id}", "json": "count"}


def rows(**fields):
    return {"each": "li", "fields": {"id": "b", **fields}}


def joined(spec, body=LIST, site=SITE, top=None):
    """The extraction, the paths of each round of requests, and the page with its answers."""
    extractor, page, rounds = extractor_for(spec, top), page_of(body), []
    page.can_fetch, page.answers = True, {}
    steps = extractor.finish(page, extractor.extract(page))
    try:
        while wanted := next(steps):
            rounds.append([link.url.removeprefix(ORIGIN) for link in wanted.links.values()])
            for path, (key, link) in zip(rounds[-1], wanted.links.items(), strict=True):
                found = path in site and Page(link.url, site[path].encode(), "", link)
                page.answers[key] = found or "HTTP 404"
    except StopIteration as end:
        page.can_fetch = False
        return end.value, rounds, page


def test_no_link_and_a_missing_page_leave_the_value_empty_and_are_counted():
    result, rounds, _ = joined(rows(views=VIEWS, twice={"expr": "(views or 0) * 2"}))
    assert [(item["views"], item["twice"]) for item in items_of(result)] == [
        *((10, 20), (20, 40), (None, 0), (None, 0))
    ]
    assert rounds == [["/api/1", "/api/2", "/api/3"]]
    assert result.notes["views: request gave nothing, HTTP 404"] == 1
    assert result.notes["views: no link to request"] == 1


def test_an_answer_may_lead_to_a_further_request():
    author = {
        "request": {"css": "a"},
        "fields": {"name": "h1", "town": {"request": {"css": ".town"}, "css": "h1"}},
    }
    result, rounds, _ = joined(rows(author=author))
    assert [item["author"] for item in items_of(result)][1:3] == [
        {"name": "Ann", "town": "Oslo"},
        None,
    ]
    assert rounds == [["/people/ann"], ["/people/towns/oslo"]]


def test_many_within_the_request_takes_every_link():
    result, _, _ = joined(rows(names={"request": {"css": "a", "many": True}, "css": "h1"}))
    assert [item["names"] for item in items_of(result)] == [["Ann"], ["Ann", "Bo"], [], []]


def test_nothing_is_requested_for_a_row_that_is_left_out_or_a_fallback_that_is_not_needed():
    spec = rows(views=VIEWS, name=["b", {"request": "/never"}]) | {"where": {"expr": "id == '2'"}}
    assert joined(spec)[1] == [["/api/2"]]


def test_a_request_that_depends_on_an_answer_waits_for_it():
    spec = rows(views=VIEWS, more={"request": "/more/${views or 0}"}) | {
        "where": {"expr": "id == '1'"}
    }
    assert joined(spec)[1] == [["/api/1"], ["/more/10"]]


def test_a_link_in_an_answer_is_relative_to_that_answer():
    result, _, _ = joined({"follow": {"request": "/people/ann", "css": "a.town"}})
    assert links_of(result) == ["/people/towns/oslo"]


def test_a_request_in_carry_sees_the_values_above_it():
    follow = {"each": "li", "url": "/p/${id}", "carry": {"id": "b", "views": VIEWS}}
    result, _, _ = joined({"follow": follow})
    assert [link.carry["views"] for link in result.links][:3] == [10, 20, None]


def test_scraped_text_stays_text_in_a_request():
    body = "<li><b>../a?b=c#d ${secret.KEY}</b></li><li><b>..</b></li>"
    result, rounds, _ = joined(rows(views=VIEWS), body)
    assert rounds == [["/api/..%2Fa%3Fb=c%23d%20$%7Bsecret.KEY%7D"]]
    assert len(items_of(result)) == 2


@pytest.mark.parametrize(
    ("template", "text", "path"),
    [
        ("/api/item-${id}", "/../../admin?x=1", "/api/item-%2F..%2F..%2Fadmin%3Fx=1"),
        ("/api${id}", "/v1/a?x=1", "/api/v1/a%3Fx=1"),
        (ORIGIN + "${id}", "/v1/a?x=1", "/v1/a?x=1"),
    ],
)
def test_only_a_whole_path_may_bring_its_query(template, text, path):
    assert joined(rows(views={"request": template}), f"<li><b>{text}</b>")[1] == [[path]]


def test_an_empty_list_or_carried_text_makes_no_request():
    spec = rows(tags={"css": "i", "many": True}, views={"request": "/api/${tags}"})
    assert joined(spec)[1] == []
    top = {"start": {"url": ORIGIN, "carry": {"id": ""}}}
    page = page_of(LIST, link=Link(ORIGIN, "page", {"id": ""}))
    page.can_fetch = True
    result = extractor_for({"fields": {"views": VIEWS}}, top).extract(page)
    assert (result.wanted, result.notes["views: no link to request"]) == (None, 1)


def test_too_many_requests_fail_the_page_before_any_is_made():
    result, rounds, _ = joined(rows(views=VIEWS), "".join(f"<li><b>{n}</b>" for n in range(1001)))
    assert (result.failure[:29], rounds) == ("too many requests: over 1,000", [])


def test_an_answer_that_cannot_be_read_fails_the_page_and_is_named():
    result, _, _ = joined(rows(views=VIEWS), site={"/api/1": '{"count": 1'})
    assert result.retry
    assert f"{ORIGIN}/api/1" in result.failure


def test_saved_answers_are_replayed_and_a_missing_one_is_said_to_be():
    result, _, page = joined(rows(views=VIEWS))
    stored = with_context(page_of(LIST), json.loads(json.dumps(context_of(page))))
    again = extractor_for(rows(views=VIEWS)).extract(stored)
    assert (again.items, again.incomplete) == (result.items, False)
    extractor = extractor_for(rows(views=VIEWS, other={"request": "/other"}))
    edited = extractor.extract(stored)
    assert edited.incomplete
    causes = [row.causes for row in Explainer.of(extractor, stored, edited).items(edited, 9)]
    assert causes[2]["views"] == f"{ORIGIN}/api/3 gave nothing: HTTP 404"
    assert causes[3]["views"] == "no link to request: `id` is empty"
    assert "no answer is stored" in causes[0]["other"]


def test_merged_pages_have_requests_too_and_are_replayed():
    spec = {
        "fields": {"id": {"css": "b", "helper": True}, "views": VIEWS | {"many": True}},
        "next": {"css": "a", "merge": "views"},
    }
    result, rounds, page = joined(spec, '<b>1</b><a href="/2">', SITE | {"/2": "<b>2</b>"})
    assert (items_of(result), rounds) == ([{"views": [10, 20]}], [["/api/1"], ["/2"], ["/api/2"]])
    assert extractor_for(spec).extract(page).items == result.items


@hook("variants")
def variants(item):
    if item["id"] == "boom":
        raise KeyError("size")
    return [{"sku": item["id"] + size} for size in "SM"] if item["id"] == "1" else None


@pytest.mark.parametrize("key", ["sku", []])
def test_the_item_hook_gives_several_items_or_none(key):
    extractor = extractor_for(rows() | {"key": key}, {"hooks": {"item": "variants"}})
    result = extractor.extract(page_of(LIST))
    assert items_of(result) == [{"sku": "1S"}, {"sku": "1M"}]
    assert len({item.key for item in result.items}) == 2
    assert result.notes == {}
    failed = extractor.extract(page_of("<li><b>boom</b>"))
    assert failed.failure == "the item hook failed: KeyError: 'size'"


def test_other_work_between_a_hooks_items_is_not_the_pages_time(monkeypatch):
    extractor = extractor_for(rows(), {"hooks": {"item": "variants"}})
    page = page_of("<li><b>1</b>" * 3)
    steps, now = extractor.steps(page, extractor.extract_one(page)), [0]
    for clock in ("monotonic", "thread_time"):
        monkeypatch.setattr(time, clock, lambda: now[0])
    with pytest.raises(StopIteration) as end:
        while next(steps) is None:
            now[0] += 60
    assert (end.value.value.failure, len(end.value.value.items)) == (None, 6)
