"""What a task's `attention` says, and when it stops saying it."""

import zlib

import pytest

from crawlerhub.hub.calls import schedules
from crawlerhub.hub.queries.health import judge
from crawlerhub.hub.queries.health.judge import LATE, ROLLBACK_SHOWN, STALLED
from crawlerhub.hub.services.runner import after_crawl
from crawlerhub.protocol.messages import (
    DECLINED,
    DOWNLOAD_FAILED,
    ReextractedPage,
    Report,
    Snapshot,
)
from tests.hub.driver import SITE, answer, bundle, done, link, product, shop, with_page

DOWN = {"/": answer("failed", 500)}
FAILED = "Run 1 failed: no start URL could be read: HTTP 500."


def attention(driver, task="shop"):
    """The task's sentences, which are the same alone and in the list of tasks."""
    [listed] = [status for status in driver.hub.tasks() if status.task == task]
    assert listed == driver.hub.status(task)
    return listed.attention


def add(driver, path, report):
    driver.hub.add("shop", [link(path)], start=True)
    return driver.work(driver.hub.status("shop").run.id, {path: report})


def test_a_failed_run_counts_until_a_full_one_succeeds(driver):
    driver.crawl(DOWN)
    assert attention(driver) == [FAILED]
    assert add(driver, "/x", product("x")).state == "finished"
    assert attention(driver) == [FAILED]
    driver.hub.start("shop")
    driver.ask("b", limit=0)
    assert attention(driver) == [FAILED]
    driver.hub.control("shop", "stop")
    assert attention(driver) == [FAILED]
    driver.crawl(shop(3) | {"/x": product("x")})
    assert attention(driver) == []


def test_retention_keeps_the_failed_run_behind_many_partial_ones(local, tmp_path):
    local.crawl(DOWN, retention="1d")
    for number in range(5):
        local.clock.now += 86_400
        after_crawl(local.hub, add(local, f"/{number}", product(str(number))).id, tmp_path)
    assert attention(local) == [FAILED]


def test_one_dataset_does_not_hide_another(driver):
    driver.crawl(DOWN, defaults={"city": "A"})
    driver.work(driver.hub.start("shop", {"city": "B"}), shop(2))
    driver.work(driver.hub.start("shop", {"city": "C"}), DOWN)
    driver.work(driver.hub.start("shop", {"city": "B"}), shop(2))
    assert sorted(attention(driver)) == [FAILED, f"With city=C: {FAILED.replace('1', '3')}"]


@pytest.mark.parametrize(
    ("size", "failing", "rule", "flagged"),
    [
        (57, 1, {}, False),
        (57, 3, {}, True),
        (400, 3, {}, False),
        (4, 1, {}, True),
        (57, 3, {"expect": {"max_failed": "10%"}}, False),
    ],
)
def test_many_failed_urls_need_attention_and_the_odd_one_none(local, size, failing, rule, flagged):
    local.crawl(shop(size, failing), **rule)
    sentence = f"{failing} of {size + 1} URLs failed (most often: HTTP 500)."
    assert attention(local) == [sentence] * flagged


def test_counts_cover_the_dataset_through_partial_runs(driver):
    driver.crawl(shop(20, failing=3))
    add(driver, "/new", product("new"))
    assert attention(driver) == ["3 of 22 URLs failed (most often: HTTP 500)."]
    add(driver, "/p5", answer("failed", 404))
    driver.hub.retry("shop", [f"{SITE}/p0"])
    driver.work(3, shop(20))
    driver.hub.remove("shop", [f"{SITE}/p1"])
    counts = driver.hub.status("shop").urls
    assert counts == {state: len(driver.urls(state=state)) for state in counts}
    assert (counts["done"], counts["failed"], counts["skipped"]) == (19, 2, 1)


def test_removing_a_failed_url_clears_it(driver):
    run = driver.crawl(shop(3, failing=1))
    driver.hub.remove("shop", [f"{SITE}/p0"])
    after = driver.hub.run(run.id)
    assert (after.urls["failed"], after.stats.failed, after.ended) == (0, {}, run.ended)
    assert attention(driver) == []


