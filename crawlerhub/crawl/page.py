"""Turns a lease into a report: fetch the page, extract it, and pass its items on."""

import asyncio
import logging
import zlib
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerhub.crawl import pipelines as items
from crawlerhub.crawl.fetch.fetcher import RENDERED, Fetcher, page_of
from crawlerhub.crawl.fetch.requests import first_hop, is_guessed
from crawlerhub.crawl.http.handler import PAGES_ONLY
from crawlerhub.crawl.middlewares import login
from crawlerhub.crawl.middlewares.robots import Robots
from crawlerhub.crawl.state import secrets
from crawlerhub.crawl.state.failures import ClosingError, PageFailure, RefusedRedirect, check_status
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.crawl.state.lru import LruDict
from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract.base.result import Extraction, Page
from crawlerhub.protocol.messages import TRAP, Lease, Outcome, Report, Snapshot
from crawlerhub.rules import Link
from crawlerhub.rules.base.templates import redact

if TYPE_CHECKING:
    from crawlerhub.crawl.fetch.files import Files
    from crawlerhub.crawl.render.renderer import Renderer

logger = logging.getLogger(__name__)

REMEMBERED = 20_000  # pages, to know one that a redirect leads to again
MERGED_PAGES = 1000
REASON_LENGTH = 500
SNAPSHOT_BYTES = 10_000_000
REPORT_BYTES, LINK_BYTES = 500, 200  # rough sizes, for batching

Refusal = Callable[[int, str], Awaitable[str | None]]  # why a run may not fetch a URL


