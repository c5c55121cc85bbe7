"""Follows a page's items through the user's spider middlewares and pipelines, into its report."""

from collections.abc import AsyncIterator
from contextvars import ContextVar
from typing import Any

from itemadapter import is_item
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from crawlerhub.crawl.fetch.fetch import CURRENT
from crawlerhub.crawl.state.component import Component
from crawlerhub.crawl.state.failures import PageFailure, spider_middleware_failure
from crawlerhub.crawl.state.items import ItemRecord, json_ready
from crawlerhub.crawl.state.panics import AS_ERROR, LibraryError

DROPPED = "dropped by a pipeline"

# Of the item that is in the pipelines, any of which may return another object in its place.
_RECORD: ContextVar[ItemRecord | None] = ContextVar("record", default=None)


class PageMiddleware(Component):
    """The spider middleware nearest to the engine, which sees what all the others have done."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._panicked, signals.spider_error)

    def process_spider_input(self, response: Response) -> None:
        if fetch := CURRENT.get():
            fetch.reach_spider()

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        fetch = CURRENT.get()
        with AS_ERROR:
            async for output in result:
                if fetch and output is not None and not isinstance(output, Request):
                    fetch.lease.items.passed_middlewares(output)
                yield output

    def process_spider_exception(self, response: Response, exception: Exception) -> None:
        if (fetch := CURRENT.get()) and not isinstance(exception, HttpError):
            fetch.lease.fail(spider_middleware_failure(exception))

    def _panicked(self, failure: Failure, response: Response) -> None:
        """A panic becomes an error only outside the middlewares, so none of them is told."""
        if isinstance(failure.value, LibraryError):
            self.process_spider_exception(response, failure.value)


class FirstPipeline(Component):
    """Notes which of the page's items is entering, and what becomes of one that never leaves."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._dropped, signals.item_dropped)
        crawler.signals.connect(self._failed, signals.item_error)

    async def process_item(self, item: Any) -> Any:
        fetch = CURRENT.get()
        _RECORD.set(fetch.lease.items.entered_pipelines(item) if fetch else None)
        return item

    def _dropped(self) -> None:
        if fetch := CURRENT.get():
            fetch.lease.note(DROPPED)

    def _failed(self, failure: Failure) -> None:
        if fetch := CURRENT.get():
            fetch.lease.fail(PageFailure("retry", f"a pipeline failed: {failure.value!r}"))


class LastPipeline(Component):
    """Keeps what the user's pipelines have made of the item, for the hub."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Each listener costs an item a task of the event loop, so the items are counted here.
        if counter := crawler.get_extension(CoreStats):
            crawler.signals.disconnect(counter.item_scraped, signals.item_scraped)

    async def process_item(self, item: Any) -> Any:
        self.crawler.stats.inc_value("item_scraped_count")
        if (record := _RECORD.get()) and (fetch := CURRENT.get()):
            if isinstance(item, dict) or is_item(item):
                record.data, record.size = json_ready(item)
            else:
                fetch.lease.note(DROPPED)
        return item
