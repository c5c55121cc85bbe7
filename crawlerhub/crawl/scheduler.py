"""Scrapy's scheduler for a worker. The hub holds the queue, and this only what is leased."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from crawlerhub.crawl.fetch.fetch import CURRENT, FETCH, FILE, ON_DOWNLOADED, Fetch
from crawlerhub.crawl.fetch.requests import link_of
from crawlerhub.crawl.state.component import Component
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.rules.base.templates import conceal

logger = logging.getLogger(__name__)

Entry = tuple[Request, Fetch | None]


@dataclass(slots=True)
class _HostQueue:
    waiting: deque[Entry] = field(default_factory=deque)
    started: int = 0


@dataclass(slots=True)
class _Asker:
    """The page and the lease that have made a request with a callback of the user's."""

    url: str | None = None
    token: str | None = None


class Scheduler(Component):
    """Gives the engine only as many pages of a host as may be asked for at once.

    More would wait in the downloader, where a slow host's could take up all CONCURRENT_REQUESTS.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._ready: deque[Entry] = deque()
        self._hosts: dict[str, _HostQueue] = {}

    def has_pending_requests(self) -> bool:
        return bool(self._ready or self._hosts)

    def __len__(self) -> int:
        return len(self._ready) + sum(len(queue.waiting) for queue in self._hosts.values())

    def enqueue_request(self, request: Request) -> bool:
        fetch, parent = request.meta.get(FETCH), CURRENT.get()
        if not (fetch and fetch.awaited and not fetch.lease.scheduled):
            fetch = None
            if parent and not parent.lease.ended and not (fetch := self._join(request, parent)):
                return False
        self.crawler.stats.inc_value("scheduler/enqueued")
        if fetch:
            fetch.queued = True
        if fetch and not fetch.lease.scheduled:
            fetch.lease.scheduled = True
            queue = self._hosts.setdefault(fetch.lease.terms.host, _HostQueue())
            queue.waiting.append((request, fetch))
            self._start_pages(fetch.lease)
        else:  # It continues a page, as a redirect does.
            self._ready.appendleft((request, fetch))
        return True

    def next_request(self) -> Request | None:
        while self._ready:
            request, fetch = self._ready.popleft()
            if fetch and fetch.lease.abandoned:
                fetch.lease.leave_host_queue()
                continue
            if fetch:
                fetch.queued = False
                request.meta[ON_DOWNLOADED] = partial(_downloaded, fetch)
            # All that the engine now does for this request inherits the value.
            CURRENT.set(fetch)
            self.crawler.stats.inc_value("scheduler/dequeued")
            return request
        CURRENT.set(None)
        return None

    def _start_pages(self, lease: ActiveLease) -> None:
        host = lease.terms.host
        queue = self._hosts[host]
        while queue.waiting and queue.started < lease.worker.hosts.concurrency(host):
            request, fetch = queue.waiting.popleft()
            assert fetch
            queue.started += 1
            fetch.lease.on_leaving_queue = self._make_room
            self._ready.append((request, fetch))
        if not queue.started:
            del self._hosts[host]

    def _make_room(self, lease: ActiveLease) -> None:
        self._hosts[lease.terms.host].started -= 1
        self._start_pages(lease)

    def _join(self, request: Request, parent: Fetch) -> Fetch | None:
        """The fetch for a request that a user's component has made while working on a page."""
        lease = parent.lease
        page: Fetch | None = request.meta.get(FETCH)
        returned = _was_returned(request, lease)
        assert self.crawler.spider
        if returned and page is parent:  # It is a redirect or a retry.
            return parent
        if request.callback not in (None, self.crawler.spider.parse):
            if self._is_repeat(request, lease):
                return None
            # The hub could not store its callback, so its items count as the page's.
            fetch = Fetch.adopt(request, lease, FILE, parent.home)
            request.errback = fetch.hop.errback = partial(_failed, fetch, request.errback)
        elif returned:  # It takes the place of the parent's request.
            fetch = request.meta[FETCH] = parent
            request.callback, request.errback = parent.hop.callback, parent.hop.errback
        elif page and page.own and page.answered and request.url == page.hop.url:
            fetch = request.meta[FETCH] = replace(page, answered=False)  # The page, once more.
            lease.error = None
        else:
            try:
                lease.report.links.append(conceal(link_of(request, lease.job.rule)))
            except ValueError as error:
                logger.warning("Cannot add %s to the run: %s", request.url, error)
            return None
        lease.open_fetches.add(fetch)
        return fetch

    def _is_repeat(self, request: Request, lease: ActiveLease) -> bool:
        """A page that is tried again may make its requests again."""
        if request.dont_filter:
            return False
        terms = lease.terms
        key = self.crawler.request_fingerprinter.fingerprint(request)
        asker = lease.job.run.records.of(_Asker)[key]
        if asker.url not in (None, terms.link.url) or asker.token == terms.token:
            return True
        asker.url, asker.token = terms.link.url, terms.token
        return False


def _downloaded(fetch: Fetch, download: asyncio.Task[Any]) -> None:
    """A download that ends in a request reaches the spider only if that has been scheduled."""
    fetch.lease.downloads.discard(download)
    fetch.lease.leave_host_queue()
    if isinstance(_result(download), Request) and not fetch.queued:
        fetch.lease.close_fetch(fetch)


def _was_returned(request: Request, lease: ActiveLease) -> bool:
    """Whether a downloader middleware has returned it, and not handed it to `engine.crawl`."""
    return any(_result(download) is request for download in lease.downloads)


def _result(download: asyncio.Task[Any]) -> Any:
    succeeded = download.done() and not (download.cancelled() or download.exception())
    return download.result() if succeeded else None


def _failed(fetch: Fetch, errback: Callable[[Failure], Any] | None, failure: Failure) -> Any:
    fetch.reach_spider()
    if fetch.lease.abandoned:
        return None
    return errback(failure) if errback else failure
