"""The guard against private addresses, on its decisions alone: nothing is sent or looked up."""

import json

import pytest

from crawlerhub.crawl.middlewares.private_addresses import Guard, public_addresses
from crawlerhub.crawl.state.failures import PageFailure
from crawlerhub.protocol.messages import Lease
from crawlerhub.rules import Bundle, Link, absolute, load
from tests.crawl.helpers import rule, titles


def guard(start, **more):
    loaded = load(Bundle("t", "t.json", {"t.json": json.dumps(rule(start) | more)}))
    return Guard(loaded, loaded.public)


def lease(url, referer="https://shop.example/"):
    return Lease("token", 1, 1, Link(url, "page"), "", 0, 0, 1, referer)


@pytest.mark.parametrize(
    "host",
    [
        "localhost",
        "127.0.0.1:8080",
        "2130706433",
        "0x7f.1",
        "10.1.2.3",
        "192.168.0.1",
        "169.254.0.1",
        "[::1]",
        "[::ffff:10.0.0.1]",
        "[fe80::1]",
        "0.0.0.0",
    ],
)
def test_only_a_task_that_starts_in_public_is_kept_from_private_addresses(host):
    url = absolute(f"http://{host}/")
    assert guard("https://shop.example/").refuses(url)
    assert not guard("http://192.168.0.9/").refuses(url)
    assert not guard("https://shop.example/").refuses("https://other.example/")


def test_only_names_that_the_user_did_not_write_must_resolve_to_public_addresses():
    wide = guard("https://shop.example/", scope={"hosts": ["*.shop.example", "cdn.example"]})
    for url in ("https://www.shop.example/a", "https://cdn.example/a"):
        assert not wide.distrusts(url, lease(url))
    found = "https://db.shop.example/"
    assert wide.distrusts(found, lease(found))
    assert not wide.distrusts(found, lease(found, referer=None))
    assert guard("https://shop.example/").distrusts(found, lease("https://shop.example/a"))


def resolve(*addresses):
    found = [(0, 0, 0, "", (address, 80)) for address in addresses]
    return [entry[4][0] for entry in public_addresses("name.example", found)]


def test_a_name_keeps_only_its_public_addresses():
    assert resolve("10.0.0.1", "93.184.216.34", "::1") == ["93.184.216.34"]
    with pytest.raises(PageFailure, match="CRAWLERHUB_ALLOW_PRIVATE"):
        resolve("127.0.0.1", "fe80::1%eth0")


# Answers every request itself, and the worker has no download handler that could send one.
OFFLINE = """
    from scrapy.http import HtmlResponse
    from crawlerhub.crawl.state import lease as trip
    from crawlerhub.crawl.http import handler

    class Offline:
        def process_request(self, request):
            if request.url.endswith("/moved"):
                return HtmlResponse(request.url, 302, {"Location": "http://10.0.0.1/"})
            links = "<a href=/moved></a><a href=//10.0.0.2/></a><a href=//found.example/></a>"
            title = f"{request.url} {trip.SENDING.get().meta[handler.PUBLIC_ONLY]}"
            return HtmlResponse(request.url, body=f"<h1>{title}</h1>{links}".encode())

    DOWNLOADER_MIDDLEWARES = {"mine.Offline": 1}
    DOWNLOAD_HANDLERS = {"http": None, "https": None}
"""


@pytest.mark.slow
def test_a_worker_asks_the_guard_about_links_and_redirects_unless_told_not_to(project):
    project.settings(OFFLINE)
    for task in ("guarded", "free"):
        project.rule(task, rule("http://shop.example/") | {"scope": {"hosts": ["*"]}})
    assert "private address" in project.crawl("guarded").err
    assert titles(project.items("guarded")) == [
        "http://found.example/ True",
        "http://shop.example/ False",
    ]
    project.crawl("free", env={"CRAWLERHUB_ALLOW_PRIVATE": "1"})
    assert {"http://10.0.0.1/ False", "http://10.0.0.2/ False"} < set(titles(project.items("free")))
