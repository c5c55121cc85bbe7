"""Fetches a page's stylesheets and images, each guarded like the page, for the picker."""

import asyncio
from contextlib import suppress

from crawlerhub.crawl.fetch.fetch import IN_SCOPE, Fetch
from crawlerhub.crawl.state.failures import PageFailure, check_status
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.extract import Page
from crawlerhub.extract.links.resources import assets_of
from crawlerhub.rules import Link

MOST = 100
SECONDS = 5
LARGEST, IN_ALL = 3 * 2**20, 20 * 2**20


async def fetch_resources(lease: ActiveLease, page: Page) -> dict[str, Page]:
    """Those that came in time, by URL. The page can be shown without the rest."""
    assets: dict[str, Page] = {}
    asked: set[str] = set()

    def ask_for(urls: list[str], room: int) -> None:
        for url in [url for url in urls if url not in asked][: max(room - len(asked), 0)]:
            asked.add(url)
            group.create_task(get(Link(url, "")))

    async def get(link: Link) -> None:
        with suppress(PageFailure):
            fetch = Fetch.of_link(lease, link, IN_SCOPE, page.url)
            check_status(response := await fetch.download())
            room = IN_ALL - sum(len(asset.body) for asset in assets.values())
            if len(response.body) <= min(LARGEST, room):
                asset = assets[link.url] = fetch.page(response)
                if asset.content_type.startswith("text/css"):
                    ask_for(assets_of(asset), MOST)

    with suppress(TimeoutError):
        async with asyncio.timeout(SECONDS), asyncio.TaskGroup() as group:
            ask_for(assets_of(page), MOST * 4 // 5)  # The rest is for what stylesheets import.
    return assets
