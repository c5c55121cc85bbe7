from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.errors import UsageError
from crawlerhub.hub.calls import schedules
from crawlerhub.hub.services.rule_folder import RuleFolderImporter
from crawlerhub.rules import RuleFolder
from tests.hub.driver import SITE, answer, bundle, done, link, path_of, product, with_page

SHOP = {"/": done("/a"), "/a": product("a")}
WATCHED = with_page("list", watch="ul")


def tick(driver, after=0.0):
    """Move the clock, let the schedules work, and give the task's runs, the oldest first."""
    driver.clock.now += after
    schedules.work(driver.hub.context)
    return driver.hub.runs("shop")[::-1]


def leased(driver):
    return {path_of(lease.link.url): lease for lease in driver.lease()}


def test_an_interval_starts_at_once_and_then_keeps_its_beat(local):
    local.hub.publish(bundle(schedule="every 10s"))
    began = local.clock.now
    [first] = tick(local)
    local.work(first.id, SHOP)
    assert len(tick(local, 9)) == 1
    assert len(tick(local, 3)) == 2
    assert local.hub.status("shop").next_run == began + 20


def test_a_cron_line_waits_for_its_time_in_the_rules_zone(local):
    local.hub.publish(bundle(schedule="30 6 * * *", timezone="Asia/Tokyo"))
    assert tick(local) == []
    due = local.hub.status("shop").next_run
    assert f"{datetime.fromtimestamp(due, ZoneInfo('Asia/Tokyo')):%H:%M}" == "06:30"
    assert tick(local, due - local.clock.now - 1) == []
    assert len(tick(local, 1)) == 1


def test_a_new_interval_counts_from_the_last_run(local):
    first = local.crawl(SHOP, schedule="every 1h")
    assert len(tick(local, 60)) == 1
    assert local.hub.status("shop").next_run == first.started + 3600


def test_ticks_during_a_run_start_no_other_then_or_afterwards(local):
    local.hub.publish(bundle(schedule="every 10s"))
    [run] = tick(local)
    assert len(tick(local, 10)) == len(tick(local, 10)) == 1
    local.work(run.id, SHOP)
    assert len(tick(local, 1)) == 1


def test_downtime_is_made_up_for_by_one_run(local):
    local.hub.publish(bundle(schedule="every 10s"))
    local.work(tick(local)[-1].id, SHOP)
    local.work(tick(local, 86_400)[-1].id, SHOP)
    assert len(tick(local, 1)) == 2


def test_two_hubs_make_one_run_of_a_tick(local, database_url):
    with closing(open_local_hub(Config(db=database_url))) as other, ThreadPoolExecutor(2) as pool:
        other.context.clock = local.clock
        local.hub.publish(bundle(schedule="every 10s"))
        for count in range(1, 6):
            list(pool.map(schedules.work, [local.hub.context, other.context]))
            local.work(local.hub.runs("shop")[0].id, SHOP)
            schedules.work(other.context)
            assert len(local.hub.runs("shop")) == count
            local.clock.now += 10


def test_only_an_edit_of_the_schedule_moves_the_next_run(local):
    local.hub.publish(bundle(schedule="every 1h"))
    [run] = tick(local)
    local.work(run.id, SHOP)
    for rule, wait in [
        ({"locale": "de", "schedule": "every 1h"}, 3600),
        ({"schedule": "every 2h"}, 7200),
    ]:
        local.hub.publish(bundle(**rule))
        tick(local, 5)
        assert local.hub.status("shop").next_run == run.started + wait
    local.hub.publish(bundle())
    assert len(tick(local, 86_400)) == 1
    assert local.hub.status("shop").next_run is None


