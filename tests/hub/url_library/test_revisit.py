"""Pages that need no fetch, or no extraction: `revisit`, validators and `watch`."""

from tests.hub.driver import PAGES, SITE, answer, done, link, product, with_page

TREE = {"/": done("/a"), "/a": done("/b", items=[{"name": "a"}], etag='"1"'), "/b": product("b")}
WATCHED = with_page("list", watch="ul")
NEWS = TREE | {"/": done("/a", watched="v1")}


def test_a_page_is_fetched_again_when_its_age_is_reached(driver, clock):
    pages = with_page("item", revisit="1h")
    driver.crawl(TREE, pages=pages)
    run = driver.crawl(TREE, pages=pages)
    assert (driver.fetched, run.urls["done"], run.stats.unchanged, run.items) == (["/"], 3, 2, 2)
    clock.now += 3600
    driver.crawl(TREE, pages=pages)
    assert driver.fetched == ["/", "/a", "/b"]


def test_new_carried_values_or_fields_make_a_page_due_and_a_new_delay_does_not(driver):
    pages = with_page("item", revisit="never")
    driver.crawl(TREE, pages=pages)
    driver.crawl(TREE, pages=pages, fetch={"delay": 0.1})
    assert driver.fetched == ["/"]
    driver.crawl(TREE | {"/": done(link("/a", carry={"price": 2}))}, pages=pages)
    assert (driver.fetched, driver.leases[1].etag) == (["/", "/a"], None)
    driver.crawl(TREE, pages=with_page("item", revisit="never", fields={"name": "h2"}))
    assert driver.fetched == ["/", "/a", "/b"]


def test_a_304_keeps_its_items_and_leads_to_the_pages_below(driver):
    driver.crawl(TREE)
    run = driver.crawl(TREE | {"/a": answer("unchanged", 304)})
    assert [lease.etag for lease in driver.leases] == [None, '"1"', None]
    assert (driver.changes(run), run.items) == ([], 2)


def test_a_url_that_failed_is_fetched_in_the_next_run(driver):
    pages = with_page("item", revisit="never")
    driver.crawl(TREE | {"/b": answer("retry", 500)}, pages=pages)
    assert driver.changes(driver.crawl(TREE, pages=pages)) == [("added", "b")]


def test_quiet_polls_fetch_nothing_else_and_leave_the_run_list_alone(driver, hub):
    first = driver.crawl(NEWS, pages=WATCHED)
    for _ in range(3):
        assert driver.crawl({"/": answer("quiet")}, pages=WATCHED).state == "finished"
        assert [(lease.link.url, lease.watched) for lease in driver.leases] == [(f"{SITE}/", "v1")]
    assert [run.id for run in hub.runs("shop")] == [first.id]
    assert hub.status("shop").items == 2


def test_items_below_a_quiet_page_outlast_a_run_that_does_other_work(driver):
    rule = {"pages": WATCHED, "start": [f"{SITE}/", f"{SITE}/other"], "expect": {"min_items": 2}}
    driver.crawl(NEWS | {"/other": done("/c"), "/c": product("c")}, **rule)
    run = driver.crawl({"/": answer("quiet"), "/other": done()}, **rule)
    assert (run.state, driver.changes(run)) == ("finished", [("removed", "c")])


def test_a_quiet_poll_retries_what_failed_below_it_but_not_every_time(driver):
    broken = {"/b": answer("retry", 500)}
    driver.crawl(NEWS | broken, pages=WATCHED)
    driver.crawl(broken | {"/": answer("quiet")}, pages=WATCHED)
    assert set(driver.fetched) == {"/", "/b"}
    driver.crawl(broken | {"/": answer("quiet")}, pages=WATCHED)
    assert driver.fetched == ["/"]


def test_a_poll_cannot_be_quiet_after_a_stop_or_a_change_to_the_rules_below(driver, hub):
    driver.start(pages=WATCHED)
    driver.report((driver.lease()[0], NEWS["/"]))
    hub.control("shop", "stop")
    driver.crawl(NEWS, pages=WATCHED)
    assert driver.leases[0].watched is None
    driver.crawl(NEWS, pages=WATCHED | {"item": PAGES["item"] | {"key": "name"}})
    assert driver.leases[0].watched is None


BY_LASTMOD = {"start": {"sitemap": f"{SITE}/map"}, "pages": with_page("item", revisit="lastmod")}


def mapped(**dates):
    links = [link(f"/{n}", extra=day and {"lastmod": day}) for n, day in dates.items()]
    site = {f"/{name}": product(name) for name in "abcd"}
    below = done("/d", items=[{"name": "a"}], etag="1")
    return site | {"/map": done(*links, etag="1"), "/a": below}


def test_a_page_is_due_when_its_lastmod_has_changed_or_is_missing(driver):
    driver.crawl(mapped(a="1", b="1", c=None), **BY_LASTMOD)
    run = driver.crawl(mapped(a="1", b="2", c=None), **BY_LASTMOD)
    assert sorted(driver.fetched) == ["/b", "/c", "/d", "/map"]
    assert (run.items, run.stats.changes) == (4, {})
    driver.crawl(mapped() | {"/map": answer("unchanged", 304)}, **BY_LASTMOD)
    assert sorted(driver.fetched) == ["/c", "/d", "/map"]


def test_a_new_lastmod_stays_due_until_its_page_has_been_read(local, local_hub):
    local.crawl(mapped(b="1", c="1"), **BY_LASTMOD)
    local.start(**BY_LASTMOD)
    local.report((local.lease()[0], mapped(b="2", c="1")["/map"]))
    local_hub.control("shop", "stop")
    local.crawl(mapped(b="2", c="2") | {"/c": answer("failed", 403)}, **BY_LASTMOD)
    assert local.fetched == ["/map", "/b", "/c"]
    local.crawl(mapped(b="2", c="2"), **BY_LASTMOD)
    assert local.fetched == ["/map", "/c"]


def test_a_sitemap_is_read_afresh_once_its_lastmods_are_needed(local):
    local.crawl(mapped(b=None), start=BY_LASTMOD["start"])
    local.crawl(mapped(b="1"), **BY_LASTMOD)
    assert local.leases[0].etag is None
