"""Answers all that a page in the browser asks for, through Scrapy's downloader."""

import asyncio
import base64
import json
import logging
from contextlib import suppress
from time import monotonic

from playwright.async_api import Error, Page, Request, Route
from scrapy.http import Response

from crawlerhub.crawl.fetch.fetch import IN_SCOPE, RESOURCE, Fetch, Purpose
from crawlerhub.crawl.fetch.requests import request_for
from crawlerhub.crawl.render.cache import ResourceCache
from crawlerhub.crawl.render.cookie_sync import SharedCookies
from crawlerhub.crawl.state.failures import PageFailure, check_status
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.extract import Page as FetchedPage
from crawlerhub.rules import Link, absolute, origin_of, same_site
from crawlerhub.rules.urls.link import Extra

logger = logging.getLogger(__name__)

MOST_REQUESTS = 5000
MOST_NAVIGATIONS = 20
EARLY_REQUESTS = 200  # Later scripts give no more time, or a page that polls would never end.
MOST_KEPT, LARGEST_KEPT = 30, 5 * 2**20  # These bound `ActiveLease.script_data`.
STATIC = {"script", "stylesheet"}
DATA = {"xhr", "fetch"}
# An image that fails makes some pages swap its address for a placeholder's.
PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
NOT_SENT = ("accept-encoding", "content-length", "cookie", "host", "sec-ch-", "user-agent", "if-")
NOT_SHOWN = {"content-encoding", "content-length", "transfer-encoding", "set-cookie", "link"}


