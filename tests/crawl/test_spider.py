"""To Scrapy's settings, signals, statistics and log, the generic spider is a spider like any."""

import ast
import re
from collections import Counter

import logparser
import pytest

from tests.crawl.helpers import gaps, rule, shop, titles
from tests.sites import Reply, page

LISTENER = """
    import scrapy
    from scrapy.exceptions import StopDownload

    class Listener:
        @classmethod
        def from_crawler(cls, crawler):
            listener = cls()
            listener.names = {getattr(scrapy.signals, name): name for name in SIGNALS}
            for signal in listener.names:
                crawler.signals.connect(listener.hear, signal)
            return listener

        def hear(self, signal, request):
            print(self.names[signal], request.url)
            if self.names[signal] == "headers_received" and request.url.endswith("/stop"):
                raise StopDownload

    SIGNALS = [
        *("request_scheduled", "request_reached_downloader", "headers_received"),
        *("bytes_received", "response_downloaded", "response_received"),
    ]
    EXTENSIONS = {Listener: 1}
"""


def stats(log):
    dump = log[log.index("Dumping Scrapy stats:") :]
    found = re.findall(r"'(.+)': (\d+|'\w+')[,}]", dump)
    return {name: ast.literal_eval(value) for name, value in found}


def test_scrapys_own_delay_holds(project, site):
    shop(site, 3)
    project.rule("shop", rule(site.url))
    project.crawl("shop", "-s", "DOWNLOAD_DELAY=0.4")
    assert sum(gaps(site.hits())) > 3 * 0.15  # Scrapy may halve it


def test_scrapys_own_concurrency_holds(project, site):
    expected = shop(site, 6)
    site["/p/*"] = lambda hit: Reply(page(hit.path[3:]), delay=0.1)
    project.rule("shop", rule(site.url, concurrency=6))
    project.crawl("shop", "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=1")
    assert titles(project.items("shop")) == expected
    assert max(hit.concurrent for hit in site.log) == 1


@pytest.mark.parametrize("level", ["INFO", "DEBUG"])
def test_every_request_takes_the_engines_way_and_sends_its_signals(project, site, level):
    site["/"], site["/stop"] = page("index", "/stop"), page("unread")
    project.settings(LISTENER)
    project.rule("shop", rule(site.url))
    heard = {}
    for line in project.crawl("shop", "-L", level).out.splitlines():
        name, url = line.split()
        heard.setdefault(url.removeprefix(site.url), {})[name] = None
    arrival = ["request_reached_downloader", "headers_received"]
    rest = ["bytes_received", "response_downloaded", "response_received"]
    assert {path: list(names) for path, names in heard.items()} == {
        "/": ["request_scheduled", *arrival, *rest],
        "/robots.txt": [*arrival, *rest],
        "/stop": ["request_scheduled", *arrival],
    }
    assert titles(project.items("shop")) == ["index"]


def test_a_page_count_stops_the_worker(project, site):
    shop(site, 50)
    project.rule("shop", rule(site.url, concurrency=1))
    assert "closespider_pagecount" in project.crawl("shop", "-s", "CLOSESPIDER_PAGECOUNT=5").err
    assert 5 <= len(site.log) < 10


def test_monitors_see_failures_in_the_statistics_and_the_log(project, site):
    shop(site, 3)
    site["/p/*"] = Reply(status=500)
    project.rule("shop", rule(site.url, retries=1))
    log = project.crawl("shop").err
    assert Counter(hit.path for hit in site.hits())["/p/0"] == 2
    expected = {
        "log_count/ERROR": 3,
        "retry/count": 3,
        "retry/max_reached": 3,
        "retry/reason_count/500 Internal Server Error": 3,
        "httperror/response_ignored_count": 3,
        "httperror/response_ignored_status_count/500": 3,
        "downloader/request_count": 8,
        "downloader/response_status_count/500": 6,
        "response_received_count": 8,
        "item_scraped_count": 1,
        "finish_reason": "finished",
    }
    assert expected.items() <= stats(log).items()
    parsed = logparser.parse(log)
    assert (parsed["pages"], parsed["items"], parsed["finish_reason"]) == (8, 1, "finished")


def test_a_feeds_name_may_hold_an_argument_which_hides_nothing_of_the_spiders(project, site):
    shop(site, 0)
    params = dict.fromkeys(["k", "name", "parse", "settings", "logger", "user_agent"], "a")
    project.rule("shop", rule(site.url) | {"params": params})
    options = [part for name in params for part in ("-a", f"{name}=p")]
    project.crawl("shop", *options, "-o", "%(name)s-%(task)s-%(k)s.jsonl")
    assert titles(project.lines("generic-shop-p.jsonl")) == ["index"]
    assert site.log[-1].headers["User-Agent"].startswith("crawlerhub/")
