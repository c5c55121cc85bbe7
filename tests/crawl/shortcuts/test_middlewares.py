"""Each case runs on Scrapy's own code too, which shows that both behave alike."""

import asyncio
from functools import partial

import pytest
from scrapy import Request, Spider
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.crawler import Crawler
from scrapy.exceptions import ScrapyDeprecationWarning, _InvalidOutput
from scrapy.http import Response
from twisted.internet.defer import succeed

from crawlerhub.crawl.shortcuts import middlewares

URL = "http://shop.test/"
OTHER_REQUEST, OTHER_RESPONSE = Request(f"{URL}other"), Response(f"{URL}other")


@pytest.fixture(params=["Scrapy's", "ours"])
def download(request):
    def run(*components):
        crawler = Crawler(Spider)
        crawler.spider = Spider("shop")
        manager = DownloaderMiddlewareManager(*components, crawler=crawler)
        if request.param == "ours":
            manager._process_request = partial(middlewares.process_request, manager)
            manager._process_response = partial(middlewares.process_response, manager)
        return asyncio.run(manager.download_async(answer, Request(URL)))

    return run


async def answer(request):
    return Response(request.url)


async def later(value):
    await asyncio.sleep(0)
    return value


WRAPPERS = [lambda value: value, later, lambda value: asyncio.ensure_future(later(value))]


class Gives:
    """Gives what it was made with, in the form that `wrap` makes of it."""

    def __init__(self, wrap=WRAPPERS[0], **results):
        self.wrap, self.results, self.calls = wrap, results, []

    def process_request(self, request):
        self.calls.append("request")
        return self.wrap(self.results.get("request"))

    def process_response(self, request, response):
        self.calls.append(response.url)
        return self.wrap(self.results.get("response", response))


@pytest.mark.parametrize("wrap", WRAPPERS)
@pytest.mark.parametrize(
    ("results", "url", "of_first", "of_last"),
    [
        ({}, URL, ["request", URL], ["request", URL]),
        ({"request": OTHER_REQUEST}, f"{URL}other", ["request"], []),
        ({"request": OTHER_RESPONSE}, f"{URL}other", ["request", f"{URL}other"], [f"{URL}other"]),
        ({"response": OTHER_REQUEST}, f"{URL}other", ["request"], ["request", URL]),
        ({"response": OTHER_RESPONSE}, f"{URL}other", ["request", f"{URL}other"], ["request", URL]),
    ],
)
def test_a_result_decides_which_middlewares_follow(download, wrap, results, url, of_first, of_last):
    first, last = Gives(), Gives()
    assert download(first, Gives(wrap, **results), last).url == url
    assert (first.calls, last.calls) == (of_first, of_last)


@pytest.mark.parametrize("wrap", WRAPPERS)
@pytest.mark.parametrize("results", [{"request": ""}, {"request": 1}, {"response": None}])
def test_a_wrong_result_is_an_error_that_names_the_middleware(download, wrap, results):
    with pytest.raises(_InvalidOutput, match=r"Gives\.process_\w+ must return"):
        download(Gives(wrap, **results))


def test_a_deferred_works_with_a_warning(download):
    with pytest.warns(ScrapyDeprecationWarning, match="returned a Deferred") as warnings:
        assert download(Gives(succeed, response=OTHER_RESPONSE)) is OTHER_RESPONSE
    assert len(warnings) == 2


def test_a_middleware_that_asks_for_the_spider_gets_it(download):
    names = []

    class Old:
        def process_request(self, request, spider):
            names.append(spider.name)

        def process_response(self, request, response, spider):
            names.append(spider.name)
            return response

    with pytest.warns(ScrapyDeprecationWarning, match="requires a spider argument"):
        download(Old(), Gives())
    assert names == ["shop", "shop"]
