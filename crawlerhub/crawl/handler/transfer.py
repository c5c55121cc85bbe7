"""One exchange with a server, from libcurl's callbacks to Scrapy's signals, response or error."""

import os
import re
import socket
import ssl
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from time import monotonic
from typing import Any

import pycurl
from scrapy import Request, exceptions, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError, StopDownload
from scrapy.http import Headers, Response

from crawlerhub.crawl.handler.body import Body
from crawlerhub.crawl.handler.multis import Multi, Multis
from crawlerhub.crawl.handler.turns import TURN_BYTES, Turns
from crawlerhub.crawl.state.listeners import is_heard
from crawlerhub.crawl.state.responses import header, response_class
from crawlerhub.rules import host_of

# The keys of a request's meta that only this handler reads.
CHECK_ADDRESS = "crawlerhub_check_address"  # Is given an IP address, and raises to refuse it.
ON_HEADERS = "crawlerhub_on_headers"  # Is called like a listener for `headers_received`.
ON_SEND = "crawlerhub_on_send"  # Is called once the connection is open and the request goes out.
ON_WAIT = "crawlerhub_on_wait"  # Is called if the whole body has come, and must wait for memory.
HOLD = "crawlerhub_hold"  # The memory in which the body may stay.

REPEATABLE = ("GET", "HEAD", "OPTIONS", "PUT", "DELETE")
ABORT = 0  # A callback that takes fewer bytes than it was given ends the transfer.
LATE = 2.0  # A timeout that is noticed so many seconds late shows that the process stood still.
_NOT_HTTP = pycurl.E_UNSUPPORTED_PROTOCOL, pycurl.E_FTP_WEIRD_SERVER_REPLY  # It is not FTP's alone.
_STATUS_LINE = re.compile(rb"(HTTP/[\d.]+)\s+(\d{3})", re.IGNORECASE).match
_parse_address = lru_cache(maxsize=1024)(ip_address)


