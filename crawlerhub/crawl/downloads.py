"""Takes a request through Scrapy's downloader middlewares to its download handler."""

import asyncio
from functools import cached_property

from pydispatch.dispatcher import getAllReceivers, liveReceivers
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats
from scrapy.http import Response

from crawlerhub.crawl.addon import QuietFormatter

# Settings that act on the downloader's slots, or bring components that may look into them.
SLOT_SETTINGS = (
    *("DOWNLOAD_DELAY", "DOWNLOAD_SLOTS", "CONCURRENT_REQUESTS_PER_IP"),
    *("DOWNLOADER_MIDDLEWARES", "EXTENSIONS"),
)
SIGNALS = (
    signals.request_reached_downloader,
    signals.response_downloaded,
    signals.request_left_downloader,
    signals.response_received,
)


class Downloads:
    """The gates do the work of Scrapy's slots, so those are passed by unless they are in use."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    async def get(self, request: Request) -> Response:
        engine = self._crawler.engine
        if not self._direct:
            return await engine.download_async(request)
        middleware, handlers = engine.downloader.middleware, engine.downloader.handlers
        result = await middleware.download_async(handlers.download_request_async, request)
        if isinstance(result, Request):
            return await self.get(result)
        result.request = result.request or request
        self._crawler.stats.inc_value("response_received_count")
        return result

    async def let_next_out(self) -> None:
        """Wait the few steps of the loop that a request needs from its gate to the wire."""
        for _ in range(1 if self._direct else 3):
            await asyncio.sleep(0)

    @cached_property
    def _direct(self) -> bool:
        crawler, settings = self._crawler, self._crawler.settings
        counter = crawler.get_extension(CoreStats)
        listeners = (
            listener
            for signal in SIGNALS
            for listener in liveReceivers(getAllReceivers(crawler, signal))
        )
        return (
            not any(settings[name] for name in SLOT_SETTINGS)
            and not settings.getpriority("DOWNLOADER")
            and isinstance(crawler.logformatter, QuietFormatter)
            and counter is not None
            and all(listener == counter.response_received for listener in listeners)
        )
