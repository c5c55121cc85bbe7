"""The download handler for http and https, with limits on time and size."""

import asyncio
import re
from functools import lru_cache
from time import monotonic

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from crawlerhub.crawl.http.answer import Answer, NoAnswerError
from crawlerhub.crawl.http.connection import Connection
from crawlerhub.crawl.http.dialler import Dialler, Route
from crawlerhub.crawl.http.head import Head
from crawlerhub.crawl.http.messages import message
from crawlerhub.crawl.http.pool import Pool
from crawlerhub.crawl.middlewares.politeness import keep_gap
from crawlerhub.crawl.state.failures import PageFailure

# Keys of a request's meta.
VERIFY = "crawlerhub_verify"  # False: accept any certificate
PUBLIC_ONLY = "crawlerhub_public_only"  # True: connect to no private address
PAGES_ONLY = "crawlerhub_pages_only"  # True: do not read a body that cannot be a page

NO_PAGE = re.compile(
    r"(image/(?!svg)|audio/|video/|font/"
    r"|application/(pdf|zip|msword|epub|x-tar|x-7z|x-rar|vnd\.(rar|openxml|oasis)))[^;\s]*",
    re.IGNORECASE,
)
REPEATABLE = ("GET", "HEAD", "OPTIONS", "PUT", "DELETE")


class HttpHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._size_limit = settings.getint("DOWNLOAD_MAXSIZE")
        self._verify = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        self._dialler = Dialler(settings)
        self._pool = Pool()

    async def download_request(self, request: Request) -> Response:
        seconds, began = request.meta.get("download_timeout", self._timeout), monotonic()
        try:
            async with asyncio.timeout(seconds or None):
                answer = await self._download(request)
        except TimeoutError as error:
            raise DownloadTimeoutError(f"no whole answer in {seconds:g} s") from error
        request.meta["download_latency"] = answer.began - began
        head, body = answer.head, b"".join(answer.chunks)
        kind = _response_class(head.header(b"Content-Type"))
        if kind is Response:
            kind = responsetypes.from_body(body)
        response = kind(
            request.url,
            status=head.status,
            body=body,
            flags=["partial"] if answer.unmeasured else None,
            protocol=head.protocol,
            **answer.peer,
        )
        dict.update(response.headers, head.headers)
        return response

    async def close(self) -> None:
        self._pool.close()

    async def _download(self, request: Request) -> Answer:
        meta = request.meta
        verify = self._verify and meta.get(VERIFY, True)
        route, data = message(request, verify, meta.get(PUBLIC_ONLY, False))
        idle = self._pool.take(route)
        connection = idle or await self._dialler.dial(route)
        try:
            await keep_gap(request)
        except asyncio.CancelledError:
            connection.close()
            raise
        if connection.open:  # or the server has tired of the wait, and nothing is sent yet
            # A server may give up an idle connection just as a request goes out on it.
            repeatable = idle and request.method in REPEATABLE
            try:
                answer = await self._ask(request, route, data, connection)
                if not (repeatable and answer.head.status == 408 and not answer.reusable):
                    return answer
            except NoAnswerError:
                if not repeatable:
                    raise
        return await self._ask(request, route, data, await self._dialler.dial(route))

    async def _ask(
        self, request: Request, route: Route, data: bytes, connection: Connection
    ) -> Answer:
        limit = request.meta.get("download_maxsize", self._size_limit)
        answer = Answer(request.method, limit, _no_page if request.meta.get(PAGES_ONLY) else None)
        try:
            await connection.ask(data, answer)
        finally:
            if answer.reusable:
                self._pool.keep(route, connection)
            else:
                connection.close()
        return answer


def _no_page(head: Head) -> PageFailure | None:
    found = head.status == 200 and NO_PAGE.match(head.header(b"Content-Type").decode("latin-1"))
    return PageFailure("skipped", f"not a page: {found[0]}") if found else None


@lru_cache(maxsize=256)
def _response_class(content_type: bytes) -> type[Response]:
    return responsetypes.from_content_type(content_type)
