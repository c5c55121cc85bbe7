"""A run's clock, and rules that depend on it."""

import pytest

from crawlerhub.errors import RuleError, UsageError
from crawlerhub.hub.calls import schedules
from crawlerhub.hub.services import retention
from crawlerhub.hub.state.rule_cache import RuleCache
from tests.hub.driver import SITE, answer, bundle, done, product

DAY = 86_400
SHOP = {"/": done("/a"), "/a": product("a")}
# The tests' clock starts on 2027-01-15.
DAILY = {"defaults": {"day": "${today}"}, "start": SITE + "/${day}"}
UNTIL = {"url": SITE + "/${day}", "for": {"day": "${[today] if today < '2027-01-17' else []}"}}


def test_last_run_is_when_the_last_complete_run_started(driver, hub, clock):
    first = driver.crawl(SHOP)
    failed = driver.crawl({})
    third = driver.crawl(SHOP | {"/a": answer("failed", 500)})
    clock.now += DAY
    hub.retry("shop")
    driver.work(third.id, SHOP)
    runs = [first, failed, third, driver.crawl(SHOP)]
    jobs = [hub.job(run.id) for run in runs]
    assert [job.started for job in jobs] == [run.started for run in runs]
    assert [job.last_run for job in jobs] == [None, first.started, first.started, third.started]


def test_last_run_outlasts_its_run(local, local_hub, clock):
    first = local.crawl({"/": done()})
    for _ in range(4):
        local.crawl({})
    clock.now += 40 * DAY
    retention.prune(local_hub.context, 1)
    assert first.id not in [run.id for run in local_hub.runs("shop")]
    assert local_hub.job(local.start()).last_run == first.started


def test_a_run_keeps_its_dates_past_midnight_and_the_next_has_its_own(local, local_hub, clock):
    run = local.start(**DAILY)
    clock.now += DAY
    local_hub.context.rules = RuleCache()
    local_hub.publish(bundle(**DAILY | {"start": [DAILY["start"], SITE + "/also/${day}"]}))
    local.work(run, {"/2027-01-15": done()})
    assert local.fetched == ["/2027-01-15", "/also/2027-01-15"]
    local.crawl({}, **DAILY)
    assert local.fetched == ["/2027-01-16"]
    assert len(local_hub.reader.datasets("shop")) == 1


def test_the_hint_to_another_dataset_names_no_moving_default(local, local_hub):
    rule = DAILY | {"defaults": DAILY["defaults"] | {"city": "Oslo"}}
    local.start(**rule)
    local.work(local.start(params={"city": "Rome"}, **rule), {})
    with pytest.raises(UsageError, match=r"crawlerhub stop shop -a city=Oslo$"):
        local_hub.control("shop", "stop")


def test_a_rule_that_no_longer_loads_says_when_and_harms_no_other_task(local, local_hub, clock):
    local.work(local.start(start=UNTIL, schedule="every 1h"), {})
    local_hub.publish(bundle("other", schedule="every 1h"))
    clock.now += 5 * DAY
    local_hub.context.rules = RuleCache()
    with pytest.raises(RuleError, match=r"shop\.yaml:1: .*`now` is 2027-01-20T.*`last_run` null"):
        local_hub.start("shop")
    schedules.work(local_hub.context)
    assert [lease.link.url for lease in local.lease()] == [f"{SITE}/"]
    retention.prune(local_hub.context, 1)
    assert local_hub.why("shop", f"{SITE}/2027-01-15").rows
