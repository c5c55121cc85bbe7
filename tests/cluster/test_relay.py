"""scrapy-redis: offers, start URLs and items, on a real Redis."""

import asyncio
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from scrapy import Spider
from scrapy.crawler import Crawler

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.errors import UnavailableError
from crawlerhub.protocol.calls import all_items
from crawlerhub.protocol.messages import Ask, WorkerId
from crawlerhub.relay import connection
from crawlerhub.relay.claims import Claims
from crawlerhub.relay.connection import OFFERING, Health, connect
from crawlerhub.relay.pipeline import RedisItemPipeline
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


def test_a_busy_worker_spares_redis_and_still_finds_a_new_host(hub, redis, monkeypatch):
    monkeypatch.setattr("crawlerhub.relay.claims.monotonic", lambda: now)
    start = [f"http://one.test/{number}" for number in range(9)] + ["http://two.test/"]
    hub.publish(bundle(start=start, fetch={"delay": 0, "concurrency": 9}))
    run, now, held = hub.start("shop", {}), 0.0, []

    def offer(host):
        redis.client.zadd(QUEUE, {json.dumps({"meta": {"run": run, "host": host}}): 0})

    def lease(limit):
        leases = claims.lease(Ask(ASK.worker, limit, held=held)).leases
        held.extend(one.token for one in leases)
        return {one.host for one in leases}

    redis.client.set(OFFERING, json.dumps({"shop": [run]}))
    with closing(Claims(hub, redis.url)) as claims:
        offer("one.test:80")
        assert lease(1) == lease(1) == {"one.test:80"}
        offer("two.test:80")
        assert lease(2) == {"one.test:80"}
        now = 0.2
        assert "two.test:80" in lease(4)


def test_items_that_come_together_are_in_redis_in_order_when_they_leave_the_pipeline(redis):
    crawler = Crawler(Spider, {"REDIS_URL": redis.url, "CRAWLERHUB_REDIS_ITEMS": 100})
    crawler.spider = SimpleNamespace(current_task=lambda: "shop")
    pipeline = RedisItemPipeline.from_crawler(crawler)

    async def pass_on(number):
        await pipeline.process_item({"number": number})
        return redis.client.llen("crawlerhub:shop:items")

    async def two_pages():
        return [await asyncio.gather(*map(pass_on, page)) for page in ([0, 1, 2], [3, 4])]

    assert asyncio.run(two_pages()) == [[3, 3, 3], [5, 5]]
    pushed = redis.client.lrange("crawlerhub:shop:items", 0, -1)
    assert [json.loads(item)["number"] for item in pushed] == [0, 1, 2, 3, 4]
    pipeline.close_spider()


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
        patch.setattr(hub, "write", die)
        StartUrlReader(hub).drain(redis.url)
    StartUrlReader(hub).drain(redis.url)
    assert hub.status("shop").urls["pending"] == 1200


@pytest.mark.parametrize("has_stored", [False, True])
def test_a_frozen_hub_holds_up_no_other_and_repeats_nothing_when_it_wakes(
    hub, redis, monkeypatch, has_stored
):
    write = hub.write

    def freeze(work):
        """Meanwhile another hub takes this batch and the next, and their run comes to its end."""
        monkeypatch.undo()
        result = write(work) if has_stored else None
        redis.client.lpush(START_URLS, f"{SITE}/2")
        StartUrlReader(hub).drain(redis.url)
        hub.control("shop", "stop")
        return result if has_stored else write(work)

    hub.publish(bundle(scope={"hosts": ["shop.test"]}))
    redis.client.lpush(START_URLS, f"{SITE}/1", "junk", "http://other.test/")
    monkeypatch.setattr(hub, "write", freeze)
    StartUrlReader(hub).drain(redis.url)
    assert [url.url for url in hub.urls("shop")] == [f"{SITE}/1", f"{SITE}/2"]
    assert len(hub.runs("shop")) == 1
    assert redis.client.llen("crawlerhub:shop:rejected") == 2
    assert redis.client.keys() == [b"crawlerhub:shop:rejected"]


def test_hubs_that_read_at_once_take_each_message_once(hub, redis):
    messages = [one for n in range(1500) for one in (f"{SITE}/{n}", f"junk {n}")]
    redis.client.lpush(START_URLS, *messages)
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda _: StartUrlReader(hub).drain(redis.url), range(3)))
    assert hub.status("shop").urls["pending"] == 1500
    assert redis.client.llen("crawlerhub:shop:rejected") == 1500


def test_a_batch_is_bounded_in_bytes(hub, redis):
    redis.client.lpush(START_URLS, *[b"x" * 1_500_000] * 8)
    StartUrlReader(hub).take(redis.client)
    assert redis.client.llen(START_URLS) == 5
    assert json.loads(redis.client.lpop("crawlerhub:shop:rejected"))["reason"] == "longer than 1 MB"


def test_a_worker_waits_for_a_silent_redis_only_once(hub, redis, monkeypatch):
    monkeypatch.setattr(connection, "_TIMEOUT", 0.1)
    monkeypatch.setattr(connection, "_REST", 0)
    hub.start("shop", {})
    health, pid = Health(redis.url, "it is left out"), redis.client.info()["process_id"]
    os.kill(pid, signal.SIGSTOP)
    with health.attempt(), closing(connect(redis.url)) as server:
        server.get(OFFERING)
    assert not health.worth_trying
    with closing(Claims(hub, redis.url)) as claims:
        assert len(claims.lease(ASK).leases) == 1
    assert not health.worth_trying
    os.kill(pid, signal.SIGCONT)
    wait_for(lambda: health.worth_trying, "Redis to be tried again")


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
