import itertools
from datetime import date

import pytest

from crawlerhub import plugins
from crawlerhub.errors import UsageError
from crawlerhub.hub.calls import schedules, start_hook
from crawlerhub.rules import Link
from tests.hub.driver import SITE, bundle, done, link

HOOKED = {"hooks": {"start": "seeds"}}


@pytest.fixture
def register(monkeypatch):
    def register(function):
        monkeypatch.setitem(plugins.registry, ("hook", "seeds"), plugins.Plugin(function))

    return register


def test_it_is_called_once_a_run_and_its_hosts_are_start_hosts(driver, hub, register):
    calls = []

    def seeds(params):
        calls.append(params)
        yield f"http://other.test/{params['day']}"

    register(seeds)
    hub.publish(bundle(params={"day": "${today}", "size": 1}, **HOOKED))
    run = hub.start("shop", {"size": "2"})
    assert (hub.start("shop", {"size": "2"}), hub.job(run).public) == (run, True)
    driver.work(run, {"http://other.test/2027-01-15": done("http://other.test/a")})
    assert sorted(driver.fetched) == ["/", "http://other.test/2027-01-15", "http://other.test/a"]
    assert calls == [{"day": "2027-01-15", "size": 2}]


def test_a_private_address_lifts_the_guard_as_an_added_one_does(local, local_hub, register):
    register(lambda _: ["http://127.0.0.1:8765/"])
    assert not local_hub.job(local.start(**HOOKED)).public


def test_what_it_yields_is_data(local, register):
    odd = "${secret.KEY} $${task} ${1 + 1} {1..3}"
    entries = [
        {"url": SITE + "/{1..3}?${task}", "carry": {"odd": odd, "day": date(2027, 1, 2)}},
        {"url": SITE + "/${n}", "to": "item", "for": {"n": [odd[:13]]}, "body": {"q": odd}},
        {"url": SITE + "/form", "form": {odd: odd}},
        {"sitemap": SITE + "/map", "only": "stores"},
    ]
    register(lambda _: entries)
    local.start(start=None, **HOOKED)
    first, second, third, fourth = (lease.link for lease in local.lease())
    assert first.url.replace("%7B", "{").replace("%7D", "}") == entries[0]["url"]
    assert first[1:] == ("list", {"odd": odd, "day": "2027-01-02"}, 0, True, None)
    assert "secret.KEY" in second.url
    assert second.extra == {"method": "POST", "body": {"q": odd}}
    assert third == link("/form", "list", extra={"method": "POST", "form": [[odd, odd]]})
    assert fourth == Link(SITE + "/map", "", extra={"sitemap": True, "only": "stores"})


@pytest.mark.parametrize(
    ("seeds", "problem"),
    [
        (lambda _: 1 / 0, "it raised ZeroDivisionError"),
        (lambda _: [SITE, 7], "entry 2, 7: yield a URL"),
        (lambda _: ["mailto:a@shop.test"], "entry 1, 'mailto"),
        (lambda _: {"ulr": SITE}, "Did you mean `url`"),
        (lambda _: {"file": "urls.txt"}, "no `file`"),
        (lambda _: {"url": SITE, "to": "iten"}, "no page type `iten`"),
        (lambda _: {"url": SITE, "carry": {"a": object()}}, "no form in JSON"),
        (lambda _: itertools.repeat(SITE), "at most 50 URLs"),
        (None, "There is no hook named 'seeds'"),
    ],
)
def test_a_fault_says_why_and_starts_no_run(local, register, monkeypatch, seeds, problem):
    monkeypatch.setattr(start_hook, "MOST_LINKS", 50)
    if seeds:
        register(seeds)
    with pytest.raises(UsageError, match=f"start hook `seeds`: .*{problem}"):
        local.start(**HOOKED)
    assert local.hub.runs("shop") == []


def test_a_schedule_calls_it_with_no_lock_held_and_keeps_its_clock(local_hub, clock, register):
    def seeds(_):
        local_hub.add("shop", [link("/added")], {}, start=False)
        clock.now += 100
        return SITE + "/hooked"

    register(seeds)
    began = clock.now
    local_hub.publish(bundle(schedule="every 1h", **HOOKED))
    schedules.work(local_hub.context)
    [run] = local_hub.runs("shop")
    assert (run.started, run.urls["pending"]) == (began, 3)
