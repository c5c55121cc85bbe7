from dataclasses import replace

import pytest

from crawlerhub.errors import UsageError
from crawlerhub.protocol.messages import Report
from tests.hub.driver import SITE, answer, done, link, product


def moved(report, path):
    return replace(report, final_url=SITE + path)


def test_a_repeated_or_made_up_report_changes_nothing(driver, hub):
    run = driver.start()
    [lease] = driver.lease()
    page = done("/a", items=[{"name": "x"}])
    assert driver.report((lease, page), (lease, page)) == [True, False]
    before = hub.run(run)
    assert driver.report((lease, product("y"))) == [False]
    assert hub.report("a", [Report(token, "done") for token in ("", "2.", "9" * 30)]) == [False] * 3
    assert hub.run(run) == before


def test_a_report_that_cannot_be_stored_stores_no_part_of_itself(driver, local_hub):
    run = driver.start()
    [lease] = driver.lease()
    with pytest.raises(UsageError, match="JSON"):
        local_hub.report(
            "a", [replace(done("/a", items=[{"name": "x", "n": 2**70}]), token=lease.token)]
        )
    assert driver.report((lease, done("/a"))) == [True]
    assert driver.work(run, {"/a": product("a")}).items == 1


@pytest.mark.parametrize("order", [("/p", "/old"), ("/old", "/p"), ("/old", "/older")])
def test_a_page_reached_by_redirects_gives_its_item_once(driver, order):
    site = {
        "/p": product("p"),
        "/old": moved(product("p"), "/p"),
        "/older": moved(product("p"), "/p"),
    }
    for _ in range(2):
        run = driver.crawl(site | {"/": done(*order)})
        assert (driver.names(), run.stats.notes) == (["p"], {})
        assert driver.urls()["/old"].reason == f"redirects to {SITE}/p"
        assert run.urls["done"] == len(driver.urls(state="done"))
    assert driver.changes(run) == []


def test_a_redirect_to_a_page_that_was_not_stored_queues_that_page(driver):
    driver.crawl({"/": done("/old"), "/old": moved(answer("redirected"), "/p"), "/p": product("p")})
    assert driver.names() == ["p"]


def test_posts_that_end_at_one_address_keep_their_own_items(driver):
    posts = [link(f"/{n}", extra={"method": "POST", "form": [["q", n]]}) for n in "ab"]
    site = {f"/{name}": moved(product(name), "/results") for name in "ab"}
    driver.crawl(site | {"/": done(*posts)})
    assert driver.names() == ["a", "b"]


def test_a_chain_of_pages_with_one_text_ends_as_a_trap(driver):
    site = {f"/{n}": done(f"/{n + 1}", digest="same") for n in range(50)}
    run = driver.crawl(site | {"/": done("/0")})
    assert driver.fetched == ["/", "/0", "/1", "/2", "/3"]
    assert run.stats.skipped == {"trap": 1}


def test_equal_pages_side_by_side_are_no_trap(driver):
    site = {f"/{n}": done(items=[{"name": f"{n}"}], digest="same") for n in range(6)}
    assert driver.crawl(site | {"/": done(*site, digest="same")}).items == 6


def test_a_run_tallies_fields_and_notes(driver):
    page = done(items=[{"name": "a", "price": None, "n": 0}], notes={"price: not a number": 1})
    stats = driver.crawl({"/": done("/a"), "/a": page}).stats
    assert stats.types["item"].filled == {"name": 1, "price": 0, "n": 1}
    assert (stats.types["list"].links, stats.notes) == (1, {"price: not a number": 1})


def test_awkward_text_is_stored(driver, hub):
    name = "\x00 ?%s '" + "长" * 5000
    failure = Report("", "failed", "bad\x00\x1b[2J: " + "x" * 5000)
    driver.crawl({"/": done("/a", "/b"), "/a": product(name), "/b": failure})
    assert driver.names() == [name]
    assert driver.urls()["/b"].reason.isprintable()
