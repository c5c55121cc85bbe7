"""A run's start URLs are queued in batches, by whichever process is there."""

import time

from crawlerhub import plugins
from crawlerhub.hub.calls import schedules
from crawlerhub.hub.services.runner import Services
from crawlerhub.rules import Link, Rule
from tests.hub.driver import SITE, bundle, done, link, product

MANY = {"start": {"url": f"{SITE}/p{{1..20}}", "to": "item"}}
SHOP = {f"/p{n}": product(f"p{n}") for n in range(1, 21)}


def test_start_answers_once_every_url_is_queued(driver, hub):
    run = driver.start(**MANY)
    assert hub.run(run).urls["pending"] == 20
    assert driver.work(run, SHOP).items == 20


def test_nothing_is_leased_or_finished_until_the_last_process_has_seeded_it(
    local, local_hub, stepper, monkeypatch
):
    hooked = [f"http://other.test/{n}" for n in range(7)]
    calls = []
    seeds = plugins.Plugin(lambda _: calls.append(1) or hooked)
    monkeypatch.setitem(plugins.registry, ("hook", "seeds"), seeds)
    local_hub.publish(bundle(hooks={"start": "seeds"}, **MANY))
    added = [f"/a{n}" for n in range(7)]
    local_hub.add("shop", [link(path) for path in added], start=False)
    stepper.killed(local_hub.start, "shop")
    sizes = []
    for _ in stepper.batches(1):
        grant = local.ask(run=1)
        assert (grant.state, grant.leases, local_hub.start("shop")) == ("running", [], 1)
        sizes.append(local_hub.run(1).urls["pending"])
    assert len(set(sizes)) > 8
    while leases := local.lease():
        local.report(*((lease, done()) for lease in leases))
    local_hub.finisher.finish(1)
    assert (local_hub.run(1).state, local_hub.run(1).urls["done"]) == ("finished", 34)
    assert (sorted(local.fetched), calls) == (sorted([*added, *SHOP, *hooked]), [1])


def test_other_tasks_are_crawled_meanwhile(local, local_hub, stepper):
    stepper.killed(lambda: local.start(**MANY))
    assert local.crawl({"/": product("a")}, task="other").state == "finished"
    assert local_hub.run(1).urls["pending"] == 3


def test_a_worker_takes_up_what_a_killed_start_has_left(local, local_hub, stepper, monkeypatch):
    stepper.killed(lambda: local.start(**MANY))
    monkeypatch.delattr(local_hub.finisher, "look")
    assert len(local.lease(wait=20)) > 0
    assert local_hub.run(1).urls["pending"] + local_hub.run(1).urls["leased"] == 20


def test_a_serving_hub_seeds_a_scheduled_run(local_hub, tmp_path):
    local_hub.publish(bundle(schedule="every 1h", **MANY))
    assert schedules.work(local_hub.context)[0] == 1
    assert local_hub.run(1).urls["pending"] == 3
    deadline = time.monotonic() + 60
    with Services(local_hub, tmp_path):
        while local_hub.run(1).urls["pending"] < 20 and time.monotonic() < deadline:
            time.sleep(0.01)
    assert local_hub.run(1).urls["pending"] == 20


def test_urls_added_or_removed_meanwhile_count_once(local, local_hub, stepper):
    local_hub.publish(bundle(start=None))
    local_hub.add("shop", [link(f"/p{n}") for n in range(1, 11)], start=False)
    stepper.killed(local_hub.start, "shop")
    local_hub.add("shop", [link("/p9"), link("/p11")], start=False)
    local_hub.remove("shop", [f"{SITE}/p10"])
    list(stepper.batches(1))
    assert local.work(1, SHOP).urls["done"] == 10
    assert sorted(local.fetched) == sorted(f"/p{n}" for n in (*range(1, 10), 11))


def test_an_edit_meanwhile_is_seeded_from_its_first_url(local, local_hub, stepper):
    stepper.killed(lambda: local.start(**MANY))
    local_hub.publish(bundle(start={"url": f"{SITE}/q{{1..8}}", "to": "item"}))
    list(stepper.batches(1))
    assert set(local.urls()) == {"/p1", "/p2", "/p3", *(f"/q{n}" for n in range(1, 9))}


def test_a_run_does_not_end_while_an_edit_is_being_seeded(local, local_hub, stepper):
    run = local.start()
    local_hub.publish(bundle(**MANY))
    for _ in stepper.batches(run):
        local.report(*((lease, done()) for lease in local.lease()))
        assert local_hub.run(run).state == "running"
    assert local.work(run, SHOP).urls["done"] == 21


def test_stop_ends_the_seeding(local, local_hub, stepper):
    stepper.killed(lambda: local.start(**MANY))
    assert local_hub.control("shop", "stop").state == "stopped"
    assert (len(local.urls()), local.lease()) == (3, [])
    assert local.work(local_hub.start("shop"), SHOP).items == 20


def test_a_late_entry_that_gives_no_url_fails_the_run_and_removes_nothing(
    local, local_hub, stepper, monkeypatch
):
    local.work(local.start(**MANY), SHOP)

    def broken(_):
        yield from (Link(f"{SITE}/p{n}", "item") for n in range(1, 16))
        raise ValueError("no such port")

    monkeypatch.setattr(Rule, "start_links", broken)
    run = local_hub.run(local_hub.start("shop"))
    assert run.state == "failed" and "a start entry gives no URL: no such port" in run.reason
    assert "no such port" in local_hub.status("shop").attention[0]
    local_hub.retry("shop", [f"{SITE}/p{n}" for n in range(1, 16)])
    retried = local_hub.status("shop").run.id
    local.report(*((x, SHOP[x.link.url.removeprefix(SITE)]) for x in local.lease()))
    local_hub.finisher.finish(retried)
    assert local_hub.run(retried).partial and len(local.names()) == 20


def test_seeding_that_nobody_has_in_hand_asks_for_attention(local, local_hub, stepper, clock):
    stepper.killed(lambda: local.start(**MANY))
    steps = stepper.batches(1)
    next(steps), next(steps)
    assert local_hub.status("shop").attention == []
    clock.now += 70
    [sentence] = local_hub.status("shop").attention
    assert sentence.startswith("Run 1 has stood still while queueing its start URLs.")


def test_a_start_url_that_is_yet_to_be_queued_can_be_removed(local, local_hub, stepper):
    stepper.killed(lambda: local.start(**MANY))
    assert local_hub.remove("shop", [f"{SITE}/p20"]) == 1
    assert local_hub.run(1).urls["pending"] == 19
