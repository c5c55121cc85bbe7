"""Users' pipelines, middlewares and settings work as in any Scrapy project."""

import signal

import pytest

from tests.crawl.helpers import rule, shop, titles
from tests.programs import wait_for
from tests.sites import Reply, page, redirect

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


FILES = """
    ITEM_PIPELINES = {"scrapy.pipelines.files.FilesPipeline": 1}
    FILES_STORE, MEDIA_ALLOW_REDIRECTS = "store", True
"""
WITH_FILES = {"title": "h1", "file_urls": {"css": "img", "attr": "src", "as": "url", "many": True}}


@pytest.mark.parametrize("stop", ["signal", "count"])
def test_a_crawl_that_is_stopped_stores_no_item_without_its_files(project, site, stop):
    expected = shop(site, 40)
    site["/p/*"] = lambda hit: page(hit.path[3:]) + f'<img src="/f/{hit.path[3:]}.bin">'
    site["/f/*"] = lambda hit: Reply(hit.path, type="application/octet-stream", delay=0.1)
    project.rule("shop", rule(site.url, pages={"page": {"fields": WITH_FILES, "follow": "a"}}))
    project.settings(FILES)
    if stop == "signal":
        crawl = project.start_crawl("shop")
        wait_for(lambda: len(site.log) > 15, "some pages")
        assert crawl.stop(signal.SIGTERM).status == 0
    else:
        project.crawl("shop", "-s", "CLOSESPIDER_ITEMCOUNT=8")
    assert 1 < len(project.items("shop")) < len(expected)
    project.crawl("shop")
    files = {item["title"]: len(item["files"]) for item in project.items("shop")}
    assert files == dict.fromkeys(expected, 1) | {"index": 0}


@pytest.mark.usefixtures("handler")
def test_the_requests_of_a_pipeline_are_redirected_retried_and_obey_the_rule(project, site):
    names = ["plain", "moved", "flaky", "secret"]
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /secret", type="text/plain")
    site["/"] = page("index") + "".join(f'<img src="/{name}">' for name in names)
    site["/plain"] = site["/secret"] = Reply(b"%PDF", type="application/pdf")
    site["/moved"], site["/flaky"] = redirect("/plain"), [Reply(status=503), "late"]
    pages = {"page": {"fields": WITH_FILES}}
    project.rule("shop", rule(site.url, pages=pages, headers={"X-Key": "mine"}, concurrency=1))
    project.settings(FILES)
    project.crawl("shop")
    (item,) = project.items("shop")
    assert [file["url"].rpartition("/")[2] for file in item["files"]] == names[:3]
    assert not site.hits("/secret")
    assert {(hit.headers["X-Key"], hit.concurrent) for hit in site.log} == {("mine", 1)}


def test_the_rows_of_a_page_are_in_the_pipelines_at_once_and_keep_their_keys(project, site):
    site["/"] = "".join(f"<li><b>{number}</b></li>" for number in range(50))
    rows = {"each": "li", "key": "title", "fields": {"title": "b"}}
    project.rule("shop", rule(site.url, pages={"page": rows}))
    project.settings("""
        import asyncio

        class Waiting:
            everyone = asyncio.Barrier(50)

            async def process_item(self, item):
                await asyncio.wait_for(self.everyone.wait(), 20)
                await asyncio.sleep(0.2 - int(item["title"]) / 250)
                return {"number": int(item["title"])}

        ITEM_PIPELINES = {Waiting: 1}
    """)
    project.crawl("shop")
    with project.hub() as hub:
        stored = [(item.key, item.data["number"]) for item in hub.items("shop")]
    assert [number for _, number in stored] == list(range(50))
    assert all(str(number) in key for key, number in stored)


def test_a_spider_middleware_may_recover_from_the_error_of_another(project, site):
    site["/"], site["/bad"] = page("index", "/bad"), page("bad")
    project.rule("shop", rule(site.url, retries=0))
    project.settings("""
        class Failing:
            async def process_spider_output(self, response, result):
                async for item in result:
                    yield item
                raise ValueError(response.url)

        class Recovering:
            def process_spider_exception(self, response, exception):
                return None if "bad" in response.url else [{"title": "recovered"}]

        SPIDER_MIDDLEWARES = {Failing: 600, Recovering: 500}
    """)
    project.crawl("shop")
    assert titles(project.items("shop")) == ["index", "recovered"]
    assert project.urls("shop")["/bad"].reason.startswith("a spider middleware failed")


def test_a_middleware_that_closes_the_spider_lets_items_get_their_files(project, site):
    site["/"], site["/file"] = page("index") + '<img src="/file">', Reply("file", delay=0.3)
    project.rule("shop", rule(site.url, pages={"page": {"fields": WITH_FILES}}))
    project.settings(f"""{FILES}
    import scrapy

    class Closing:
        async def process_spider_output(self, response, result):
            async for item in result:
                yield item
            raise scrapy.exceptions.CloseSpider

    SPIDER_MIDDLEWARES = {{Closing: 543}}
    """)
    project.crawl("shop", "-o", "feed.jsonl")
    assert [len(item["files"]) for item in project.lines("feed.jsonl")] == [1]
    assert project.urls("shop")["/"].state == "pending"


@pytest.mark.parametrize("rows", ["[one async for one in result]", "None"])
def test_an_item_that_a_middleware_copies_keeps_its_key(project, site, rows):
    site["/"] = "".join(f"<li><b>{number}</b></li>" for number in range(5))
    listing = {"each": "li", "key": "title", "fields": {"title": "b"}}
    project.rule("shop", rule(site.url, pages={"page": listing}))
    project.settings(f"""
        class Copying:
            async def process_spider_output(self, response, result):
                for item in {rows} or ():
                    yield dict(item)
                async for item in result:
                    if item["title"] != "1":
                        yield dict(item)

        SPIDER_MIDDLEWARES = {{Copying: 543}}
    """)
    project.crawl("shop")
    with project.hub() as hub:
        stored = hub.items("shop")
    assert len(stored) == (4 if rows == "None" else 5)
    assert all(item.data["title"] in item.key for item in stored)
