"""Applies a task's current rules to its stored pages, through the item pipelines."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from typing import Any

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawlerhub.crawl.base import OneOffSpider
from crawlerhub.crawl.fetch.fetch import CURRENT, SUPPORT, Fetch, fetch_of
from crawlerhub.crawl.fetch.requests import request_for
from crawlerhub.crawl.run import launch
from crawlerhub.crawl.state.failures import AbandonedError
from crawlerhub.crawl.state.jobs import CompiledJob
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.crawl.state.responses import response_class
from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract import Item, Page, RuleExtractor
from crawlerhub.learn.stored_pages import keep_files, page_of
from crawlerhub.protocol.calls import ManagedHub, all_stored
from crawlerhub.protocol.messages import Params, Reextracted, ReextractedPage, Report, StoredPage
from crawlerhub.rules import Link, load

_BATCH_PAGES, _BATCH_BYTES = 200, 8 * 2**20
_OVERRIDES = {
    "FEEDS": {},  # A feed may overwrite its file, and the stored pages may be only a sample.
    # It comes right after the ContextMiddleware, so that no other sees a request.
    "DOWNLOADER_MIDDLEWARES": {f"{__name__}.StoredPageMiddleware": -650},
    "HTTPCACHE_ENABLED": False,
    "METAREFRESH_ENABLED": False,
    "DOWNLOAD_HANDLERS": {"http": None, "https": None},
}


def reextract(
    hub: ManagedHub, task: str, params: Params, settings: Mapping[str, Any]
) -> Reextracted:
    version = hub.status(task, params).version
    # A rule that cannot be compiled must fail before a pipeline opens, and empties its file.
    extractor = RuleExtractor(load(hub.bundle(task, version), params))
    given = {"hub": hub, "task": task, "params": params, "version": version, "extractor": extractor}
    result = launch.run_once(_StoredSpider, {**settings, **_OVERRIDES}, **given)
    if isinstance(result, Reextracted):
        return result
    raise result or CrawlerhubError("The re-extraction was stopped. Start it again to finish it.")


class StoredPageMiddleware:
    def process_request(self, request: Request) -> Response:
        if fetch_of(request).adopted or not (page := request.cb_kwargs.get("stored_page")):
            raise IgnoreRequest("reextract fetches nothing")
        kind = response_class(page.content_type.encode(errors="replace"), page.body)
        return kind(page.url, headers={"Content-Type": page.content_type}, body=page.body)


class _StoredSpider(OneOffSpider):
    """To a pipeline it looks like the generic spider."""

    hub: ManagedHub
    task: str
    params: Params
    version: int
    extractor: RuleExtractor

    async def parse(self, response: Response, **arguments: Any) -> AsyncIterator[dict[str, Any]]:
        if fetch := CURRENT.get():
            fetch.lease.parsed = True
            for item in arguments["items"]:
                yield fetch.lease.items.extracted(item)

    async def work(self) -> Reextracted:
        # The hub refuses at once if it must, before any item reaches a pipeline.
        run = self.hub.reextract(self.task, [], self.params, last=False).run.id
        batch: list[ReextractedPage] = []
        size = 0
        for stored in all_stored(self.hub, self.task, self.params):
            if read := await self._read(stored):
                batch.append(read[0])
                size += read[1]
            if len(batch) >= _BATCH_PAGES or size >= _BATCH_BYTES:
                self.hub.reextract(self.task, batch, self.params, run, last=False)
                batch, size = [], 0
            await asyncio.sleep(0)  # This lets Ctrl-C be heard.
        return self.hub.reextract(self.task, batch, self.params, run)

    async def _read(self, stored: StoredPage) -> tuple[ReextractedPage, int] | None:
        """The page with its size in bytes; None if its items need more than the page itself."""
        page, rule = page_of(stored), self.extractor.rule
        extraction = self.extractor.extract(page)
        spec = rule.pages.get(page.link.page)
        partial = extraction.more or extraction.incomplete
        if spec is None or partial or not keep_files(extraction.items, stored, spec.key):
            return None
        read = ReextractedPage(stored.id, stored.fetched, self.version, extraction.failure)
        report, size = await self._through_pipelines(page, extraction.items)
        read.failure, read.notes = report.reason or read.failure, extraction.notes | report.notes
        read.examples = extraction.examples
        if not read.failure:
            read.items, read.links = report.items, extraction.links + report.links
        read.lasting = not (
            spec.watch
            or page.answers
            or rule.tokens
            or rule.fetch_for(page.link.page).render
            or (page.link.extra or {}).get("secrets")
            or any(item.downloads for item in extraction.items)
        )
        return read, size + sum(len(link.url) + 100 for link in read.links)

    async def _through_pipelines(self, page: Page, items: list[Item]) -> tuple[Report, int]:
        ended = asyncio.Event()
        job = CompiledJob(self.extractor.rule, self.extractor, public=False)
        lease = ActiveLease.local(self.worker, job, page.link)
        lease.on_end.append(lambda _: ended.set())
        hop = request_for(Link(page.url, ""), cb_kwargs={"stored_page": page, "items": items})
        self.schedule(lease, lambda _: Fetch(lease, page.link, SUPPORT, hop, home=""))
        await ended.wait()
        if isinstance(lease.error, AbandonedError):  # Scrapy is closing, and will cancel this.
            await asyncio.Future()
        return lease.final_report()
