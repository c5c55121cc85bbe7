"""A page's limits are the same on every hub, whatever one request may hold."""

import asyncio
import hashlib
from contextlib import closing
from dataclasses import replace

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.errors import UnavailableError
from crawlerhub.hub.services import body_parts
from crawlerhub.protocol import async_client, http
from crawlerhub.protocol.async_client import AsyncHub, ReportQueue, measured
from crawlerhub.protocol.client import HttpHub, failover
from tests.hub.driver import SITE, Clock, Driver, done, link, product
from tests.web.servers import served


@pytest.fixture
def hub(database_url):
    with closing(open_local_hub(Config(db=database_url))) as hub:
        yield hub


def parts(hub):
    return hub.context.database.read(lambda tx: tx.value("SELECT COUNT(*) FROM body_parts"))


def test_a_large_page_is_stored_or_fails_alike_in_process_and_over_http(api, hub, monkeypatch):
    monkeypatch.setattr(http, "MAX_BODY", 5000)
    monkeypatch.setattr(http, "PART_BYTES", 4000)
    monkeypatch.setattr(async_client, "PAGE_BYTES", 20_000)
    monkeypatch.setattr(async_client, "PAGE_VALUES", 1000)
    pages = [
        product("large", text="x" * 19_000),
        product("too large", text="x" * 20_000),
        product("too many values", numbers=[1] * 1000),
        done(*(link(f"/p{n}", carry={"text": "x" * 2000}) for n in range(10))),
    ]
    with closing(HttpHub(api.url)) as remote:
        for task, one in {"local": hub, "remote": remote}.items():
            driver, queue = Driver(one, Clock()), ReportQueue(AsyncHub(one), "a")
            driver.start(task, start=f"{SITE}/{{1..4}}")
            for lease, page in zip(driver.lease(), pages, strict=True):
                report = replace(page, token=lease.token)
                queue.put(*measured("a", report, len(http.encode(page.items))))
            asyncio.run(queue.deliver())
            assert driver.names(task) == ["large"]
            reasons = [url.reason.partition(":")[0] for url in one.urls(task, state="failed")]
            assert reasons == ["the page gives too much"] * 3
    assert parts(hub) == 0


def test_a_page_whose_parts_reach_two_hubs_is_stored_whole_or_not_at_all(
    api, hub, database_url, monkeypatch
):
    monkeypatch.setattr(http, "MAX_BODY", 5000)
    monkeypatch.setattr(http, "PART_BYTES", 4000)
    monkeypatch.setattr(failover, "_moved_to", {})
    keep, takers, broken = body_parts.keep, [], {3}

    def keep_in_turns(one, digest, number, data):
        if number in broken or (one is hub) == bool(number % 2):
            raise UnavailableError("The disk is full.")
        takers.append(one is hub)
        keep(one, digest, number, data)

    monkeypatch.setattr(body_parts, "keep", keep_in_turns)
    page = done("/next", items=[{"name": name, "text": "x" * 3000} for name in "abcde"])
    with (
        closing(open_local_hub(Config(db=database_url))) as other,
        served(other) as url,
        closing(HttpHub(f"{api.url},{url}")) as remote,
    ):
        driver = Driver(remote, Clock())
        driver.start()
        [lease] = driver.lease()
        with pytest.raises(UnavailableError):
            driver.report((lease, page))
        assert (takers, driver.names(), len(hub.urls("shop"))) == ([True, False, True], [], 1)
        broken.clear()
        assert [driver.report((lease, page)) for _ in range(2)] == [[True], [False]]
        assert (driver.names(), len(hub.urls("shop")), parts(hub)) == ([*"abcde"], 2, 0)


def test_bad_parts_are_refused(api):
    digest = hashlib.sha256(b"{}").hexdigest()
    assert api.post("parts/x/0", data=b"{").status_code == 400
    assert api.post(f"parts/{digest}/999", data=b"{").status_code == 400
    assert api.post(f"parts/{digest}/0", data=b" " * 1_000_001).status_code == 413
    assert api.post(f"parts/{digest}/0", data=b"{").status_code == 200
    assert "missing" in api.post("reports", headers={http.PARTS_HEADER: digest}).text


def test_a_body_that_is_abandoned_or_finds_no_room_leaves_its_room_to_others(hub, monkeypatch):
    hub.context.clock = clock = Clock()
    monkeypatch.setattr(body_parts, "MOST", 4)
    body_parts.keep(hub, "abandoned", 0, b"x")
    for number in range(3):
        body_parts.keep(hub, "slow", number, b"x")
        clock.now += body_parts.SECONDS - 1
    body_parts.keep(hub, "late", 0, b"x")
    with pytest.raises(UnavailableError, match="Too many large pages"):
        body_parts.keep(hub, "late", 1, b"x")
    assert [body_parts.size(hub, name) for name in ("abandoned", "slow", "late")] == [0, 3, 0]
