"""Collects one response from libcurl's callbacks, and sends Scrapy's signals as it arrives."""

import re
import socket
from time import monotonic
from typing import Any

import pycurl
from pydispatch.dispatcher import Any as ANY_SENDER
from pydispatch.dispatcher import getReceivers
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadFailedError, StopDownload
from scrapy.http import Headers

from crawlerhub.crawl.handler import CHECK_ADDRESS, ON_HEADERS, ON_SEND
from crawlerhub.crawl.state.responses import header

REPEATABLE = ("GET", "HEAD", "OPTIONS", "PUT", "DELETE")
ABORT = 0  # A callback that takes fewer bytes than it was given ends the transfer.
_STATUS_LINE = re.compile(rb"(HTTP/[\d.]+)\s+(\d{3})", re.IGNORECASE).match


class Transfer:
    def __init__(self, crawler: Crawler, request: Request, size_limit: int) -> None:
        self.protocol, self.status = "", 0
        self.headers = Headers()
        self.chunks: list[bytes] = []
        self.size = 0
        self.expected: int | None = None  # The body's length, if the headers state it.
        self.has_headers = False
        self.address = ""  # The IP address of the server or proxy.
        self.stopped: Exception | None = None  # Why a callback ended the transfer.
        self._crawler, self._request, self._limit = crawler, request, size_limit
        self._began = monotonic()

    def callbacks(self) -> dict[int, Any]:
        callbacks: dict[int, Any] = {
            pycurl.PREREQFUNCTION: self._before_sending,
            pycurl.HEADERFUNCTION: self._take_header,
            pycurl.WRITEFUNCTION: self._take_body,
        }
        if self._request.meta.get(CHECK_ADDRESS):
            callbacks[pycurl.OPENSOCKETFUNCTION] = self._open_socket
        return callbacks

    @property
    def whole(self) -> bool:
        return self.size == self.expected

    def release(self) -> None:
        """An idle handle holds the callbacks, and must not hold a body through them."""
        self.chunks, self.stopped = [], None

    def _open_socket(self, _: int, to: Any) -> socket.socket | int:
        """A refused address is not even connected to, and libcurl tries the name's next one."""
        allowed = self._allows(to.addr[0])
        return socket.socket(to.family, to.socktype, to.protocol) if allowed else pycurl.SOCKET_BAD

    def _before_sending(self, address: str, *_: object) -> Any:
        # libcurl repeats any request whose connection, used before, ends without an answer.
        if self.address and self._request.method not in REPEATABLE:
            self.stopped = DownloadFailedError("the connection ended before an answer came")
            return pycurl.PREREQFUNC_ABORT
        if self.address:  # What has come since was a proxy's answer to a new CONNECT.
            self.status, self.headers, self.has_headers, self.expected = 0, Headers(), False, None
        self.address, self.stopped = address, None
        if not self._allows(address):  # Another request may have opened this connection.
            return pycurl.PREREQFUNC_ABORT
        if on_send := self._request.meta.get(ON_SEND):
            on_send()
        return pycurl.PREREQFUNC_OK

    def _allows(self, address: str) -> bool:
        try:
            if check := self._request.meta.get(CHECK_ADDRESS):
                check(address)
        except Exception as refusal:
            self.stopped = refusal
            return False
        return True

    def _take_header(self, line: bytes) -> int | None:
        if self.has_headers or not self.address:  # It is a trailer, or answers a CONNECT.
            return None
        if not self.status:  # libcurl refuses a first line that does not match.
            if start := _STATUS_LINE(line):
                self.protocol, self.status = start[1].decode().upper(), int(start[2])
        elif line.strip():
            name, _, value = line.partition(b":")
            dict.setdefault(self.headers, name.strip().title(), []).append(value.strip())
        elif self.status == 101:
            return self._stop(DownloadFailedError("the server switches to another protocol"))
        elif self.status < 200:  # The real answer follows.
            self.status, self.headers = 0, Headers()
        else:
            return self._end_headers()
        return None

    def _end_headers(self) -> int | None:
        self.has_headers, request, headers = True, self._request, self.headers
        request.meta["download_latency"] = monotonic() - self._began
        length = header(self.headers, b"Content-Length").partition(b",")[0]
        chunked = b"chunked" in b"".join(dict.get(headers, b"Transfer-Encoding", ())).lower()
        if request.method == "HEAD" or self.status in (204, 304):
            self.expected = 0
        elif length.isdigit() and not chunked:
            self.expected = int(length[:30])
        stop = self._signal(signals.headers_received, headers=headers, body_length=self.expected)
        try:
            if on_headers := request.meta.get(ON_HEADERS):
                on_headers(headers, request)
        except StopDownload as refusal:
            stop = refusal
        return self._stop(stop or self._excess(self.expected or 0))

    def _take_body(self, data: bytes) -> int | None:
        self.chunks.append(data)
        self.size += len(data)
        if error := self._signal(signals.bytes_received, data=data) or self._excess(self.size):
            return self._stop(error)
        # After `Transfer-Encoding: identity`, libcurl would wait for the connection to end.
        return ABORT if self.whole and header(self.headers, b"Transfer-Encoding") else None

    def _signal(self, signal: object, **arguments: Any) -> StopDownload | None:
        crawler = self._crawler
        # Sending a signal that nobody hears would cost a page more than reading its headers.
        if not (getReceivers(crawler, signal) or getReceivers(ANY_SENDER, signal)):
            return None
        results = crawler.signals.send_catch_log(
            signal, request=self._request, spider=crawler.spider, **arguments
        )
        for _, result in results:
            if isinstance(error := getattr(result, "value", None), StopDownload):
                return error
        return None

    def _excess(self, size: int) -> Exception | None:
        if 0 < self._limit < size:
            return DownloadCancelledError(f"larger than download max size ({self._limit})")
        return None

    def _stop(self, error: Exception | None) -> int | None:
        self.stopped = error
        return ABORT if error else None
