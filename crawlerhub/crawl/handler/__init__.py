"""The download handler for http and https. libcurl speaks the protocols, and it holds no policy."""

import ssl
from typing import Any

import pycurl
from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from crawlerhub.crawl.handler.multis import CONNECTIONS, Multis
from crawlerhub.crawl.handler.options import request_options, shared_options
from crawlerhub.crawl.handler.transfer import CHECK_ADDRESS, Transfer
from crawlerhub.crawl.state.component import Component
from crawlerhub.rules import host_of

PATH = f"{__name__}.CurlHandler"
SCHEMES = ("http", "https")


class CurlHandler(Component):
    lazy = False

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._size_limit = settings.getint("DOWNLOAD_MAXSIZE")
        self._verify = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        self._shared = shared_options(settings)
        self._multis = Multis()
        self._idle: dict[tuple[int, ...], list[pycurl.Curl]] = {}
        # libcurl tells a certificate only to the request that opened the connection.
        self._certificates: LRUCache[str, bytes] = LRUCache(CONNECTIONS)

    async def download_request(self, request: Request) -> Response:
        meta, options = request.meta, request_options(request, self._verify)
        timeout = meta.get("download_timeout", self._timeout)
        options[pycurl.TIMEOUT_MS] = round(1000 * timeout)
        # A handle keeps its options, so it serves only requests that set the same ones.
        idle = self._idle.setdefault((*options, CHECK_ADDRESS in meta), [])
        transfer = await self._perform(request, options, idle)
        if transfer.was_stale() or transfer.was_frozen(timeout):
            transfer.release()
            idle = []
            transfer = await self._perform(request, options | {pycurl.FRESH_CONNECT: True}, idle)
        try:
            return await transfer.response(self._certificate(transfer.curl, request.url))
        finally:
            transfer.release()
            idle.append(transfer.curl)

    async def close(self) -> None:
        await self._multis.close()

    async def _perform(
        self, request: Request, options: dict[int, Any], idle: list[pycurl.Curl]
    ) -> Transfer:
        curl, options = (idle.pop(), options) if idle else (pycurl.Curl(), self._shared | options)
        limit = request.meta.get("download_maxsize", self._size_limit)
        transfer = Transfer(self.crawler, curl, request, limit)
        await transfer.perform(self._multis, options)
        return transfer

    def _certificate(self, curl: pycurl.Curl, url: str) -> bytes | None:
        if not url.startswith("https"):
            return None
        if chain := curl.getinfo_raw(pycurl.INFO_CERTINFO):
            pem = dict(chain[0])[b"Cert"].decode()
            self._certificates[host_of(url)] = ssl.PEM_cert_to_DER_cert(pem)
        return self._certificates.get(host_of(url))


def other_handlers(settings: BaseSettings) -> dict[str, str]:
    """By scheme, the handlers that the user or an add-on has put in the place of this one."""
    handlers = settings.getwithbase("DOWNLOAD_HANDLERS")
    chosen = {scheme: handlers.get(scheme) for scheme in SCHEMES}
    return {scheme: str(path) for scheme, path in chosen.items() if path not in (None, PATH)}
