import pytest

from crawlerhub.errors import NotFoundError, RuleError, UsageError
from crawlerhub.text import summarise
from tests.hub.driver import PAGES, SITE, bundle, done, product, with_page


def test_only_a_changed_rule_makes_a_version(hub):
    assert [hub.publish(bundle()), hub.publish(bundle())] == [1, 1]
    assert hub.publish(bundle(locale="de")) == 2
    assert [(v.number, v.current) for v in hub.history("shop")] == [(2, True), (1, False)]
    assert hub.bundle("shop", 1) == bundle()


def test_importing_the_same_file_undoes_no_rollback(hub):
    hub.publish(bundle())
    hub.publish(bundle(locale="de"))
    assert hub.rollback("shop") == 3
    assert hub.publish(bundle(locale="de")) == 3
    assert hub.bundle("shop") == bundle()
    assert hub.publish(bundle(locale="de"), "push") == 4


def test_a_bad_rule_leaves_the_last_good_version(hub):
    hub.publish(bundle())
    with pytest.raises(RuleError, match="strat"):
        hub.publish(bundle(strat="x"))
    assert hub.bundle("shop") == bundle()


def test_unknown_names_are_refused_with_the_known_ones(hub):
    hub.publish(bundle())
    with pytest.raises(NotFoundError, match="Its tasks: shop"):
        hub.status("shpo")
    with pytest.raises(NotFoundError, match="1 to 1"):
        hub.rollback("shop", 7)
    with pytest.raises(UsageError, match="only one version"):
        hub.rollback("shop")


def test_an_edit_reaches_an_unfinished_run(driver, hub):
    run = driver.start()
    [start] = driver.lease()
    driver.report((start, done("/a", "/private/b")))
    hub.publish(bundle(start=[f"{SITE}/", f"{SITE}/more"], scope={"deny": "/private/"}))
    driver.work(run, {"/a": product("a"), "/more": done()})
    assert sorted(driver.fetched) == ["/a", "/more"]
    assert driver.urls()["/private/b"].reason == "matches scope.deny"
    assert [item.version for item in hub.items("shop")] == [2]
    assert hub.job(run).version == 2
    assert hub.job(run, 1).bundle == bundle()


def test_a_run_counts_the_pages_that_it_read_before_their_type_was_edited(driver, hub):
    run = driver.start()
    driver.report((driver.lease()[0], done("/a", "/b", "/c")))
    driver.report(*((lease, product(lease.link.url)) for lease in driver.lease(limit=2)))
    hub.publish(bundle(fetch={"delay": 0, "retries": 1}))
    assert hub.run(run).stats.notes == {}
    for css in ("h2", "h3"):
        hub.publish(bundle(pages=with_page("item", fields={"name": css})))
    assert "2 x read before the rule was edited" in summarise(
        driver.work(run, {"/c": product("c")})
    )


def test_pending_urls_whose_type_has_gone_are_skipped(driver, hub):
    run = driver.start()
    driver.report((driver.lease()[0], done("/a")))
    hub.publish(bundle(pages={"list": PAGES["item"]}))
    assert driver.work(run, {}).stats.skipped == {"its page type has gone": 1}
    assert driver.fetched == []
