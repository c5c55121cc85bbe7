"""The child process of `probe.fetch_page`: a worker's fetching, for one page and with no hub."""

import os
import pickle
import sys
from collections.abc import AsyncIterator
from typing import Any

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import BaseSettings

from crawlerhub.config import Config
from crawlerhub.crawl import addon as components
from crawlerhub.crawl import validation
from crawlerhub.crawl.fetch.fetcher import Fetcher, page_of
from crawlerhub.crawl.middlewares.private_addresses import Guard
from crawlerhub.crawl.page import PageProcessor
from crawlerhub.crawl.run import launch
from crawlerhub.crawl.run.resources import fetch_assets
from crawlerhub.crawl.state.failures import PageFailure, check_status
from crawlerhub.crawl.state.host_slots import HostSlots
from crawlerhub.crawl.state.jobs import CompiledJob
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.crawl.state.session import Session
from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract import Page, RuleExtractor, load_plugins
from crawlerhub.protocol.messages import MAX_BATCH, Lease
from crawlerhub.rules import Link, Rule, host_of, is_private, load, scope_host
from crawlerhub.rules.base.templates import redact

# No item passes, so nothing that waits for items may open or empty its files.
QUIET: dict[str, Any] = {
    "ITEM_PROCESSOR": "scrapy.pipelines.ItemPipelineManager",
    "ITEM_PIPELINES": {},
    "FEEDS": {},
    "LOG_FILE": None,
    "LOG_LEVEL": "ERROR",
}


class SingleSpider(Spider):
    name = "generic"

    rule: Rule
    link: Link
    with_assets: bool
    result: tuple[Page, dict[str, Page]] | CrawlerhubError | None = None

    def __init__(self, **attributes: Any) -> None:
        super().__init__(**attributes)
        self.gates = HostSlots(MAX_BATCH)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        components.install(settings)
        settings.setdict(QUIET, "cmdline")

    async def start(self) -> AsyncIterator[Any]:
        visitor = PageProcessor(self.crawler, Fetcher(self.crawler, self.gates), self._refusal)
        try:
            trip = self._trip()
            response = await visitor.fetch(trip, self.link, None)
            check_status(response)
            page = page_of(response, self.link)
            self.result = page, await fetch_assets(visitor, trip, page) if self.with_assets else {}
        except PageFailure as failure:
            self.result = CrawlerhubError(
                redact(f"cannot fetch {self.link.url}: {failure.reason}.")
            )
        except CrawlerhubError as error:
            self.result = error
        finally:
            await visitor.close()
        return
        yield

    def _trip(self) -> ActiveLease:
        validation.check_values(self.settings)
        load_plugins(Config.read(self.settings.get).plugins)
        rule, url = self.rule, self.link.url
        guard = Guard(rule, rule.public and not is_private(url))
        trip = ActiveLease(Lease("", 0, 0, self.link, host_of(url), 0, 0, 1), 0)
        trip.assign(CompiledJob(rule, RuleExtractor(rule), guard, Session()))
        return trip

    async def _refusal(self, _: int, url: str) -> str | None:
        """The URL counts as an added one, which brings its host into the scope."""
        return self.rule.refusal(url, lambda host: host == scope_host(self.link.url))


def main() -> None:
    bundle, params, link, with_assets = pickle.load(sys.stdin.buffer)
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # what a user's components print is no part of the answer
        settings = launch.project_settings()
        settings.setdict(QUIET, "cmdline")
        process = AsyncCrawlerProcess(settings)
        crawler = process.create_crawler(SingleSpider)
        task = process.crawl(crawler, rule=load(bundle, params), link=link, with_assets=with_assets)
        process.start()
        task.result()
        if isinstance(crawler.spider, SingleSpider) and crawler.spider.result is not None:
            pickle.dump(crawler.spider.result, answer)


if __name__ == "__main__":
    main()
