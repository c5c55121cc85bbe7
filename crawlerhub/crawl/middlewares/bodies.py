"""Counts a body in its run's memory, and refuses one that is cut short or cannot be a page."""

import re
import sys
import zlib

import brotli
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import ResponseDataLossError, StopDownload
from scrapy.http import Headers, Response
from scrapy.utils.httpobj import urlparse_cached

from crawlerhub.crawl.fetch.fetch import current_task, fetch_of
from crawlerhub.crawl.handler import other_handlers
from crawlerhub.crawl.handler.transfer import HOLD, ON_HEADERS
from crawlerhub.crawl.state.component import Component
from crawlerhub.crawl.state.failures import PageFailure
from crawlerhub.crawl.state.responses import header
from crawlerhub.crawl.state.shares.memory import SMALL, no_room

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

NO_PAGE = re.compile(
    rb"(image/(?!svg)|audio/|video/|font/"
    rb"|application/(pdf|zip|msword|epub|x-tar|x-7z|x-rar|vnd\.(rar|openxml|oasis)))[^;\s]*",
    re.IGNORECASE,
)
_PACKED, _DECOMPRESSING = "crawlerhub_packed", "crawlerhub_decompressing"
_ARRIVED = "crawlerhub_arrived"  # The bytes so far, or None once they have found no room.
_BARE_GZIP = b"\x1f\x8b\x08\0"  # With no optional field, its header has 10 bytes.
_FLUSHED = b"\0\0\xff\xff"


class BodyMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._others = other_handlers(crawler.settings)
        if self._others:  # Ours is told by the meta, which costs less.
            crawler.signals.connect(self._spare_download, signals.headers_received)
            crawler.signals.connect(self._count_arrived, signals.bytes_received)

    async def process_request(self, request: Request) -> None:
        fetch = fetch_of(request)
        if fetch.hold:  # It is that of a redirect, or of an earlier try.
            fetch.hold.release()
        fetch.hold = request.meta[HOLD] = hold = fetch.lease.hold()
        if fetch.own and not fetch.lease.ended:
            fetch.lease.holds.append(hold)
        else:
            hold.brief = True
            current_task().add_done_callback(hold.release)
        request.meta[ON_HEADERS], request.meta[_ARRIVED] = self._spare_download, 0

    async def process_response(self, request: Request, response: Response) -> Response:
        headers = response.headers
        if request.meta.get(_ARRIVED, 0) is None:
            raise no_room("this download handler cannot put a body on disk")
        if response.status == 200 and (kind := _unreadable_type(request, headers)):
            raise PageFailure("skipped", f"not a page: {kind}")
        if "dataloss" in response.flags:
            raise ResponseDataLossError("the connection ended before the body did")
        if (encoding := header(headers, b"Content-Encoding")) and 200 <= response.status < 206:
            if self.crawler.settings.getbool("HTTPCACHE_ENABLED"):  # It must not keep a cut body.
                _refuse_cut(response, encoding, response.body, self.crawler)
            else:
                request.meta[_PACKED] = encoding, response.body
        if encoding:
            await _await_decompression(request, response)
        return response

    def _count_arrived(self, data: bytes, request: Request) -> None:
        """Another handler keeps a body in memory, so one that finds no room is fetched later."""
        meta = request.meta
        if meta.get(_ARRIVED) is not None and urlparse_cached(request).scheme in self._others:
            size = meta[_ARRIVED] = meta[_ARRIVED] + len(data)
            if size > SMALL and not meta[HOLD].resize(size, arriving=True):
                meta[_ARRIVED] = None
                raise StopDownload(fail=False)

    def _spare_download(self, headers: Headers, request: Request) -> None:
        if _unreadable_type(request, headers):
            raise StopDownload(fail=False)


class CompressedBodyMiddleware(Component):
    """Follows Scrapy's decompression, which gives whatever it could read of a body that is cut."""

    async def process_response(self, request: Request, response: Response) -> Response:
        if loop_time := request.meta.pop(_DECOMPRESSING, None):
            current_task().remove_done_callback(loop_time.end)
            loop_time.end()
        if hold := request.meta.pop(HOLD, None):
            hold.force(len(response.body))
        if _PACKED not in request.meta:
            return response
        encoding, packed = request.meta.pop(_PACKED)
        # Gzip ends with the size of its content, which spares a second decompression.
        if not int.from_bytes(packed[-4:], "little") == len(response.body) > 0:
            _refuse_cut(response, encoding, packed, self.crawler)
        return response


async def _await_decompression(request: Request, response: Response) -> None:
    """Scrapy's comes next, and a few bytes may grow to DOWNLOAD_MAXSIZE in one step.

    So it waits until the run has time, and until what it has unpacked before fits its memory.
    """
    lease, hold = fetch_of(request).lease, request.meta.get(HOLD)
    loop_time, size = lease.job.run.reader.loop_time, len(response.body)
    await loop_time.begin(lease.alone)
    while hold and not hold.resize(size):
        loop_time.end()
        await hold.wait_for(size)
        await loop_time.begin(lease.alone)
    request.meta[_DECOMPRESSING] = loop_time
    current_task().add_done_callback(loop_time.end)  # It raises if the body is too large.


def _refuse_cut(response: Response, encoding: bytes, packed: bytes, crawler: Crawler) -> None:
    # Some servers flush their last block and never end the stream. Their framing must tell.
    framed = b"Content-Length" in response.headers or b"Transfer-Encoding" in response.headers
    if (framed and packed.endswith(_FLUSHED)) or "download_stopped" in response.flags:
        return
    if stops_early(packed, encoding, crawler.settings.getint("DOWNLOAD_MAXSIZE")):
        raise ResponseDataLossError("its compressed data stops early")


def _unreadable_type(request: Request, headers: Headers) -> str | None:
    found = NO_PAGE.match(header(headers, b"Content-Type"))
    if not found or not (fetch := fetch_of(request)).purpose.page:
        return None
    page_type = fetch.lease.job.rule.pages.get(fetch.link.page)
    any_body = fetch.lease.options.type or page_type is None or page_type.extractor
    return None if any_body else found[0].decode("latin-1")


def stops_early(body: bytes, encoding: bytes, limit: int) -> bool:
    """Scrapy's decompression passes over this. It does refuse a corrupt or too large body."""
    limit = limit or sys.maxsize
    try:
        match encoding.lower():
            case b"gzip" | b"x-gzip" | b"deflate":
                wrapped = body.startswith((b"\x1f\x8b", b"\x78"))
                if body.startswith(_BARE_GZIP) and body[10:]:  # It may lack only its checksum.
                    body, wrapped = body[10:], False
                flate = zlib.decompressobj(zlib.MAX_WBITS | 32 if wrapped else -zlib.MAX_WBITS)
                size, whole = len(flate.decompress(body, limit)), flate.eof
            case b"br":
                br = brotli.Decompressor()
                size, whole = len(br.process(body, output_buffer_limit=limit)), br.is_finished()
            case b"zstd":
                frame = zstd.ZstdDecompressor()
                size, whole = len(frame.decompress(body, limit)), frame.eof
            case _:
                return False
    except (zlib.error, brotli.error, zstd.ZstdError):
        return False
    return bool(body) and not whole and size < limit
