"""Sends a rule's requests through its proxies in turn, and rests those that fail."""

import asyncio
import logging
import re
from dataclasses import dataclass, field
from functools import lru_cache
from time import monotonic

from scrapy import Request
from scrapy.exceptions import CannotResolveHostError, DownloadConnectionRefusedError, IgnoreRequest
from scrapy.http import Response

from crawlerhub.crawl.fetch.fetch import fetch_of
from crawlerhub.crawl.state.failures import PageFailure, download_failure
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.rules import host_of
from crawlerhub.rules.requests import proxy_url

logger = logging.getLogger(__name__)

FIRST_REST, LONGEST_REST = 1.0, 30.0
OPINIONS = 5  # At most this many proxies are asked whether a site is really dead.
HOLD = 3.0  # A lease waits at most this long for a proxy, and then goes back to the hub.
REMINDER = 60.0
KEPT = 100_000
PROXY_SERVERS = re.compile(rb"tinyproxy|squid|privoxy|mitmproxy", re.IGNORECASE)
# A proxy's answer to CONNECT, in the words of libcurl, of Twisted and of aiohttp.
TUNNEL_STATUS = re.compile(r"(?:CONNECT tunnel.*(?:response|'status':) |^(?=\d+, message))(\d{3})")
_ROTATION = "crawlerhub_proxies"


@dataclass(eq=False, slots=True)
class Proxy:
    url: str = field(repr=False)  # With its credentials.
    used: float = 0  # When it was last chosen.
    wakes: float = 0
    rest: float = 0  # The length of its last rest, or 0 while it works.
    proven: bool = False  # It has brought an answer since it last failed.
    fault: str = ""

    def __str__(self) -> str:
        return host_of(self.url)

    def succeed(self) -> None:
        if self.rest:
            logger.warning("The proxy %s works again", self)
        self.wakes, self.rest, self.proven = 0, 0, True

    def fail(self, fault: str, sent: float) -> None:
        """Requests that were under way together count as one failure."""
        if not self.rest:
            logger.warning("Resting the proxy %s: %s", self, fault)
        if not self.rest or sent >= self.used:
            self.rest = min(2 * self.rest or FIRST_REST, LONGEST_REST)
        self.wakes, self.proven, self.fault = monotonic() + self.rest, False, fault


class ProxyMiddleware:
    def __init__(self) -> None:
        # All tasks on this worker share what is known of a proxy.
        self._proxy = lru_cache(KEPT)(lambda text: Proxy(proxy_url(text)))
        self._reminded = float("-inf")

    async def process_request(self, request: Request) -> None:
        lease, meta = fetch_of(request).lease, request.meta
        rotation = meta.get(_ROTATION)
        if not lease.options.proxies or (rotation is None and "proxy" in meta):
            return
        if rotation is None or rotation.concluded:
            pool = [self._proxy(text) for text in lease.options.proxies]
            rotation = meta[_ROTATION] = _Rotation(lease, pool)
        if not rotation.candidates():
            raise rotation.failure or await self._all_down(lease, rotation.pool)
        meta["proxy"] = rotation.choose().url

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        return _another_try(request, response) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        return None if isinstance(exception, IgnoreRequest) else _another_try(request, exception)

    async def _all_down(self, lease: ActiveLease, pool: list[Proxy]) -> PageFailure:
        soonest = min(pool, key=lambda proxy: proxy.wakes)
        reason = f"every proxy is down: {soonest}: {soonest.fault}"
        if monotonic() - self._reminded > REMINDER:
            self._reminded = monotonic()
            logger.warning("%s waits, and sends nothing directly: %s", lease.job.rule.task, reason)
        await asyncio.sleep(min(soonest.wakes - monotonic(), HOLD))
        return PageFailure("deferred", reason)


def _another_try(request: Request, result: Response | Exception) -> Request | None:
    rotation = request.meta.get(_ROTATION)
    if rotation is None or not rotation.needs_another(result):
        return None
    again = fetch_of(request).request()
    again.meta[_ROTATION] = rotation
    return again


