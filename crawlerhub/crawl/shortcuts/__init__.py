"""Quicker forms of steps that Scrapy takes for every page. Each behaves as Scrapy's own does."""

from collections.abc import Callable
from functools import partial

from scrapy.crawler import Crawler

from crawlerhub.crawl.shortcuts import items, middlewares, signals


def take_shortcuts(crawler: Crawler) -> None:
    scraper, manager = crawler.engine.scraper, crawler.engine.downloader.middleware
    shortcuts: list[tuple[object, str, Callable[..., object]]] = [
        (scraper, "handle_spider_output_async", items.handle_output),
        (manager, "_process_request", middlewares.process_request),
        (manager, "_process_response", middlewares.process_response),
        (crawler.signals, "send_catch_log", signals.send),
        (crawler.signals, "send_catch_log_async", signals.send_async),
    ]
    for owner, name, function in shortcuts:
        setattr(owner, name, partial(function, owner))
