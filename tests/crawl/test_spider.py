"""Scrapy's slots, signals and counts, which a crawl passes by only when nothing needs them."""

from tests.crawl.helpers import gaps, rule, shop, titles
from tests.sites import Reply, page

LISTENER = """
    from scrapy import signals

    class Listener:
        @classmethod
        def from_crawler(cls, crawler):
            listener = cls()
            crawler.signals.connect(listener.hear, signals.response_downloaded)
            return listener

        def hear(self, response):
            print(response.url)

    ITEM_PIPELINES = {"mine.Listener": 1}
"""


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


def test_any_component_can_listen_for_responses(project, site):
    shop(site, 3)
    project.settings(LISTENER)
    project.rule("shop", rule(site.url))
    heard = project.crawl("shop").out.split()
    assert sorted(heard) == sorted(site.url + hit.path for hit in site.log)


def test_a_page_count_stops_the_worker(project, site):
    shop(site, 50)
    project.rule("shop", rule(site.url, concurrency=1))
    assert "closespider_pagecount" in project.crawl("shop", "-s", "CLOSESPIDER_PAGECOUNT=5").err
    assert 5 <= len(site.log) < 10


def test_a_plain_crawl_counts_its_responses(project, site):
    shop(site, 3)
    project.rule("shop", rule(site.url))
    assert "'response_received_count': 5," in project.crawl("shop", "-s", "STATS_DUMP=1").err
