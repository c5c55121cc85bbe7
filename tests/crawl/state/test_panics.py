"""Whatever a library raises fails only its page, and the run ends."""

import gzip

from tests.crawl.helpers import rule, titles
from tests.sites import Reply, page

PLACES = ["handler", "request", "response", "listener", "input", "output", "pipeline"]
COMPONENTS = """
    from scrapy import signals
    from crawlerhub.crawl.handler import CurlHandler

    class Panic(BaseException):
        pass

    def panic(place, url):
        if url.endswith(place):
            raise Panic(place)

    class Handler(CurlHandler):
        async def download_request(self, request):
            panic("handler", request.url)
            return await super().download_request(request)

    class Downloader:
        @classmethod
        def from_crawler(cls, crawler):
            self = cls()
            crawler.signals.connect(self.received, signals.response_received)
            return self
        def received(self, response):
            panic("listener", response.url)
        def process_request(self, request):
            panic("request", request.url)
        def process_response(self, request, response):
            panic("response", request.url)
            return response

    class Spider:
        def process_spider_input(self, response):
            panic("input", response.url)
        async def process_spider_output(self, response, result):
            async for item in result:
                panic("output", response.url)
                yield item

    class Pipeline:
        def process_item(self, item):
            panic("pipeline", item["_url"])
            return item

    DOWNLOAD_HANDLERS = {"http": Handler}
    DOWNLOADER_MIDDLEWARES = {Downloader: 500}
    SPIDER_MIDDLEWARES = {Spider: 500}
    ITEM_PIPELINES = {Pipeline: 500}
"""


def test_a_panic_in_any_component_fails_only_its_page(project, site):
    asking = [f"/ask/{place}/" for place in PLACES[:4]]
    site["/"] = page("index", *PLACES, *asking)
    site["/ask/*"] = lambda hit: page("asks") + f"<link href=/{hit.path.split('/')[2]}>"
    site["/*"] = page("one") + page("two")
    fields = {"title": {"xpath": "."}, "more": {"request": "link", "css": "h1"}}
    fields["more"]["request"] = {"xpath": "//link/@href"}
    pages = {"page": {"each": "h1", "fields": fields, "follow": "a"}}
    project.rule("panic", rule(site.url, pages=pages, retries=0))
    project.settings(COMPONENTS)
    project.start_crawl("panic").wait(40)
    urls = project.urls("panic")
    assert urls.pop("/").state == "done"
    assert {path: url.reason for path, url in urls.items() if "Panic" not in str(url.reason)} == {}
    assert {url.state for url in urls.values()} == {"failed"}


def test_a_page_with_no_charset_that_ends_within_a_meta_tags_name_is_read(project, site):
    body = b"<h1>Tea</h1><meta http-equiv=x>refresh<meta"
    site["/plain"] = Reply(body, type="text/html")
    site["/packed"] = Reply(gzip.compress(body), 200, {"Content-Encoding": "gzip"}, "text/html")
    project.rule("cut", rule(f"{site.url}/plain", f"{site.url}/packed"))
    project.crawl("cut")
    assert titles(project.items("cut")) == ["Tea", "Tea"]
