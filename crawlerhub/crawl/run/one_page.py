"""The child process of `probe.fetch_page`: a worker's fetching, for one page and with no hub."""

import asyncio
import os
import pickle
import sys
from contextlib import suppress
from typing import Any

from crawlerhub.config import Config
from crawlerhub.crawl import validation
from crawlerhub.crawl.base import OneOffSpider
from crawlerhub.crawl.fetch.answers import Answers, page_with_views
from crawlerhub.crawl.fetch.fetch import IN_SCOPE, PAGE, Fetch
from crawlerhub.crawl.run import launch
from crawlerhub.crawl.state.failures import PageFailure, check_status
from crawlerhub.crawl.state.jobs import CompiledJob
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract import Page, RuleExtractor, load_plugins
from crawlerhub.extract.links.resources import assets_of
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
# The limits for a page's resources: their number, time and bytes.
MOST, SECONDS, LARGEST, IN_ALL = 100, 5, 3 * 2**20, 20 * 2**20


class OnePageSpider(OneOffSpider):
    rule: Rule
    link: Link
    with_resources: bool

    async def work(self) -> tuple[Page, dict[str, Page]]:
        rule, link = self.rule, self.link
        load_plugins(Config.read(self.settings.get).plugins)
        validation.check_rule(self.settings, rule)
        job = CompiledJob(rule, RuleExtractor(rule), rule.public and not is_private(link.url))
        lease = ActiveLease.local(self.worker, job, link)
        try:
            fetch = Fetch.of_link(lease, link, PAGE)
            check_status(response := await fetch.download())
            page = page_with_views(fetch, response)
            reader = job.extractor.readers.get(link.page)
            if reader and reader.needs.requests and (first := job.extractor.extract(page)).wanted:
                await Answers().complete(lease, page, first, merged_bytes=None)
            page.can_fetch = False
        except PageFailure as failure:
            raise CrawlerhubError(redact(f"cannot fetch {link.url}: {failure.reason}.")) from None
        return page, await _resources(lease, page) if self.with_resources else {}

    async def refusal(self, run: int, url: str) -> str | None:
        """The URL counts as an added one, which brings its host into the scope."""
        return self.rule.refusal(url, lambda host: host == scope_host(self.link.url))


async def _resources(lease: ActiveLease, page: Page) -> dict[str, Page]:
    """For the picker, the stylesheets and images that came in time, by URL."""
    assets: dict[str, Page] = {}
    asked: set[str] = set()

    def ask_for(urls: list[str], room: int) -> None:
        for url in [url for url in urls if url not in asked][: max(room - len(asked), 0)]:
            asked.add(url)
            group.create_task(get(Link(url, "")))

    async def get(link: Link) -> None:
        with suppress(PageFailure):
            asset = await Fetch.of_link(lease, link, IN_SCOPE, page.url).get()
            room = IN_ALL - sum(len(kept.body) for kept in assets.values())
            if len(asset.body) <= min(LARGEST, room):
                assets[link.url] = asset
                if asset.content_type.startswith("text/css"):
                    ask_for(assets_of(asset), MOST)

    with suppress(TimeoutError):
        async with asyncio.timeout(SECONDS), asyncio.TaskGroup() as group:
            ask_for(assets_of(page), MOST * 4 // 5)  # The rest is for what stylesheets import.
    return assets


def main() -> None:
    rule, link, with_resources, overrides = pickle.load(sys.stdin.buffer)
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # What a user's components print is no part of the answer.
        arguments = {"rule": load(*rule), "link": link, "with_resources": with_resources}
        if result := launch.run_once(OnePageSpider, overrides | QUIET, **arguments):
            pickle.dump(result, answer)


if __name__ == "__main__":
    main()