def test_failures_count_while_the_next_run_is_under_way(local):
    local.crawl(shop(9, failing=9))
    local.hub.start("shop")
    local.ask("b", limit=0)
    assert attention(local) == [
        "9 of 10 URLs failed (most often: HTTP 500)."
        " That was run 1, and no full run has ended since."
    ]


def test_a_first_run_with_no_item_needs_attention_unless_the_rule_filters(local):
    local.crawl({"/": done()})
    assert attention(local) == ["Run 1 gave no item."]
    local.hub.start("shop")
    assert "Run 1 gave no item." in attention(local)
    local.crawl({"/": done()}, pages=with_page("item", where=".in-stock"))
    assert attention(local) == []


def test_items_that_are_kept_only_because_their_pages_are_skipped_need_attention(local):
    local.crawl(shop(3))
    barred = Report("", "skipped", "forbidden by robots.txt")
    assert local.crawl(dict.fromkeys(shop(3), barred) | {"/": shop(3)["/"]}).items == 3
    assert attention(local) == [
        "Run 2 could not read 3 of 3 items, as pages failed or were skipped"
        " (most often: forbidden by robots.txt)."
    ]


def test_drift_needs_attention(local):
    pages = with_page("item", fields={"name": "h1", "price": "b"})
    local.crawl(shop(30), pages=pages)
    local.crawl(shop(30, price=None), pages=pages)
    [sentence] = attention(local)
    assert sentence.startswith("Its pages have drifted: item.price is filled in 0% of items")


def test_a_mass_removal_needs_attention(local):
    local.crawl(shop(30))
    local.crawl({"/": done()}, pages=with_page("list", follow={"css": "typo", "to": "item"}))
    assert "removal" in [one.kind for one in local.hub.reader.review("shop", {}).concerns]
    assert attention(local) and local.hub.status("shop").items == 30


def test_a_run_needs_a_worker_that_takes_it(driver):
    run, other = driver.start(), driver.start("other", start="http://other.test/")
    driver.ask(run=other, limit=0)
    assert attention(driver) == [f"Run {run} has no worker. Start one with `crawlerhub worker`."]
    assert attention(driver, "other") == []
    driver.ask("b", limit=0)
    assert attention(driver) == []


def test_what_a_worker_lacks_is_named_until_the_page_is_read(driver):
    run = driver.start()
    lacking = Report("", "deferred", f"{DECLINED}the secret KEY is not set")
    driver.report((driver.lease()[0], lacking))
    assert attention(driver) == ["A worker cannot run it: the secret KEY is not set."]
    driver.work(run, shop(1))
    assert attention(driver) == []


def test_a_host_that_refuses_us_is_named(driver):
    run = driver.start()
    refused = Report("", "deferred", "refused: HTTP 403", 403, refused_by="shop.test:80")
    driver.report((driver.lease()[0], refused))
    assert attention(driver) == ["shop.test is refusing our requests, and is left to rest."]
    driver.work(run, shop(1))
    assert attention(driver) == []


def test_a_run_that_gets_nowhere_is_overdue(local):
    local.start()
    local.report((local.lease()[0], Report("", "deferred", "the proxy does not answer")))
    local.clock.now += STALLED + 1
    local.ask(limit=0)
    assert attention(local) == [
        "Run 1 has finished no URL for 10 min 1 s. Its last try: the proxy does not answer."
    ]
    local.hub.control("shop", "pause")
    local.hub.control("shop", "resume")
    assert attention(local) == []


def test_a_slow_run_that_holds_up_its_schedule_is_overdue(local):
    local.crawl(shop(3), schedule="every 5m")
    local.clock.now += 300
    schedules.work(local.hub.context)
    local.clock.now += STALLED + 1
    schedules.work(local.hub.context)
    local.report((local.lease()[0], shop(3)["/"]))
    [sentence] = attention(local)
    assert sentence.endswith("where the last took 0.0 s, and holds up its schedule.")


