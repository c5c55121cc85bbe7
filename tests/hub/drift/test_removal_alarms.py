"""The alarm that holds back a mass removal."""

from dataclasses import replace

import pytest

from crawlerhub.hub.drift import alarms
from crawlerhub.protocol.calls import all_stored
from crawlerhub.protocol.messages import ReextractedPage, Snapshot
from tests.hub.driver import PAGES, SITE, answer, bundle, done, link, product, with_page

NAMES = [f"n{n:02}" for n in range(24)]
SHOT = Snapshot(b"page", "text/html")
TYPO = with_page("list", follow={"css": "aa", "to": "item"})
ROWS = {"list": {"each": "li", "fields": {"name": "b"}}}
RENAMED = {"list": {"follow": {"css": "a", "to": "thing"}}, "thing": PAGES["item"]}
DAY = 86_400
ON_SQLITE = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def shop(names=NAMES, page="item"):
    site = {f"/{name}": replace(product(name), snapshot=SHOT) for name in names}
    return site | {"/": done(*(link(path, page) for path in site))}


def rows(prefix, count):
    return {"/": done(items=[{"name": f"{prefix}{n}"} for n in range(count)])}


def names(run):
    return [alarm.name for alarm in run.alarms]


def test_a_mistyped_link_removes_nothing_in_any_run_until_it_is_accepted(driver, hub, local_hub):
    driver.crawl(shop())
    for _ in range(3):
        run = driver.crawl({"/": done()}, pages=TYPO)
        assert (run.items, run.stats.changes) == (24, {})
    [alarm] = local_hub.context.database.read(lambda tx: alarms.standing(tx, 1))
    assert (alarm.kind, alarm.name, alarm.run) == ("removal", "item:removal", 2)
    assert list(map(str, run.alarms)) == [
        "item would go from 24 items to 0, so the removal is held back"
    ]
    assert hub.accept("shop").changes == {"removed": 24}
    assert not driver.crawl({"/": done()}, pages=TYPO).alarms


@pytest.mark.parametrize(
    ("site", "rule"),
    [
        (
            shop() | {f"/{n}": product(n[:2]) for n in NAMES},
            {"pages": with_page("item", key="name")},
        ),
        (shop(), {"scope": {"deny": "/n[01]"}}),
        (shop() | {f"/{n}": done() for n in NAMES[2:]}, {"pages": with_page("item", where="b")}),
        (shop(), {"start": {"url": f"{SITE}/n00", "to": "item"}}),
        (shop(page="thing"), {"pages": RENAMED}),
        ({"/": done()}, {"pages": {"list": {"fields": {"name": "h1"}}}}),
        ({"/": shop()["/"]}, {}),
    ],
    ids=["key", "scope", "where", "start", "renamed type", "deleted type", "404"],
)
@ON_SQLITE
def test_any_cause_is_held_back_until_the_items_are_back(local, site, rule):
    local.crawl(shop())
    for _ in range(2):
        run = local.crawl(site, **rule)
        assert (names(run), run.stats.changes.get("removed")) == (["item:removal"], None)
    assert not local.crawl(shop()).alarms
    assert local.names() == NAMES


def test_a_type_is_guarded_beside_a_much_larger_one(local):
    pages = with_page("list", **ROWS["list"])
    many = rows("row", 200)["/"]
    local.crawl(shop() | {"/": replace(many, links=shop()["/"].links)}, pages=pages)
    assert names(local.crawl({"/": many}, pages=pages | {"list": ROWS["list"]})) == ["item:removal"]


def test_it_stands_through_failures_partial_runs_and_stopped_runs(local, local_hub):
    local.crawl(shop())
    local.crawl({"/": shop()["/"]})
    assert local.crawl(shop() | {f"/{n}": answer("failed", 500) for n in NAMES}).alarms
    assert local.crawl({"/": answer("failed", 500)}).alarms
    local_hub.add("shop", [link("/new")], start=True)
    assert local.work(local_hub.status("shop").run.id, shop(["new"])).alarms
    local.start()
    assert local_hub.control("shop", "stop").alarms


def test_items_that_were_added_since_the_last_complete_run_are_guarded(local, local_hub):
    local.crawl(shop(["a"]))
    for name in NAMES:
        local_hub.add("shop", [link(f"/{name}")], start=True)
        local.work(local_hub.status("shop").run.id, shop())
    assert names(local.crawl(shop(["a"]))) == ["item:removal"]


@pytest.mark.parametrize(
    ("before", "left", "is_held"),
    [(4, 0, True), (5, 0, True), (10, 1, False), (11, 1, True), (24, 13, False), (24, 12, True)],
)
@ON_SQLITE
def test_the_thresholds(local, before, left, is_held):
    local.crawl(rows("a", before), pages=ROWS)
    run = local.crawl(rows("a", left), pages={"list": ROWS["list"] | {"each": "p"}})
    assert (bool(run.alarms), run.items) == (is_held, before if is_held else left)


