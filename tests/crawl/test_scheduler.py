"""Requests that users' components make obey the rule, and none leaves a lease open for good."""

from tests.crawl.helpers import rule, shop, titles
from tests.sites import Reply, page, redirect

ROBOTS = Reply("User-agent: *\nDisallow: /secret", type="text/plain")
MORE = """
    import scrapy

    class More:
        async def process_spider_output(self, response, result):
            async for item in result:
                yield item
            for path in ("/extra", "/secret", "/missing"):
                yield scrapy.Request(response.urljoin(path), {arguments})

        def mine(self, response, tag):
            yield {{"title": tag + response.css("h1::text").get()}}

        def lost(self, failure):
            yield {{"title": "lost " + failure.request.url.rpartition("/")[2]}}

    SPIDER_MIDDLEWARES = {{"mine.More": 543}}
"""


def test_a_request_from_a_spider_middleware_becomes_a_url_of_the_run(project, site):
    site["/robots.txt"], site["/"], site["/extra"] = ROBOTS, page("index"), page("extra")
    project.rule("shop", rule(site.url))
    project.settings(MORE.format(arguments=""))
    project.crawl("shop", "-o", "feed.jsonl", "-O", "all.jsonl")

    assert titles(project.lines("feed.jsonl")) == ["extra", "index"]
    assert titles(project.lines("all.jsonl")) == ["extra", "index"]
    states = {path: url.state for path, url in project.urls("shop").items()}
    assert states == {"/": "done", "/extra": "done", "/secret": "skipped", "/missing": "failed"}
    assert sorted(hit.path for hit in site.hits()) == ["/", "/extra", "/missing"]


def test_a_request_with_its_own_callback_gives_items_to_its_page(project, site):
    site["/robots.txt"], site["/"], site["/2"] = ROBOTS, page("index", "/2"), page("two")
    site["/extra"], site["/moved"] = redirect("/moved"), Reply(page("extra"), delay=0.3)
    project.rule("shop", rule(site.url))
    project.settings(
        MORE.format(arguments='self.mine, errback=self.lost, cb_kwargs={"tag": "my "}')
    )
    project.crawl("shop", "-o", "feed.jsonl", "-O", "all.jsonl")

    expected = ["index", "lost missing", "lost secret", "my extra", "two"]
    assert titles(project.lines("feed.jsonl")) == titles(project.lines("all.jsonl")) == expected
    assert not site.hits("/secret")


def test_a_spider_middleware_may_ask_for_its_page_again(project, site):
    site["/"] = [page("captcha"), page("index")]
    project.rule("shop", rule(site.url))
    project.settings("""
        class Again:
            async def process_spider_output(self, response, result):
                async for item in result:
                    again = item["title"] == "captcha"
                    yield response.request.replace(dont_filter=True) if again else item

        SPIDER_MIDDLEWARES = {"mine.Again": 543}
    """)
    project.crawl("shop")
    assert titles(project.items("shop")) == ["index"]


def test_a_page_whose_request_a_listener_drops_is_skipped(project, site):
    site["/"], site["/moved"] = page("index", "/drop", "/moved"), redirect("/drop/too")
    project.rule("shop", rule(site.url))
    project.settings("""
        from scrapy import signals
        from scrapy.exceptions import IgnoreRequest

        def drop(request):
            if "/drop" in request.url:
                raise IgnoreRequest

        class Dropper:
            @classmethod
            def from_crawler(cls, crawler):
                crawler.signals.connect(drop, signals.request_scheduled)
                return cls()

        EXTENSIONS = {Dropper: 0}
    """)
    project.crawl("shop")
    reasons = {path: url.reason for path, url in project.urls("shop").items()}
    assert reasons == {"/": None} | dict.fromkeys(["/drop", "/moved"], "dropped by a middleware")


def test_an_extensions_request_obeys_the_runs_rules(project, site):
    shop(site, 0)
    site["/robots.txt"], site["/moved"] = ROBOTS, redirect("/")
    project.rule("shop", rule(site.url))
    project.settings(f"""
        from scrapy import Request, signals
        from scrapy.exceptions import IgnoreRequest

        class Asker:
            @classmethod
            def from_crawler(cls, crawler):
                asker = cls()
                crawler.signals.connect(asker.ask, signals.spider_opened)
                return asker

            async def ask(self, spider):
                for path in ("/moved", "/secret"):
                    try:
                        request = Request("{site.url}" + path)
                        print(await spider.crawler.engine.download_async(request))
                    except IgnoreRequest as error:
                        print(error)

        EXTENSIONS = {{Asker: 0}}
    """)
    said = project.crawl("shop").out.splitlines()
    assert said == [f"<200 {site.url}/>", "forbidden by robots.txt"]


def test_a_request_that_is_made_while_a_page_downloads_does_not_take_its_place(project, site):
    site["/"], site["/other"] = Reply(page("index"), delay=0.5), page("other")
    project.rule("shop", rule(site.url))
    project.settings(f"""
        import scrapy

        class Adder:
            @classmethod
            def from_crawler(cls, crawler):
                cls.crawler = crawler
                return cls()

            def process_request(self, request):
                if request.url == "{site.url}/":
                    self.crawler.engine.crawl(scrapy.Request(request.url + "other"))

        DOWNLOADER_MIDDLEWARES = {{Adder: 543}}
    """)
    project.crawl("shop")
    found = {item["title"]: item["_url"] for item in project.items("shop")}
    assert found == {"index": f"{site.url}/", "other": f"{site.url}/other"}


def test_a_users_request_class_is_not_built_again_for_a_retry_or_redirect(project, site, sites):
    other = sites()
    other["/landed"] = redirect(f"{site.url}/back")
    site["/"], site["/back"] = page("index"), page("back")
    site["/api/7"] = [Reply(status=503), redirect(f"{other.url}/landed")]
    project.rule("shop", rule(site.url))
    project.settings(f"""
        from scrapy.http import JsonRequest

        class Api(JsonRequest):
            def __init__(self, sku, **arguments):
                url, headers = f"{site.url}/api/{{sku}}", {{"Authorization": "Bearer mine"}}
                super().__init__(url, data={{}}, headers=headers, cookies={{"a": "1"}}, **arguments)

        class More:
            async def process_spider_output(self, response, result):
                async for item in result:
                    yield item
                if response.url.endswith("/"):
                    yield Api(7, callback=self.mine)

            def mine(self, response):
                yield {{"title": response.css("h1::text").get()}}

        SPIDER_MIDDLEWARES = {{"mine.More": 543}}
    """)
    project.crawl("shop")

    assert titles(project.items("shop")) == ["back", "index"]
    assert [hit.headers["Authorization"] for hit in site.hits("/api/7")] == ["Bearer mine"] * 2
    (landed,), (back,) = other.hits(), site.hits("/back")
    assert (landed.headers["Authorization"], landed.headers["Content-Type"]) == (None, None)
    assert (landed.cookies, back.cookies) == ({}, {"a": "1"})