def test_a_schedule_that_nothing_serves_is_overdue(local):
    local.crawl(shop(1), schedule="every 1h")
    schedules.work(local.hub.context)
    local.clock.now += 3600 + LATE / 2
    assert attention(local) == []
    local.clock.now += 3600
    assert attention(local) == [
        "A run was due 1 h 0 min ago, and no hub is serving. Start `crawlerhub serve`."
    ]


def test_a_schedule_that_cannot_start_says_why(local):
    local.hub.publish(bundle(schedule="every 1h", start=None))
    schedules.work(local.hub.context)
    [sentence] = attention(local)
    assert sentence.startswith("Its schedule cannot start a run: shop has no URL to start from.")
    local.hub.add("shop", [link("/p0")])
    local.work(local.hub.start("shop"), shop(1))
    assert attention(local) == []


def test_an_output_that_is_not_delivered_or_fails_is_stuck(local, tmp_path):
    run = local.crawl(shop(2), outputs={"jsonl": "a/b.jsonl", "name": "log"})
    assert attention(local) == []
    local.clock.now += LATE + 1
    assert attention(local) == ["It has yet to deliver 2 changes to log, and no hub is serving."]
    (tmp_path / "a").write_text("a file where the folder should be")
    after_crawl(local.hub, run.id, tmp_path)
    assert attention(local)[0].startswith("It cannot deliver to log: ")
    (tmp_path / "a").unlink()
    after_crawl(local.hub, run.id, tmp_path)
    assert attention(local) == []


def test_a_rollback_that_the_file_overtakes_needs_attention_for_some_days(local):
    for delay in (0, 1):
        local.hub.publish(bundle(fetch={"delay": delay}))
    local.hub.rollback("shop")
    assert attention(local) == []
    local.hub.publish(bundle(fetch={"delay": 1}, description="touched"))
    assert "has undone the rollback in version 3" in attention(local)[0]
    local.clock.now += ROLLBACK_SHOWN
    assert attention(local) == []


def test_a_run_says_which_task_it_waits_behind(driver):
    driver.start("slow", fetch={"delay": 30})
    driver.lease()
    driver.start()
    status = driver.hub.status("shop")
    assert status.waiting.startswith("It shares the host shop.test with slow.")
    assert status.attention == []
    driver.hub.control("slow", "stop")
    assert driver.hub.status("shop").waiting is None


def test_a_pause_counts_as_no_part_of_a_run(driver):
    run = driver.start()
    driver.hub.control("shop", "pause")
    driver.clock.now += 500
    driver.hub.control("shop", "resume")
    assert driver.work(run, shop(1)).gap == 500


def test_tasks_are_listed_by_tag_and_by_need(driver):
    driver.crawl(DOWN, tags=["News", 2024], description="The daily paper")
    driver.hub.publish(bundle("other", tags="books"))
    [status] = driver.hub.tasks("news,sport")
    assert (status.tags, status.description) == (["News", "2024"], "The daily paper")
    assert [one.task for one in driver.hub.tasks("books,news")] == ["other", "shop"]
    assert [one.task for one in driver.hub.tasks(attention=True)] == ["shop"]


def test_a_re_extraction_counts_no_url_twice_and_clears_the_pages_that_it_mends(driver):
    page = Snapshot(zlib.compress(b"<h1>x</h1>"), "text/html")
    driver.crawl(shop(3) | {"/p0": answer("failed", 200, snapshot=page)})
    assert attention(driver)
    [stored] = driver.hub.stored("shop")
    mended = ReextractedPage(stored.id, stored.fetched, 1, items=[("p0", {"name": "p0"})])
    driver.hub.reextract("shop", [mended])
    counts = driver.hub.status("shop").urls
    assert (counts["done"], counts["failed"], attention(driver)) == (4, 0, [])


def test_one_failed_list_that_cuts_off_most_items_needs_attention(driver):
    site = shop(40)
    links = site["/"].links
    site |= {"/": done(*links[:15], link("/2", "list")), "/2": done(*links[15:])}
    driver.crawl(site)
    driver.crawl(site | {"/2": answer("failed", 500)})
    assert attention(driver)[0].startswith("Run 2 could not read 25 of 40 items")
    driver.hub.retry("shop")
    driver.work(2, site)
    assert attention(driver) == []


