import zlib
from dataclasses import replace

import pytest

from crawlerhub.errors import UsageError
from crawlerhub.hub.items.stored_pages import SAMPLE
from crawlerhub.protocol.calls import all_stored
from crawlerhub.protocol.messages import ReextractedPage, Report, Snapshot
from tests.hub.driver import Driver, answer, bundle, done, link, product, with_page

NAMES = "abcdefgh"
SHOT = Snapshot(zlib.compress(b"<p>page</p>"), "text/html")
PRICED = with_page("item", fields={"name": "h1", "price": ".price"})
EDITED = with_page("item", fields={"name": "h1", "price": ".amount"})


@pytest.fixture
def local(local_hub, clock):
    return Driver(local_hub, clock)


def shop(names=NAMES, unpriced="", blank=None):
    site = {f"/{n}": product(n, price=blank if n in unpriced else 5) for n in names}
    site["/"] = done(*site)
    return {path: replace(report, snapshot=SHOT, etag="1") for path, report in site.items()}


def prices(driver):
    return {item.data["name"]: item.data["price"] for item in driver.hub.items("shop")}


def said(run):
    return [str(alarm) for alarm in run.alarms]


def test_a_collapse_keeps_good_items_until_it_is_accepted(driver, hub):
    driver.crawl(shop(), pages=PRICED)
    broken = driver.crawl(shop(NAMES[1:], unpriced=NAMES), pages=PRICED)
    assert (broken.state, said(broken)) == (
        "finished",
        ["item.price is filled in 0% of items, down from 100%"],
    )
    silent = driver.crawl(dict.fromkeys(shop(), answer("unchanged", 304)), pages=PRICED)
    assert not any(lease.etag for lease in driver.leases if lease.link.page == "item")
    assert hub.status("shop").run.alarms == silent.alarms == broken.alarms
    assert prices(driver) == dict.fromkeys(NAMES, 5)

    assert hub.accept("shop").changes == {"changed": 7, "removed": 1}
    assert prices(driver) == dict.fromkeys(NAMES[1:])
    assert hub.status("shop").run.ended == silent.ended
    assert not driver.crawl(shop(NAMES[1:], unpriced=NAMES), pages=PRICED).alarms


def test_the_alarm_ends_when_the_site_recovers_and_stale_values_are_never_applied(local):
    local.crawl(shop(), pages=PRICED)
    local.crawl(shop(unpriced=NAMES), pages=PRICED)
    run = local.crawl(shop() | {"/a": answer("failed", 500)}, pages=PRICED)
    assert (run.alarms, run.stats.changes) == ([], {})


def test_a_few_empty_values_are_ordinary_changes_also_when_the_rest_is_unchanged(local):
    local.crawl(shop(), pages=PRICED)
    site = shop(unpriced="abc") | {f"/{n}": answer("unchanged", 304) for n in NAMES[3:]}
    run = local.crawl(site, pages=PRICED)
    assert (run.alarms, run.stats.changes) == ([], {"changed": 3})


def test_a_single_page_is_guarded_too(local):
    local.crawl(shop("a"), pages=PRICED)
    assert local.crawl(shop("a", unpriced="a"), pages=PRICED).alarms
    assert prices(local) == {"a": 5}


def test_a_trickle_of_broken_new_pages_adds_up_to_an_alarm(local):
    pages = with_page("item", fields={"name": "h1", "price": ".price"}, revisit="never")
    old = [f"old{n}" for n in range(20)]
    local.crawl(shop(old), pages=pages)
    runs = [
        local.crawl(shop([*old, *new], unpriced=new), pages=pages) for new in ("a", "ab", "abc")
    ]
    assert [bool(run.alarms) for run in runs] == [False, False, True]
    local.crawl(shop([*old, *"abc"], unpriced=[*old, *"abc"]), pages=pages)
    known = [page for page in all_stored(local.hub, "shop") if page.current and page.items]
    assert sum(page.items[0]["price"] == 5 for page in known) == 20


def test_a_default_does_not_hide_a_broken_field(local):
    pages = with_page("item", fields={"name": "h1", "price": {"css": "b", "default": 0}})
    local.crawl(shop(), pages=pages)
    assert local.crawl(shop(unpriced=NAMES, blank=0), pages=pages).alarms
    assert set(prices(local).values()) == {5}


