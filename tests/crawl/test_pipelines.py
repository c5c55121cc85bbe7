"""Users' pipelines, middlewares and settings work as in any Scrapy project."""

from tests.crawl.helpers import rule, shop, titles

COMPONENTS = """
    import asyncio, dataclasses, datetime, decimal
    import scrapy
    from scrapy.exceptions import DropItem, IgnoreRequest

    @dataclasses.dataclass
    class Product:
        title: str
        price: decimal.Decimal
        seen: datetime.date

    class Pipeline:
        stumbled = False

        async def process_item(self, item):
            await asyncio.sleep(0.05)
            if item["title"] == "0":
                raise DropItem("unwanted")
            if item["title"] == "1" and not self.stumbled:
                self.stumbled = True
                raise OSError("the store is down")
            if item["title"] == "2":
                return Product("2", decimal.Decimal("1.50"), datetime.date(2020, 1, 2))
            return item | {"piped": True}

    class Downloading:
        def process_request(self, request):
            request.headers["X-Mine"] = "yes"
            request.cookies["mine"] = "1"
            if request.url.endswith("/p/3"):
                raise IgnoreRequest("not that one")
            if request.url.endswith("/p/4"):
                return scrapy.Request(request.url + "4")

        def process_response(self, request, response):
            if response.status == 200 and response.css("h1::text").get() == "5":
                return request.replace(url=request.url + "5")
            return response

    class Spidering:
        async def process_spider_output(self, response, result):
            async for item in result:
                yield item | {"status": response.status}
                if item["title"] == "index":
                    yield {"title": "extra"}

    ITEM_PIPELINES = {"mine.Pipeline": 1}
    DOWNLOADER_MIDDLEWARES = {"mine.Downloading": 543}
    SPIDER_MIDDLEWARES = {"mine.Spidering": 543}
    USER_AGENT = "mine/1.0"
    FEEDS = {"feed.jsonl": {"format": "jsonlines"}}
"""


def test_the_hub_stores_what_the_users_components_make_of_a_page(project, site):
    shop(site, 6)
    project.rule("shop", rule(site.url))
    project.settings(COMPONENTS)
    result = project.crawl("shop", "-s", "STATS_DUMP=1")

    assert "'item_scraped_count': 6," in result.err
    items = {item["title"]: item for item in project.items("shop")}
    assert sorted(items) == titles(project.lines("feed.jsonl"))
    assert sorted(items) == ["1", "2", "44", "55", "extra", "index"]
    assert items["2"] == {"title": "2", "price": "1.50", "seen": "2020-01-02"}
    assert (items["1"]["piped"], items["1"]["status"]) == (True, 200)
    dropped = project.urls("shop")["/p/3"]
    assert (dropped.state, dropped.reason) == ("skipped", "dropped by a middleware: not that one")
    seen = {
        (hit.headers["User-Agent"], hit.headers["X-Mine"], hit.headers["Cookie"])
        for hit in site.log
    }
    assert seen == {("mine/1.0", "yes", "mine=1")}


def test_the_http_cache_answers_a_second_run(project, site):
    expected = shop(site, 3)
    project.rule("shop", rule(site.url))
    for _ in range(2):
        project.crawl("shop", "-s", "HTTPCACHE_ENABLED=1", "-o", "feed.jsonl")
    assert len(site.hits()) == 4
    assert titles(project.lines("feed.jsonl")) == sorted(expected * 2)
