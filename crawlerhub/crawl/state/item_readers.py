"""Tells whether anything but the hub gets the items that the spider yields."""

from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.pipelines import ItemPipelineManager
from scrapy.spidermiddlewares.httperror import HttpErrorMiddleware
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from crawlerhub.crawl.state.listeners import is_heard

_STOCK = (HttpErrorMiddleware, ItemPipelineManager)


class ItemReaders:
    """An item passes the callback, the spider middlewares, the pipelines, the log and a signal."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, settings = crawler, crawler.settings
        paths = [
            *build_component_list(settings.getwithbase("SPIDER_MIDDLEWARES")),
            *build_component_list(settings.getwithbase("ITEM_PIPELINES")),
            settings["ITEM_PROCESSOR"],
            settings["LOG_FORMATTER"],
        ]
        self._installed = not all(_is_ours(load_object(path)) for path in paths)

    def exist_for(self, response: Response) -> bool:
        if self._installed or not (response.request and _is_ours(response.request.callback)):
            return True
        # Feeds and extensions listen to this signal, and may begin to at any time.
        return is_heard(self._crawler, signals.item_scraped)


def _is_ours(code: Any) -> bool:
    """Whether it is one of the spider's own parts, which only take the items to the hub."""
    module = getattr(code, "__module__", None) or ""
    return module.startswith("crawlerhub.crawl.") or code in _STOCK
