"""Fetches one link through Scrapy's downloader, hop by hop, each hop guarded and in its turn."""

from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerhub.crawl.downloads import Downloads
from crawlerhub.crawl.fetch import requests
from crawlerhub.crawl.http.handler import PUBLIC_ONLY, VERIFY
from crawlerhub.crawl.middlewares import private_addresses as guard
from crawlerhub.crawl.middlewares.redirects import Redirects
from crawlerhub.crawl.state.failures import ClosingError, PageFailure, from_exception
from crawlerhub.crawl.state.host_slots import HostSlot, HostSlots
from crawlerhub.crawl.state.lease import SENDING, ActiveLease, Sending
from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract.base.result import Page
from crawlerhub.rules import Link, host_of
from crawlerhub.rules.base.templates import redact
from crawlerhub.rules.urls.parsing import split_port

if TYPE_CHECKING:
    from crawlerhub.crawl.middlewares.proxies import Proxies

RENDERED = "crawlerhub_rendered"  # in the meta of a page from the browser: its notes

# Is given each hop's URL and whether a redirect led there, and raises a PageFailure to refuse it.
Check = Callable[[str, bool], Awaitable[None]]


class Fetcher:
    def __init__(self, crawler: Crawler, gates: HostSlots) -> None:
        self._crawler, self._gates = crawler, gates
        self._downloads = Downloads(crawler)
        self._redirects = Redirects(crawler.settings)
        self._guarded = not crawler.settings.getbool("CRAWLERHUB_ALLOW_PRIVATE")
        self._size_limit = crawler.settings.getint("DOWNLOAD_MAXSIZE")

    def closing(self) -> bool:
        """Scrapy sends no signal when it begins to close, but it starts to refuse requests."""
        engine = self._crawler.engine
        if not engine.needs_backout():
            return False
        slot = engine.scraper.slot
        busy = engine.downloader.needs_backout() or (slot and slot.needs_backout())
        return not (engine.running and busy)

    def gate(self, trip: ActiveLease, url: str) -> HostSlot:
        host = trip.lease.host if url == trip.lease.link.url else host_of(url)
        return self._gates.get(host, trip.fetch.concurrency, trip.fetch.delay)

    async def get(
        self,
        trip: ActiveLease,
        link: Link,
        *,
        first: requests.Hop | None = None,
        check: Check | None = None,
        home: str | None = None,
        referer: str | None = None,
        validators: dict[str, str] | None = None,
        meta: dict[str, Any] | None = None,
    ) -> Response:
        """The last response of the chain, whatever its status, or a PageFailure.

        The rule's cookies and secret headers go only to the host of `home`, the lease's by default.
        """
        hop = first or requests.first_hop(link)
        own = link is trip.lease.link
        home = home or (hop.url if own else trip.lease.link.url)
        chain: list[str] = []
        while True:
            if self._guarded and trip.job.guard.refuses(hop.url):
                raise PageFailure("skipped", f"{guard.REASON}: {host_of(hop.url)}; {guard.MEND}")
            if check:
                await check(hop.url, bool(chain))
            request = requests.build(hop, trip, home, referer, meta or {})
            if validators and not chain:
                request.headers.update(validators)
            if trip.fetch.proxies:
                response = await self._proxies.send(trip, request, partial(self._send, trip, own))
            else:
                response = await self._send(trip, own, request)
            chain.append(hop.url)
            following = self._redirects.next(hop, response, chain)
            if following is None:
                response.meta["redirect_urls"] = chain[:-1]
                return response
            hop = following

    @cached_property
    def _proxies(self) -> "Proxies":
        from crawlerhub.crawl.middlewares.proxies import Proxies

        return Proxies()

    async def _send(
        self, trip: ActiveLease, own: bool, request: Request, proxy: Callable[[], str] | None = None
    ) -> Response:
        url = request.url
        limits: dict[str, Any] = {
            "download_timeout": trip.fetch.timeout,
            VERIFY: trip.fetch.verify,
            PUBLIC_ONLY: self._guarded and trip.job.guard.distrusts(url, trip.lease),
        }
        # Scrapy would parse the URL to find the same name.
        request.meta["download_slot"] = split_port(host_of(url))[0]
        turn = await self.gate(trip, url).enter(trip.not_before, urgent=trip.begun or not own)
        sending = Sending(trip, turn, limits)
        SENDING.set(sending)
        try:
            if self.closing():
                raise ClosingError
            if proxy:
                request.meta["proxy"] = limits["proxy"] = proxy()
            trip.note_request(own)
            response = await self._downloads.get(request)
        except (PageFailure, ClosingError, CrawlerhubError):
            raise
        except Exception as error:
            raise from_exception(error, self._size_limit) from error
        finally:
            sending.end()
        if turn.gate.active:  # so that the site works while this page is being parsed
            await self._downloads.let_next_out()
        return response


def page_of(response: Response, link: Link) -> Page:
    """A response as the extractor sees it, with no secret in its URL."""
    url = link.url
    if response.meta["redirect_urls"]:
        url = redact(response.url) if link.extra and link.extra.get("secrets") else response.url
    content_type = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
    return Page(
        url, response.body, content_type, link, "utf-8" if RENDERED in response.meta else None
    )
