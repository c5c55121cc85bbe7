"""The practice shop over HTTP, on loopback."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from crawlerhub.demo.shop import Reply, Request, Shop
from crawlerhub.errors import UsageError

LARGEST_FORM = 10_000


@contextmanager
def serving(port: int = 0, redesign: bool = False) -> Iterator[str]:
    """Serve the shop from a thread, by default on a free port. Gives its address."""
    try:
        server = _Server(port, Shop(redesign))
    except OSError as error:
        raise UsageError(
            f"Cannot serve on port {port}: {error.strerror}. Choose another with --port."
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.base
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, port: int, shop: Shop) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.shop = shop
        self.base = f"http://127.0.0.1:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # A crawler may hang up at any time.
            super().handle()

    def do_GET(self) -> None:
        self._send(self.server.shop.get(self._request()))

    do_HEAD = do_GET

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > LARGEST_FORM:
            self.send_error(400, f"A form holds at most {LARGEST_FORM} bytes")
            return
        form = dict(parse_qsl(self.rfile.read(int(length)).decode(errors="replace")))
        self._send(self.server.shop.post(self._request(), form))

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: the terminal belongs to the crawl."""

    def _request(self) -> Request:
        url = urlsplit(self.path)
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("session")
        session = cookie.value if cookie else None
        return Request(self.server.base, url.path, dict(parse_qsl(url.query)), session)

    def _send(self, reply: Reply) -> None:
        body = reply.text.encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", f"{reply.type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