def test_pages_that_are_not_due_hide_no_failure_of_the_new_ones(local):
    pages, old = with_page("item", revisit="never"), shop(400)
    local.crawl(old, pages=pages)
    new = {f"/new{n}": answer("failed", 500) for n in range(3)}
    local.crawl(new | {"/": done(*old["/"].links, *new)}, pages=pages)
    assert attention(local) == ["3 of 404 URLs failed (most often: HTTP 500)."]


def test_counts_cover_the_urls_below_a_quiet_watched_page(driver):
    rule = {"start": [f"{SITE}/", f"{SITE}/b"], "pages": with_page("list", watch="ul")}
    site = shop(20, failing=5) | {"/b": done("/x", watched="1"), "/x": product("x", price=1)}
    site["/"].watched = "1"
    driver.crawl(site, **rule)
    news = {"/b": done("/x", "/y", watched="2"), "/y": product("y", price=1)}
    driver.crawl(site | news | {"/": answer("quiet")}, **rule)
    counts = driver.hub.status("shop").urls
    assert (counts["done"], counts["failed"]) == (19, 5)
    assert attention(driver) == ["5 of 24 URLs failed."]


@pytest.mark.parametrize(
    ("edit", "site", "alarm"),
    [
        (
            {"item": {"fields": {"name": "h1", "price": ".prise"}}},
            shop(4, price=None),
            "item.price",
        ),
        ({"list": {"follow": {"css": "a.pp", "to": "item"}}}, {"/": done()}, "list:links:item"),
    ],
)
def test_a_mistyped_selector_raises_an_alarm_however_small_the_task(local, edit, site, alarm):
    pages = with_page("item", fields={"name": "h1", "price": ".price"})
    local.crawl(shop(4), pages=pages)
    assert [one.name for one in local.crawl(site, pages=pages | edit).alarms] == [alarm]
    assert [item.data["price"] for item in local.hub.items("shop")] == [1] * 4


def test_failed_downloads_need_attention(local):
    site = shop(5)
    for number in range(3):
        site[f"/p{number}"].notes = {f"photo: {DOWNLOAD_FAILED}, HTTP 500": 1}
    local.crawl(site)
    assert attention(local) == ["Run 1 failed to download 3 files."]


def follow_calendar(driver, months, with_items=False):
    for _ in range(months):
        [lease] = driver.lease()
        month = link(f"/month/{len(driver.leases)}", "list", deeper=False)
        driver.report((lease, done(month, items=[{"name": lease.link.url}] * with_items)))


@pytest.fixture
def short_chains(monkeypatch):
    monkeypatch.setattr(judge, "LONG_CHAIN", 20)
    monkeypatch.setattr(judge, "BARREN_CHAIN", 5)


def test_a_calendar_that_never_ends_asks_for_attention_until_it_has_a_limit(driver, short_chains):
    driver.start()
    follow_calendar(driver, 3, with_items=True)
    follow_calendar(driver, 4)
    assert attention(driver) == []
    follow_calendar(driver, 1)
    assert attention(driver) == [
        "Run 1 has followed a chain of 8 new pages, the last 5 without an item, and may never end. "
        "If that is meant, set `scope.max_pages`. If not, stop it and narrow its links."
    ]
    driver.hub.publish(bundle(scope={"max_pages": 1000}))
    assert attention(driver) == []


def test_so_does_a_long_one_with_items_unless_its_pages_are_known(local, short_chains):
    run = local.start()
    follow_calendar(local, 19, with_items=True)
    assert attention(local) == []
    follow_calendar(local, 1, with_items=True)
    assert attention(local)[0].startswith("Run 1 has followed a chain of 20 new pages, and may")
    local.hub.control("shop", "stop")
    local.leases = []
    assert local.hub.start("shop") > run
    follow_calendar(local, 30, with_items=True)
    assert attention(local) == []