class Transfer:
    def __init__(self, crawler: Crawler, curl: pycurl.Curl, request: Request, limit: int) -> None:
        self.curl, self._crawler, self._request, self._limit = curl, crawler, request, limit
        self._protocol, self._status, self._headers = "", 0, Headers()
        self._body = Body(request.meta.get(HOLD))
        self._run = request.meta.get("crawlerhub", {}).get("run", 0)
        self._connecting: Multi | None = None
        self._turns: Turns | None = None  # It has these while it is under way.
        self._turn_ends = TURN_BYTES
        self._expected: int | None = None  # The body's length, if the headers state it.
        self._has_headers = False
        self._address = ""  # The IP address of the server or proxy.
        self._stopped: Exception | None = None  # Why a callback ended the transfer.
        self._code, self._message = pycurl.E_OK, ""  # libcurl's error.
        self._began = monotonic()

    async def perform(self, multis: Multis, options: dict[int, Any]) -> None:
        callbacks: dict[int, Any] = {
            pycurl.PREREQFUNCTION: self._before_sending,
            pycurl.HEADERFUNCTION: self._take_header,
            pycurl.WRITEFUNCTION: self._take_body,
        }
        if self._request.meta.get(CHECK_ADDRESS):
            callbacks[pycurl.OPENSOCKETFUNCTION] = self._open_socket
        for option, value in (options | callbacks).items():
            self.curl.setopt(option, value)
        multi = self._connecting = multis.choose(self._run)
        multi.note_connecting(self._run, 1)
        self._turns = multis.turns
        try:
            await multi.handle.add_handle(self.curl)
        except pycurl.error as error:
            if self._body.size != self._expected:
                self._code, self._message = error.args
        finally:
            self._turns = None
            self._end_connecting()

    def was_frozen(self, timeout: float) -> bool:
        """Whether it has timed out while this process stood still, which the site cannot help."""
        if self._code != pycurl.E_OPERATION_TIMEDOUT or self._request.method not in REPEATABLE:
            return False
        return monotonic() - self._began > timeout + LATE

    def was_stale(self) -> bool:
        """Whether a connection that was used before gave its leftovers or a 408 as the answer."""
        junk = self._code in _NOT_HTTP and not self._status
        closing = self._status == 408 and header(self._headers, b"Connection") == b"close"
        repeatable = (junk or closing) and self._request.method in REPEATABLE
        return repeatable and not self.curl.getinfo(pycurl.NUM_CONNECTS)

    async def response(self, certificate: bytes | None) -> Response:
        """Raises Scrapy's own exceptions, which users' middlewares expect."""
        stop, headers = self._stopped, self._headers
        if not isinstance(stop, StopDownload) and (failure := stop or self._failure()):
            raise failure
        body = await self._body.read(self._request.meta.get(ON_WAIT))
        measured = self._expected is not None or header(headers, b"Transfer-Encoding")
        response = response_class(header(headers, b"Content-Type"), body)(
            self._request.url,
            status=self._status,
            body=body,
            flags=["download_stopped"] if stop else [] if measured else ["partial"],
            protocol=self._protocol,
            ip_address=_parse_address(self._address),
            certificate=certificate,
        )
        response.headers = headers
        if isinstance(stop, StopDownload) and stop.fail:
            stop.response = response
            raise stop
        return response

    def release(self) -> None:
        """An idle handle holds the callbacks, and must not hold a page through them."""
        self._body.close()
        del self._request, self._stopped

    def _end_connecting(self) -> None:
        if self._connecting:
            self._connecting.note_connecting(self._run, -1)
            self._connecting = None

    def _failure(self) -> Exception | None:
        code, message = self._code, self._message
        if code == pycurl.E_OPERATION_TIMEDOUT:
            return exceptions.DownloadTimeoutError(message)
        if code in _NOT_HTTP:
            return DownloadFailedError(f"the answer is not valid HTTP: {message}")
        if self._has_headers:
            cut = code in (pycurl.E_PARTIAL_FILE, pycurl.E_RECV_ERROR)
            if cut or self._body.size < (self._expected or 0):
                return exceptions.ResponseDataLossError(message or "the connection ended early")
            return DownloadFailedError(message) if code else None
        if self._address or code == pycurl.E_URL_MALFORMAT:
            return DownloadFailedError(message or "the connection ended within the headers")
        return self._connection_failure(code, message)

    def _connection_failure(self, code: int, message: str) -> Exception:
        """Behind a proxy, "cannot resolve" and "refused" are kept for the proxy's own faults."""
        proxy = self._request.meta.get("proxy")
        if proxy and proxy.startswith("socks"):
            unreached = code in (pycurl.E_COULDNT_CONNECT, pycurl.E_COULDNT_RESOLVE_PROXY)
            proxy_failed = unreached or "rejected" in message or "authentication" in message
        else:
            proxy_failed = bool(proxy) and not self.curl.getinfo(pycurl.HTTP_CONNECTCODE)
        if code == pycurl.E_PEER_FAILED_VERIFICATION and not proxy_failed:
            return ssl.SSLCertVerificationError(code, message)
        if proxy and not proxy_failed:
            return DownloadFailedError(message)
        if code in (pycurl.E_COULDNT_RESOLVE_HOST, pycurl.E_COULDNT_RESOLVE_PROXY):
            return exceptions.CannotResolveHostError(message)
        if code == pycurl.E_COULDNT_CONNECT and (number := self.curl.getinfo(pycurl.OS_ERRNO)):
            message = f"{host_of(proxy or self._request.url)}: {os.strerror(number).lower()}"
        return exceptions.DownloadConnectionRefusedError(message)

    def _open_socket(self, _: int, to: Any) -> socket.socket | int:
        """A refused address is not even connected to, and libcurl tries the name's next one."""
        allowed = self._allows(to.addr[0])
        return socket.socket(to.family, to.socktype, to.protocol) if allowed else pycurl.SOCKET_BAD

    def _before_sending(self, address: str, *_: object) -> Any:
        self._end_connecting()
        # libcurl repeats any request whose connection, used before, ends without an answer.
        if self._address and self._request.method not in REPEATABLE:
            self._stopped = DownloadFailedError("the connection ended before an answer came")
            return pycurl.PREREQFUNC_ABORT
        if self._address:  # What has come since was a proxy's answer to a new CONNECT.
            self._status, self._headers = 0, Headers()
            self._has_headers, self._expected = False, None
        self._address, self._stopped = address, None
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
            self._stopped = refusal
            return False
        return True

    def _take_header(self, line: bytes) -> int | None:
        if self._has_headers or not self._address:  # It is a trailer, or answers a CONNECT.
            return None
        if not self._status:  # libcurl refuses a first line that does not match.
            if start := _STATUS_LINE(line):
                self._protocol, self._status = start[1].decode().upper(), int(start[2])
        elif line.strip():
            name, _, value = line.partition(b":")
            dict.setdefault(self._headers, name.strip().title(), []).append(value.strip())
        elif self._status == 101:
            return self._stop(DownloadFailedError("the server switches to another protocol"))
        elif self._status < 200:  # The real answer follows.
            self._status, self._headers = 0, Headers()
        else:
            return self._end_headers()
        return None

    def _end_headers(self) -> int | None:
        self._has_headers, request, headers = True, self._request, self._headers
        request.meta["download_latency"] = monotonic() - self._began
        length = header(self._headers, b"Content-Length").partition(b",")[0]
        chunked = b"chunked" in b"".join(dict.get(headers, b"Transfer-Encoding", ())).lower()
        if request.method == "HEAD" or self._status in (204, 304):
            self._expected = 0
        elif length.isdigit() and not chunked:
            self._expected = int(length[:30])
        stop = self._signal(signals.headers_received, headers=headers, body_length=self._expected)
        try:
            if on_headers := request.meta.get(ON_HEADERS):
                on_headers(headers, request)
        except StopDownload as refusal:
            stop = refusal
        return self._stop(stop or self._excess(self._expected or 0))

    def _take_body(self, data: bytes) -> int | None:
        if self._body.size >= self._turn_ends and self._turns:
            self._turns.wait(self._resume)
            return int(pycurl.WRITEFUNC_PAUSE)  # libcurl keeps the data, and gives it again.
        error = self._body.add(data) or self._signal(signals.bytes_received, data=data)
        if error := error or self._excess(self._body.size):
            return self._stop(error)
        # After `Transfer-Encoding: identity`, libcurl would wait for the connection to end.
        whole = self._body.size == self._expected
        return ABORT if whole and header(self._headers, b"Transfer-Encoding") else None

    def _resume(self) -> None:
        if self._turns:
            self._turn_ends = self._body.size + TURN_BYTES
            with suppress(pycurl.error):  # A callback has ended it, as `perform` will hear.
                self.curl.pause(pycurl.PAUSE_CONT)

    def _signal(self, signal: object, **arguments: Any) -> StopDownload | None:
        crawler = self._crawler
        if not is_heard(crawler, signal):  # Other spiders may use this handler, without shortcuts.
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
            return exceptions.DownloadCancelledError(
                f"larger than download max size ({self._limit})"
            )
        return None

    def _stop(self, error: Exception | None) -> int | None:
        self._stopped = error
        return ABORT if error else None
