"""scrapy-redis: offers, start URLs and items, on a real Redis."""

import json
from contextlib import closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.errors import UnavailableError
from crawlerhub.protocol.calls import all_items
from crawlerhub.protocol.messages import Ask, WorkerId
from crawlerhub.relay.claims import Claims
from crawlerhub.relay.connection import OFFERING
from crawlerhub.relay.publisher import OfferPublisher
from crawlerhub.relay.start_urls import StartUrlReader, link_of
from crawlerhub.rules import Link
from tests.cluster.servers import ended
from tests.crawl.helpers import rule, shop, titles
from tests.hub.driver import SITE, bundle
from tests.programs import wait_for

ASK = Ask(WorkerId("a", "elsewhere", 1), 10)
START_URLS, QUEUE = "crawlerhub:shop:start_urls", "crawlerhub:shop:requests"


@pytest.fixture
def hub(database_url):
    with closing(open_local_hub(Config(db=database_url))) as hub:
        hub.publish(bundle())
        yield hub


def test_an_offer_is_json_and_is_made_again_until_it_is_claimed(hub, redis):
    run = hub.start("shop", {})
    with (
        closing(OfferPublisher(hub, redis.url, StartUrlReader(hub))),
        closing(Claims(hub, redis.url)) as claims,
    ):
        [(offer, _)] = wait_for(lambda: redis.client.zpopmin(QUEUE))
        assert json.loads(offer)["url"] == f"{SITE}/"
        redis.client.flushall()
        wait_for(lambda: redis.client.zcard(QUEUE) and redis.client.exists(OFFERING))
        assert [lease.run for lease in claims.lease(ASK).leases] == [run]
        hub.control("shop", "stop")
        wait_for(lambda: not redis.client.exists(QUEUE))


def test_a_worker_leases_only_where_it_has_an_offer(hub, redis):
    hub.publish(bundle(start=["http://one.test/", "http://two.test/"]))
    run = hub.start("shop", {})
    redis.client.set(OFFERING, json.dumps({"shop": [run]}))
    with closing(Claims(hub, redis.url)) as claims:
        redis.client.zadd(QUEUE, {b"\x80\x04junk": 0, '{"meta": 1}': 0})
        assert claims.lease(ASK).leases == []
        redis.client.zadd(QUEUE, {json.dumps({"meta": {"run": run, "host": "two.test:80"}}): 0})
        assert [lease.host for lease in claims.lease(ASK).leases] == ["two.test:80"]


@pytest.mark.parametrize("trouble", ["no hub makes offers", "Redis is down"])
def test_without_offers_a_worker_leases_directly(hub, redis, trouble):
    hub.start("shop", {})
    if trouble == "Redis is down":
        redis.kill()
    with closing(Claims(hub, redis.url)) as claims:
        assert len(claims.lease(ASK).leases) == 1


@pytest.mark.parametrize(
    ("message", "link"),
    [
        (" http://a.test/é\r\n", Link("http://a.test/%C3%A9", "")),
        ('{"url": "http://a.test/", "meta": {"n": 1}}', Link("http://a.test/", "", {"n": 1})),
        ('{"url": "http://a.test/?a=1", "q": "b c"}', Link("http://a.test/?a=1&q=b+c", "")),
        (
            '{"url": "http://a.test/", "method": "post", "n": [1, "x"]}',
            Link("http://a.test/", "", extra={"method": "POST", "form": [["n", "1"], ["n", "x"]]}),
        ),
    ],
)
def test_a_message_has_the_format_of_scrapy_redis(message, link):
    assert link_of(message.encode()) == link


def test_malformed_messages_are_set_aside_and_the_rest_of_their_batch_is_added(hub, redis):
    hub.publish(bundle(scope={"hosts": ["shop.test"]}))
    bad = {
        '{"url": ': "neither a URL nor JSON",
        "[1]": "no `url`",
        "shop.test/1": "no http://",
        "ftp://shop.test/": "not an http(s) URL",
        "http://other.test/": "not in scope.hosts",
        f'{{"url": "{SITE}", "method": "GET /"}}': "no HTTP method",
        f'{{"url": "{SITE}", "meta": 1}}': "`meta` is no object",
        f'{{"url": "{SITE}", "meta": {{"a": {"[" * 300}{"]" * 300}}}}}': "`meta` is no object",
    }
    redis.client.lpush(START_URLS, f"{SITE}/1", *bad, b"\xff", f"{SITE}/2")
    StartUrlReader(hub).drain(redis.url)
    assert [url.url for url in hub.urls("shop")] == [f"{SITE}/1", f"{SITE}/2"]
    aside = map(json.loads, redis.client.lrange("crawlerhub:shop:rejected", 0, -1))
    reasons = {one["message"]: one["reason"] for one in aside}
    assert "UTF-8" in reasons.pop("\\xff")
    assert {message: cause for message, cause in bad.items() if cause in reasons[message]} == bad
    assert redis.client.keys() == [b"crawlerhub:shop:rejected"]


def test_messages_outlive_a_hub_that_stops_before_storing_them(hub, redis, monkeypatch):
    def die(*_):
        raise UnavailableError("gone")

    redis.client.lpush(START_URLS, *(f"{SITE}/{number}" for number in range(1200)))
    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(hub, "add", die)
        StartUrlReader(hub).drain(redis.url)
    StartUrlReader(hub).drain(redis.url)
    assert hub.status("shop").urls["pending"] == 1200


def test_a_start_url_key_that_is_no_list_stops_no_other(hub, redis, caplog):
    hub.publish(bundle("other"))
    redis.client.sadd("crawlerhub:other:start_urls", SITE)
    redis.client.lpush(START_URLS, SITE)
    StartUrlReader(hub).drain(redis.url)
    assert len(hub.urls("shop")) == 1
    assert caplog.messages == ["crawlerhub:other:start_urls must be a list: use LPUSH"]


def test_a_url_pushed_for_an_idle_task_comes_out_as_an_item(project, served, site, redis):
    shop(site, 3)
    project.rule("shop", rule(site.url))
    hub = served.start(workers=1, REDIS_URL=redis.url)
    redis.client.lpush(START_URLS, json.dumps({"url": f"{site.url}/p/1", "meta": {"job": 7}}))
    assert ended(hub, "shop").partial
    [item] = map(json.loads, redis.client.lrange("crawlerhub:shop:items", 0, -1))
    assert [item] == list(all_items(hub, "shop"))
    assert (item["job"], item["title"]) == (7, "1")


def test_a_crawl_with_its_own_hub_uses_start_urls_offers_and_items(project, site, redis):
    expected = shop(site, 40)
    project.rule("shop", {key: value for key, value in rule().items() if key != "start"})
    project.settings("ITEM_PIPELINES = {'scrapy_redis.pipelines.RedisPipeline': 400}")
    redis.client.lpush(START_URLS, site.url)
    env = {"REDIS_URL": redis.url, "CRAWLERHUB_REDIS_ITEMS": "30"}
    assert "Warning" not in project.crawl("shop", env=env).err
    assert titles(project.items("shop")) == expected
    assert redis.client.llen("crawlerhub:shop:items") == 30
    assert all(name.startswith(b"crawlerhub:") for name in redis.client.keys())  # noqa: SIM118
    assert {"cmdstat_zadd", "cmdstat_zpopmin"} <= redis.client.info("commandstats").keys()
