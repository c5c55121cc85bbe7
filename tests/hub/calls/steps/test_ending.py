"""A run ends in batches, and is running to every reader until the last."""

import pytest

from crawlerhub.hub.calls import schedules
from crawlerhub.hub.services.start_batches import NextBatch
from crawlerhub.hub.state.work import RunEnding
from crawlerhub.hub.url_library.refusals import GAVE_UP
from tests.hub.driver import SITE, answer, bundle, done, link, path_of, product, shop, with_page
from tests.hub.url_library.test_refusals import REFUSED


def fetch_all(driver, site, **rule):
    """Start a run and report all its pages, which leaves it ending."""
    driver.clock.now += 1
    run = driver.start(**rule)
    while leases := driver.lease():
        driver.report(*((x, site.get(path_of(x.link.url), answer("failed", 404))) for x in leases))
    return run


@pytest.fixture
def crawl(local, local_hub, stepper):
    def crawl(site, **rule):
        local_hub.finisher.finish(run := fetch_all(local, site, **rule))
        return local_hub.run(run)

    return crawl


def complete(hub):
    return hub.context.database.read(lambda tx: tx.value("SELECT complete FROM datasets"))


def test_a_half_done_removal_is_no_finished_run(local, local_hub, stepper, crawl):
    first = crawl(shop(35))
    run, sizes = fetch_all(local, shop(20)), []
    for _ in stepper.batches(run):
        seen = local_hub.run(run)
        assert (seen.state, seen.ended, complete(local_hub)) == ("running", None, first.id)
        assert local.ask(run=run).state == "running"
        assert seen.items == len(local.names())
        sizes.append(seen.items)
    assert len(set(sizes)) >= 5
    ended = local_hub.run(run)
    assert (ended.state, ended.items, complete(local_hub)) == ("finished", 20, run)
    assert local.changes(ended) == sorted(("removed", f"p{n}") for n in range(20, 35))


def test_no_item_goes_before_the_mass_removal_is_judged_and_accept_resumes(
    local, local_hub, stepper, crawl
):
    crawl(shop(35))
    run = fetch_all(local, shop(5))
    for _ in stepper.batches(run):
        assert len(local.names()) == 35
    held = local_hub.run(run)
    assert held.alarms
    stepper.killed(local_hub.accept, "shop")
    for _ in stepper.batches(run):
        assert local_hub.run(run).state == "running"
    accepted = local_hub.run(run)
    assert (accepted.state, accepted.ended, accepted.items) == ("finished", held.ended, 5)


def test_accept_answers_with_all_its_changes(driver, hub, crawl):
    crawl(shop(35))
    crawl(shop(5))
    assert hub.accept("shop").changes == {"removed": 30}


def test_items_below_a_failed_page_stay(local, local_hub, stepper, crawl):
    lists = [link(f"/l{n}", "list") for n in range(4)]
    site = {"/": done(*lists)} | {f"/{n}{m}": product(f"{n}{m}") for n in range(4) for m in "abcd"}
    site |= {f"/l{n}": done(*(f"/{n}{m}" for m in "abcd")) for n in range(4)}
    crawl(site)
    broken = site | {"/l0": answer("failed", 500), "/l1": answer("failed", 500), "/l2": done()}
    list(stepper.batches(fetch_all(local, broken)))
    assert local.names() == [f"{n}{m}" for n in (0, 1, 3) for m in "abcd"]


def test_expect_counts_every_batch_once(local, local_hub, stepper):
    site = shop(10) | {f"/p{n}": product(f"p{n}", price=None) for n in (1, 8)}
    pages = with_page("item", fields={"name": "h1", "price": "b"})
    run = fetch_all(local, site, pages=pages, expect={"min_items": 11, "fill": {"price": 0.9}})
    list(stepper.batches(run))
    assert local_hub.run(run).reason == (
        "10 items, expected at least 11; price is filled in 80.0% of items, expected 90%"
    )


