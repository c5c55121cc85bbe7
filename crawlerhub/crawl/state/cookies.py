"""The cookies that sites have set for one dataset."""

from collections.abc import Callable, Iterable
from email.message import Message
from functools import cache
from http.cookiejar import Cookie, CookieJar
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request


class Cookies:
    def __init__(self) -> None:
        # A jar reads all of its cookies for each request, so unrelated sites do not share one.
        self._jars: dict[str, CookieJar] = {}

    def __bool__(self) -> bool:
        return bool(self._jars)

    def near(self, url: str) -> Iterable[Cookie]:
        """Those of the URL's host, and of all hosts that could share a cookie with it."""
        return self._jars.get(_site(url), ())

    def header(self, url: str) -> bytes:
        request = _request(url)
        if (jar := self._jars.get(_site(url))) is not None:
            jar.add_cookie_header(request)
        return request.get_header("Cookie", "").encode(errors="surrogateescape")

    def keep(self, url: str, set_cookies: list[bytes]) -> None:
        headers = Message()
        for line in set_cookies:
            headers["Set-Cookie"] = line.decode(errors="replace")
        response: Any = SimpleNamespace(info=lambda: headers)
        request, jar = _request(url), self._jars.setdefault(_site(url), CookieJar())
        for cookie in jar.make_cookies(response, request):
            if not _too_wide(cookie, url):
                jar.set_cookie_if_ok(cookie, request)


def _request(url: str) -> Request:
    """The jar would take a user name in the URL for part of the host."""
    parts = urlsplit(url)
    return Request(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl())


def _site(url: str) -> str:
    return ".".join((urlsplit(url).hostname or "").split(".")[-2:])


def _too_wide(cookie: Cookie, url: str) -> bool:
    """Whether it is set for a public suffix such as co.uk, and so would reach other sites."""
    domain = cookie.domain.removeprefix(".")
    if not cookie.domain_specified or domain == urlsplit(url).hostname:
        return False
    return not _splitter()(domain).domain


@cache
def _splitter() -> Callable[[str], Any]:
    from tldextract import TLDExtract

    # Without these arguments it downloads the list of suffixes.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
