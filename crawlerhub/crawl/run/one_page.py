"""The child process of `probe.fetch_page`: a worker's fetching, for one page and with no hub."""

import os
import pickle
import sys
from collections.abc import AsyncIterator
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess

from crawlerhub.config import Config
from crawlerhub.crawl import validation
from crawlerhub.crawl.base import LeaseSpider
from crawlerhub.crawl.fetch.fetch import PAGE, Fetch
from crawlerhub.crawl.run import launch
from crawlerhub.crawl.run.resources import fetch_resources
from crawlerhub.crawl.state.failures import PageFailure, check_status
from crawlerhub.crawl.state.jobs import CompiledJob
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract import Page, RuleExtractor, load_plugins
from crawlerhub.rules import Link, Rule, is_private, load, scope_host
from crawlerhub.rules.base.templates import redact

# No item passes, so nothing that waits for items may open or empty its files.
QUIET: dict[str, Any] = {
    "CRAWLERHUB_REDIS_ITEMS": 0,
    "ITEM_PIPELINES": {},
    "FEEDS": {},
    "LOG_FILE": None,
    "LOG_LEVEL": "ERROR",
}


class OnePageSpider(LeaseSpider):
    rule: Rule
    link: Link
    with_resources: bool
    result: tuple[Page, dict[str, Page]] | CrawlerhubError | None = None

    async def start(self) -> AsyncIterator[Any]:
        try:
            lease = ActiveLease.local(self.worker, self._job(), self.link)
            fetch = Fetch.of_link(lease, self.link, PAGE)
            check_status(response := await fetch.download())
            page = fetch.page(response)
            self.result = page, await fetch_resources(lease, page) if self.with_resources else {}
        except PageFailure as failure:
            message = f"cannot fetch {self.link.url}: {failure.reason}."
            self.result = CrawlerhubError(redact(message))
        except CrawlerhubError as error:
            self.result = error
        return
        yield

    async def refusal(self, run: int, url: str) -> str | None:
        """The URL counts as an added one, which brings its host into the scope."""
        return self.rule.refusal(url, lambda host: host == scope_host(self.link.url))

    def _job(self) -> CompiledJob:
        load_plugins(Config.read(self.settings.get).plugins)
        validation.check_rule(self.settings, self.rule)
        public = self.rule.public and not is_private(self.link.url)
        return CompiledJob(self.rule, RuleExtractor(self.rule), public)


def main() -> None:
    bundle, params, link, with_resources, overrides = pickle.load(sys.stdin.buffer)
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # What a user's components print is no part of the answer.
        settings = launch.project_settings()
        settings.setdict(overrides | QUIET, "cmdline")
        process = AsyncCrawlerProcess(settings)
        crawler = process.create_crawler(OnePageSpider)
        rule = load(bundle, params)
        task = process.crawl(crawler, rule=rule, link=link, with_resources=with_resources)
        process.start()
        try:
            task.result()
            result = getattr(crawler.spider, "result", None)
        except CrawlerhubError as error:
            result = error
        if result is not None:
            pickle.dump(result, answer)


if __name__ == "__main__":
    main()
