"""A programmable web site on loopback, which records what it is asked."""

import ssl
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Hit:
    """A request as the site saw it."""

    method: str
    target: str  # path and query, as sent
    headers: Message
    body: bytes
    time: float  # on the monotonic clock
    concurrent: int  # requests being answered at that time, this one included
    nth: int  # 1 for the first request for this target

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))

    @property
    def cookies(self) -> dict[str, str]:
        jar = SimpleCookie(self.headers.get("Cookie", ""))
        return {name: morsel.value for name, morsel in jar.items()}


@dataclass
class Reply:
    body: str | bytes | Iterable[bytes] = ""  # an iterable is streamed
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    type: str = "text/html; charset=utf-8"
    delay: float = 0


Answer = str | bytes | Reply
Route = Answer | list[Answer] | Callable[[Hit], Answer]


def page(title: str, *links: str) -> str:
    """A page with the title in its h1, and links."""
    anchors = "".join(f'<a href="{link}">{link}</a> ' for link in links)
    return f"<html><body><h1>{title}</h1>{anchors}</body></html>"


def redirect(location: str, status: int = 302, cookie: str | None = None) -> Reply:
    return Reply("", status, {"Location": location} | ({"Set-Cookie": cookie} if cookie else {}))


class Site:
    """`site["/path"] = route`, where a path may hold a query or end in `*`. The rest is 404.

    A route is an answer, a function from a Hit to one, or a list whose last answer repeats.
    """

    def __init__(self, tls: ssl.SSLContext | None = None, port: int = 0) -> None:
        self.routes: dict[str, Route] = {}
        self.log: list[Hit] = []
        self._counts: dict[str, int] = {}
        self._active = 0
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        self.port = self._server.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __setitem__(self, path: str, route: Route) -> None:
        self.routes[path] = route

    def hits(self, path: str | None = None) -> list[Hit]:
        """The requests for a path, or else all but those for robots.txt."""
        if path is None:
            return [hit for hit in self.log if hit.path != "/robots.txt"]
        return [hit for hit in self.log if path in (hit.path, hit.target)]

    def close(self) -> None:
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, method: str, target: str, headers: Message, body: bytes) -> Reply:
        with self._lock:
            self._active += 1
            nth = self._counts[target] = self._counts.get(target, 0) + 1
            hit = Hit(method, target, headers, body, time.monotonic(), self._active, nth)
            self.log.append(hit)
        try:
            route = self._route(hit)
            if isinstance(route, list):
                route = route[min(nth, len(route)) - 1]
            answer = route(hit) if callable(route) else route
            reply = answer if isinstance(answer, Reply) else Reply(answer)
            self._closed.wait(reply.delay)
            return reply
        finally:
            # Before the reply is sent, or the client's next request could count as concurrent.
            with self._lock:
                self._active -= 1

    def _route(self, hit: Hit) -> Route:
        for name in (hit.target, hit.path):
            if name in self.routes:
                return self.routes[name]
        for name, route in list(self.routes.items()):
            if name.endswith("*") and hit.path.startswith(name[:-1]) and hit.path != "/robots.txt":
                return route
        return Reply("Not found", 404)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    site: Site


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):  # tests kill their clients
            super().handle()

    def log_message(self, *args: object) -> None:
        pass

    def do_GET(self) -> None:
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.site.answer(self.command, self.path, self.headers, sent)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        whole = isinstance(body, bytes)
        framing = {"Content-Length": str(len(body))} if whole else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in ({"Content-Type": reply.type} | framing | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            for chunk in [body] if whole else body:
                self.wfile.write(chunk)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_GET
