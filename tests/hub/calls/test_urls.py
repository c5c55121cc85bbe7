import pytest

from crawlerhub.errors import UsageError
from crawlerhub.protocol.messages import MAX_BATCH
from tests.hub.driver import PAGES, SITE, answer, bundle, done, link, product, with_page

SHOP = {"/": done("/a", "/b"), "/a": product("a"), "/b": product("b")}


def test_added_urls_seed_every_run_and_widen_the_scope(driver, hub):
    hub.publish(bundle(start=None))
    added = hub.add("shop", [link("/", ""), link("/#top", ""), link("ftp://shop.test/")])
    assert (added.new, added.known, len(added.rejected)) == (1, 1, 1)
    assert hub.status("shop").urls["pending"] == 1
    for _ in range(2):
        driver.crawl(SHOP, start=None)
        assert driver.fetched == ["/", "/a", "/b"]
        assert hub.status("shop").urls["pending"] == 0


def test_an_added_url_gets_the_type_that_matches_it(driver, hub):
    hub.publish(bundle(pages=with_page("item", match="/p/")))
    hub.add("shop", [link("/p/1", ""), link("/list", "")])
    assert {path: url.page for path, url in driver.urls().items()} == {
        "/p/1": "item",
        "/list": "list",
    }
    with pytest.raises(UsageError, match="Its types: list, item"):
        hub.add("shop", [link("/x", "itme")])


def test_adding_a_known_url_keeps_its_carried_values_unless_it_brings_others(driver, hub):
    site = SHOP | {"/": done(link("/a", carry={"shelf": 1}), link("/b", carry={"shelf": 1}))}
    driver.crawl(site)
    hub.add("shop", [link("/a"), link("/b", carry={"shelf": 2})])
    driver.crawl(site)
    assert [lease.link.carry for lease in driver.leases] == [None, {"shelf": 1}, {"shelf": 2}]


@pytest.mark.parametrize(
    "pages",
    [{"thing": PAGES["item"]}, {"top": PAGES["item"], "thing": PAGES["item"] | {"match": "/a"}}],
)
def test_an_added_url_follows_its_renamed_page_type(driver, hub, pages):
    hub.publish(bundle(start=None))
    hub.add("shop", [link("/a", carry={"shelf": 1})])
    driver.crawl(SHOP, start=None)
    for _ in range(2):
        run = driver.crawl(SHOP, start=None, pages=pages)
        assert [lease.link[1:3] for lease in driver.leases] == [("thing", {"shelf": 1})]
        assert (run.state, run.urls["skipped"], driver.names()) == ("finished", 0, ["a"])


def test_an_added_url_with_no_sure_type_keeps_its_items_until_it_is_added_or_removed(driver, hub):
    hub.publish(bundle(start=None))
    hub.add("shop", [link("/a"), link("/b")])
    driver.crawl(SHOP, start=None)
    renamed = {"start": None, "pages": {"top": PAGES["item"], "thing": PAGES["item"]}}
    run = driver.crawl(SHOP, **renamed)
    assert "add it again with --page" in run.reason
    assert driver.names() == ["a", "b"]
    hub.add("shop", [link("/a", "thing")])
    assert hub.remove("shop", [f"{SITE}/b"]) == 1
    run = driver.crawl(SHOP, **renamed)
    assert (run.urls["skipped"], driver.fetched, driver.names()) == (0, ["/a"], ["a"])


def test_urls_outside_named_hosts_or_past_the_limit_are_refused(hub):
    hub.publish(bundle(scope={"hosts": ["shop.test"]}))
    [(_, reason)] = hub.add("shop", [link("http://other.test/")]).rejected
    assert "scope.hosts" in reason
    with pytest.raises(UsageError, match=str(MAX_BATCH)):
        hub.add("shop", [link("/")] * (MAX_BATCH + 1))


def test_added_urls_join_an_unfinished_run(driver, hub):
    run = driver.start()
    hub.add("shop", [link("/c"), link("/", "list")])
    driver.work(run, SHOP | {"/c": product("c")})
    assert sorted(driver.fetched) == ["/", "/a", "/b", "/c"]


def test_a_partial_run_follows_only_links_that_are_new(driver, hub):
    driver.crawl(SHOP)
    hub.add("shop", [link("/c")], start=True)
    driver.work(
        hub.status("shop").run.id, {"/c": done(link("/", "list"), "/d"), "/d": product("d")}
    )
    assert (driver.fetched, driver.names()) == (["/c", "/d"], ["a", "b", "d"])


def test_a_removed_url_is_not_rediscovered_until_it_is_added(driver, hub):
    driver.crawl(SHOP)
    assert hub.remove("shop", [f"{SITE}/b", f"{SITE}/unknown"]) == 1
    driver.crawl(SHOP)
    assert (driver.fetched, driver.names()) == (["/", "/a"], ["a"])
    hub.add("shop", [link("/b")])
    assert driver.crawl(SHOP).items == 2


def test_removing_the_last_pending_url_finishes_the_run(driver, hub):
    run = driver.start()
    driver.report((driver.lease()[0], done("/a")))
    [lease] = driver.lease()
    hub.remove("shop", [f"{SITE}/a"])
    assert driver.report((lease, product("a"))) == [False]
    assert (hub.run(run).state, hub.run(run).urls["skipped"]) == ("finished", 1)


def test_retry_reopens_the_run_for_its_failures_alone(driver, hub):
    first = driver.crawl(SHOP | {"/b": answer("failed", 403)})
    assert hub.retry("shop") == 1
    run = driver.crawl(SHOP)
    assert (run.id, driver.fetched, run.items) == (first.id, ["/b"], 2)
    assert (run.urls["done"], run.urls["failed"], run.stats.failed) == (3, 0, {})
    assert hub.retry("shop") == 0
    assert hub.status("shop").run.state == "finished"


def test_urls_are_listed_by_state_and_cursor(driver, hub):
    driver.start()
    driver.report((driver.lease()[0], done("/a", "/b", "/c")))
    driver.lease(limit=1)
    states = {state: list(driver.urls(state=state)) for state in ("done", "leased", "pending")}
    assert states == {"done": ["/"], "leased": ["/a"], "pending": ["/b", "/c"]}
    assert list(driver.urls(after=driver.urls()["/a"].id, limit=1)) == ["/b"]
    assert driver.urls()["/c"].parent == f"{SITE}/"


def test_why_finds_a_request_that_has_a_body(driver, hub):
    driver.crawl({"/": done(link("/api", extra={"method": "POST", "body": {"page": 1}}))})
    assert [row.reason for row in hub.why("shop", f"{SITE}/api").rows] == ["HTTP 404"]


def test_an_added_url_keeps_its_password_apart_and_may_name_no_secret_there(driver):
    driver.start()
    url, forged = "http://ann:pw@shop.test/a", {"userinfo": "http://a:${secret.KEY}@shop.test"}
    added = driver.hub.add("shop", [link(url), link("/b", extra=forged)])
    assert (added.new, len(added.rejected)) == (1, 1)
    assert driver.urls()["/a"].url == "http://shop.test/a"
    assert driver.hub.remove("shop", [url]) == 1


def test_one_url_with_two_users_is_two_pages(driver):
    driver.start()
    urls = [link(f"http://{user}:pw@shop.test/me") for user in ("ann", "bob", "ann")]
    assert driver.hub.add("shop", urls).new == 2
