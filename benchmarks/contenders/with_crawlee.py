"""The same crawl in Crawlee, with its storage in memory."""

import asyncio
import json
import logging
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient
from parsing import OUTPUT, START, parse


async def main(file):
    crawler = ParselCrawler(
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(32, 32, desired_concurrency=32),
        configure_logging=False,
    )

    @crawler.router.default_handler
    async def handle(context):
        item, urls = parse(context.selector, context.request.url)
        if item:
            file.write(json.dumps(item) + "\n")
        await context.add_requests(urls, strategy="all")

    await crawler.run([START])


logging.disable(logging.ERROR)
with Path(OUTPUT).open("w") as output:
    asyncio.run(main(output))
