import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlerhub.rules import Link
from tests.extract.helpers import ORIGIN, URL, extractor_for, links_of, page_of, run

ROWS = "<li><a href=/p>a</a><b>1</b></li><li><a href=/p>b</a><b></b></li>"


def test_carried_values_pass_through_and_the_first_link_wins():
    follow = {"each": "li", "css": "a", "to": "detail", "carry": {"name": "a"}, "priority": 2}
    page = page_of(ROWS, link=Link(URL, "page", {"city": "Oslo", "name": "old"}))
    assert extractor_for({"follow": follow}).extract(page).links == [
        Link(f"{ORIGIN}/p", "detail", {"city": "Oslo", "name": "a"}, 2)
    ]


def test_distinct_values_make_one_url_several_requests():
    follow = {"each": "li", "css": "a", "carry": {"name": "a"}, "distinct": ["name"]}
    assert [link.carry["name"] for link in run({"follow": follow}, ROWS).links] == ["a", "b"]


def test_a_link_without_a_required_carried_value_is_counted_and_left():
    follow = {"each": "li", "url": "/${n}", "carry": {"n": {"css": "b", "required": True}}}
    extraction = run({"follow": follow}, ROWS)
    assert links_of(extraction) == ["/1"]
    assert extraction.notes == {"n: required, so its link is not followed": 1}


def test_a_template_builds_a_post():
    [link] = run({"follow": {"css": "b", "url": "/api", "body": {"id": "${value}"}}}, ROWS).links
    assert (link.url, link.extra) == (f"{ORIGIN}/api", {"method": "POST", "body": {"id": "1"}})


def test_remembered_hrefs_resolve_anew_on_other_pages():
    extractor = extractor_for({"follow": "a"})
    body = "<a href=x></a><a href=?p=2></a><a href=#top></a><a href=http:?q></a>"
    for path, folder in [("/a/1", "/a/"), ("/a/2?u=/z/", "/a/"), ("/b/1", "/b/")]:
        links = links_of(extractor.extract(page_of(body, link=Link(ORIGIN + path, "page"))))
        bare = path.partition("?")[0]
        assert links == [f"{folder}x", f"{bare}?p=2", f"{path}#top", f"{bare}?q"]


def test_a_link_too_long_to_request_is_counted():
    extraction = run({"follow": "a"}, f"<a href=/{'x' * 9000}></a><a href=mailto:x></a>")
    assert links_of(extraction) == []
    assert extraction.notes == {"link to page: longer than 8,192 characters": 1}


HREFS = [
    "",
    "#",
    "# ",
    "#top",
    " /a ",
    "/a#x",
    "/a#é y",
    "/a",
    "join",
    "javascript:open('/j')",
    "?p",
]
ANCHORS = st.builds(
    '<a href="{}" {}>x</a>'.format,
    st.sampled_from(HREFS),
    st.sampled_from(["", "onclick=\"location='/c'\"", "data-href=/d"]),
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(ANCHORS, max_size=5).map("".join))
def test_the_shortcut_for_a_bare_selector_finds_the_same_links(page):
    assert run({"follow": "a"}, page).links == run({"follow": "//a"}, page).links


def test_under_max_pages_the_links_of_several_values_come_in_page_order_as_first_written():
    body = "<a class=a href=/1></a><a class=b href=/2></a><a class=b href=/1?utm_id=x></a>"
    assert links_of(run({"follow": [".b", ".a"]}, body, scope={"max_pages": 2})) == ["/1", "/2"]


@pytest.mark.parametrize("more", [{}, {"url": "/a${value}"}])
def test_a_link_that_is_dropped_with_other_carried_values_is_noted(more):
    body = "".join(f"<p><q>{text}</q><a href=/ann></a><a href=/ann></a>" for text in "aab")
    follow = {"each": "p", "css": "a:last-child", "carry": {"quote": "q"}} | more
    [(note, count)] = run({"follow": follow}, body).notes.items()
    assert (count, note.partition("; ")[2]) == (1, "`distinct: [quote]` keeps both")
    assert run({"follow": follow | {"distinct": "quote"}}, body).notes == {}
