"""Who counts as getting the spider's items."""

import pytest
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerhub.crawl import components
from crawlerhub.crawl.spider import GenericSpider
from crawlerhub.crawl.state.item_readers import ItemReaders


class Mine(GenericSpider):
    def parse(self, response):
        return super().parse(response)


def crawler_with(**settings):
    crawler = Crawler(GenericSpider, settings)
    components.install(crawler.settings)
    components.AfterAddons().update_settings(crawler.settings)
    return crawler


def response_for(spider):
    request = Request("http://shop.test/", spider().parse)
    return Response(request.url, request=request)


@pytest.mark.parametrize(
    "settings",
    [
        {"ITEM_PIPELINES": {"scrapy.pipelines.files.FilesPipeline": 1}},
        {"SPIDER_MIDDLEWARES": {"scrapy.spidermiddlewares.depth.DepthMiddleware": 1}},
        {"ITEM_PROCESSOR": Mine},
        {"REDIS_URL": "redis://127.0.0.1:1"},
        {"LOG_LEVEL": "DEBUG"},
    ],
)
def test_a_component_on_the_items_way_reads_them(settings):
    assert ItemReaders(crawler_with(**settings)).exist_for(response_for(GenericSpider))


def test_a_users_callback_or_a_listener_reads_them_and_the_spiders_own_parts_do_not():
    readers = ItemReaders(crawler := crawler_with())
    assert not readers.exist_for(response_for(GenericSpider))
    assert readers.exist_for(response_for(Mine))
    crawler.signals.connect(listener := lambda: None, signals.item_scraped)
    assert readers.exist_for(response_for(GenericSpider))
    crawler.signals.disconnect(listener, signals.item_scraped)
