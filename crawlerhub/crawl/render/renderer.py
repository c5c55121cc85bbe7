"""Turns a fetched page into the page that a browser makes of it."""

import asyncio
from typing import Any

from playwright.async_api import BrowserContext, Error
from scrapy.http import HtmlResponse, Response
from scrapy.settings import Settings

from crawlerhub.crawl.fetch.answers import PAGE_BYTES, VIEWS
from crawlerhub.crawl.fetch.fetch import Fetch
from crawlerhub.crawl.render.browser import Browsers, CrashError, Instance, limit
from crawlerhub.crawl.render.cache import ResourceCache
from crawlerhub.crawl.render.interception import Interceptor
from crawlerhub.crawl.render.tab import Tab
from crawlerhub.crawl.state.failures import PageFailure
from crawlerhub.crawl.state.responses import changed
from crawlerhub.extract.base.limits import JOINED_PAGES
from crawlerhub.rules.requests import user_agent
from crawlerhub.rules.schema.models import Render

SLACK = 5.0  # This many seconds past a step's timeout, the page counts as hung.
WATCH = 0.5


class Renderer:
    def __init__(self, settings: Settings) -> None:
        self.browsers = Browsers(settings)
        self._cache = ResourceCache()
        self._agent = settings["USER_AGENT"]
        self._steps = limit(settings, "CRAWLERHUB_RENDER_STEPS")
        self._size_limit = settings.getint("DOWNLOAD_MAXSIZE")

    async def render(self, fetch: Fetch, response: Response) -> Response:
        try:
            return await self._in_browser(fetch, response)
        except CrashError:  # It may be another page's doing.
            return await self._in_browser(fetch, response)

    async def _in_browser(self, fetch: Fetch, response: Response) -> Response:
        agent = user_agent(fetch.lease.options, self._agent)
        opened = self.browsers.context(
            fetch.lease.terms.run, user_agent=agent, service_workers="block", accept_downloads=False
        )
        async with opened as (instance, context):
            interceptor = Interceptor(self._cache, fetch, response)
            visit = _Visit(fetch, interceptor)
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
                await asyncio.gather(work, interceptor.close(), return_exceptions=True)


class _Visit:
    """One page's time in the browser."""

    def __init__(self, fetch: Fetch, interceptor: Interceptor) -> None:
        self._fetch, self._lease, self._interceptor = fetch, fetch.lease, interceptor
        self._tab = Tab(interceptor, fetch.lease.options.timeout)
        self._seconds = f"{fetch.lease.options.timeout:g} s"

    async def watch(self, work: asyncio.Task[Response], instance: Instance) -> Response:
        """A page whose script never yields answers no call, so its time is kept from outside."""
        fatal = self._interceptor.fatal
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
        render, tab = self._lease.options.render, self._tab
        # What the rule waits for and clicks is on its own pages, not on the answer to a `request`.
        reader = self._lease.job.extractor.readers.get(self._fetch.link.page)
        is_answer = not (self._fetch.own or reader)
        options = render if isinstance(render, Render) and not is_answer else Render()
        page = await context.new_page()
        page.on("crash", lambda _: self._interceptor.stop(CrashError()))
        page.on("close", lambda _: self._interceptor.stop(CrashError()))
        page.on("popup", lambda popup: popup.close())
        await self._interceptor.attach(page)
        appeared = await tab.load(page, options.wait_for)
        notes, navigations = {}, self._interceptor.navigations
        if appeared and not await tab.extend(options, steps):
            notes[f"render: stopped after {steps} steps (CRAWLERHUB_RENDER_STEPS)"] = 1
        if self._interceptor.navigations > navigations:
            notes["render: a click led to another page, and only the last is read; use `next`"] = 1
        if self._interceptor.lacks_a_frame:
            notes["render: a frame failed or was too slow; if you need it, give `wait_for`"] = 1
        response = self._response(await tab.content(size_limit), notes)
        if not (appeared or await self._explains_absence(response)):
            problem = f"nothing matches {options.wait_for} after {self._seconds}"
            raise PageFailure("retry", f"render.wait_for timed out: {problem}")
        if reader and reader.pager and reader.pager.click:
            views = await self._views(response, reader.pager.click, options.wait_for, size_limit)
            if not views and await self._goes_on(response):
                notes["next: `click` finds no button, or none that leads on"] = 1
            self._fetch.hop.meta[VIEWS] = views
        return response

    async def _views(
        self, first: Response, button: str, wait_for: str | None, size_limit: int
    ) -> list[Response]:
        """The views after the first, until `next.while` or the button ends them, or one repeats."""
        views = [first]
        while await self._goes_on(views[-1]):
            if not await self._tab.next_view(button, wait_for):
                break
            body = await self._tab.content(size_limit)
            if any(body == view.body for view in views):
                break
            views.append(first.replace(body=body))
            if len(views) > JOINED_PAGES or sum(len(view.body) for view in views) > PAGE_BYTES:
                limit = (
                    f"over {JOINED_PAGES:,}, or {PAGE_BYTES:,} bytes; end them with `next.while`"
                )
                raise PageFailure("failed", f"too many views: {limit}")
        return views[1:]

    async def _goes_on(self, view: Response) -> bool:
        try:
            return await self._lease.read(self._lease.job.extractor.goes_on, self._fetch.page(view))
        except ValueError as error:
            raise PageFailure("failed", str(error)) from None

    def _response(self, body: bytes, notes: dict[str, int]) -> Response:
        """With no validators: a page's data changes while the HTML that loads it does not."""
        self._fetch.redirects, self._fetch.render_notes = self._interceptor.redirects, notes
        last = self._interceptor.document
        headers = last.headers.copy()
        headers[b"Content-Type"] = b"text/html; charset=utf-8"
        for name in (b"Etag", b"Last-Modified", b"Content-Length"):
            headers.pop(name, None)
        return changed(last, HtmlResponse, body=body, headers=headers, encoding="utf-8")

    async def _explains_absence(self, response: Response) -> bool:
        """A list that a counter walks has ended, or the session has."""
        job, read, page = self._lease.job, self._lease.read, self._fetch.page
        if job.rule.spec.login and not await read(job.extractor.logged_in, page(response)):
            return True
        return self._fetch.link.guessed and self._interceptor.quiet_for(0) > 0
