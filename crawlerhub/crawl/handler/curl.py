"""Downloads a request with libcurl, and gives Scrapy's response or one of Scrapy's errors."""

import os
import ssl
from functools import lru_cache
from ipaddress import ip_address
from typing import Any

import pycurl
from cachetools import LRUCache
from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerhub.crawl.handler import CHECK_ADDRESS, VERIFY
from crawlerhub.crawl.handler.options import request_options, shared_options
from crawlerhub.crawl.handler.tls import allow_legacy_servers
from crawlerhub.crawl.handler.transfer import REPEATABLE, Transfer
from crawlerhub.crawl.state.component import Component
from crawlerhub.crawl.state.responses import header, response_class
from crawlerhub.rules import host_of

CONNECTIONS = 2048  # The most that are kept open.

_NOT_HTTP = pycurl.E_UNSUPPORTED_PROTOCOL, pycurl.E_FTP_WEIRD_SERVER_REPLY  # It is not FTP's alone.
_parse_address = lru_cache(maxsize=1024)(ip_address)


class CurlHandler(Component):
    lazy = False

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._size_limit = settings.getint("DOWNLOAD_MAXSIZE")
        self._verify = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        self._shared = shared_options(settings)
        self._multi = pycurl.AsyncCurlMulti()
        self._multi.setopt(pycurl.M_MAXCONNECTS, CONNECTIONS)
        self._idle: dict[tuple[int, ...], list[pycurl.Curl]] = {}
        # libcurl tells a certificate only to the request that opened the connection.
        self._certificates: LRUCache[str, bytes] = LRUCache(CONNECTIONS)

    async def download_request(self, request: Request) -> Response:
        meta = request.meta
        options = request_options(request, self._verify and meta.get(VERIFY, True))
        options[pycurl.TIMEOUT_MS] = round(1000 * meta.get("download_timeout", self._timeout))
        if request.url.startswith("https"):
            allow_legacy_servers()
        # A handle keeps its options, so it serves only requests that set the same ones.
        idle = self._idle.setdefault((*options, CHECK_ADDRESS in meta), [])
        curl = idle.pop() if idle else self._new_handle()
        transfer, error = await self._perform(curl, request, options)
        if _was_stale(curl, request, transfer, error):
            curl, idle = self._new_handle(), []
            options[pycurl.FRESH_CONNECT] = True
            transfer, error = await self._perform(curl, request, options)
        try:
            return self._response(curl, request, transfer, error)
        finally:
            transfer.release()
            idle.append(curl)

    async def close(self) -> None:
        await self._multi.aclose()

    def _new_handle(self) -> pycurl.Curl:
        curl = pycurl.Curl()
        for option, value in self._shared.items():
            curl.setopt(option, value)
        return curl

    async def _perform(
        self, curl: pycurl.Curl, request: Request, options: dict[int, Any]
    ) -> tuple[Transfer, pycurl.error | None]:
        limit = request.meta.get("download_maxsize", self._size_limit)
        transfer = Transfer(self.crawler, request, limit)
        for option, value in (options | transfer.callbacks()).items():
            curl.setopt(option, value)
        try:
            await self._multi.add_handle(curl)
        except pycurl.error as error:
            return transfer, None if transfer.whole else error
        return transfer, None

    def _response(
        self, curl: pycurl.Curl, request: Request, transfer: Transfer, error: pycurl.error | None
    ) -> Response:
        stop = transfer.stopped
        if not isinstance(stop, exceptions.StopDownload):
            if failure := stop or _failure(curl, request, transfer, error):
                raise failure
            measured = transfer.expected is not None or header(
                transfer.headers, b"Transfer-Encoding"
            )
            flags = [] if measured else ["partial"]
        else:
            flags = ["download_stopped"]
        body = b"".join(transfer.chunks)
        response = response_class(header(transfer.headers, b"Content-Type"), body)(
            request.url,
            status=transfer.status,
            body=body,
            flags=flags,
            protocol=transfer.protocol,
            ip_address=_parse_address(transfer.address),
            certificate=self._certificate(curl, request.url),
        )
        response.headers = transfer.headers
        if isinstance(stop, exceptions.StopDownload) and stop.fail:
            stop.response = response
            raise stop
        return response

    def _certificate(self, curl: pycurl.Curl, url: str) -> bytes | None:
        if not url.startswith("https"):
            return None
        if chain := curl.getinfo_raw(pycurl.INFO_CERTINFO):
            pem = dict(chain[0])[b"Cert"].decode()
            self._certificates[host_of(url)] = ssl.PEM_cert_to_DER_cert(pem)
        return self._certificates.get(host_of(url))


def _was_stale(
    curl: pycurl.Curl, request: Request, transfer: Transfer, error: pycurl.error | None
) -> bool:
    """Whether a connection that was used before gave its leftovers or a 408 as the answer."""
    junk = error and error.args[0] in _NOT_HTTP and not transfer.status
    closing = transfer.status == 408 and header(transfer.headers, b"Connection") == b"close"
    return bool(
        (junk or closing) and request.method in REPEATABLE and not curl.getinfo(pycurl.NUM_CONNECTS)
    )


def _failure(
    curl: pycurl.Curl, request: Request, transfer: Transfer, error: pycurl.error | None
) -> Exception | None:
    """Scrapy's own exception, which users' middlewares expect."""
    code, message = error.args if error else (pycurl.E_OK, "")
    if code == pycurl.E_OPERATION_TIMEDOUT:
        return exceptions.DownloadTimeoutError(message)
    if code in _NOT_HTTP:
        return exceptions.DownloadFailedError(f"the answer is not valid HTTP: {message}")
    if transfer.has_headers:
        cut = code in (pycurl.E_PARTIAL_FILE, pycurl.E_RECV_ERROR)
        if cut or transfer.size < (transfer.expected or 0):
            return exceptions.ResponseDataLossError(message or "the connection ended early")
        return exceptions.DownloadFailedError(message) if error else None
    if transfer.address or code == pycurl.E_URL_MALFORMAT:
        return exceptions.DownloadFailedError(message or "the connection ended within the headers")
    not_the_proxy = not _proxy_failed(curl, request, error)
    if code == pycurl.E_PEER_FAILED_VERIFICATION and not_the_proxy:
        return ssl.SSLCertVerificationError(code, message)
    if request.meta.get("proxy") and not_the_proxy:
        return exceptions.DownloadFailedError(message)
    if code in (pycurl.E_COULDNT_RESOLVE_HOST, pycurl.E_COULDNT_RESOLVE_PROXY):
        return exceptions.CannotResolveHostError(message)
    if code == pycurl.E_COULDNT_CONNECT and (number := curl.getinfo(pycurl.OS_ERRNO)):
        server = host_of(request.meta.get("proxy") or request.url)
        message = f"{server}: {os.strerror(number).lower()}"
    return exceptions.DownloadConnectionRefusedError(message)


def _proxy_failed(curl: pycurl.Curl, request: Request, error: pycurl.error | None) -> bool:
    """Whether a connection failed before its proxy had been asked for the site."""
    proxy = request.meta.get("proxy")
    if not (proxy and error):
        return False
    code, message = error.args
    if not proxy.startswith("socks"):
        return not curl.getinfo(pycurl.HTTP_CONNECTCODE)
    unreached = code in (pycurl.E_COULDNT_CONNECT, pycurl.E_COULDNT_RESOLVE_PROXY)
    return unreached or "rejected" in message or "authentication" in message
