"""Takes in one answer as its bytes arrive, and finds its end within limits."""

import asyncio
import re
import sys
from collections.abc import Callable
from time import monotonic
from typing import Any

from scrapy.exceptions import DownloadFailedError, ResponseDataLossError

from crawlerhub.crawl.http.head import Head, invalid, read_head
from crawlerhub.crawl.http.packing import stops_early
from crawlerhub.crawl.state.failures import PageFailure, too_large

HEADER_BYTES = 256 * 1024

_HEAD_END = re.compile(rb"\n\r?\n").search
_LINE_END = re.compile(rb"\n").search
_CHUNK_SIZE = re.compile(rb"([0-9A-Fa-f]+)[ \t]*(?:;|\Z)").match


class NoAnswerError(DownloadFailedError):
    """The connection ended, or gave something else, before the first byte of an answer."""


class Answer:
    head: Head
    peer: dict[str, Any]  # its connection's

    def __init__(
        self, method: str, limit: int = 0, veto: Callable[[Head], PageFailure | None] | None = None
    ) -> None:
        """`limit` bounds the body, and `veto` may refuse it on seeing the headers."""
        self.chunks: list[bytes] = []
        self.began = 0.0  # when the head was in
        self.reusable = False  # whether the connection is fit for another request
        self.unmeasured = False  # whether only the connection's end marks the body's
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._method, self._limit, self._veto = method, limit, veto
        self._rest = b""  # the start of a head, or of a line between chunks
        self._due = 0  # bytes still to come of the body, or of this chunk
        self._size = self._since_body = 0
        self._chunked = self._in_chunk = self._in_trailers = False

    def feed(self, data: bytes) -> None:
        try:
            self._read(self._rest + data)
        except (DownloadFailedError, PageFailure) as error:
            self._fail(error)

    def cut(self, error: Exception | None) -> None:
        """The connection has ended."""
        self.reusable = False
        if self.ended.done():
            return
        if not self.began:
            kind = DownloadFailedError if self._since_body or self._rest.strip() else NoAnswerError
            self._fail(kind("the connection ended before an answer came"))
        elif self._in_trailers or (self.unmeasured and not error and not self._stops_early()):
            self._end(reusable=False)
        else:
            self._fail(ResponseDataLossError("the connection ended before the body did"))

    def _stops_early(self) -> bool:
        encoding = self.head.header(b"Content-Encoding")
        return bool(encoding) and stops_early(b"".join(self.chunks), encoding, self._limit)

    def _read(self, data: bytes) -> None:
        at, self._rest = 0, b""
        while at < len(data):
            if self.ended.done():
                self.reusable = False
                return
            if self._due:
                piece = data[at : at + self._due]
                self._take_body(piece)
                at += len(piece)
            elif end := (_LINE_END if self.began else _HEAD_END)(data, at):
                if text := data[at : end.start()].strip():
                    self._since_body += end.end() - at
                    self._check_overhead()
                (self._take_line if self.began else self._take_head)(text)
                at = end.end()
            else:
                self._rest = data[at:]
                self._check_overhead()
                if not self.began:
                    _check_start(self._rest.lstrip())
                return

    def _check_overhead(self) -> None:
        if self._since_body + len(self._rest) > HEADER_BYTES:
            raise DownloadFailedError(f"over {HEADER_BYTES >> 10} KB of headers")

    def _take_head(self, text: bytes) -> None:
        if not text:
            return
        _check_start(text)
        head = read_head(text)
        if head.status == 101:
            raise DownloadFailedError("the server switches to another protocol (HTTP 101)")
        if head.status < 200:  # the real answer follows
            return
        self.head, self.began, self._since_body = head, monotonic(), 0
        if self._method in ("HEAD", "CONNECT") or head.status in (204, 304):
            self._end(head.keeps_alive())
        elif self._veto and (refusal := self._veto(head)):
            raise refusal
        elif head.chunked():
            self._chunked = True
        elif (length := head.length()) is None:
            self._due, self.unmeasured = sys.maxsize, True
        elif 0 < self._limit < length:
            raise too_large(self._limit)
        elif length:
            self._due = length
        else:
            self._end(head.keeps_alive())

    def _take_body(self, piece: bytes) -> None:
        self._size += len(piece)
        if 0 < self._limit < self._size:
            raise too_large(self._limit)
        self.chunks.append(piece)
        self._due, self._since_body = self._due - len(piece), 0
        if not (self._due or self._chunked):
            self._end(self.head.keeps_alive())

    def _take_line(self, line: bytes) -> None:
        if self._in_trailers:
            if not line:
                self._end(self.head.keeps_alive())
        elif self._in_chunk:
            if line:
                raise invalid("a chunk runs on with", line)
            self._in_chunk = False
        elif size := _CHUNK_SIZE(line):
            self._due = int(size[1], 16)
            self._in_chunk, self._in_trailers = True, not self._due
        else:
            raise invalid("chunk size", line)

    def _end(self, reusable: bool) -> None:
        if not self.ended.done():
            self.reusable = reusable
            self.ended.set_result(None)

    def _fail(self, error: Exception) -> None:
        if not self.ended.done():
            self.ended.set_exception(error)


def _check_start(text: bytes) -> None:
    if not b"HTTP/".startswith(text[:5].upper()):
        raise NoAnswerError(*invalid("it starts with", text).args)
