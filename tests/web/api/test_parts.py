"""A page's limits are the same on every hub, whatever one request may hold."""

import asyncio
import hashlib
from contextlib import closing
from dataclasses import replace

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.services import body_parts
from crawlerhub.protocol import async_client, http
from crawlerhub.protocol.async_client import AsyncHub, ReportQueue
from crawlerhub.protocol.client import HttpHub
from tests.hub.driver import SITE, Clock, Driver, done, link, product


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
                queue.put(replace(page, token=lease.token), len(http.encode(page.items)))
            asyncio.run(queue.deliver())
            assert driver.names(task) == ["large"]
            reasons = [url.reason.partition(":")[0] for url in one.urls(task, state="failed")]
            assert reasons == ["the page gives too much"] * 3
    assert parts(hub) == 0


def test_parts_are_checked_bounded_and_expire(api, hub, monkeypatch):
    hub.context.clock = clock = Clock()
    monkeypatch.setattr(body_parts, "MOST", 1)
    digest = hashlib.sha256(b"{}").hexdigest()
    assert api.post("parts/x/0", data=b"{").status_code == 400
    assert api.post(f"parts/{digest}/999", data=b"{").status_code == 400
    assert api.post(f"parts/{digest}/0", data=b" " * 1_000_001).status_code == 413
    assert api.post(f"parts/{digest}/0", data=b"{").status_code == 200
    assert api.post(f"parts/{digest}/1", data=b"}").status_code == 503
    assert "missing" in api.post("reports", headers={http.PARTS_HEADER: digest}).text
    clock.now += body_parts.SECONDS + 1
    assert api.post(f"parts/{digest}/1", data=b"}").status_code == 200
