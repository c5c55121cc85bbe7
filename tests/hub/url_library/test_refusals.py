"""Hosts that refuse us: their rests, the probes after them, and giving up."""

from dataclasses import replace
from itertools import pairwise

from crawlerhub.hub.url_library.refusals import MOST_RESTS, RESTED
from crawlerhub.protocol.messages import Report
from crawlerhub.rules import host_of
from crawlerhub.text import summarise
from tests.hub.driver import SITE, answer, done, link, path_of, product

HOST = host_of(SITE)
REFUSED = Report("", "deferred", "the host refuses us: HTTP 403", 403, refused_by=HOST)
PRODUCTS = {f"/{name}": product(name) for name in "abcdefgh"}
SHOP = PRODUCTS | {"/": done(*PRODUCTS)}


def begin(driver, **rule):
    """Start a run, and give it with the leases for its products."""
    run = driver.start(**rule)
    driver.report((driver.lease()[0], SHOP["/"]))
    return run, driver.lease()


def test_a_refusal_rests_the_host_for_all_and_then_one_page_probes_it(driver, clock):
    run, (first, second, third, *others) = begin(driver)
    assert first.answered == link("/", "list")
    driver.report((first, REFUSED))
    grant = driver.ask()
    assert (grant.resting, len(grant.recalled)) == ({HOST: 3}, 7)
    # Requests that were under way neither lengthen the rest nor end it.
    driver.report((second, REFUSED))
    driver.report((third, product("c")))
    clock.now += 2.9
    assert not driver.lease("b")
    clock.now += 0.2
    assert not driver.lease("b")
    driver.held["a"].clear()
    [probe] = driver.lease()
    assert (probe.link, probe.slots, probe.attempts) == (others[0].link, 1, 0)
    assert probe.probe and not first.probe
    assert not driver.lease() and not driver.lease("b")
    driver.report((probe, SHOP[path_of(probe.link.url)]))
    ended = driver.work(run, SHOP)
    assert (ended.state, ended.items, ended.stats.notes) == ("finished", 8, {RESTED: 1})
    assert {url.attempts for url in driver.urls().values()} == {1}
    assert f"1 x {RESTED}, e.g. {SITE}/a" in summarise(ended)


def test_the_403s_that_failed_around_a_refusal_are_fetched_again(local):
    run, leases = begin(local)
    forbidden = answer("failed", 403)
    for pair in zip(leases, [forbidden, REFUSED, forbidden], strict=False):
        local.report(pair)
    local.held["a"].clear()
    assert local.work(run, SHOP).urls["done"] == 9


def pauses(driver, clock, answers, **rule):
    """The whole seconds between the probes that get these answers."""
    _, leases = begin(driver, **rule)
    times = []
    for one in answers:
        for _ in range(200):
            if leases:
                break
            clock.now += 1
            leases = driver.lease(limit=1)
        times.append(clock.now)
        driver.report((leases[0], one))
        driver.held["a"].clear()
        leases = []
    return [later - earlier for earlier, later in pairwise(times)]


def test_rests_grow_until_the_host_answers_and_honour_retry_after(local, clock):
    answers = [*[REFUSED] * 3, product("x"), REFUSED, replace(REFUSED, rest=50), REFUSED]
    assert pauses(local, clock, answers) == [3, 6, 12, 1, 3, 50]


def test_a_rule_may_name_the_pause(local, clock):
    fetch = {"delay": 0, "blocked": {"status": 403, "pause": 20}}
    assert pauses(local, clock, [REFUSED] * 3, fetch=fetch) == [20, 20]


def test_a_host_that_never_relents_fails_the_run_and_loses_nothing(local, local_hub):
    other = "http://other.test/"
    rule, site = {"start": [f"{SITE}/", other]}, SHOP | {other: done()}
    local.crawl(site, **rule)
    run = local.crawl(site | dict.fromkeys(PRODUCTS, REFUSED), **rule)
    assert (run.state, run.items, run.urls["done"], run.alarms) == ("failed", 8, 2, [])
    assert run.reason.startswith(f"the host kept refusing us: {HOST}, after {MOST_RESTS} rests")
    assert run.ended - run.started < 240
    assert local.urls()["/a"].attempts == 0

    assert local_hub.retry("shop") == 8
    run = local.work(run.id, site)
    assert (run.state, run.stats.changes) == ("finished", {})


def test_a_page_rests_with_the_other_host_that_it_needs(local):
    _, leases = begin(local)
    local.report((leases[0], replace(REFUSED, refused_by="api.test")))
    assert local.ask().resting == {HOST: 3, "api.test": 3}
