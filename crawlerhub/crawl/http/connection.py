"""One HTTP/1.1 connection, on which one answer at a time is read within limits."""

import asyncio
from collections.abc import Callable
from time import monotonic

from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser
from scrapy.exceptions import DownloadFailedError, ResponseDataLossError

from crawlerhub.crawl.setbacks import too_large

HEADER_BYTES = 256 * 1024


class NoAnswerError(DownloadFailedError):
    """The connection ended before the first byte of an answer."""


class Answer:
    """A response as it arrives. The parser calls the `on_` methods."""

    def __init__(
        self,
        method: str,
        limit: int = 0,
        veto: "Callable[[Answer], Exception | None] | None" = None,
    ) -> None:
        """`limit` bounds the body, and `veto` may refuse it on seeing the headers."""
        self.status = 0  # until the headers are in
        self.headers: dict[bytes, list[bytes]] = {}
        self.chunks: list[bytes] = []
        self.began = 0.0
        self.reusable = False  # whether the connection is fit for another request
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._method, self._limit, self._veto = method, limit, veto
        self._size = self._since_body = 0
        self._parser = HttpResponseParser(self)
        # What browsers forgive.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True,
            lenient_chunked_length=True,
            lenient_version=True,
            lenient_optional_cr_before_lf=True,
            lenient_spaces_after_chunk_size=True,
        )

    def header(self, name: bytes) -> bytes:
        values = self.headers.get(name)
        return values[-1] if values else b""

    def feed(self, data: bytes) -> None:
        self._since_body += len(data)
        try:
            self._parser.feed_data(data)
        except (HttpParserError, HttpParserUpgrade) as error:
            self._fail(DownloadFailedError(f"the answer is not valid HTTP: {error}"))
        if self._since_body > HEADER_BYTES:
            self._fail(DownloadFailedError(f"over {HEADER_BYTES >> 10} KB of headers"))

    def cut(self, error: Exception | None) -> None:
        """The connection has ended."""
        if not self.status:
            kind = DownloadFailedError if self._since_body else NoAnswerError
            self._fail(kind("the connection ended before an answer came"))
        elif error or b"Content-Length" in self.headers or self._chunked():
            self._fail(ResponseDataLossError("the connection ended before the body did"))
        else:
            self._end(reusable=False)

    def close(self) -> None:
        """Break the cycle with the parser, so that the body is freed without the collector."""
        del self._parser

    def on_message_begin(self) -> None:
        self.reusable = False

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:  # or it is a trailer
            self.headers.setdefault(name.title(), []).append(value.strip())

    def on_headers_complete(self) -> None:
        status = self._parser.get_status_code()
        if self.status:
            return
        if status < 200:  # the real answer follows
            self.headers.clear()
            return
        self.status, self.began, self._since_body = status, monotonic(), 0
        length = self.header(b"Content-Length")
        if self._method in ("HEAD", "CONNECT") or status in (204, 304):
            self._end(self._parser.should_keep_alive())
        elif self._veto and (refusal := self._veto(self)):
            self._fail(refusal)
        elif self._limit and length.isdigit() and float(length) > self._limit:
            self._fail(too_large(self._limit))

    def on_body(self, chunk: bytes) -> None:
        self._size, self._since_body = self._size + len(chunk), 0
        if self.ended.done():
            self.reusable = False
        elif self._limit and self._size > self._limit:
            self._fail(too_large(self._limit))
        else:
            self.chunks.append(chunk)

    def on_message_complete(self) -> None:
        if self.status:
            self._end(self._parser.should_keep_alive())

    def _chunked(self) -> bool:
        return self.header(b"Transfer-Encoding").lower().endswith(b"chunked")

    def _end(self, reusable: bool) -> None:
        if not self.ended.done():
            self.reusable = reusable
            self.ended.set_result(None)

    def _fail(self, error: Exception) -> None:
        self.reusable = False
        if not self.ended.done():
            self.ended.set_exception(error)


class Connection(asyncio.Protocol):
    transport: asyncio.Transport

    def __init__(self) -> None:
        self.open = True
        self._answer: Answer | None = None

    async def ask(self, request: bytes, answer: Answer) -> None:
        """Send a request and fill in its answer."""
        self._answer = answer
        try:
            if self.open:
                self.transport.write(request)
            else:
                answer.cut(None)
            await answer.ended
        finally:
            self._answer = None
            answer.close()

    def close(self) -> None:
        if self.open:
            self.open = False
            self.transport.abort()  # many servers never answer the goodbye of TLS

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = transport  # type: ignore[assignment]

    def data_received(self, data: bytes) -> None:
        if self._answer is None:
            self.close()
        else:
            self._answer.feed(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self.open = False
        if self._answer is not None:
            self._answer.cut(exc)