def test_a_list_that_is_replaced_every_day_raises_none_even_after_runs_that_removed_nothing(local):
    for day in "ab":
        assert not local.crawl(rows(day, 30), pages=ROWS).alarms
    for day in "cde":
        assert not local.crawl(rows(day, 30), pages=ROWS, expect={"min_items": 99}).alarms
    run = local.crawl(rows("f", 30), pages=ROWS)
    assert (run.alarms, run.items) == ([], 30)


def test_items_that_move_to_other_urls_with_new_values_raise_none(local):
    local.crawl(shop())
    moved = {f"/new/{name}": product(name, price=1) for name in NAMES}
    run = local.crawl(moved | {"/": done(*moved)})
    assert (run.alarms, run.stats.changes) == ([], {"changed": 24})


def test_a_window_may_empty_by_the_clock_but_not_by_an_edit(local):
    rule = {"start": SITE + "/?day=${today}", "pages": with_page("item", removal="evidence")}

    def crawl(site, **edit):
        local.clock.now += DAY
        return local.crawl(AnyDay(site), **rule | edit)

    crawl(shop())
    run = crawl(shop([]))
    assert (run.alarms, run.stats.changes) == ([], {"removed": 24})
    crawl(shop())
    assert names(crawl(shop([]), pages=TYPO)) == ["item:removal"]
    assert not crawl(shop()).alarms
    assert names(crawl({"/": shop()["/"]})) == ["item:removal"]


class AnyDay(dict):
    def get(self, path, default):
        return super().get(path.partition("?")[0], default)


def test_what_the_user_has_removed_goes_with_all_that_lies_below_it(driver, hub):
    site = shop() | {"/": done(link("/shelf", "list"), "/n00"), "/shelf": shop(NAMES[1:])["/"]}
    pages = with_page("list", follow=[{"css": "a", "to": "item"}, "b"])
    driver.crawl(site, pages=pages)
    hub.remove("shop", [f"{SITE}/shelf"])
    run = driver.crawl(site, pages=with_page("list", follow=[{"css": "i", "to": "item"}, "u"]))
    assert (run.alarms, run.items) == ([], 1)


def test_lost_links_speak_for_the_removal_and_hand_over_to_it_when_an_edit_mends_little(local):
    local.crawl(shop())
    assert names(local.crawl(shop([]))) == ["list:links:item"]
    run = local.crawl(shop(NAMES[:2]), pages=TYPO)
    assert (names(run), run.alarms[0].run, run.items) == (["item:removal"], run.id, 24)


def test_after_an_edit_no_other_alarm_speaks_for_the_removal(local):
    local.crawl(shop())
    run = local.crawl(shop([]), scope={"deny": "/x"})
    assert names(run) == ["list:links:item", "item:removal"]


def test_accepting_lost_links_accepts_their_removal(local, local_hub):
    local.crawl(shop())
    assert len(local.crawl(shop([])).alarms[0].examples) == 20
    accepted = local_hub.accept("shop", alarms=["list:links:item"])
    assert (accepted.changes, accepted.standing) == ({"removed": 24}, [])


def test_a_removal_is_not_accepted_once_the_rules_have_been_put_right(local, local_hub):
    local.crawl(shop())
    local.crawl({"/": done()}, pages=TYPO)
    local_hub.rollback("shop", 1)
    accepted = local_hub.accept("shop")
    assert (accepted.edited, accepted.changes) == (["item:removal"], {})


def test_a_removal_that_is_accepted_during_a_run_is_made_at_its_end(local, local_hub):
    local.crawl(shop())
    local.crawl({"/": done()}, pages=TYPO)
    run = local.start(pages=TYPO)
    assert local_hub.accept("shop").changes == {}
    assert local.work(run, {"/": done()}).stats.changes == {"removed": 24}


def test_a_removal_is_accepted_after_a_poll_that_found_nothing(local, local_hub):
    watched = TYPO | {"list": TYPO["list"] | {"watch": "ul"}}
    local.crawl(shop())
    local.crawl({"/": done(watched="1")}, pages=watched)
    local.crawl({"/": answer("quiet")}, pages=watched)
    assert local_hub.accept("shop").changes == {"removed": 24}


def test_a_reextraction_is_judged_by_the_pages_that_it_has_read(driver, hub):
    def reextract(pages, keep):
        version = hub.publish(bundle(pages=pages))
        read = [
            ReextractedPage(
                *(page.id, page.fetched, version),
                items=[(item["name"], item) for item in page.items if keep],
            )
            for page in all_stored(hub, "shop")
        ]
        return hub.reextract("shop", read).run

    driver.crawl(shop([f"n{n}" for n in range(100)]))
    run = reextract(with_page("item", where="b"), keep=False)
    assert (names(run), run.items) == (["item:removal"], 100)
    assert not reextract(PAGES, keep=True).alarms
    reextract(with_page("item", where="b"), keep=False)
    assert hub.accept("shop").changes == {"removed": 30}


def test_clients_get_only_the_kinds_of_alarm_that_older_ones_know(driver, hub):
    driver.crawl(shop())
    run = driver.crawl({"/": done()}, pages=TYPO)
    given = [*run.alarms, *hub.status("shop").run.alarms, *hub.accept("shop").alarms]
    assert [(alarm.kind, alarm.name) for alarm in given] == [("items", "item:removal")] * 3
