"""The downloader middleware that keeps each dataset's cookies and adds those of the request."""

from collections.abc import Callable
from functools import cache
from http.cookiejar import Cookie
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.python import to_bytes

from crawlerhub.crawl.state.lease import SENDING


class CookieMiddleware:
    """Unlike Scrapy's, it keeps a Cookie header, and costs nothing on a site without cookies."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        sending = SENDING.get()
        jar = sending.trip.job.session.jar if sending else None
        if (jar is None and not request.cookies) or request.meta.get("dont_merge_cookies"):
            return
        given = _pairs(request.headers.pop(b"Cookie", [])) + _own(request)
        if jar is not None:
            jar.add_cookie_header(request)
        kept = _pairs(request.headers.getlist(b"Cookie"))
        renewed = {pair.partition(b"=")[0] for pair in kept}
        if pairs := [pair for pair in given if pair.partition(b"=")[0] not in renewed] + kept:
            request.headers[b"Cookie"] = b"; ".join(dict.fromkeys(pairs))

    def process_response(self, request: Request, response: Response) -> Response:
        sending = SENDING.get()
        if sending and b"Set-Cookie" in response.headers:
            session = sending.trip.job.session
            if session.jar is None:
                session.jar = CookieJar()
            keep(session.jar, request, response)
        return response


def keep(jar: CookieJar, request: Request, response: Response) -> None:
    for cookie in jar.make_cookies(response, request):
        if not _too_wide(cookie, request):
            jar.set_cookie_if_ok(cookie, request)


def _pairs(headers: list[bytes]) -> list[bytes]:
    return [pair.strip() for header in headers for pair in header.split(b";") if pair.strip()]


def _own(request: Request) -> list[bytes]:
    """What a user's middleware has put in `request.cookies`, in either of Scrapy's forms."""
    cookies: Any = request.cookies
    if not isinstance(cookies, dict):
        cookies = {cookie["name"]: cookie["value"] for cookie in cookies}
    return [
        to_bytes(name) + b"=" + (value if isinstance(value, bytes) else str(value).encode())
        for name, value in cookies.items()
    ]


def _too_wide(cookie: Cookie, request: Request) -> bool:
    """Whether it is set for a public suffix such as co.uk, and so would reach other sites."""
    domain = cookie.domain.removeprefix(".")
    if not cookie.domain_specified or domain == urlparse_cached(request).hostname:
        return False
    return not _splitter()(domain).domain


@cache
def _splitter() -> Callable[[str], Any]:
    from tldextract import TLDExtract

    # Without these it downloads the list of suffixes.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
