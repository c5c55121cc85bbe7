import pytest

from crawlerhub.learn.diff.reach import NO_LINK, NO_START, SAME_PAGE, TOO_DEEP
from crawlerhub.rules.scope import DENIED, NOT_ALLOWED, OTHER_HOST
from tests.hub.driver import SITE, link
from tests.learn.diff.shop import PAGES, crawl, with_product

MISTYPED = PAGES["list"] | {"follow": {"css": "li aa", "to": "product"}}


@pytest.mark.parametrize(
    ("edit", "reasons"),
    [
        ({"scope": {"deny": "/p/pots"}}, {DENIED}),
        ({"scope": {"deny": "/2$"}}, {DENIED, NO_LINK}),
        ({"scope": {"allow": "cups"}}, {NOT_ALLOWED}),
        ({"scope": {"hosts": "other.test"}}, {OTHER_HOST}),
        ({"scope": {"max_depth": 1}}, {TOO_DEEP}),
        ({"scope": {"max_depth": 2}}, set()),
        ({"scope": {"ignore_params": "n"}}, {SAME_PAGE}),
        ({"start": {"url": f"{SITE}/pans", "to": "list"}}, {NO_START, NO_LINK}),
        ({"pages": PAGES | {"list": MISTYPED}}, {NO_LINK}),
    ],
)
def test_the_items_that_would_go_are_those_that_a_run_then_lacks(driver, compare, edit, reasons):
    before = crawl(driver)
    dropped = compare(**edit).dropped
    assert {one.reason for one in dropped} == reasons
    assert before - sum(one.items for one in dropped) == crawl(driver, "edited", **edit)


def test_scope_is_for_the_pages_of_a_sitemap_and_not_for_the_sitemaps(driver, compare):
    start = {"sitemap": f"{SITE}/index.xml", "to": "product"}
    crawl(driver, start=start)
    found = compare(start=start, scope={"allow": "/p/cups"})
    assert [(one.pages, one.items, one.reason) for one in found.dropped] == [(32, 32, NOT_ALLOWED)]
    assert found.pages + found.unstored == 48


def test_added_urls_and_items_that_are_never_removed_stay(driver, compare):
    crawl(driver)
    driver.hub.add("shop", [link("/p/pots?n=1", "product")])
    [dropped] = compare(scope={"deny": "/p/pots"}, **with_product(removal="never")).dropped
    assert str(dropped) == "15 pages would drop out, with no item lost: matches scope.deny."


def test_what_cannot_be_known_is_said(driver, compare, monkeypatch):
    crawl(driver)
    assert compare().remarks == [
        "Not stored, and so not compared: 18 of 55 pages. `archive: all` stores every page."
    ]
    assert "leads to new URLs" in compare(start=f"{SITE}/new").remarks[-1]
    assert "after 9 of 55 known pages" in compare(scope={"max_pages": 9}).remarks[-1]
    monkeypatch.setattr("crawlerhub.learn.diff.MOST_ROWS", 20)
    assert "Only the first 20 URLs were read" in compare().remarks[-1]
