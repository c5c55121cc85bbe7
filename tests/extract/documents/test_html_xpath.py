"""A page is copied for lxml only when lexbor's tree will not do."""

import pytest

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.place import TRIAL, Trial
from crawlerhub.extract.documents import lxml_tree
from crawlerhub.extract.documents.html import parse_html
from crawlerhub.extract.selectors.query import Query
from tests.extract.helpers import extractor_for, items_of, links_of, page_of, run

ROWS = "<table>" + "<tr class=r><th>Price<td><a href=/a>A</a> $1" * 300
LINKS = """<a href=/a#x></a><a href=" /b "></a><a href=/a#y></a><a href=#top></a><a name=n></a>
    <a href=# onclick="location='/c'"></a><a data-href=/d></a><a href="javascript:void(0)"></a>
    <a data-url="javascript:location='/e'"></a>"""


@pytest.fixture
def copies(monkeypatch):
    """The trees that have been copied for lxml."""
    roots, copy = [], lxml_tree.LxmlTree
    monkeypatch.setattr(lxml_tree, "LxmlTree", lambda root: roots.append(root) or copy(root))
    return roots


def test_a_common_rule_needs_no_copy(copies):
    fields = {
        "name": "./td[1]/a/text()",
        "price": ".//th[contains(., 'Price')]/following-sibling::td/text()",
        "rows": {"xpath": "count(//tr)"},
    }
    extraction = run({"each": "//tr[@class='r']", "fields": fields, "follow": "//a/@href"}, ROWS)
    assert items_of(extraction) == [{"name": "A", "price": "$1", "rows": 300}] * 300
    assert links_of(extraction) == ["/a"]
    assert not copies


@pytest.mark.parametrize(
    ("xpath", "body"),
    [
        ("//p[not(following-sibling::i)]", "<p>" * 500),
        ("//p[not(..//i)]", "<p>" * 500),
        ("//p[.. != 'x']", "<p>" * 500),
        ("//p[../@title != 'x']", f"<div title={'y' * 10_000}>" + "<p>" * 500),
        ("//p[0 < " + " + ".join("1" * 40) + "]", "<p>" * 500),
    ],
    ids=["siblings", "descendants", "text of descendants", "long text", "operators"],
)
def test_lxml_takes_over_from_a_query_that_is_too_much_work(xpath, body, copies):
    assert len(parse_html(body).select(Query(xpath))) == 500
    assert len(copies) == 1


def test_no_page_is_so_long_that_a_query_may_take_any_number_of_steps(copies, monkeypatch):
    monkeypatch.setattr(limits, "XPATH_STEPS", 100)
    assert len(parse_html(ROWS).select(Query("//tr"))) == 300
    assert copies


@pytest.mark.parametrize(("xpath", "copied"), [("./th", False), ("./th[not(@*)]", True)])
def test_the_time_limit_holds_on_either_engine(xpath, copied, copies):
    slow = {"each": "//tr", "fields": {f"x{n}": xpath for n in range(1_000)}}
    assert (
        extractor_for(slow, seconds=0.1)
        .extract(page_of(ROWS))
        .failure.startswith("extraction took too long")
    )
    assert bool(copies) == copied


@pytest.mark.parametrize("xpath", ["//a", "//a[not(@*) or @*]", "//a/self::node()", "//a | //b"])
def test_links_are_the_same_however_their_elements_are_found(xpath):
    assert links_of(run({"follow": xpath}, LINKS)) == links_of(run({"follow": "a"}, LINKS))


@pytest.mark.parametrize(
    ("selector", "body", "kept"),
    [
        ("//table//tr//a", ROWS, True),
        ("//a[not(@*)]", ROWS, True),
        ("//table//tr//a[not(@*)]", ROWS, False),
        ("//a[count(following::a[count(following::a) > 0]) > 0]", ROWS, False),
        (f"//*[.//*[{' or '.join('@' + name for name in 'abcdefgh')}]]", "<div>" * 4_000, False),
        ("//rss//p//a", f"<rss>{'<p/>' * 1_000}</rss>", False),
        ("tr ~ tr ~ tr a", ROWS, False),
    ],
    ids=[
        "on lexbor",
        "short on lxml",
        "long on lxml",
        "too many steps",
        "many tests",
        "xml",
        "css",
    ],
)
def test_a_worker_keeps_a_page_unless_a_query_might_take_long(selector, body, kept, copies):
    extractor = extractor_for({"fields": {"x": selector}})
    token = TRIAL.set(trial := Trial())
    try:
        extractor.extract(page_of(body))
    finally:
        TRIAL.reset(token)
    assert trial.failed != kept
    assert kept or not copies