def test_a_schedule_ends_with_its_rule_file_and_comes_back_with_it(local, tmp_path):
    file = tmp_path / "rules" / "shop.yaml"
    file.parent.mkdir()
    watch, text = (
        RuleFolderImporter(local.hub, RuleFolder(file.parent)),
        bundle(schedule="every 1s").files,
    )
    for exists, runs in [(True, 1), (False, 1), (True, 2)]:
        file.write_text(text["shop.yaml"]) if exists else file.unlink()
        watch.poll()
        watch.poll()
        local.work(tick(local, 10)[-1].id, SHOP)
        assert len(local.hub.runs("shop")) == runs


@pytest.mark.parametrize(("folder", "runs"), [("rules", 0), ("elsewhere", 1)])
def test_a_file_deleted_while_no_hub_serves_ends_its_schedule_in_its_own_folder(
    local, tmp_path, folder, runs
):
    for name in ("rules", "elsewhere"):
        (tmp_path / name).mkdir()
    file = tmp_path / "rules" / "shop.yaml"
    file.write_text(bundle(schedule="every 1s").files["shop.yaml"])
    RuleFolderImporter(local.hub, RuleFolder(file.parent)).poll()
    file.unlink()
    RuleFolderImporter(local.hub, RuleFolder(tmp_path / folder)).poll()
    assert len(tick(local, 10)) == runs


def test_the_schedule_drives_the_default_params_whatever_ran_last(local):
    local.hub.publish(bundle(schedule="every 10s", params={"city": "A"}))
    local.hub.start("shop", {"city": "B"})
    assert [run.params for run in tick(local)] == [{"city": "B"}, {}]


def test_pausing_an_idle_task_holds_its_schedule_until_it_is_resumed(local):
    local.hub.publish(bundle(schedule="every 10s"))
    local.work(tick(local)[-1].id, SHOP)
    assert local.hub.control("shop", "pause").state == "paused"
    assert [run.state for run in tick(local, 100)] == ["finished"]
    status = local.hub.status("shop")
    assert (status.schedule_paused, status.attention, local.lease()) == (True, [], [])
    # One run makes up for those that were missed.
    local.work(local.hub.control("shop", "resume").id, SHOP)
    assert len(tick(local, 1)) == 2
    assert len(tick(local, 10)) == 3


def test_a_short_pause_between_runs_makes_no_run(driver, local):
    driver.hub.publish(bundle(schedule="@yearly"))
    tick(local)
    due = driver.hub.status("shop").next_run
    assert driver.hub.control("shop", "pause").state == "paused"
    driver.hub.control("shop", "resume")
    status = driver.hub.status("shop")
    assert (tick(local), status.schedule_paused, status.next_run) == ([], False, due)


@pytest.mark.parametrize("begin", ["start", "add", "retry"])
def test_nothing_is_fetched_while_the_schedule_is_paused(local, begin):
    local.crawl({"/": done("/a")}, schedule="@yearly")
    local.hub.control("shop", "pause")
    extra = {"add": ([link("/a")], None, True)}.get(begin, ())
    getattr(local.hub, begin)("shop", *extra)
    assert (local.hub.status("shop").run.state, local.lease()) == ("paused", [])
    assert local.work(local.hub.control("shop", "resume").id, SHOP).items == 1
    assert not local.hub.status("shop").schedule_paused


def test_a_pause_outlasts_the_last_page_that_was_being_fetched(local):
    local.hub.publish(bundle(schedule="every 10s"))
    tick(local)
    [last] = local.lease()
    local.hub.control("shop", "pause")
    local.report((last, done()))
    assert [run.state for run in tick(local, 100)] == ["paused"]
    assert local.hub.control("shop", "resume").state == "finished"
    assert [run.state for run in tick(local, 10)] == ["finished", "running"]


def test_an_idle_task_without_a_schedule_has_nothing_to_pause(local):
    local.crawl(SHOP)
    with pytest.raises(UsageError, match="no unfinished run"):
        local.hub.control("shop", "pause")


def test_a_stopped_run_is_followed_by_a_whole_interval(local):
    local.hub.publish(bundle(schedule="every 10s"))
    tick(local)
    local.clock.now += 9
    local.hub.control("shop", "stop")
    assert len(tick(local, 9)) == 1
    assert len(tick(local, 1)) == 2


