"""Turns what a library raises past `except Exception` into an ordinary error.

A panic in a library that is written in Rust is a BaseException. Scrapy does not catch those, and
would wait for ever for the page on which one was raised.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from scrapy.crawler import Crawler

# These are either caught by Scrapy, or are how Python stops a task or the program.
_ORDINARY = Exception, asyncio.CancelledError, GeneratorExit, KeyboardInterrupt


class LibraryError(Exception):
    """Stands for a BaseException, which is its argument."""


class _AsError:
    """A class, since a generator would cost each item several times as much."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None and not isinstance(error, _ORDINARY):
            raise LibraryError(error) from error


AS_ERROR = _AsError()


def contain_panics(crawler: Crawler) -> None:
    """Guard the calls through which Scrapy runs handlers, middlewares and pipelines."""
    downloader, scraper = crawler.engine.downloader, crawler.engine.scraper
    for owner, name in [
        (downloader, "_download"),
        (downloader.middleware, "download_async"),
        (scraper.spidermw, "scrape_response_async"),
        (scraper.itemproc, "process_item_async"),
    ]:
        setattr(owner, name, partial(_guarded, getattr(owner, name)))


async def _guarded(call: Callable[..., Awaitable[Any]], *arguments: Any) -> Any:
    with AS_ERROR:
        return await call(*arguments)
