"""The Scrapy spider that one would write by hand."""

import scrapy
from parsing import START, parse


class PlainSpider(scrapy.Spider):
    name = "plain"

    async def start(self):
        yield scrapy.Request(START)

    def parse(self, response):
        item, urls = parse(response, response.url)
        if item:
            yield item
        for url in urls:
            yield scrapy.Request(url)
