"""A thin download handler on aiohttp, with limits on time and size."""

import re
from functools import lru_cache
from time import monotonic

import aiohttp
from scrapy import Request, exceptions
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from crawlerhub.crawl.guard import PrivateAddressError, PublicResolver
from crawlerhub.crawl.setbacks import Setback, too_large

# Keys of a request's meta.
VERIFY = "crawlerhub_verify"  # False: accept any certificate
PUBLIC_ONLY = "crawlerhub_public_only"  # True: connect to no private address
PAGES_ONLY = "crawlerhub_pages_only"  # True: do not read a body that cannot be a page

HEADER_BYTES = 64 * 1024
NO_PAGE = re.compile(
    r"(image/(?!svg)|audio/|video/|font/"
    r"|application/(pdf|zip|msword|epub|x-tar|x-7z|x-rar|vnd\.(rar|openxml|oasis)))[^;\s]*",
    re.IGNORECASE,
)


class HttpHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._size_limit = settings.getint("DOWNLOAD_MAXSIZE")
        self._verify = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        address = settings["DOWNLOAD_BIND_ADDRESS"]
        self._address = (address, 0) if isinstance(address, str) else address
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    async def download_request(self, request: Request) -> Response:
        seconds = request.meta.get("download_timeout", self._timeout)
        try:
            return await self._download(request, seconds)
        except TimeoutError as error:
            raise exceptions.DownloadTimeoutError(f"no whole answer in {seconds:g} s") from error
        except aiohttp.ClientError as error:
            raise _translate(error) from error

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _download(self, request: Request, seconds: float) -> Response:
        meta = request.meta
        headers = [
            (name.decode(), value.decode(errors="replace"))
            for name, values in dict.items(request.headers)
            for value in values
            if name != b"Proxy-Authorization"
        ]
        proxy = meta.get("proxy")
        proxy_headers = None
        if proxy and (credentials := request.headers.get(b"Proxy-Authorization")):
            proxy_headers = {"Proxy-Authorization": credentials.decode()}
            if request.url.startswith("http:"):  # no tunnel: the proxy reads the request itself
                headers += proxy_headers.items()
        began = monotonic()
        # Behind a proxy the only name that is resolved here is the proxy's.
        async with self._session(meta.get(PUBLIC_ONLY, False) and not proxy).request(
            request.method,
            URL(request.url, encoded=True),
            headers=headers,
            data=request.body or None,
            allow_redirects=False,
            timeout=_timeout(seconds),
            ssl=self._verify and meta.get(VERIFY, True),
            proxy=proxy,
            proxy_headers=proxy_headers,
        ) as answer:
            meta["download_latency"] = monotonic() - began
            content_type = answer.headers.get("Content-Type", "")
            if (
                meta.get(PAGES_ONLY)
                and answer.status == 200
                and (no := NO_PAGE.match(content_type))
            ):
                raise Setback("skipped", f"not a page: {no[0]}")
            body = await _read(answer, meta.get("download_maxsize", self._size_limit))
        kind = _response_class(content_type)
        if kind is Response:
            kind = responsetypes.from_body(body)
        return kind(request.url, status=answer.status, headers=answer.raw_headers, body=body)

    def _session(self, public_only: bool) -> aiohttp.ClientSession:
        if public_only not in self._sessions:
            resolver = PublicResolver(aiohttp.ThreadedResolver()) if public_only else None
            self._sessions[public_only] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0, resolver=resolver, ttl_dns_cache=300, local_addr=self._address
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                skip_auto_headers=("Accept-Encoding", "Content-Type", "User-Agent"),
                max_line_size=HEADER_BYTES,
                max_field_size=HEADER_BYTES,
            )
        return self._sessions[public_only]


async def _read(answer: aiohttp.ClientResponse, limit: int) -> bytes:
    if limit and answer.method != "HEAD" and (answer.content_length or 0) > limit:
        raise too_large(limit)
    chunks, size = [], 0
    while chunk := await answer.content.readany():
        size += len(chunk)
        if limit and size > limit:
            raise too_large(limit)
        chunks.append(chunk)
    return b"".join(chunks)


@lru_cache(maxsize=64)
def _timeout(seconds: float) -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(total=seconds)


@lru_cache(maxsize=256)
def _response_class(content_type: str) -> type[Response]:
    return responsetypes.from_content_type(content_type)


def _translate(error: aiohttp.ClientError) -> Exception:
    """Scrapy's own exception, which users' middlewares expect, unless no retry can help."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        problem = getattr(error.certificate_error, "verify_message", error.certificate_error)
        return Setback("failed", f"bad certificate: {problem} (fetch.verify: false accepts it)")
    if isinstance(error, aiohttp.ClientConnectorError):
        if isinstance(error.os_error, PrivateAddressError):
            return Setback("skipped", str(error.os_error))
        if isinstance(error, aiohttp.ClientConnectorDNSError):
            return exceptions.CannotResolveHostError(error.host)
        refused = isinstance(error.os_error, ConnectionRefusedError)
        cause = "connection refused" if refused else error.os_error
        return exceptions.DownloadConnectionRefusedError(f"{error.host}:{error.port}: {cause}")
    if isinstance(error, aiohttp.ClientPayloadError):
        return exceptions.ResponseDataLossError("the connection ended before the body did")
    if isinstance(error, aiohttp.ClientResponseError):
        return exceptions.DownloadFailedError(error.message)  # its own text quotes the URL
    return exceptions.DownloadFailedError(str(error))