class _Rotation:
    """One request's way through a pool of proxies.

    Silence or a gateway error may be the fault of the proxy or of the site. Such a proxy is a
    suspect, and rests only if another then reaches the site.
    """

    def __init__(self, lease: ActiveLease, pool: list[Proxy]) -> None:
        self.pool = pool
        self.concluded = False
        self.failure: PageFailure | None = None  # The last one that may be the site's.
        self._lease, self._sticky = lease, lease.job.rule.sticky
        self._holder = lease.job.session if self._sticky else lease
        self._faulty: list[Proxy] = []
        self._suspects: list[tuple[Proxy, str, float]] = []
        self._site_is_dead = False
        self._proxy: Proxy | None = None  # While a request is under way through it.
        self._sent = 0.0

    def candidates(self) -> list[Proxy]:
        if self._site_is_dead or len(self._suspects) >= OPINIONS:
            return []
        tried = [proxy for proxy, _, _ in self._suspects]
        if self._sticky and len(tried) == 1:  # One hiccup is no reason to change a session's proxy.
            tried = []
        now = monotonic()
        return [p for p in self.pool if p.wakes <= now and p not in tried + self._faulty]

    def choose(self) -> Proxy:
        candidates, doubting = self.candidates(), bool(self._suspects)
        held = next((proxy for proxy in candidates if proxy.url == self._holder.proxy), None)
        proxy = held or min(candidates, key=lambda p: (doubting and not p.proven, p.used))
        self._proxy = proxy
        self._sent = proxy.used = monotonic()
        if proxy.rest:  # One request at a time finds out whether it is back.
            proxy.wakes = self._sent + self._lease.options.timeout
        if not doubting:
            self._holder.proxy = proxy.url
        return proxy

    def needs_another(self, result: Response | Exception) -> bool:
        """Judge the proxy by the result. With no candidate left, the next request only fails."""
        proxy, self._proxy = self._proxy, None
        if proxy is None:
            return False
        fault, certain = _blame(result)
        if fault and certain:
            proxy.fail(fault, self._sent)
            self._faulty.append(proxy)
        elif fault:
            self._suspect(proxy, fault)
            # A proxy's own error page says nothing about the page, but the site's does.
            from_site = isinstance(result, Response) and not _from_proxy(result)
            self.concluded = from_site and not self.candidates()
        else:
            self._acquit(proxy)
            self.concluded = True
        return not self.concluded

    def _suspect(self, proxy: Proxy, doubt: str) -> None:
        proxy.wakes = min(proxy.wakes, monotonic())
        self._site_is_dead = proxy.proven and any(one is not proxy for one, _, _ in self._suspects)
        self._suspects.append((proxy, doubt, self._sent))
        self.failure = PageFailure("retry", doubt)

    def _acquit(self, proxy: Proxy) -> None:
        proxy.succeed()
        if self._suspects:
            self._holder.proxy = proxy.url
        for suspect, doubt, sent in self._suspects:
            if suspect is not proxy:
                suspect.fail(doubt, sent)


def _blame(result: Response | Exception) -> tuple[str | None, bool]:
    """What is wrong, if it may be the proxy's fault, and whether it certainly is."""
    if isinstance(result, Response):
        status, own = result.status, _from_proxy(result)
        relayed = result.url.startswith("https") or b"Via" in result.headers
        gateway = status in (502, 503, 504) and b"Retry-After" not in result.headers
        if not (own or status == 407 or (gateway and not relayed)):
            return None, False
    elif found := TUNNEL_STATUS.search(str(result)):
        status = int(found[1])
    else:
        failure = download_failure(result)
        # A handler that is given a proxy connects to nothing else.
        unreached = isinstance(result, CannotResolveHostError | DownloadConnectionRefusedError)
        return failure.reason if failure.outcome == "retry" else None, unreached
    if status in (401, 407):
        return f"it refuses the credentials (HTTP {status})", True
    return f"the proxy cannot reach it: HTTP {status}", False


def _from_proxy(response: Response) -> bool:
    """Whether it is a proxy's own error page. Inside a tunnel there are none."""
    headers = response.headers
    return (response.status >= 400 and response.url.startswith("http:")) and bool(
        PROXY_SERVERS.match(headers.get(b"Server") or b"")
        or b"error=" in (headers.get(b"Proxy-Status") or b"")
        or b"Proxy-Authenticate" in headers
    )
