"""Repeats the requests that the hub does not: downloads, and those of users' components."""

import asyncio
from http import HTTPStatus
from typing import cast

from scrapy import Request, Spider
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.http import Response

from crawlerhub.crawl.fetch.fetch import fetch_of
from crawlerhub.crawl.middlewares.blocked import is_refused_status
from crawlerhub.crawl.state.failures import HostRests, PageFailure, download_failure, status_failure
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.errors import CrawlerhubError

LONGEST_BACK_OFF = 8
DEFERRALS = 60  # A second apart. After these, the whole page goes back to the hub.
_ATTEMPTS, _DEFERRED = "retry_times", "crawlerhub_deferred"
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class RetryMiddleware:
    async def process_response(self, request: Request, response: Response) -> Request | Response:
        fetch = fetch_of(request)
        failure = status_failure(response) if fetch.purpose.retry else None
        if failure and not is_refused_status(fetch, response.status):
            return await self._again(request, failure) or response
        return response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, CrawlerhubError):
            return None
        return await self._again(request, download_failure(exception))

    async def _again(self, request: Request, failure: PageFailure) -> Request | None:
        fetch = fetch_of(request)
        if not fetch.purpose.retry or request.meta.get("dont_retry"):
            return None
        if isinstance(failure, HostRests) and not fetch.adopted:
            return None  # The hub repeats the whole page after the rest.
        meta, lease = fetch.hop.meta, fetch.lease
        if failure.outcome == "deferred":  # It was never sent, so it loses no attempt.
            meta[_DEFERRED] = meta.get(_DEFERRED, 0) + 1
            if meta[_DEFERRED] > DEFERRALS:
                lease.fail(failure)
                return None
            await asyncio.sleep(1)
            return fetch.request()
        attempts = meta.get(_ATTEMPTS, 0)
        retries = request.meta.get("max_retry_times", lease.options.retries)
        if not count_retry(lease, request.url, failure, attempts, retries):
            return None
        meta[_ATTEMPTS] = attempts + 1
        await asyncio.sleep(min(2**attempts, LONGEST_BACK_OFF))
        return fetch.request()


def count_retry(lease: ActiveLease, url: str, failure: PageFailure, done: int, most: int) -> bool:
    """Whether the URL gets another retry after those `done`. Scrapy's statistics count it."""
    if failure.outcome != "retry":
        return False
    reason = failure.reason.partition(": ")[0]
    if reason == f"HTTP {failure.status}":
        reason = f"{failure.status} {_PHRASES.get(failure.status or 0, 'Unknown Status')}"
    request = Request(url, meta={_ATTEMPTS: done, "verbatim_url": True})
    spider = cast(Spider, lease.worker.crawler.spider)
    return bool(get_retry_request(request, spider=spider, reason=reason, max_retry_times=most))
