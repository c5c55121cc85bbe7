"""`removal: never`."""

from crawlerhub.hub.services import retention
from crawlerhub.protocol.messages import ReextractedPage, Snapshot
from tests.hub.driver import bundle, done, with_page

KEPT = with_page("item", removal="never")
SHOT = Snapshot(b"page", "text/html")


def listing(**pages):
    site = {
        f"/{path}": done(items=[{"name": name} for name in names], snapshot=SHOT)
        for path, names in pages.items()
    }
    return site | {"/": done(*site)}


def test_items_stay_whatever_the_evidence_until_the_rule_asks_for_removal(driver):
    driver.crawl(listing(one="ab", unlinked="c", gone="d"), pages=KEPT)
    later = listing(one="be") | {"/": done("/one", "/gone")}
    assert driver.changes(driver.crawl(later, pages=KEPT)) == [("added", "e")]
    assert driver.names() == list("abcde")
    driver.crawl(later)
    assert driver.names() == list("be")


def test_an_item_that_comes_back_is_the_same_item(local):
    for names in ("ab", "bc", "ac"):
        run = local.crawl(listing(one=names), pages=KEPT)
    assert (run.items, run.stats.changes, run.stats.notes) == (3, {}, {})


def test_accepting_an_alarm_and_reextracting_remove_nothing(local, local_hub):
    local.crawl(listing(one="abcdefgh"), pages=KEPT)
    assert local.crawl(listing(one=""), pages=KEPT).alarms
    assert local_hub.accept("shop").changes == {}
    local.crawl(listing(one="xy"), pages=KEPT)
    [page] = local_hub.stored("shop")
    assert page.items == [{"name": "x"}, {"name": "y"}]
    version = local_hub.publish(bundle(pages=KEPT))
    again = ReextractedPage(page.id, page.fetched, version, items=[("x", {"name": "x"})])
    assert local_hub.reextract("shop", [again]).run.items == 10


def test_retention_keeps_the_items_and_their_urls(local, local_hub, clock):
    for name in "abcdef":
        local.crawl(listing(**{name: name}), pages=KEPT, retention="1d")
        clock.now += 5 * 86_400
        retention.prune(local_hub.context, 1)
    assert local.names() == list("abcdef")
    assert "/a" in local.urls()