def test_an_added_url_waits_for_the_end_and_a_start_resumes_it(local, local_hub, crawl):
    crawl(shop(20))
    run = fetch_all(local, shop(15))
    assert local_hub.add("shop", [link("/x")], start=False).new == 1
    assert (local_hub.run(run).state, len(local.names())) == ("finished", 15)
    run = fetch_all(local, shop(12))
    assert local_hub.start("shop") == run
    assert (local_hub.run(run).state, len(local.names())) == ("finished", 12)


def test_a_start_after_a_stop_that_was_killed_makes_a_new_run(local, local_hub, stepper):
    run = local.start(start=f"{SITE}/{{1..20}}")
    stepper.killed(local_hub.control, "shop", "stop")
    assert local_hub.start("shop") > run
    assert local_hub.run(run).state == "stopped"


def test_removing_the_last_url_ends_the_run(local, local_hub, crawl):
    crawl(shop(20))
    run, site = local.start(), shop(16)
    for _ in range(16):
        [lease] = local.lease(limit=1)
        local.report((lease, site[path_of(lease.link.url)]))
    [last] = local_hub.urls("shop", state="pending")
    assert local_hub.remove("shop", [last.url]) == 1
    assert (local_hub.run(run).state, len(local.names())) == ("finished", 15)


def test_schedules_and_start_urls_from_redis_wait_without_blocking(local, local_hub, clock, crawl):
    crawl(shop(20), schedule="every 1h")
    run = fetch_all(local, shop(15), schedule="every 1h")
    clock.now += 3601
    schedules.work(local_hub.context)
    with pytest.raises(RunEnding):
        NextBatch(local_hub, "shop", None, start=True).store("batch", [link("/x")])
    assert local_hub.status("shop").run.id == run
    local_hub.finisher.finish(run)
    clock.now += 1
    schedules.work(local_hub.context)
    assert local_hub.status("shop").run.id > run


def test_a_run_ends_under_the_rules_that_it_had(local, local_hub, stepper, crawl):
    crawl(shop(20))
    run = fetch_all(local, shop(15))
    local_hub.publish(bundle(start=f"{SITE}/other", expect={"min_items": 100}))
    list(stepper.batches(run))
    assert (local_hub.run(run).state, len(local.names())) == ("finished", 15)


def test_a_stop_recalls_the_leases_at_once_and_empties_the_queue(local, local_hub, stepper):
    run = local.start()
    local.report((local.lease()[0], shop(20)["/"]))
    leases = local.lease(limit=2)
    stepper.killed(local_hub.control, "shop", "stop")
    grant = local.ask()
    assert (sorted(grant.recalled), grant.leases) == (sorted(x.token for x in leases), [])
    list(stepper.batches(run))
    assert (local_hub.run(run).state, local_hub.run(run).urls["pending"]) == ("stopped", 20)
    assert local_hub.context.database.read(lambda tx: tx.column("SELECT url FROM queue")) == []


def test_max_pages_skips_every_pending_url(crawl, local):
    run = crawl(shop(20), scope={"max_pages": 2})
    assert (run.state, run.urls["pending"], run.stats.skipped) == (
        *("finished", 0),
        {"max_pages reached": 19},
    )
    assert len(local.urls(state="skipped")) == 19


def test_a_host_is_given_up_and_retried_in_batches(local, local_hub, stepper, clock):
    run = local.start()
    local.report((local.lease()[0], shop(20)["/"]))
    while not local_hub.run(run).urls["failed"]:
        local.report(*((lease, REFUSED) for lease in local.lease(limit=1)))
        clock.now += 200
    assert local_hub.run(run).urls["failed"] < 20
    list(stepper.batches(run))
    assert (local_hub.run(run).stats.failed, local_hub.run(run).state) == ({GAVE_UP: 20}, "failed")
    assert local_hub.retry("shop") == local_hub.run(run).urls["pending"] == 20


def test_a_task_can_be_deleted_while_it_ends(local, local_hub, crawl):
    for _ in range(4):
        crawl(shop(8))
    run = fetch_all(local, shop(6))
    local_hub.delete("shop")
    local_hub.finisher.finish(run)
    assert local_hub.context.database.read(lambda tx: tx.column("SELECT run FROM ticks")) == []
    assert local_hub.tasks() == []
