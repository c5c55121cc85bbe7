"""Sends and keeps each dataset's cookies, beside those that a request brings."""

from typing import Any

from scrapy import Request
from scrapy.http import Response

from crawlerhub.crawl.fetch.fetch import fetch_of
from crawlerhub.crawl.state.responses import header


class CookieMiddleware:
    """Unlike Scrapy's, it keeps a Cookie header, and costs little on a site without cookies."""

    async def process_request(self, request: Request) -> None:
        cookies = fetch_of(request).lease.job.session.cookies
        if not (cookies or request.cookies) or request.meta.get("dont_merge_cookies"):
            return
        given = _pairs(request.headers.pop(b"Cookie", [])) + _own(request)
        kept = _pairs([cookies.header(request.url)])
        renewed = {pair.partition(b"=")[0] for pair in kept}
        if pairs := [pair for pair in given if pair.partition(b"=")[0] not in renewed] + kept:
            request.headers[b"Cookie"] = b"; ".join(dict.fromkeys(pairs))

    async def process_response(self, request: Request, response: Response) -> Response:
        if header(response.headers, b"Set-Cookie") and not request.meta.get("dont_merge_cookies"):
            cookies = fetch_of(request).lease.job.session.cookies
            cookies.keep(request.url, response.headers.getlist(b"Set-Cookie"))
        return response


def _pairs(headers: list[bytes]) -> list[bytes]:
    return [pair.strip() for header in headers for pair in header.split(b";") if pair.strip()]


def _own(request: Request) -> list[bytes]:
    """What a user's middleware has put in `request.cookies`, in either of Scrapy's forms."""
    cookies: Any = request.cookies
    if not isinstance(cookies, dict):
        cookies = {cookie["name"]: cookie["value"] for cookie in cookies}
    return [b"=".join(map(_bytes, pair)) for pair in cookies.items()]


def _bytes(value: object) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode()
