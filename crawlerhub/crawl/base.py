"""What every spider of ours has: the components, and the way from a lease into Scrapy's engine."""

from collections.abc import AsyncIterator, Callable
from functools import cached_property
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import BaseSettings
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from crawlerhub.crawl import components, validation
from crawlerhub.crawl.fetch.fetch import CURRENT, Fetch
from crawlerhub.crawl.page import PageProcessor
from crawlerhub.crawl.shortcuts import take_shortcuts
from crawlerhub.crawl.state.failures import (
    download_failure,
    spider_middleware_failure,
    status_failure,
)
from crawlerhub.crawl.state.jobs import CompiledJob
from crawlerhub.crawl.state.lease import ActiveLease, Worker
from crawlerhub.crawl.state.panics import contain_panics
from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract import RuleExtractor
from crawlerhub.rules import Bundle, load


class LeaseSpider(Spider):
    name = "generic"

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        components.apply_defaults(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        validation.check_values(crawler.settings)
        validation.check_components(crawler.settings)
        components.install(crawler.settings)
        return super().from_crawler(crawler, *args, **kwargs)

    # These two are made on first use, when add-ons have had their say in the settings.
    @cached_property
    def worker(self) -> Worker:
        contain_panics(self.crawler)
        take_shortcuts(self.crawler)
        return Worker(self.crawler, self.refusal)

    @cached_property
    def pages(self) -> PageProcessor:
        return PageProcessor(self.crawler)

    async def refusal(self, run: int, url: str) -> str | None:
        """Why a run's scope keeps out a URL that its rule alone would refuse."""
        raise NotImplementedError

    async def default_job(self) -> CompiledJob:
        """The rules for a request that no lease has led to, such as an extension's."""
        return self._blank_job

    def current_task(self) -> str | None:
        """The task whose page the calling component is working on."""
        return fetch.lease.job.rule.task if (fetch := CURRENT.get()) else None

    def schedule(self, lease: ActiveLease, fetch_for: Callable[[ActiveLease], Fetch]) -> None:
        """Request a leased page. `parse` gets its response, or else `failed` is called."""
        fetch = None
        try:
            lease.open_fetches.add(fetch := fetch_for(lease))
            fetch.hop.callback, fetch.hop.errback = self.parse, self.failed
            self.crawler.engine.crawl(fetch.request())
        except Exception as error:  # It may lack a secret, for one.
            lease.fail(error)
        if not (fetch and fetch.queued):  # A listener may also have dropped it.
            lease.close_fetch(fetch)

    def failed(self, failure: Failure) -> Failure | None:
        """Record why a page has no response to parse. Scrapy deals with a failure returned."""
        fetch, error = CURRENT.get(), failure.value
        assert fetch and error
        lease, in_spider_middleware = fetch.lease, fetch.answered
        fetch.reach_spider()
        if isinstance(error, HttpError):
            if self.pages.settles(fetch, error.response):
                return None
            lease.fail(cause := status_failure(error.response) or download_failure(error))
            # As in Scrapy, a status that is tried again is not yet an HTTP error.
            return None if lease.will_retry(cause) else failure
        if in_spider_middleware or isinstance(error, CloseSpider):
            lease.fail(spider_middleware_failure(error))
            return failure
        lease.fail(error if isinstance(error, CrawlerhubError) else download_failure(error))
        return None

    @cached_property
    def _blank_job(self) -> CompiledJob:
        rule = load(Bundle(self.name, "rule.yaml", {"rule.yaml": "pages: {page: {follow: a}}"}))
        return CompiledJob(rule, RuleExtractor(rule), public=False)


class OneOffSpider(LeaseSpider):
    """Does one piece of `work` with the generic spider's components, and leases nothing."""

    result: Any = None  # It stays None if the work is stopped.

    async def work(self) -> object:
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Any]:
        try:
            self.result = await self.work()
        except CrawlerhubError as error:
            self.result = error
        return
        yield
