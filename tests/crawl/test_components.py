"""Users' add-ons and Scrapy's settings hold for the generic spider, or it says that they do not."""

import json
import re

import pytest

from tests.crawl.helpers import SCRAPYS_HANDLER, rule, shop, titles
from tests.sites import Reply, page

PROVIDER = """
    from scrapy.http import HtmlResponse

    class Provider:
        lazy = True

        async def download_request(self, request):
            return HtmlResponse(request.url, body=b"<h1>provided</h1>")

        async def close(self):
            pass

    class Addon:
        def update_settings(self, settings):
            settings["DOWNLOAD_HANDLERS"]["https"] = Provider

    ADDONS = {Addon: 100}
"""


def test_an_add_on_can_replace_the_download_handler(project, site):
    shop(site, 0)
    project.settings(PROVIDER)
    project.rule("shop", rule(site.url, f"https://127.0.0.1:{site.port}/far"))
    project.crawl("shop")
    assert titles(project.items("shop")) == ["index", "provided"]


@pytest.mark.parametrize(
    ("fetch", "words"),
    [({"verify": False}, "fetch.verify: false"), ({"proxies": "socks5://127.0.0.1:1"}, "SOCKS")],
)
def test_a_rule_that_another_handler_cannot_obey_is_refused(project, site, fetch, words):
    project.rule("shop", rule(site.url, **fetch))
    handlers = json.dumps({"https": SCRAPYS_HANDLER})
    result = project.crawl("shop", "-s", f"DOWNLOAD_HANDLERS={handlers}", status=2)
    assert f"{SCRAPYS_HANDLER} cannot" in result.err
    assert words in result.err
    assert not site.log


def test_a_setting_with_no_effect_is_named_if_the_user_has_set_it(project, site):
    expected = shop(site, 1)
    project.rule("shop", rule(site.url))
    project.settings("ROBOTSTXT_OBEY = False\nSCHEDULER = 'no.Such'\nDOWNLOAD_DELAY = 0.01")
    off = json.dumps({"scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None})
    project.crawl_options = ["-s", f"DOWNLOADER_MIDDLEWARES={off}"]
    result = project.crawl("shop", "-s", "RETRY_TIMES=9", "-s", "DOWNLOAD_TLS_MIN_VERSION=TLSv1.3")
    assert "CookiesMiddleware has no effect" in result.err
    named = re.findall(r"WARNING: (\w+) has no effect", result.err)
    assert sorted(named) == [
        "DOWNLOAD_TLS_MIN_VERSION",
        "RETRY_TIMES",
        "ROBOTSTXT_OBEY",
        "SCHEDULER",
    ]
    assert titles(project.items("shop")) == expected


@pytest.mark.parametrize(
    ("setting", "near", "far"),
    [
        ("BOT_NAME=plain", "/list?a=1", "/"),
        ("REFERER_ENABLED=0", None, None),
        ("REFERRER_POLICY=origin", "/", "/"),
        ("REFERRER_POLICY=same-origin", "/list?a=1", None),
        ("REFERRER_POLICY=scrapy.spidermiddlewares.referer.UnsafeUrlPolicy", *["/list?a=1"] * 2),
    ],
)
def test_the_referer_follows_scrapys_settings(project, site, sites, setting, near, far):
    other = sites()
    site["/list"] = page("list", "/near", f"{other.url}/far")
    project.rule("shop", rule(f"{site.url}/list?a=1") | {"scope": {"hosts": ["127.0.0.1"]}})
    project.crawl("shop", "-s", setting)
    sent = [hit.headers["Referer"] for hit in site.hits("/near") + other.hits("/far")]
    assert sent == [path and site.url + path for path in (near, far)]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("HTTPERROR_ALLOW_ALL = True", ["404", "500", "index"]),
        ("HTTPERROR_ALLOWED_CODES = [404]", ["404", "index"]),
    ],
)
def test_allowed_error_pages_are_extracted_after_their_retries(project, site, setting, expected):
    site["/"] = page("index", "/404", "/500")
    site["/*"] = lambda hit: Reply(page(hit.path[1:]), int(hit.path[1:]))
    project.rule("shop", rule(site.url, retries=1))
    project.settings(setting)
    project.crawl("shop")
    assert titles(project.items("shop")) == expected
    assert len(site.hits("/500")) == 2


def test_the_http_cache_works_outside_a_project_for_run_and_try(project, site):
    (project.folder / "scrapy.cfg").unlink()
    shop(site, 1)
    project.rule("shop", rule(site.url))
    for command in (["run", "shop"], ["run", "shop"], ["try", "shop", f"{site.url}/p/0"]):
        project.cli(*command, "-s", "HTTPCACHE_ENABLED=1")
    assert len(site.hits()) == 2
    assert (project.folder / ".scrapy/httpcache").is_dir()
