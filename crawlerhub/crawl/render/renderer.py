"""Turns a fetched page into the page that a browser makes of it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from playwright.async_api import BrowserContext, Error
from scrapy.http import HtmlResponse, Response
from scrapy.settings import Settings

from crawlerhub.crawl.fetch.fetcher import RENDERED, Check, Fetcher, page_of
from crawlerhub.crawl.fetch.requests import is_guessed
from crawlerhub.crawl.render.browser import Browsers, CrashError, Instance, limit
from crawlerhub.crawl.render.cache import ResourceCache
from crawlerhub.crawl.render.interception import Interceptor
from crawlerhub.crawl.render.tab import Tab
from crawlerhub.crawl.state.failures import ClosingError, PageFailure
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.rules import Link
from crawlerhub.rules.schema.models import Render

SLACK = 5.0  # seconds past a step's timeout, after which the page counts as hung
WATCH = 0.5


class Renderer:
    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._browsers = Browsers(settings)
        self._assets = ResourceCache()
        self._agent = settings["USER_AGENT"]
        self._steps = limit(settings, "CRAWLERHUB_RENDER_STEPS")
        self._size_limit = settings.getint("DOWNLOAD_MAXSIZE")

    async def render(
        self, trip: ActiveLease, link: Link, check: Check, fetch: Callable[[], Awaitable[Response]]
    ) -> Response:
        response = await fetch()
        if not (200 <= response.status < 204 and isinstance(response, HtmlResponse)):
            return response
        try:
            return await self._in_browser(trip, link, check, response)
        except CrashError as crash:
            if self._fetcher.closing():  # the signal that stops the worker has reached it too
                raise ClosingError from crash
            # It may be another page's doing.
            return await self._in_browser(trip, link, check, response)

    async def close(self) -> None:
        await self._browsers.close()

    async def _in_browser(
        self, trip: ActiveLease, link: Link, check: Check, response: Response
    ) -> Response:
        agents = (text for name, text in trip.fetch.headers.items() if name.lower() == "user-agent")
        opened = self._browsers.context(
            user_agent=next(agents, self._agent), service_workers="block", accept_downloads=False
        )
        async with opened as (instance, context):
            traffic = Interceptor(self._fetcher, self._assets, trip, check, response)
            visit = _Visit(trip, link, traffic)
            work = asyncio.create_task(visit.run(context, self._steps, self._size_limit))
            try:
                return await visit.watch(work, instance)
            except Error as error:
                cause = error.message.partition("\n")[0]
                if any(word in cause.lower() for word in ("crash", "closed")):
                    raise CrashError from error
                raise PageFailure("retry", f"rendering failed: {cause}") from error
            finally:
                work.cancel()
                await asyncio.gather(work, traffic.close(), return_exceptions=True)


class _Visit:
    """One page's time in the browser."""

    def __init__(self, trip: ActiveLease, link: Link, traffic: Interceptor) -> None:
        self._trip, self._link, self._traffic = trip, link, traffic
        self._fetched = traffic.document
        self._tab = Tab(traffic, trip.fetch.timeout)

    async def watch(self, work: asyncio.Task[Response], instance: Instance) -> Response:
        """A page whose script never yields answers no call, so its time is kept from outside."""
        fatal = self._traffic.fatal
        ends: list[asyncio.Future[Any]] = [work, fatal]
        while instance.alive and not (work.done() or fatal.done()):
            if self._tab.time_left < -SLACK:
                raise PageFailure("retry", f"timed out: the page hangs for {self._seconds}")
            await asyncio.wait(ends, timeout=WATCH, return_when=asyncio.FIRST_COMPLETED)
        if not instance.alive:
            raise CrashError
        if fatal.done():
            raise fatal.result()
        return work.result()

    async def run(self, context: BrowserContext, steps: int, size_limit: int) -> Response:
        render, tab = self._trip.fetch.render, self._tab
        options = render if isinstance(render, Render) else Render()
        page = await context.new_page()
        page.on("crash", lambda _: self._traffic.stop(CrashError()))
        page.on("close", lambda _: self._traffic.stop(CrashError()))
        page.on("popup", lambda popup: popup.close())
        await self._traffic.attach(page)
        appeared = await tab.load(page, options.wait_for)
        notes, navigations = {}, self._traffic.navigations
        if appeared and not await tab.extend(options, steps):
            notes[f"render: stopped after {steps} steps (CRAWLERHUB_RENDER_STEPS)"] = 1
        if self._traffic.navigations > navigations:
            notes["render: a click led to another page, and only the last is read; use `next`"] = 1
        response = self._response(await tab.content(size_limit), notes)
        if not (appeared or self._explains_absence(response)):
            problem = f"nothing matches {options.wait_for} after {self._seconds}"
            raise PageFailure("retry", f"render.wait_for timed out: {problem}")
        return response

    @property
    def _seconds(self) -> str:
        return f"{self._trip.fetch.timeout:g} s"

    def _response(self, body: bytes, notes: dict[str, int]) -> Response:
        """With no validators: a page's data changes while the HTML that loads it does not."""
        first, last = self._fetched, self._traffic.document
        chain = first.meta["redirect_urls"]
        if last is not first:
            chain = [*chain, first.url, *last.meta["redirect_urls"]]
        last.meta.update({"redirect_urls": chain, RENDERED: notes})
        headers = last.headers.copy()
        headers[b"Content-Type"] = b"text/html; charset=utf-8"
        for name in (b"Etag", b"Last-Modified", b"Content-Length"):
            headers.pop(name, None)
        return last.replace(cls=HtmlResponse, body=body, headers=headers, encoding="utf-8")

    def _explains_absence(self, response: Response) -> bool:
        """A list that a counter walks has ended, or the session has."""
        job = self._trip.job
        if job.rule.spec.login and not job.extractor.logged_in(page_of(response, self._link)):
            return True
        return is_guessed(self._link) and self._traffic.quiet_for(0) > 0
