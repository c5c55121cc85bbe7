"""The first downloader middleware, which ties every request to the lease that it serves."""

from typing import Any

from scrapy import Request

from crawlerhub.crawl.fetch.fetch import CURRENT, FETCH, FILE, ON_DOWNLOADED, Fetch, current_task
from crawlerhub.crawl.state.component import Component
from crawlerhub.crawl.state.failures import AbandonedError
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.rules import Link


class ContextMiddleware(Component):
    async def process_request(self, request: Request) -> None:
        # Scrapy takes each request through the middlewares in a task of its own. The end of that
        # task is seen on every way out, which `process_response` and `process_exception` are not.
        task = current_task()
        fetch = request.meta.get(FETCH)
        if on_downloaded := request.meta.pop(ON_DOWNLOADED, None):
            task.add_done_callback(on_downloaded)
        elif fetch is None or fetch.answered or fetch.awaited:
            fetch = await self._adopt(request)  # It has no meta of ours, or a page's copied.
        assert fetch
        if fetch.lease.abandoned:
            raise AbandonedError
        CURRENT.set(fetch)
        if len(request.meta.get("redirect_urls", ())) > len(fetch.redirects) and not fetch.adopted:
            fetch.note_redirect(request)
        # The user's code that awaits a download would hang Scrapy if that were cancelled.
        if on_downloaded or not fetch.adopted:
            fetch.lease.downloads.add(task)
        if not on_downloaded:
            task.add_done_callback(fetch.lease.downloads.discard)

    async def _adopt(self, request: Request) -> Fetch:
        parent = CURRENT.get()
        if parent is None or parent.lease.ended:
            spider: Any = self.crawler.spider  # It is a LeaseSpider, from a layer above.
            job = parent.lease.job if parent else await spider.default_job()
            lease = ActiveLease.local(spider.worker, job, Link(request.url, ""))
            return Fetch.adopt(request, lease, FILE, "")
        # A request that is made while robots.txt is fetched must not wait for that file.
        purpose = FILE._replace(robots=parent.purpose.robots)
        return Fetch.adopt(request, parent.lease, purpose, parent.home)
