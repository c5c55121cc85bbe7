"""The guard against private addresses. Nothing is sent or looked up beyond loopback."""

import json

import pytest

from crawlerhub.crawl.middlewares.scope import check_address, is_written
from crawlerhub.crawl.state.failures import PageFailure
from crawlerhub.protocol.messages import Lease
from crawlerhub.rules import Bundle, Link, absolute, is_private, load
from tests.crawl.helpers import SCRAPYS_HANDLER, rule, titles
from tests.sites import page


def loaded(start, **more):
    return load(Bundle("t", "t.json", {"t.json": json.dumps(rule(start) | more)}))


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
    assert is_private(url)
    assert not is_private("https://other.example/")
    assert loaded("https://shop.example/").public
    assert not loaded(url).public


def test_only_names_that_the_user_did_not_write_must_resolve_to_public_addresses():
    wide = loaded("https://shop.example/", scope={"hosts": ["*.shop.example", "cdn.example"]})
    for url in ("https://www.shop.example/a", "https://cdn.example/a"):
        assert is_written(url, wide, lease(url))
    found = "https://db.shop.example/"
    assert not is_written(found, wide, lease(found))
    assert is_written(found, wide, lease(found, referer=None))
    assert not is_written(found, loaded("https://shop.example/"), lease("https://shop.example/a"))


@pytest.mark.parametrize("address", ["10.0.0.1", "::1", "127.0.0.1", "fe80::1%eth0"])
def test_a_name_may_lead_only_to_public_addresses(address):
    check_address("name.example", "93.184.216.34")
    with pytest.raises(PageFailure, match="CRAWLERHUB_ALLOW_PRIVATE"):
        check_address("name.example", address)


# Answers every request itself, and the worker has no download handler that could send one.
OFFLINE = """
    from scrapy.http import HtmlResponse
    from crawlerhub.crawl.handler.transfer import CHECK_ADDRESS

    class Offline:
        def process_request(self, request):
            if request.url.endswith("/moved"):
                return HtmlResponse(request.url, 302, {"Location": "http://10.0.0.1/"})
            links = "<a href=/moved></a><a href=//10.0.0.2/></a><a href=//found.example/></a>"
            title = f"{request.url} {CHECK_ADDRESS in request.meta}"
            return HtmlResponse(request.url, body=f"<h1>{title}</h1>{links}".encode())

    DOWNLOADER_MIDDLEWARES = {"mine.Offline": 20_000}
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


# In this process every name resolves to loopback, and Scrapy's handler does the fetching.
LOOPBACK_NAMES = f"""
    import socket

    look_up = socket.getaddrinfo
    socket.getaddrinfo = lambda _, *more, **options: look_up("127.0.0.1", *more, **options)
    socket.gethostbyname = lambda _: "127.0.0.1"
    DOWNLOAD_HANDLERS = {{"http": "{SCRAPYS_HANDLER}"}}
"""


def test_another_handler_is_not_given_a_name_that_resolves_to_a_private_address(project, site):
    site["/"] = page("index", f"http://found.test:{site.port}/inside")
    project.settings(LOOPBACK_NAMES)
    project.rule("far", rule(f"http://shop.test:{site.port}/") | {"scope": {"hosts": ["*"]}})
    project.crawl("far")
    assert titles(project.items("far")) == ["index"]
    assert project.urls("far")["/inside"].reason.startswith("private address: found.test resolves")
    assert {hit.headers["Host"] for hit in site.log} == {f"shop.test:{site.port}"}
