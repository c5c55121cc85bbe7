"""Downloads the files of `download: true` fields, and puts their paths in the items."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerhub.crawl.fetch.fetcher import Fetcher
from crawlerhub.crawl.fetch.file_store import FileStore
from crawlerhub.crawl.fetch.requests import same_site
from crawlerhub.crawl.middlewares import login
from crawlerhub.crawl.middlewares.robots import Robots
from crawlerhub.crawl.state.failures import PageFailure, check_status
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.crawl.state.lru import LruDict
from crawlerhub.extract.base.result import Item
from crawlerhub.protocol.messages import Report
from crawlerhub.rules import Link

logger = logging.getLogger(__name__)

REMEMBERED = 20_000  # URLs
LONGEST_BACK_OFF = 8


@dataclass(slots=True)
class File:
    """What has come of one URL in one run."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    path: str | None = None
    failure: PageFailure | None = None
    logged_out: bool = False  # it has met an ended session before


class Files:
    def __init__(self, crawler: Crawler, fetcher: Fetcher, robots: Robots) -> None:
        self._fetcher, self._robots = fetcher, robots
        self._store = FileStore(crawler)
        self._files: LruDict[tuple[int, str], File] = LruDict(REMEMBERED)

    async def download(
        self, trip: ActiveLease, referer: str, items: list[Item], report: Report
    ) -> None:
        files: dict[str, File] = {}

        def find(_: str, url: str) -> str:
            files[url] = self._files.get((trip.lease.run, url), File)
            return url

        def stored(name: str, url: str) -> str | None:
            if failure := files[url].failure:
                _note(report, name, failure)
            return files[url].path

        for item in items:
            _with_urls_replaced(item, find)
        try:
            async with asyncio.TaskGroup() as group:
                for url, file in files.items():
                    group.create_task(self._settle(trip, url, referer, file))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        for item in items:
            item.data = _with_urls_replaced(item, stored)

    async def _settle(self, trip: ActiveLease, url: str, referer: str, file: File) -> None:
        async with file.lock:
            if file.path or file.failure:
                return
            try:
                response = await self._fetch(trip, url, referer)
                if _logged_out(trip, response):
                    if not file.logged_out:
                        file.logged_out = trip.job.session.expired = True
                        raise PageFailure("deferred", "the session ended before a download")
                    raise PageFailure("failed", "not logged in")
                check_status(response)
            except PageFailure as failure:
                if failure.outcome == "deferred":
                    raise
                # Without its traceback, which holds the response.
                file.failure = PageFailure(failure.outcome, failure.reason)
                logger.warning("Cannot download %s, named on %s: %s", url, referer, failure.reason)
            else:
                file.path = await self._store.put(response)

    async def _fetch(self, trip: ActiveLease, url: str, referer: str) -> Response:
        """The hub retries only pages, and a file's failure must not cost its page an attempt."""

        async def check(url: str, _: bool) -> None:
            await self._robots.check(trip, url)

        attempts = 0
        while True:
            try:
                response = await self._fetcher.get(
                    trip, Link(url, ""), check=check, referer=referer
                )
                if response.status != 401:
                    check_status(response)
                return response
            except PageFailure as failure:
                pause = min(2**attempts, LONGEST_BACK_OFF)
                if failure.outcome == "retry" and attempts < trip.fetch.retries:
                    attempts += 1
                elif failure.outcome != "deferred":
                    raise
            await asyncio.sleep(pause)


def _logged_out(trip: ActiveLease, response: Response) -> bool:
    if trip.job.rule.spec.login is None or not same_site(trip.lease.link.url, response.url):
        return False
    return response.status == 401 or login.is_form(trip, response.url)


def _note(report: Report, name: str, failure: PageFailure) -> None:
    note = f"{name}: download failed, {failure.reason.partition(': ')[0]}"
    report.notes[note] = report.notes.get(note, 0) + 1
    if failure.outcome != "skipped":  # a page that counts as unchanged would never get its file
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
