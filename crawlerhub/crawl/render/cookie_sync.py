"""Lets a page's scripts read and set the session's cookies, which the worker keeps and sends."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error

from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.rules import same_site
from crawlerhub.rules.requests import public_cookies


class SharedCookies:
    def __init__(self, context: BrowserContext, lease: ActiveLease) -> None:
        self._context, self._lease, self._session = context, lease, lease.job.session
        self._known: dict[tuple[str, str, str], str] = {}  # The values that both sides have seen.
        self._lock = asyncio.Lock()

    async def give(self, url: str) -> None:
        """To the browser: those that a script at this URL may see."""
        async with self._lock:
            cookies = {_key(cookie): cookie for cookie in self._visible(url)}
            for cookie in filter(self._is_news, cookies.values()):
                with suppress(Error):  # A browser is stricter about names and values.
                    await self._context.add_cookies([cookie])

    async def take(self, url: str) -> None:
        """From the browser: those that scripts have set for this URL."""
        async with self._lock:
            lines = [_line(one) for one in await self._context.cookies(url) if self._is_news(one)]
        if lines:
            self._session.cookies.keep(url, [line.encode(errors="replace") for line in lines])

    def _is_news(self, cookie: Any) -> bool:
        known, self._known[_key(cookie)] = self._known.get(_key(cookie)), cookie["value"]
        return bool(known != cookie["value"])

    def _visible(self, url: str) -> Iterator[Any]:
        lease, host = self._lease, urlsplit(url).hostname or ""
        if same_site(lease.terms.link.url, url):
            cookies = public_cookies(lease.job.rule, lease.options, lease.terms.link.carry)
            for name, value in cookies.items():
                if (host, "/", name) not in self._known:
                    yield {"name": name, "value": value, "domain": host, "path": "/"}
        for cookie in self._session.cookies.of_host(host):
            if not cookie.http_only:
                yield {
                    "name": cookie.name.decode(errors="replace"),
                    "value": cookie.value.decode(errors="replace"),
                    "domain": host if cookie.host_only else f".{cookie.domain}",
                    "path": cookie.path,
                    "secure": cookie.secure,
                }


def _key(cookie: Any) -> tuple[str, str, str]:
    return cookie["domain"], cookie["path"], cookie["name"]


def _line(cookie: Any) -> str:
    line = f"{cookie['name']}={cookie['value']}; Path={cookie['path']}"
    if cookie["domain"].startswith("."):
        line += f"; Domain={cookie['domain']}"
    return f"{line}; Secure" if cookie["secure"] else line
