"""From a Scrapy request to its route and its bytes."""

import re
from base64 import b64encode
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes, urlsplit

from scrapy import Request
from scrapy.exceptions import DownloadFailedError

from crawlerhub.crawl.http.dialler import Route, Server

_URL = re.compile(r"([^/?#]*//[^/?#]*)/?([^#]*)")
_UNSAFE = re.compile("[^!-~]+")
_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+").fullmatch
_BREAK = re.compile(rb"[\r\n\0]").search
_OURS = frozenset({b"Content-Length", b"Transfer-Encoding", b"Proxy-Authorization"})
_WITH_LENGTH = ("POST", "PUT", "PATCH")


class Origin(NamedTuple):
    server: Server
    host: bytes  # as the Host header names it
    login: bytes  # for an Authorization header, if the URL has a user


def message(request: Request, verify: bool, public_only: bool) -> tuple[Route, bytes]:
    parts = _URL.match(request.url)
    assert parts  # Scrapy chose this handler by the URL's scheme
    origin, headers = _origin(parts[1]), request.headers
    target = b"/" + _UNSAFE.sub(lambda found: quote(found[0]), parts[2]).encode()
    route = Route(origin.server, verify, public_only)
    own = [] if b"Host" in headers else [(b"Host", origin.host)]
    own += [
        (name, value)
        for name, values in dict.items(headers)
        for value in values
        if name not in _OURS
    ]
    if origin.login and b"Authorization" not in headers:
        own.append((b"Authorization", origin.login))
    if request.body or request.method in _WITH_LENGTH:
        own.append((b"Content-Length", b"%d" % len(request.body)))
    lines = _lines(own)
    if address := request.meta.get("proxy"):
        proxy = _origin(address if "://" in address else f"http://{address}")
        login = headers.get(b"Proxy-Authorization") or proxy.login
        line = _lines([(b"Proxy-Authorization", login)]) if login else b""
        route = route._replace(proxy=proxy.server, proxy_login=line)
        if not origin.server.tls:  # no tunnel: the proxy reads the request itself
            target, lines = b"http://" + origin.host + target, lines + line
    method = request.method.encode()
    if not _NAME(method):
        raise DownloadFailedError(f"{request.method!r} is no HTTP method")
    return route, b"%s %s HTTP/1.1\r\n%s\r\n%s" % (method, target, lines, request.body)


def _lines(headers: list[tuple[bytes, bytes]]) -> bytes:
    for name, value in headers:
        if not _NAME(name) or _BREAK(value):
            raise DownloadFailedError(f"the header {name!r} has a bad name or a line break")
    return b"".join([b"%s: %s\r\n" % header for header in headers])


@lru_cache(maxsize=1024)
def _origin(url: str) -> Origin:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise DownloadFailedError(f"only http and https are spoken, not {parts.scheme}")
    tls = parts.scheme == "https"
    usual = 443 if tls else 80
    host = parts.hostname if parts.hostname.isascii() else parts.hostname.encode("idna").decode()
    server = Server(tls, host, parts.port or usual)
    login = b""
    if parts.username or parts.password:
        pair = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        login = b"Basic " + b64encode(pair)
    return Origin(server, str(server).removesuffix(f":{usual}").encode(), login)