class PageProcessor:
    def __init__(self, crawler: Crawler, fetcher: Fetcher, refusal: Refusal) -> None:
        self._crawler, self._fetcher, self._refusal = crawler, fetcher, refusal
        self._renderer: Renderer | None = None
        self._robots = Robots(fetcher, crawler.settings)
        self._afresh = crawler.settings.getbool("CRAWLERHUB_AFRESH")
        # Scrapy's cache would store a 304 and replay it to requests that cannot use one.
        self._conditional = not (self._afresh or crawler.settings.getbool("HTTPCACHE_ENABLED"))
        self._extracted: LruDict[int, int] = LruDict(REMEMBERED)

    async def visit(self, trip: ActiveLease) -> tuple[Report, int]:
        """The report, and roughly its size in bytes."""
        report = Report(trip.lease.token, "done")
        size = 0
        try:
            size = await self._visit(trip, report)
        except (ClosingError, CrawlerhubError):
            raise
        except PageFailure as failure:
            _set_back(report, failure)
        except Exception as error:
            logger.exception("Error while working on %s", trip.lease.link.url)
            _set_back(report, PageFailure("retry", f"error in the worker: {error!r}"))
        report.crawl_delay = trip.crawl_delay
        if report.reason:
            logger.debug("%s is %s: %s", trip.lease.link.url, report.outcome, report.reason)
        size += len(report.snapshot.body) if report.snapshot else 0
        return report, size + REPORT_BYTES + LINK_BYTES * len(report.links)

    async def close(self) -> None:
        if self._renderer:
            await self._renderer.close()

    async def _visit(self, trip: ActiveLease, report: Report) -> int:
        lease = trip.lease
        validators = _validators(lease) if self._conditional and not trip.fetch.render else None
        response = await self.fetch(trip, lease.link, lease.referer, validators)
        if _past_the_end(response, lease.link):
            return 0
        report.status = response.status
        if response.status == 304 and validators:
            report.outcome = "unchanged"
            return 0
        check_status(response)
        page = page_of(response, lease.link)
        if response.meta["redirect_urls"] and page.url != lease.link.url:
            report.final_url = page.url
        await _in_step()
        extraction = await self._extract(trip, page, response, report)
        if extraction.digest == lease.trap:  # the hub keeps none of its items, so no feed may
            raise PageFailure("skipped", TRAP, response.status)
        if lease.watched is not None and extraction.watched == lease.watched and not self._afresh:
            report.outcome = "quiet"
            return 0
        await _in_step()
        return await self._deliver(trip, page, response, extraction, report)

    async def fetch(
        self,
        trip: ActiveLease,
        link: Link,
        referer: str | None,
        validators: dict[str, str] | None = None,
    ) -> Response:
        spec = trip.job.rule.spec
        page_type = spec.pages.get(link.page)
        any_body = trip.fetch.type or page_type is None or page_type.extractor
        check = partial(self._check, trip, link)
        fetch = partial(
            self._fetcher.get,
            trip,
            link,
            check=check,
            referer=referer,
            validators=validators,
            meta={PAGES_ONLY: not any_body},
        )
        if trip.fetch.render:
            fetch = partial(self._rendering().render, trip, link, check, fetch)
        return await (login.logged_in(self._fetcher, trip, link, fetch) if spec.login else fetch())

    def _rendering(self) -> "Renderer":
        if self._renderer is None:
            from crawlerhub.crawl.render.renderer import Renderer

            self._renderer = Renderer(self._crawler.settings, self._fetcher)
        return self._renderer

    @cached_property
    def _files(self) -> "Files":
        from crawlerhub.crawl.fetch.files import Files

        return Files(self._crawler, self._fetcher, self._robots)

    async def _check(self, trip: ActiveLease, link: Link, url: str, redirected: bool) -> None:
        """The hub has checked the scope of the lease's own URL, but of nothing after it."""
        doubtful = (redirected or link is not trip.lease.link) and trip.job.rule.refusal(url)
        if doubtful and (reason := await self._refusal(trip.lease.run, redact(url))):
            raise RefusedRedirect(reason, url)
        try:
            await self._robots.check(trip, url)
        except PageFailure as failure:
            if redirected and failure.outcome == "skipped":
                raise RefusedRedirect(failure.reason, url) from failure
            raise

    async def _extract(
        self, trip: ActiveLease, page: Page, response: Response, report: Report
    ) -> Extraction:
        extraction = trip.job.extractor.extract(page)
        if extraction.more:
            extraction = await self._merge(trip, extraction, page.url)
        elif not extraction.failure:  # the first of merged pages cannot vouch for the others
            report.etag = _header(response, b"Etag")
            report.last_modified = _header(response, b"Last-Modified")
        report.notes = extraction.notes
        if trip.fetch.render:
            report.notes |= response.meta.get(RENDERED, {})
        if trip.lease.keep or extraction.failure:
            report.snapshot = _snapshot(page)
        if extraction.failure:
            outcome: Outcome = "retry" if extraction.retry else "failed"
            raise PageFailure(outcome, extraction.failure, response.status)
        report.digest, report.watched = extraction.digest, extraction.watched
        return extraction

    async def _merge(self, trip: ActiveLease, extraction: Extraction, referer: str) -> Extraction:
        for _ in range(MERGED_PAGES):
            link = extraction.more
            if link is None or extraction.failure:
                return extraction
            try:
                response = await self.fetch(trip, link, referer)
                if _past_the_end(response, link):
                    return extraction
                check_status(response)
            except PageFailure as failure:
                raise failure.during("a page to merge") from failure
            page = page_of(response, link)
            extraction, referer = trip.job.extractor.merge(extraction, page), page.url
        raise PageFailure("failed", f"too many pages to merge: over {MERGED_PAGES}")

    async def _deliver(
        self,
        trip: ActiveLease,
        page: Page,
        response: Response,
        extraction: Extraction,
        report: Report,
    ) -> int:
        lease, key = trip.lease, trip.job.rule.key
        asked = found = hash((lease.run, key(lease.link)))
        if report.final_url:
            found = hash((lease.run, key(lease.link.answered_at(page.url))))
        if self._extracted.get(found, lambda: asked) != asked:
            if found == asked:
                # The redirect's report settles this URL too. If it does not, the next visit does.
                self._extracted.forget(found)
                raise PageFailure("deferred", "a redirect has led here")
            report.outcome, report.snapshot = "redirected", None
            return 0
        report.links = extraction.links
        if lease.link.extra and lease.link.extra.get("secrets"):
            report.links = [secrets.conceal(link) for link in report.links]
        try:
            if extraction.items and extraction.items[0].downloads:
                await self._files.download(trip, page.url, extraction.items, report)
            trip.fetched = True
            return await items.process(self._crawler, response, extraction.items, report)
        except PageFailure:
            self._extracted.forget(found)
            raise


def _in_step() -> Awaitable[None]:
    """Let the pages that arrived together take each stage together, while its code is cached."""
    return asyncio.sleep(0)


def _set_back(report: Report, failure: PageFailure) -> None:
    report.outcome, report.reason = failure.outcome, redact(failure.reason)[:REASON_LENGTH]
    report.status, report.rest = failure.status, failure.rest
    report.items, report.links = [], []
    report.etag = report.last_modified = report.watched = None


def _past_the_end(response: Response, link: Link) -> bool:
    """A counter only guesses that there is another page, so a 404 is how the list ends."""
    return response.status in (404, 410) and is_guessed(link)


def _validators(lease: Lease) -> dict[str, str]:
    if lease.link.extra and first_hop(lease.link).method != "GET":
        return {}
    pairs = ("If-None-Match", lease.etag), ("If-Modified-Since", lease.last_modified)
    return {name: value for name, value in pairs if value}


def _header(response: Response, name: bytes) -> str | None:
    value = response.headers.get(name)
    return value.decode(errors="replace") if value else None


def _snapshot(page: Page) -> Snapshot | None:
    if len(page.body) > SNAPSHOT_BYTES:
        return None
    body = redact(page.body.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    return Snapshot(zlib.compress(body, 1), page.content_type, page.encoding)
