"""The same crawl in Scrapling."""

import logging
from typing import ClassVar

from parsing import OUTPUT, START, parse
from scrapling.spiders import Request, Spider


class Peer(Spider):
    name = "peer"
    start_urls: ClassVar = [START]
    concurrent_requests = 32
    logging_level = logging.WARNING

    async def parse(self, response):
        if response.status != 200:
            return
        item, urls = parse(response, response.url)
        if item:
            yield item
        for url in urls:
            yield Request(url, sid="default")


Peer().start().items.to_jsonl(OUTPUT)
