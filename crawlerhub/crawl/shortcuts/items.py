"""Sends what a callback yields to the pipelines, with as many tasks as that needs.

Scrapy starts CONCURRENT_ITEMS tasks for every response, which costs more than most pages do.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.core.scraper import Scraper
from scrapy.http import Response
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import aiter_errback, iter_errback
from twisted.python.failure import Failure


async def handle_output(
    scraper: Scraper,
    result: Iterable[Any] | AsyncIterator[Any],
    request: Request,
    response: Response | Failure,
) -> None:
    tasks: set[asyncio.Task[None]] = set()
    on_error = partial(scraper.handle_spider_error, request=request, response=response)
    if isinstance(result, AsyncIterator):
        outputs = aiter_errback(result, on_error)
    else:
        outputs = as_async_generator(iter_errback(result, on_error))
    async for output in outputs:
        if tasks and len(tasks) >= scraper.concurrent_items:
            _, tasks = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        tasks.add(asyncio.create_task(scraper._process_spidermw_output_async(output, response)))
    if tasks:
        await asyncio.wait(tasks)