def test_editing_a_field_resets_its_baseline_but_an_edit_that_gives_nothing_ends_no_alarm(local):
    local.crawl(shop(), pages=PRICED)
    local.crawl(shop(unpriced=NAMES), pages=PRICED)
    assert local.crawl(shop(unpriced=NAMES), pages=EDITED).alarms
    assert not local.crawl(shop(unpriced=NAMES[1:]), pages=PRICED).alarms
    assert not local.crawl(shop(unpriced=NAMES), pages=EDITED).alarms


def test_rows_whose_key_breaks_neither_replace_nor_join_the_good_ones(local):
    def rows(price):
        found = [(f"{n}{price}", {"name": n, "price": price}) for n in NAMES]
        return {"/": Report("", "done", items=found)}

    pages = {"list": {"each": "li", "fields": {"name": "b", "price": "i"}}}
    local.crawl(rows(5), pages=pages)
    for _ in range(2):
        assert local.crawl(rows(None), pages=pages).stats.changes == {}
    assert local.hub.accept("shop").changes == {"added": 8, "removed": 8}


@pytest.mark.parametrize(
    ("broken", "alarm"),
    [
        ({"/": done(snapshot=SHOT)}, "list gives 0 links to item a page, down from 8"),
        (
            {f"/{n}": replace(answer("failed"), snapshot=SHOT) for n in NAMES},
            "item gives 0 items a page, down from 1",
        ),
    ],
)
def test_lost_links_and_pages_that_fail_on_required_raise_an_alarm(local, broken, alarm):
    local.crawl(shop(), pages=PRICED)
    for _ in range(2):
        assert said(local.crawl(shop() | broken, pages=PRICED)) == [alarm]
    assert len(prices(local)) == len(local.hub.stored("shop")[0].links) == 8


def test_an_alarm_hides_the_copies_that_still_have_the_old_layout(local):
    pages = with_page("item", fields={"name": "h1", "price": ".price"}, revisit="never")
    local.crawl(shop(), pages=pages)
    local.crawl(shop([*NAMES, *"xyz", "w"], unpriced="xyzw"), pages=pages)
    assert [page.url[-1] for page in all_stored(local.hub, "shop")] == list("/xyzw")


def test_a_lost_next_link_removes_nothing_and_a_shorter_list_does(local):
    def chain(length):
        site = {f"/{n}": product(n) for n in NAMES}
        for number in range(length):
            more = [link(f"/{number + 1}", "list", deeper=False)] * (number + 1 < length)
            site[f"/{number or ''}"] = done(f"/{NAMES[number]}", *more)
        return site

    pages = with_page("list", next="a.next")
    local.crawl(chain(6), pages=pages)
    assert local.crawl(chain(4), pages=pages).stats.changes == {"removed": 2}
    run = local.crawl(chain(1), pages=pages)
    assert ([alarm.kind for alarm in run.alarms], run.items) == (["next"], 4)


def reread(hub, price):
    version = hub.status("shop").version
    return [
        ReextractedPage(
            *(page.id, page.fetched, version),
            items=[(item["name"], item | {"price": price}) for item in page.items],
            links=page.links,
        )
        for page in all_stored(hub, "shop")
    ]


def test_reextraction_updates_stored_pages_ends_the_alarm_and_spares_the_rest(driver, hub):
    names = [f"n{n}" for n in range(SAMPLE + 5)]
    driver.crawl(shop(names), pages=PRICED)
    driver.crawl(shop(names, unpriced=names), pages=PRICED)
    assert hub.reextract("shop", reread(hub, None)).run.alarms
    hub.publish(bundle(pages=EDITED))
    first, *rest = reread(hub, 6)
    run = hub.reextract("shop", [first], last=False).run
    result = hub.reextract("shop", rest, run=run.id)
    assert (result.not_stored, result.run.alarms) == (5, [])
    assert result.run.stats.changes == {"changed": SAMPLE}
    assert sorted(prices(driver).values()) == [5] * 5 + [6] * SAMPLE


def test_reextraction_spares_the_next_run_a_fetch_and_revives_no_page_that_has_gone(local):
    local.crawl(shop(), pages=PRICED)
    local.crawl(shop(NAMES[1:]), pages=PRICED)
    local.hub.publish(bundle(pages=EDITED))
    assert local.hub.reextract("shop", reread(local.hub, 6)).run.urls["done"] == 8
    local.crawl(shop(NAMES[1:]), pages=EDITED)
    assert all(lease.etag for lease in local.leases)
    local.start(pages=EDITED)
    with pytest.raises(UsageError, match="unfinished"):
        local.hub.reextract("shop", [])
