"""One URL's way to its final response, over all the requests that redirects and retries make."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar, cast

from scrapy import Request
from scrapy.http import Response

from crawlerhub.crawl.fetch.requests import request_for
from crawlerhub.crawl.handler.options import VERIFY
from crawlerhub.crawl.state.credentials import User
from crawlerhub.crawl.state.echoes import Echoes
from crawlerhub.crawl.state.failures import (
    AbandonedError,
    PageFailure,
    check_status,
    download_failure,
)
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.crawl.state.panics import AS_ERROR
from crawlerhub.crawl.state.responses import header, headers_of
from crawlerhub.crawl.state.shares.memory import Hold
from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract import Page
from crawlerhub.protocol.messages import Validators
from crawlerhub.rules import Link, same_site
from crawlerhub.rules.base.templates import Values, mark, redact
from crawlerhub.rules.requests import rule_headers, rule_meta, rule_user, url_user
from crawlerhub.rules.urls.userinfo import split_userinfo, userinfo_of

T = TypeVar("T")

# Keys of a request's meta.
FETCH = "crawlerhub_fetch"
ON_DOWNLOADED = "crawlerhub_on_downloaded"  # The scheduler's callback for the download's end.

_STARTS_AS_FRAGMENT = re.compile(rb"\s*<(?![!?]|(?:html|head|meta|title|body|form)\b)", re.I)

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
    renews: bool = True  # It waits for the login's tokens, and a 401 to it brings new ones.
    takes: bool = False  # Its answer holds those tokens, so it is sent none and none is hidden.


PAGE = Purpose(page=True, scope=True, robots=True)
IN_SCOPE = Purpose(scope=True, robots=True)
FILE = Purpose(robots=True, retry=True)
RESOURCE = Purpose()  # What a page in the browser loads.
SUPPORT = Purpose(renews=False)  # robots.txt, or a login's form.
LOGIN = Purpose(renews=False, takes=True)


@dataclass(slots=True, eq=False)
class Fetch:
    lease: ActiveLease
    link: Link
    purpose: Purpose
    hop: Request  # For the current URL. Copies are sent, so no user's middleware changes it.
    home: str  # Only the host of this URL gets the rule's cookies and secret headers.
    referer: str | None = None
    userinfo: str | None = None  # That of its own URL or of a redirect's.
    validators: Validators | None = None
    redirects: list[str] = field(default_factory=list)  # The URLs that have led to `hop`.
    render_notes: dict[str, int] | None = None  # Set if the response is from the browser.
    hold: Hold | None = None  # The memory of its latest response.
    adopted: bool = False  # A user's component has made its first request.
    queued: bool = False  # A request of it waits in the scheduler.
    answered: bool = False  # Its response or failure has reached the spider.

    @classmethod
    def of_link(
        cls, lease: ActiveLease, link: Link, purpose: Purpose, referer: str | None = None
    ) -> Fetch:
        own, tokens = link is lease.terms.link, lease.job.rule.tokens
        link = link if own else split_userinfo(lease.echoes.restore(link))
        # Marks stand for the tokens until the request leaves, since they may change before that.
        hop = request_for(link, {name: mark(name) for name in tokens})
        # A page must be in scope, so its host is the task's own, as it would be if it were leased.
        at_home = own or (purpose.page and (tokens or not link.page))
        home = hop.url if at_home else lease.terms.link.url
        return cls(lease, link, purpose, hop, home, referer, userinfo_of(link))

    @classmethod
    def adopt(cls, request: Request, lease: ActiveLease, purpose: Purpose, home: str) -> Fetch:
        """Put a request that a user's component has made under the lease's rules."""
        for key in [key for key in request.meta if str(key).startswith("crawlerhub_")]:
            del request.meta[key]  # It was copied from another request.
        request.meta.setdefault("verbatim_url", True)
        # Each copy of a subclass would run its constructor, which may add a token or a query.
        own: dict[str, Any] = {name: getattr(request, name) for name in Request.attributes}
        hop = Request(**own).replace(dont_filter=True)
        purpose = purpose._replace(renews=False)  # A login may be waiting for that component.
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
        if self.validators:
            request.headers.update(self.conditions())
        return request

    def conditions(self) -> dict[str, str]:
        """The headers that allow a 304, if the current hop is the page that they are from."""
        known = self.validators
        if known is None or known.url != self._shown(self.hop.url):
            return {}
        pairs = ("If-None-Match", known.etag), ("If-Modified-Since", known.last_modified)
        return {name: value for name, value in pairs if value}

    async def download(self) -> Response:
        """The last response, whatever its status. A URL that gives none raises a PageFailure."""
        token = CURRENT.set(self)
        try:
            with AS_ERROR:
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
        if not self.trusts(url):
            for name in self.headers(True).keys() - self.headers(False):
                request.headers.pop(name, None)

    def page(self, response: Response, echoes: Echoes | None = None) -> Page:
        """The response as the extractor sees it, with no secret in its URL and no token in it."""
        link, url = self.link, self._shown(response.url)
        content_type = header(response.headers, b"Content-Type").decode("latin-1")
        encoding = None if self.render_notes is None else "utf-8"
        page, job = Page(url, response.body, content_type, link, encoding), self.lease.job
        if job.extractor.reads_headers:
            page.headers = headers_of(response)
        if job.rule.uses_clock:
            page.clock = job.rule.clock
        if job.session.credentials.hidden and not self.purpose.takes:
            (echoes or self.lease.echoes).hide(page, response.url)
        return page

    def shows_login(self, response: Response) -> bool:
        """Whether `login.check` applies. A sitemap lacks it, as does a `request`'s bit of HTML."""
        if self.link.extra and self.link.extra.get("sitemap"):
            return False
        return bool(self.own or self.link.page or not _STARTS_AS_FRAGMENT.match(response.body))

    def reach_spider(self) -> None:
        """Keep the lease open until Scrapy has dealt with all that the spider makes of it.

        Scrapy runs a callback or errback, the spider middlewares and the pipelines under one
        task. No signal tells when all of them are done, but the end of that task does.
        """
        if not self.answered:
            self.answered = True
            self.lease.begun = True
            current_task().add_done_callback(lambda _: self.lease.close_fetch(self))

    def trusts(self, url: str) -> bool:
        """Whether the rule's cookies, secret headers and credentials may go there."""
        return bool(self.home) and same_site(self.home, url)

    def headers(self, trusted: bool, tokens: Values | None = None) -> dict[str, str]:
        return self._of_rule(rule_headers, trusted, tokens)

    @property
    def userinfos(self) -> list[str]:
        """The origins for which a URL has given a user and password, the nearest URL first."""
        known = self.userinfo, userinfo_of(self.lease.terms.link), *self.lease.job.rule.userinfos
        return [userinfo for userinfo in known if userinfo]

    def user(self, url: str) -> User | None:
        """Who we are at that URL. `fetch.auth` wins, since a page may put any user in a link."""
        if self.lease.options.auth and self.trusts(url):
            return User(*self._of_rule(rule_user), in_url=False)
        userinfo = next((one for one in self.userinfos if same_site(one, url)), None)
        return User(*url_user(userinfo), in_url=True) if userinfo else None

    def _shown(self, url: str) -> str:
        """The URL of the current hop as the hub knows it."""
        if not self.redirects:
            return self.link.url
        return redact(url) if self.link.extra and self.link.extra.get("secrets") else url

    def _of_rule(self, fill: Callable[..., T], *arguments: Any) -> T:
        lease = self.lease
        try:
            return fill(lease.job.rule, lease.options, lease.terms.link.carry, *arguments)
        except ValueError as error:
            raise PageFailure("failed", f"an expression in `fetch` failed: {error}") from error

    def _apply_rule(self, request: Request) -> None:
        """What a user's own request brings wins over the rule."""
        lease, meta = self.lease, request.meta
        options, rule, terms = lease.options, lease.job.rule, lease.terms
        if options.meta or rule.spec.fetch.meta:
            meta.update(self._of_rule(rule_meta) | meta)
        meta.setdefault("download_timeout", options.timeout)
        meta["crawlerhub"] = {"task": rule.task, "run": terms.run, "page": terms.link.page}
        meta[VERIFY], meta[FETCH] = options.verify, self
        if options.headers or options.cookies:
            # The rule's Content-Type is meant for its pages, and not for the login's body.
            keeps_own = self.adopted or self.purpose.takes
            for name, value in self.headers(self.trusts(self.hop.url)).items():
                if not (keeps_own and name in request.headers):
                    request.headers[name] = value


def fetch_of(request: Request) -> Fetch:
    """Every request has one once it has passed the first downloader middleware."""
    fetch: Fetch = request.meta[FETCH]
    return fetch
