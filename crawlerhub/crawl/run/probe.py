"""The child process of `crawlerhub.probe`: a worker's fetching, for a few pages and no hub."""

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


class ProbeSpider(OneOffSpider):
    """Calls one of its public methods, which `crawlerhub.probe` names."""

    rule: Rule
    method: str
    argument: Any
    # The URL that the user gave counts as an added one, which brings its host into the scope.
    _added: str | None = None

    async def work(self) -> object:
        load_plugins(Config.read(self.settings.get).plugins)
        validation.check_rule(self.settings, self.rule)
        return await getattr(self, self.method)(self.argument)

    async def refusal(self, run: int, url: str) -> str | None:
        return self.rule.refusal(url, lambda host: host == self._added)

    async def page(self, link: Link) -> Page:
        return await _read(self._added_lease(link), link)

    async def page_with_data(self, link: Link) -> tuple[Page, list[Page]]:
        lease = self._added_lease(link)
        lease.script_data = []
        return await _read(lease, link), lease.script_data

    async def linked_pages(self, links: list[Link]) -> list[Page | CrawlerhubError]:
        job = self._job(self.rule.public)
        found: list[Page | CrawlerhubError] = []
        for link in links:
            try:
                if reason := self.rule.refusal(link.url):
                    raise _cannot_fetch(link, reason)
                found.append(await _read(ActiveLease.local(self.worker, job, link), link))
            except CrawlerhubError as error:
                found.append(error)
        return found

    async def assets(self, page: Page) -> dict[str, Page]:
        return await _assets(self._added_lease(page.link), page)

    def _added_lease(self, link: Link) -> ActiveLease:
        self._added = scope_host(link.url)
        job = self._job(self.rule.public and not is_private(link.url))
        return ActiveLease.local(self.worker, job, link)

    def _job(self, public: bool) -> CompiledJob:
        return CompiledJob(self.rule, RuleExtractor(self.rule), public)


def _cannot_fetch(link: Link, reason: str) -> CrawlerhubError:
    return CrawlerhubError(redact(f"cannot fetch {link.url}: {reason}."))


async def _read(lease: ActiveLease, link: Link) -> Page:
    """The page, with the answers that its page type needs."""
    extractor = lease.job.extractor
    try:
        fetch = Fetch.of_link(lease, link, PAGE)
        check_status(response := await fetch.download())
        page = page_with_views(fetch, response)
        reader = extractor.readers.get(link.page)
        if reader and reader.needs.requests and (first := extractor.extract(page)).wanted:
            await Answers().complete(lease, page, first, merged_bytes=None)
    except PageFailure as failure:
        raise _cannot_fetch(link, failure.reason) from None
    page.can_fetch = False
    return page


async def _assets(lease: ActiveLease, page: Page) -> dict[str, Page]:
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
    rule, overrides, method, argument = pickle.load(sys.stdin.buffer)
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # What a user's components print is no part of the answer.
        arguments = {"rule": load(*rule), "method": method, "argument": argument}
        if (result := launch.run_once(ProbeSpider, overrides | QUIET, **arguments)) is not None:
            pickle.dump(result, answer)


if __name__ == "__main__":
    main()
