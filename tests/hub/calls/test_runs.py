from concurrent.futures import ThreadPoolExecutor

import pytest

from crawlerhub.errors import UsageError
from tests.hub.driver import SITE, answer, bundle, done, link, product, with_page

SHOP = {"/": done("/a", "/b"), "/a": product("a", price=1), "/b": product("b", price=None)}
CITIES = bundle(params={"city": "a"}, start=SITE + "/${city}")


def test_a_run_is_finished_when_nothing_is_pending_or_leased(driver, hub):
    run = driver.start()
    [lease] = driver.lease()
    assert hub.run(run).urls == {"pending": 0, "leased": 1, "done": 0, "failed": 0, "skipped": 0}
    assert driver.ask("b", run=run).state == "running"
    driver.report((lease, done()))
    assert driver.ask("b", run=run).state == "finished"


def test_starts_at_the_same_moment_share_one_run(hub):
    hub.publish(bundle())
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: hub.start("shop", {}), range(8)))) == 1
    assert hub.status("shop").urls["pending"] == 1


def test_params_name_datasets_that_share_nothing(driver, hub):
    site = {"/a": product("from a"), "/b": product("from b")}
    hub.publish(CITIES)
    first, second = hub.start("shop", {}), hub.start("shop", {"city": "b"})
    assert first != second
    assert hub.start("shop", {"city": "a"}) == first
    driver.work(first, site)
    driver.clock.now += 1
    driver.work(hub.start("shop", {"city": "b"}), site)
    assert driver.names(params={}) == ["from a"]
    assert driver.names() == driver.names(params={"city": "b"}) == ["from b"]
    with pytest.raises(UsageError, match="cty"):
        hub.start("shop", {"cty": "b"})


def test_a_task_without_urls_starts_no_run(driver, hub):
    with pytest.raises(UsageError, match="crawlerhub add shop"):
        driver.start(start=None)
    assert hub.runs("shop") == []


def test_a_run_fails_when_no_start_url_could_be_read(driver):
    run = driver.crawl({"/": answer("retry", 503)})
    assert (run.state, run.reason) == ("failed", "no start URL could be read: HTTP 503")


@pytest.mark.parametrize(
    ("expect", "reason"),
    [
        ({"min_items": 2, "fill": {"price": "50%"}, "max_failed": "25%"}, None),
        ({"min_items": 3}, "2 items, expected at least 3"),
        ({"fill": {"price": "95%"}}, "price is filled in 50.0% of items, expected 95%"),
        ({"max_failed": "5%"}, "25.0% of pages failed, expected at most 5%"),
    ],
)
def test_a_run_that_misses_expect_has_failed(driver, expect, reason):
    pages = with_page("item", fields={"name": "h1", "price": "b"})
    run = driver.crawl(SHOP | {"/": done("/a", "/b", "/c")}, expect=expect, pages=pages)
    assert (run.state, run.reason) == ("failed" if reason else "finished", reason)


def test_items_kept_from_unchanged_pages_count_for_expect(driver):
    driver.crawl(SHOP, expect={"min_items": 2})
    unchanged = dict.fromkeys(SHOP, answer("unchanged"))
    assert driver.crawl(unchanged, expect={"min_items": 2}).state == "finished"


def test_pause_recalls_leases_and_resume_lends_them_again(driver, hub):
    run = driver.start()
    [lease] = driver.lease()
    hub.control("shop", "pause")
    grant = driver.ask(run=run)
    assert (grant.state, grant.recalled) == ("paused", [lease.token])
    driver.held["a"].clear()
    assert driver.lease() == []
    hub.control("shop", "resume")
    assert driver.work(run, SHOP).urls["done"] == 3
    assert driver.urls()["/"].expiries == 0


def test_a_stopped_run_takes_no_more_reports(driver, hub):
    driver.start()
    [lease] = driver.lease()
    assert hub.control("shop", "stop").state == "stopped"
    assert driver.report((lease, product("late"))) == [False]
    with pytest.raises(UsageError, match="no unfinished run"):
        hub.control("shop", "resume")
    assert driver.crawl(SHOP).items == 2


def test_max_pages_is_exact_and_the_rest_is_accounted_for(driver):
    site = {"/": done(*(f"/{n}" for n in range(20)))} | {f"/{n}": done() for n in range(20)}
    run = driver.crawl(site, scope={"max_pages": 5})
    assert len(driver.fetched) == 5
    assert (run.state, run.stats.skipped) == ("finished", {"max_pages reached": 16})
    assert len(driver.urls(state="skipped")) == 16


def test_a_job_is_public_unless_a_start_or_added_url_is_private(driver, hub):
    run = driver.start()
    assert hub.job(run).public
    hub.add("shop", [link("http://127.0.0.1:1/")])
    assert not hub.job(run).public
