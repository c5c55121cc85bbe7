"""The one spider. It knows no site: rules and URLs come from the hub."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerhub.crawl.base import LeaseSpider
from crawlerhub.crawl.fetch.fetch import CURRENT
from crawlerhub.crawl.loop import HubLoop
from crawlerhub.crawl.state.jobs import CompiledJob


class GenericSpider(LeaseSpider):
    """With `task`, works on that task's run until it ends. Without, on any run, for good."""

    task: str | None = None
    params: dict[str, str]
    hub_loop: HubLoop

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        # Arguments are attributes, as in any spider, unless that would hide or set something.
        free = {name: value for name, value in kwargs.items() if _is_free(name)}
        spider = super().from_crawler(crawler, *args, **free)
        spider.task = kwargs.pop("task", None)
        spider.params = {name: str(value) for name, value in kwargs.items() if name != "_job"}
        spider.hub_loop = HubLoop(crawler, spider.task, spider.params)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """Request each leased URL. It is reported to the hub when its items have left."""
        async for lease in self.hub_loop.leases(self.worker):
            self.schedule(lease, self.pages.fetch_for)
        return
        yield  # Scrapy wants a generator, but takes requests faster from `engine.crawl`.

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[dict[str, Any]]:
        """Extract the page. Its items go to the pipelines, and its links to the hub."""
        if not (fetch := CURRENT.get()):
            self.logger.error("No page led to %s: add it with `crawlerhub add`", response.url)
            return
        lease = fetch.lease
        with lease.recording_errors():
            if page := self.pages.read(fetch, response):
                extraction = await lease.read(lease.job.extractor.extract_one, page)
                for item in await self.pages.complete(fetch, response, page, extraction):
                    yield lease.items.extracted(item)

    async def closed(self, reason: str) -> None:
        """Report the last pages, hand back the other leases, and deliver the run's outputs."""
        await self.hub_loop.close()

    async def refusal(self, run: int, url: str) -> str | None:
        return await self.hub_loop.refusal(run, url)

    async def default_job(self) -> CompiledJob:
        return await self.hub_loop.job() or await super().default_job()


def _is_free(name: str) -> bool:
    """A rule's param must not act on Scrapy, which reads attributes such as `user_agent`."""
    for_scrapy = ("download_", "handle_httpstatus_", "http_", "max_concurrent_", "user_agent")
    return not (hasattr(GenericSpider, name) or name.startswith(for_scrapy))
