"""Downloads the files of `download: true` fields, and puts their paths in the items."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerhub.crawl.fetch.fetch import FILE, Fetch
from crawlerhub.crawl.fetch.file_store import FileStore
from crawlerhub.crawl.fetch.requests import is_login_form, same_site
from crawlerhub.crawl.state.failures import PageFailure, check_status
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.extract import Item
from crawlerhub.rules import Link, host_of

logger = logging.getLogger(__name__)

REMEMBERED = 20_000  # URLs


@dataclass(slots=True)
class File:
    """What has come of one URL in one run."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    path: str | None = None
    failure: PageFailure | None = None
    logged_out: bool = False  # It has met an ended session before.


class Files:
    def __init__(self, crawler: Crawler) -> None:
        self._store = FileStore(crawler)
        self._files: LRUCache[tuple[int, str], File] = LRUCache(REMEMBERED)
        # Files that wait in the downloader count against CONCURRENT_REQUESTS, and hold up pages.
        self._hosts: LRUCache[str, asyncio.Semaphore] = LRUCache(REMEMBERED)

    async def download(self, lease: ActiveLease, referer: str, items: list[Item]) -> None:
        files: dict[str, File] = {}

        def find(_: str, url: str) -> str:
            files[url] = self._files.setdefault((lease.terms.run, url), File())
            return url

        def stored(name: str, url: str) -> str | None:
            if failure := files[url].failure:
                _note(lease, name, failure)
            return files[url].path

        for item in items:
            _with_urls_replaced(item, find)
        try:
            async with asyncio.TaskGroup() as group:
                for url, file in files.items():
                    group.create_task(self._settle(lease, url, referer, file))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        for item in items:
            item.data = _with_urls_replaced(item, stored)

    async def _settle(self, lease: ActiveLease, url: str, referer: str, file: File) -> None:
        async with file.lock:
            if file.path or file.failure:
                return
            try:
                limit = asyncio.Semaphore(lease.options.concurrency)
                async with self._hosts.setdefault(host_of(url), limit):
                    response = await Fetch.of_link(lease, Link(url, ""), FILE, referer).download()
                if _logged_out(lease, response):
                    if not file.logged_out:
                        file.logged_out = lease.job.session.expired = True
                        raise PageFailure("deferred", "the session ended before a download")
                    raise PageFailure("failed", "not logged in")
                check_status(response)
            except PageFailure as failure:
                if failure.outcome == "deferred":
                    raise
                # A copy, since the traceback holds the response.
                file.failure = PageFailure(failure.outcome, failure.reason)
                logger.warning("Cannot download %s, named on %s: %s", url, referer, failure.reason)
            else:
                file.path = await self._store.put(response)


def _logged_out(lease: ActiveLease, response: Response) -> bool:
    if lease.job.rule.spec.login is None or not same_site(lease.terms.link.url, response.url):
        return False
    return response.status == 401 or is_login_form(lease, response.url)


def _note(lease: ActiveLease, name: str, failure: PageFailure) -> None:
    lease.note(f"{name}: download failed, {failure.reason.partition(': ')[0]}")
    report = lease.report
    if failure.outcome != "skipped":  # A page that counts as unchanged would never get its file.
        report.etag = report.last_modified = report.watched = None


def _with_urls_replaced(item: Item, replace: Callable[[str, str], str | None]) -> dict[str, Any]:
    """A copy of the data, since items share their carried values."""

    def within(value: Any, name: str, keys: tuple[str, ...]) -> Any:
        if isinstance(value, list):
            return [within(one, name, keys) for one in value]
        if keys and isinstance(value, dict) and keys[0] in value:
            return value | {keys[0]: within(value[keys[0]], name, keys[1:])}
        if not keys and isinstance(value, str) and value.startswith(("http://", "https://")):
            return replace(name, value)
        return value

    data = item.data
    for keys in item.downloads:
        data = within(data, ".".join(keys), keys)
    return data
