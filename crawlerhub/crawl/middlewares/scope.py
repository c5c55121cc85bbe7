"""Keeps a task within its scope, and one on public sites from being led to private addresses."""

import asyncio
import socket
from contextlib import suppress
from functools import cached_property, partial
from urllib.parse import urlsplit

from scrapy import Request

from crawlerhub.crawl.fetch.fetch import fetch_of
from crawlerhub.crawl.handler import other_handlers
from crawlerhub.crawl.handler.transfer import CHECK_ADDRESS
from crawlerhub.crawl.state.component import Component
from crawlerhub.crawl.state.failures import PageFailure, RefusedRedirect
from crawlerhub.protocol.messages import Lease
from crawlerhub.rules import Rule, host_of, is_private, scope_host
from crawlerhub.rules.base.templates import redact

REASON = "private address"
FIX = "set CRAWLERHUB_ALLOW_PRIVATE=1 to allow it"


class ScopeMiddleware:
    async def process_request(self, request: Request) -> None:
        fetch = fetch_of(request)
        lease, url = fetch.lease, fetch.hop.url
        if lease.public_only and is_private(request.url):
            raise PageFailure("skipped", f"{REASON}: {host_of(request.url)}; {FIX}")
        # The hub has checked the lease's own URL, but no redirect or merged page.
        unchecked = fetch.purpose.scope and (fetch.redirects or not fetch.own)
        # Only the hub knows the hosts of added URLs, which widen the scope.
        doubtful = unchecked and lease.job.rule.refusal(url)
        if doubtful and (reason := await lease.worker.refusal(lease.terms.run, redact(url))):
            if fetch.redirects:
                raise RefusedRedirect(reason, url)
            raise PageFailure("skipped", f"{reason}: {url}")


class PrivateAddressMiddleware(Component):
    """Refuses a name that resolves to a private address. Behind a proxy, that is not known."""

    @cached_property
    def _other_handlers(self) -> dict[str, str]:
        return other_handlers(self.crawler.settings)

    async def process_request(self, request: Request) -> None:
        lease, url = fetch_of(request).lease, request.url
        request.meta.pop(CHECK_ADDRESS, None)
        direct = lease.public_only and not request.meta.get("proxy")
        if not direct or is_written(url, lease.job.rule, lease.terms):
            return
        parts = urlsplit(url)
        # Our handler checks the very address that it connects to, so the name cannot change.
        check = request.meta[CHECK_ADDRESS] = partial(check_address, parts.hostname or "")
        if parts.scheme in self._other_handlers:
            look_up = asyncio.get_running_loop().getaddrinfo
            with suppress(OSError, UnicodeError):  # The handler will say that it is unknown.
                for *_, address in await look_up(parts.hostname, None, type=socket.SOCK_STREAM):
                    check(str(address[0]))


def is_written(url: str, rule: Rule, lease: Lease) -> bool:
    """Whether the user wrote the URL's name, which may then be that of an intranet site."""
    host = scope_host(url)
    # Without scope.hosts, only the hosts of start and added URLs are ever leased.
    written = lease.referer is None or not rule.spec.scope.hosts
    return (written and host == scope_host(lease.link.url)) or host in rule.named_hosts


def check_address(name: str, address: str) -> None:
    address = address.partition("%")[0]
    if is_private(f"http://[{address}]/" if ":" in address else f"http://{address}/"):
        raise PageFailure("skipped", f"{REASON}: {name} resolves to one; {FIX}")