def test_a_tick_waits_for_the_end_of_a_partial_run(local):
    local.crawl(SHOP, schedule="every 1h")
    local.hub.add("shop", [done("/b").links[0]], start=True)
    partial = tick(local, 3600)[-1]
    assert partial.partial
    local.work(partial.id, {"/b": product("b")})
    assert [run.partial for run in tick(local, 1)] == [False, True, False]


def test_a_task_that_cannot_start_is_logged_once_and_holds_up_no_other(local, caplog):
    local.hub.publish(bundle("empty", schedule="every 1s", start=None))
    local.hub.publish(bundle(schedule="every 1s"))
    assert len(tick(local)) == len(tick(local, 1)) == 1
    assert caplog.text.count("cannot start empty: empty has no URL to start from") == 1


def test_a_tick_polls_a_watched_page_again_and_its_new_links_join_the_run(local):
    local.hub.publish(bundle(schedule="every 1s", pages=WATCHED, scope={"max_pages": 3}))
    [run] = tick(local)
    local.report((leased(local)["/"], done("/slow", watched="1")))
    slow = leased(local)["/slow"]
    for _ in range(3):
        tick(local, 1)
        poll = leased(local)["/"]
        assert poll.watched == "1"
        local.report((poll, answer("quiet")))
    tick(local, 1)
    local.report((leased(local)["/"], done("/slow", "/new", watched="2")))
    [new] = local.lease()
    local.report((new, product("new")))
    assert local.names() == ["new"]
    local.report((slow, product("slow")))
    run = local.hub.run(run.id)
    assert (run.state, run.urls["done"], run.stats.unchanged) == ("finished", 3, 0)


def test_a_page_that_changed_within_a_run_is_gone_through_again_by_the_next(local):
    local.hub.publish(bundle(schedule="every 1s", pages=WATCHED))
    tick(local)
    local.clock.now += 0.1
    local.report((leased(local)["/"], done("/a", "/b", watched="1")))
    below = leased(local)
    tick(local, 1)
    local.report((leased(local)["/"], done("/a", watched="2")))
    local.report((below["/a"], product("a")), (below["/b"], product("b")))
    run = local.work(tick(local, 1)[-1].id, {"/": done("/a", watched="2"), "/a": product("a")})
    assert local.leases[0].watched is None
    assert local.changes(run) == [("removed", "b")]


def test_polls_alone_do_not_keep_a_run_from_ending(local):
    local.hub.publish(bundle(schedule="every 1s", pages=WATCHED, start=[f"{SITE}/x", f"{SITE}/y"]))
    front = done(watched="1")
    local.work(tick(local)[-1].id, {"/x": front, "/y": front})
    run = tick(local, 1)[-1]
    first = leased(local)
    local.report((first["/x"], answer("quiet")))
    tick(local, 1)
    again = leased(local)["/x"]  # the slow /y delays no other page
    local.report((first["/y"], answer("quiet")))
    tick(local, 1)
    assert local.lease() == []
    local.report((again, answer("quiet")))
    assert local.hub.run(run.id).state == "finished"
    assert tick(local, 0.25)[-1].id > run.id


def test_only_resume_or_the_end_of_the_schedule_ends_its_pause(local):
    rule = {"schedule": "@yearly", "defaults": {"city": "A"}}
    local.crawl(SHOP, **rule)
    local.hub.control("shop", "pause")
    assert local.hub.control("shop", "stop").state == "paused"
    local.clock.now += 1
    local.hub.start("shop", {"city": "B"})
    assert local.hub.status("shop").schedule_paused
    local.hub.control("shop", "resume")
    assert not local.hub.status("shop").schedule_paused
    local.hub.control("shop", "pause", {})
    local.hub.publish(bundle(**rule | {"schedule": None}))
    tick(local)
    assert not local.hub.status("shop").schedule_paused