class Interceptor:
    def __init__(self, cache: ResourceCache, fetch: Fetch, document: Response) -> None:
        self.document = document  # The response that the page was last loaded from.
        self.redirects = [*fetch.redirects]  # The URLs that have led there.
        self.navigations = 0
        self.fatal: asyncio.Future[BaseException] = asyncio.get_running_loop().create_future()
        self.failure: PageFailure | None = None  # Of a script or data that another try may bring.
        self.lacks_a_frame = False  # One of its own frames could not be loaded in time.
        self.assets_loaded = 0.0  # When a script or style last arrived.
        self._cache, self._lease = cache, fetch.lease
        self._shown = False
        self._frames: dict[str, Response] = {}  # Redirects have led to these, by their URLs.
        self._count = 0
        self._pending: dict[asyncio.Task[None], float] = {}  # With the time at which each began.
        self._last = monotonic()

    async def attach(self, page: Page) -> None:
        self._page = page
        self._cookies = SharedCookies(page.context, self._lease)
        await page.context.route("**", self._serve)

    def quiet_for(self, since: float) -> float:
        """Seconds without traffic, not counting requests that were open before `since`."""
        busy = any(began >= since for began in self._pending.values())
        return 0 if busy else monotonic() - max(self._last, since)

    def overdue(self, since: float, seconds: float) -> bool:
        """Whether a request that began after `since` has been open for that long."""
        return any(since <= began < monotonic() - seconds for began in self._pending.values())

    def stop(self, error: BaseException) -> None:
        if not self.fatal.done():
            self.fatal.set_result(error)

    async def close(self) -> None:
        self.fatal.cancel()
        for task in self._pending:
            task.cancel()
        await asyncio.gather(*self._pending, return_exceptions=True)

    async def _serve(self, route: Route) -> None:
        """Playwright waits for an answer to every request, even from a browser that has gone."""
        if not self.fatal.done():
            task = asyncio.create_task(self._answer(route, route.request))
            self._pending[task] = monotonic()
            await asyncio.wait([task])
            del self._pending[task]
            self._last = monotonic()
            if not task.cancelled():
                error = task.exception()
                if error is None:
                    return
                if not isinstance(error, Error):  # Playwright's means that the page dropped it.
                    self.stop(error)
        try:
            await route.abort("aborted")
        except Exception:
            # The request has gone, or had its answer already. This only ends Playwright's wait.
            with suppress(Exception):
                await route.fallback()

    async def _answer(self, route: Route, request: Request) -> None:
        kind = request.resource_type
        if kind == "image":
            await route.fulfill(body=PIXEL, content_type="image/gif")
        elif request.is_navigation_request() and request.frame == self._page.main_frame:
            await self._navigate(route, request)
        elif request.is_navigation_request() and self._is_own(request.url):
            await self._fill_frame(route, request)
        elif kind in STATIC | DATA and (response := await self._load(request)) is not None:
            await self._show(route, response)
        else:
            await route.abort("aborted")

    async def _navigate(self, route: Route, request: Request) -> None:
        """A script's way to another page is a redirect like any other."""
        if self._shown:
            self.navigations += 1
            if self.navigations > MOST_NAVIGATIONS:
                reason = f"too many redirects: over {MOST_NAVIGATIONS}, by script"
                raise PageFailure("failed", reason)
            fetch = await self._fetch_for(request, IN_SCOPE)
            fetch.redirects.append(self.document.url)
            self.document = await fetch.download()
            self.redirects += fetch.redirects
            check_status(self.document)
            if len(fetch.redirects) > 1:
                self._shown = False
                await _send_on(route, self.document.url)
                return
        self._shown = True
        await self._show(route, self.document, _content_type(self.document, self._lease))

    def _is_own(self, url: str) -> bool:
        return origin_of(url) == origin_of(self.document.url)

    async def _fill_frame(self, route: Route, request: Request) -> None:
        url = request.url.partition("#")[0]
        try:
            # The page may not need the frame, so it must not run out of time for it.
            async with asyncio.timeout(self._lease.options.timeout / 3):
                response = self._frames.pop(url, None) or await self._load(request)
        except TimeoutError:
            response, self.lacks_a_frame = None, True
        if not (response and 200 <= response.status < 204 and self._is_own(response.url)):
            await route.abort("aborted")
        elif (final := response.url.partition("#")[0]) != url:
            self._frames[final] = response
            await _send_on(route, response.url)
        else:
            await self._show(route, response, _content_type(response, self._lease), is_frame=True)

    async def _load(self, request: Request) -> Response | None:
        lease, static = self._lease, request.resource_type in STATIC
        self._count += 1
        if self._count > MOST_REQUESTS:
            raise PageFailure("failed", f"too many requests from the page: over {MOST_REQUESTS:,}")
        response = None
        try:
            if static:
                key = lease.terms.run, request.url
                response = await self._cache.get(key, lambda: self._get(request))
                if self._count <= EARLY_REQUESTS:
                    self.assets_loaded = monotonic()
            else:
                response = await self._get(request)
            check_status(response)
            if request.resource_type in DATA:
                self._keep(request, response)
        except PageFailure as failure:
            if failure.outcome == "deferred":
                raise
            logger.debug("A page cannot load %s: %s", request.url, failure.reason)
            may_pass = failure.outcome == "retry" and same_site(self.document.url, request.url)
            needed = may_pass and request.resource_type != "stylesheet"
            if needed and request.frame != self._page.main_frame:
                self.lacks_a_frame = True
            elif needed:
                reason = f"a request of the page failed: {failure.reason}: {request.url}"
                self.failure = PageFailure("retry", reason, failure.status, failure.rest)
        return response

    def _keep(self, request: Request, response: Response) -> None:
        """Keep data for `suggest`, which may offer to ask for it directly."""
        kept = self._lease.script_data
        if kept is not None and len(kept) < MOST_KEPT and len(response.body) <= LARGEST_KEPT:
            kept.append(_as_page(request, response))

    async def _get(self, request: Request) -> Response:
        return await (await self._fetch_for(request, RESOURCE)).download()

    async def _fetch_for(self, request: Request, purpose: Purpose) -> Fetch:
        try:
            url = absolute(request.url)
        except ValueError as error:
            reason = f"the page asks for a URL that is refused: {error}"
            raise PageFailure("skipped", reason) from None
        await self._cookies.take(url)
        own = {n.title(): v for n, v in request.headers.items() if not n.startswith(NOT_SENT)}
        link, home = Link(url, ""), self._lease.terms.link.url
        hop = request_for(link, method=request.method, body=request.post_data_buffer, headers=own)
        return Fetch(self._lease, link, purpose, hop, home)

    async def _show(
        self, route: Route, response: Response, content_type: str = "", is_frame: bool = False
    ) -> None:
        await self._cookies.give(self.document.url)
        headers = {
            name.decode("latin-1").lower(): b", ".join(values).decode("latin-1")
            for name, values in response.headers.items()
        }
        headers = {name: value for name, value in headers.items() if name not in NOT_SHOWN}
        if 300 <= response.status < 400:  # This happens with REDIRECT_ENABLED off.
            headers.pop("location", None)
        if content_type:
            headers["content-type"] = content_type
        if is_frame:  # This keeps its scripts from sending the whole page elsewhere.
            headers["content-security-policy"] = (
                "sandbox allow-scripts allow-same-origin allow-forms"
            )
        await route.fulfill(status=response.status, headers=headers, body=response.body)


def _as_page(request: Request, response: Response) -> FetchedPage:
    """The answer to a script, with a link that asks for it again."""
    extra: Extra = {}
    if request.method != "GET":
        body = (request.post_data_buffer or b"").decode(errors="replace")
        extra = {"method": request.method, "body": body}
    content_type = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
    return FetchedPage(
        response.url, response.body, content_type, Link(request.url, "", extra=extra)
    )


async def _send_on(route: Route, url: str) -> None:
    """Playwright would let the browser follow a Location header by itself."""
    target = json.dumps(url).replace("<", "\\u003c")
    await route.fulfill(
        body=f"<script>location.replace({target})</script>", content_type="text/html"
    )


def _content_type(response: Response, lease: ActiveLease) -> str:
    """With the encoding in which the page would be read if it were not rendered."""
    header = (response.headers.get(b"Content-Type") or b"text/html").decode("latin-1")
    encoding = lease.options.encoding
    if encoding is None and "charset" not in header.lower() and not response.body.isascii():
        with suppress(UnicodeDecodeError):
            response.body.decode()
            encoding = "utf-8"
    return f"{header.partition(';')[0]}; charset={encoding}" if encoding else header
