"""Passes a page's items through the user's spider middlewares, pipelines and feeds."""

import hashlib
import json
import logging
from collections.abc import AsyncIterator, Iterable
from typing import TYPE_CHECKING, Any, cast

import orjson
from itemadapter import ItemAdapter, is_item
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DropItem
from scrapy.extensions.corestats import CoreStats
from scrapy.http import Response
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.log import logformatter_adapter
from twisted.python.failure import Failure

from crawlerhub.crawl.state.failures import ClosingError, PageFailure
from crawlerhub.extract.base.result import Item
from crawlerhub.protocol.messages import Report

if TYPE_CHECKING:
    from crawlerhub.crawl.spider import GenericSpider

logger = logging.getLogger(__name__)

DROPPED = "dropped by a pipeline"


class Pipelines(ItemPipelineManager):
    """Stays open until the worker's last page has passed."""

    async def open_spider_async(self) -> None:
        assert self.crawler
        # Each listener costs an item a task of the event loop, so the items are counted here.
        if counter := self.crawler.get_extension(CoreStats):
            self.crawler.signals.disconnect(counter.item_scraped, signals.item_scraped)
        await super().open_spider_async()

    async def close_spider_async(self) -> None:
        assert self.crawler
        await cast("GenericSpider", self.crawler.spider).worker.close()
        await super().close_spider_async()


async def process(crawler: Crawler, response: Response, items: list[Item], report: Report) -> int:
    """Add the items to the report as the pipelines return them, and give their size in bytes."""
    keyed: Iterable[tuple[str, Any]] = ((item.key, item.data) for item in items)
    if crawler.engine.scraper.spidermw.middlewares:
        keyed = await _through_middlewares(crawler, response, items)
    size = 0
    for key, data in keyed:
        output = await _through_pipelines(crawler, response, data)
        if is_item(output):
            plain, length = _json_ready(output)
            report.items.append((key, plain))
            size += length + len(key)
        else:
            report.notes[DROPPED] = report.notes.get(DROPPED, 0) + 1
    return size


async def _through_middlewares(
    crawler: Crawler, response: Response, items: list[Item]
) -> list[tuple[str, Any]]:
    """An item that a middleware replaces passes its key on; one that it adds is its own key."""
    keys: dict[int, str] = {}

    async def produce() -> AsyncIterator[Any]:
        for item in items:
            keys[id(item.data)] = item.key
            yield item.data

    async def callback(result: Response | Failure, _: Request) -> AsyncIterator[Any]:
        if isinstance(result, Failure):
            result.raiseException()
        return produce()

    scraper, request = crawler.engine.scraper, response.request
    assert request
    keyed = []
    try:
        async for data in await scraper.spidermw.scrape_response_async(callback, response, request):
            if isinstance(data, Request):
                crawler.engine.crawl(data)
            elif data is not None:
                key = keys.pop(id(data), None) or (keys.popitem()[1] if keys else _digest(data))
                keyed.append((key, data))
    except Exception as error:
        scraper.handle_spider_error(Failure(), request, response)  # type: ignore[no-untyped-call]
        if isinstance(error, CloseSpider):
            raise ClosingError from error
        raise PageFailure("retry", f"a spider middleware failed: {error!r}") from error
    return keyed


async def _through_pipelines(crawler: Crawler, response: Response, item: Any) -> Any:
    """With the log lines and signals that Scrapy gives, on which feeds and statistics rest."""
    spider, formatter = crawler.spider, crawler.logformatter
    assert spider
    send = crawler.signals.send_catch_log_async
    try:
        output = await crawler.engine.scraper.itemproc.process_item_async(item)
    except DropItem as drop:
        _log(formatter.dropped(item, drop, response, spider))
        await send(
            signals.item_dropped, item=item, response=response, spider=spider, exception=drop
        )
        return None
    except Exception as error:
        failure = Failure()  # type: ignore[no-untyped-call]
        _log(formatter.item_error(item, error, response, spider), error)
        await send(signals.item_error, item=item, response=response, spider=spider, failure=failure)
        raise PageFailure("retry", f"a pipeline failed: {error!r}") from error
    _log(formatter.scraped(output, response, spider))
    crawler.stats.inc_value("item_scraped_count")
    await send(signals.item_scraped, item=output, response=response, spider=spider)
    return output


def _log(line: Any, error: Exception | None = None) -> None:
    if line is not None:
        logger.log(*logformatter_adapter(line), exc_info=error)


def _json_ready(item: Any) -> tuple[dict[str, Any], int]:
    try:
        text = orjson.dumps(item, default=_plain, option=orjson.OPT_NON_STR_KEYS)
        return orjson.loads(text), len(text)
    except TypeError:  # a whole number beyond 64 bits, or half of a surrogate pair
        text = json.dumps(item, default=_plain, ensure_ascii=False).encode(errors="replace")
        return json.loads(text, parse_constant=lambda _: None), len(text)


def _plain(value: Any) -> Any:
    if is_item(value):
        return dict(ItemAdapter(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return list(value) if isinstance(value, tuple) else str(value)


def _digest(item: Any) -> str:
    return hashlib.sha256(repr(_json_ready(item)[0]).encode()).hexdigest()[:32]
