"""The cookies that sites have set for one dataset, kept and sent as RFC 6265 lays down.

Python's own jar follows older rules, and cannot hold bytes that are not text.
"""

from collections.abc import Callable, Iterator
from functools import cache
from time import time
from typing import Any
from urllib.parse import urlsplit

from crawlerhub.crawl.state.set_cookie import Cookie, parse_set_cookie

PER_DOMAIN = 180  # Chromium keeps as many.


class Cookies:
    def __init__(self) -> None:
        # Each domain's are listed by name and path, in the order in which they were first set.
        self._domains: dict[str, dict[tuple[bytes, str], Cookie]] = {}
        self._count = 0

    def __bool__(self) -> bool:
        return bool(self._domains)

    def of_host(self, host: str) -> Iterator[Cookie]:
        """Those that have not expired and may go to the host, whatever their path."""
        now = time()
        for domain in _domains_of(host):
            for cookie in self._domains.get(domain, {}).values():
                if cookie.expires > now and (domain == host or not cookie.host_only):
                    yield cookie

    def header(self, url: str) -> bytes:
        parts = urlsplit(url)
        sent = [
            cookie
            for cookie in self.of_host(parts.hostname or "")
            if _is_within(parts.path or "/", cookie.path)
            and (parts.scheme == "https" or not cookie.secure)
        ]
        sent.sort(key=lambda cookie: (-len(cookie.path), cookie.number))
        return b"; ".join(cookie.pair for cookie in sent)

    def keep(self, url: str, set_cookies: list[bytes]) -> None:
        parts, now = urlsplit(url), time()
        host = parts.hostname or ""
        for line in set_cookies:
            cookie = parse_set_cookie(line, host, parts.path, now)
            if cookie is None or cookie.domain not in _domains_of(host):
                continue
            if not cookie.host_only and _is_public_suffix(cookie.domain):
                if cookie.domain != host:
                    continue
                cookie.host_only = True
            self._store(cookie, now)

    def _store(self, cookie: Cookie, now: float) -> None:
        kept, key = self._domains.get(cookie.domain, {}), (cookie.name, cookie.path)
        self._count += 1
        cookie.number = kept[key].number if key in kept else self._count
        kept[key] = cookie
        kept = {key: one for key, one in kept.items() if one.expires > now}
        if len(kept) > PER_DOMAIN:
            del kept[min(kept, key=lambda key: kept[key].received)]
        self._domains[cookie.domain] = kept


def _domains_of(host: str) -> list[str]:
    """The host and the domains above it. An IP address has none."""
    labels = host.split(".")
    if ":" in host or labels[-1].isdigit():
        return [host]
    return [".".join(labels[start:]) for start in range(len(labels))]


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder if folder.endswith("/") else f"{folder}/")


def _is_public_suffix(domain: str) -> bool:
    """Whether it is one such as co.uk, whose cookies would reach other sites."""
    return not _splitter()(domain).domain


@cache
def _splitter() -> Callable[[str], Any]:
    from tldextract import TLDExtract

    # Without these arguments it downloads the list of suffixes.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
