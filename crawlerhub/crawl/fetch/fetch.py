"""One URL's way to its final response, over all the requests that redirects and retries make."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from scrapy import Request
from scrapy.http import Response

from crawlerhub.crawl.fetch.requests import request_for
from crawlerhub.crawl.handler.options import VERIFY
from crawlerhub.crawl.state.failures import AbandonedError, check_status, download_failure
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.crawl.state.responses import header
from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract import Page
from crawlerhub.rules import Link, same_site
from crawlerhub.rules.base.templates import redact
from crawlerhub.rules.requests import rule_headers

# Keys of a request's meta.
FETCH = "crawlerhub_fetch"
ON_DOWNLOADED = "crawlerhub_on_downloaded"  # The scheduler's callback for the download's end.

# Of the request or response that the running code works on. A request that a user's component
# makes has no meta of ours, and this tells whose rules it must obey.
CURRENT: ContextVar[Fetch | None] = ContextVar("fetch", default=None)
current_task = cast("Callable[[], asyncio.Task[Any]]", asyncio.current_task)  # There always is one.


class Purpose(NamedTuple):
    """Which of the policies that not every request is under apply to a fetch."""

    page: bool = False  # It is read by a page type, so it needs the rule's login and rendering.
    scope: bool = False
    robots: bool = False
    retry: bool = False  # The worker repeats it, since the hub repeats only leased pages.


PAGE = Purpose(page=True, scope=True, robots=True)
IN_SCOPE = Purpose(scope=True, robots=True)
FILE = Purpose(robots=True, retry=True)
SUPPORT = Purpose()  # robots.txt, a login, or what a page in the browser loads.


@dataclass(slots=True, eq=False)
class Fetch:
    lease: ActiveLease
    link: Link
    purpose: Purpose
    hop: Request  # For the current URL. Copies are sent, so no user's middleware changes it.
    home: str  # Only the host of this URL gets the rule's cookies and secret headers.
    referer: str | None = None
    validators: dict[str, str] = field(default_factory=dict)  # Headers that allow a 304.
    redirects: list[str] = field(default_factory=list)  # The URLs that have led to `hop`.
    render_notes: dict[str, int] | None = None  # Set if the response is from the browser.
    adopted: bool = False  # A user's component has made its first request.
    queued: bool = False  # A request of it waits in the scheduler.
    answered: bool = False  # Its response or failure has reached the spider.

    @classmethod
    def of_link(
        cls, lease: ActiveLease, link: Link, purpose: Purpose, referer: str | None = None
    ) -> Fetch:
        hop = request_for(link)
        home = hop.url if link is lease.terms.link else lease.terms.link.url
        return cls(lease, link, purpose, hop, home, referer)

    @classmethod
    def adopt(cls, request: Request, lease: ActiveLease, purpose: Purpose, home: str) -> Fetch:
        """Put a request that a user's component has made under the lease's rules."""
        for key in [key for key in request.meta if str(key).startswith("crawlerhub_")]:
            del request.meta[key]  # It was copied from another request.
        request.meta.setdefault("verbatim_url", True)
        # Each copy of a subclass would run its constructor, which may add a token or a query.
        own: dict[str, Any] = {name: getattr(request, name) for name in Request.attributes}
        hop = Request(**own).replace(dont_filter=True)
        fetch = cls(lease, Link(request.url, ""), purpose, hop, home, adopted=True)
        fetch._apply_rule(request)
        return fetch

    @property
    def own(self) -> bool:
        """Whether it is that of the leased page itself."""
        return self.link is self.lease.terms.link

    @property
    def awaited(self) -> bool:
        """Whether its requests go through the scheduler, and the spider has had no answer yet."""
        return not self.answered and self in self.lease.open_fetches

    def request(self) -> Request:
        """A new request for the current hop, which no middleware has changed yet."""
        request = self.hop.copy()
        if self.referer and (referer := self.lease.worker.referer(self.referer, request.url)):
            request.headers[b"Referer"] = referer
        self._apply_rule(request)
        if self.redirects:
            request.meta.update(redirect_urls=[*self.redirects], redirect_times=len(self.redirects))
            request.cookies = request.cookies if same_site(self.link.url, request.url) else {}
        elif self.validators:
            request.headers.update(self.validators)
        return request

    async def download(self) -> Response:
        """The last response, whatever its status. A URL that gives none raises a PageFailure."""
        token = CURRENT.set(self)
        try:
            return await self.lease.worker.crawler.engine.download_async(self.request())
        except asyncio.CancelledError:
            # Scrapy would wait for ever for a callback that ends as cancelled.
            if not current_task().cancelling():
                raise AbandonedError from None
            raise
        except (AbandonedError, CrawlerhubError):
            raise
        except Exception as error:
            failure = download_failure(error)
            raise failure from (failure.__cause__ if failure is error else error)
        finally:
            CURRENT.reset(token)

    async def get(self) -> Page:
        """The page, which needs a status of success."""
        check_status(response := await self.download())
        return self.page(response)

    def redirect(self, hop: Request) -> None:
        self.redirects.append(self.hop.url)
        self.hop = hop

    def note_redirect(self, request: Request) -> None:
        """Catch up with a redirect that a middleware of the user's has followed."""
        url, method, body = request.url, request.method, request.body
        self.redirect(self.hop.replace(url=url, method=method, body=body, headers=None))
        if not self._trusted:
            for name in self._headers(True).keys() - self._headers(False):
                request.headers.pop(name, None)

    def page(self, response: Response) -> Page:
        """The response as the extractor sees it, with no secret in its URL."""
        link, url = self.link, self.link.url
        if self.redirects:
            url = redact(response.url) if link.extra and link.extra.get("secrets") else response.url
        content_type = header(response.headers, b"Content-Type").decode("latin-1")
        encoding = None if self.render_notes is None else "utf-8"
        return Page(url, response.body, content_type, link, encoding)

    def reach_spider(self) -> None:
        """Keep the lease open until Scrapy has dealt with all that the spider makes of it.

        Scrapy runs a callback or errback, the spider middlewares and the pipelines under one
        task. No signal tells when all of them are done, but the end of that task does.
        """
        if not self.answered:
            self.answered = True
            self.lease.begun = True
            current_task().add_done_callback(lambda _: self.lease.close_fetch(self))

    @property
    def _trusted(self) -> bool:
        return bool(self.home) and same_site(self.home, self.hop.url)

    def _headers(self, trusted: bool) -> dict[str, str]:
        return rule_headers(self.lease.options, self.lease.terms.link.carry, trusted)

    def _apply_rule(self, request: Request) -> None:
        """What a user's own request brings wins over the rule."""
        options = self.lease.options
        request.meta.setdefault("download_timeout", options.timeout)
        request.meta.update({VERIFY: options.verify, FETCH: self})
        for name, value in self._headers(self._trusted).items():
            if not (self.adopted and name in request.headers):
                request.headers[name] = value


def fetch_of(request: Request) -> Fetch:
    """Every request has one once it has passed the first downloader middleware."""
    fetch: Fetch = request.meta[FETCH]
    return fetch
