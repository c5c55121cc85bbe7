"""Sends a rule's requests through its proxies in turn, and rests those that fail."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from time import monotonic
from urllib.parse import quote, unquote

from scrapy import Request
from scrapy.http import Response

from crawlerhub.crawl.http.dialler import ProxyDownError, TunnelError
from crawlerhub.crawl.state.failures import PageFailure
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.crawl.state.lru import LruDict
from crawlerhub.errors import UsageError
from crawlerhub.rules import absolute, host_of
from crawlerhub.rules.base.templates import reveal_text

logger = logging.getLogger(__name__)

ALL_DOWN = "every proxy is down"
FIRST_REST, LONGEST_REST = 1.0, 30.0
OPINIONS = 5  # the most proxies that are asked whether a target is really dead
HOLD = 3.0  # the longest that a lease waits here for a proxy, before it goes back to the hub
REMINDER = 60.0
KEPT = 100_000
PROXY_SERVERS = re.compile(rb"tinyproxy|squid|privoxy|mitmproxy", re.IGNORECASE)

# Sends a request, asking for the proxy's URL only when the request's turn has come.
Send = Callable[[Request, Callable[[], str]], Awaitable[Response]]


@dataclass(eq=False, slots=True)
class Proxy:
    url: str = field(repr=False)  # with its credentials
    used: float = 0  # when it was last chosen
    wakes: float = 0
    rest: float = 0  # the length of its last rest; 0 while it is in good standing
    proven: bool = False  # it has brought an answer since it last failed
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


class Proxies:
    """The proxies of all tasks on this worker."""

    def __init__(self) -> None:
        self._proxies: LruDict[str, Proxy] = LruDict(KEPT)
        self._reminded = float("-inf")

    async def send(self, trip: ActiveLease, request: Request, send: Send) -> Response:
        pool = [self._proxy(text) for text in trip.fetch.proxies]
        errand = _Errand(trip, pool)
        while errand.candidates():
            if (response := await errand.attempt(request.copy(), send)) is not None:
                return response
        if isinstance(errand.doubtful, Response):
            return errand.doubtful
        raise errand.doubtful or await self._all_down(trip, pool)

    def _proxy(self, text: str) -> Proxy:
        return self._proxies.get(text, lambda: Proxy(proxy_url(text)))

    async def _all_down(self, trip: ActiveLease, pool: list[Proxy]) -> PageFailure:
        soonest = min(pool, key=lambda proxy: proxy.wakes)
        reason = f"{ALL_DOWN}: {soonest}: {soonest.fault}"
        if monotonic() - self._reminded > REMINDER:
            self._reminded = monotonic()
            logger.warning("%s waits, and sends nothing directly: %s", trip.job.rule.task, reason)
        await asyncio.sleep(min(soonest.wakes - monotonic(), HOLD))
        return PageFailure("deferred", reason)


class _NoProxyError(PageFailure):
    """The last proxy has failed while the request waited for its turn."""


class _Errand:
    """One request's way through a pool.

    Silence or a gateway error may be the fault of the proxy or of the target. Such a proxy is a
    suspect, and rests only if another then reaches the target.
    """

    def __init__(self, trip: ActiveLease, pool: list[Proxy]) -> None:
        self.doubtful: Response | PageFailure | None = (
            None  # the last result that may be the target's
        )
        self._trip, self._pool = trip, pool
        self._sticky = trip.job.rule.sticky
        self._holder = trip.job.session if self._sticky else trip
        self._faulty: list[Proxy] = []
        self._suspects: list[tuple[Proxy, str, float]] = []
        self._settled = False
        self._proxy, self._sent = pool[0], 0.0

    def candidates(self) -> list[Proxy]:
        if self._settled or len(self._suspects) >= OPINIONS:
            return []
        tried = [proxy for proxy, _, _ in self._suspects]
        if self._sticky and len(tried) == 1:  # one hiccup is no reason to change a session's proxy
            tried = []
        now = monotonic()
        return [p for p in self._pool if p.wakes <= now and p not in tried + self._faulty]

    async def attempt(self, request: Request, send: Send) -> Response | None:
        result: Response | PageFailure
        try:
            result = await send(request, self._choose)
        except _NoProxyError:
            return None
        except PageFailure as failure:
            result = failure
        proxy = self._proxy
        if fault := _fault(result, proxy):
            proxy.fail(fault, self._sent)
            self._faulty.append(proxy)
        elif doubt := _doubt(result):
            self._suspect(doubt, result)
        else:
            self._acquit()
            if isinstance(result, PageFailure):  # such as too large a body
                raise result
            return result
        return None

    def _choose(self) -> str:
        if not (candidates := self.candidates()):
            raise _NoProxyError("deferred", ALL_DOWN)
        held = next((proxy for proxy in candidates if proxy.url == self._holder.proxy), None)
        doubting = bool(self._suspects)
        proxy = held or min(candidates, key=lambda p: (doubting and not p.proven, p.used))
        self._proxy = proxy
        self._sent = proxy.used = monotonic()
        if proxy.rest:  # one request at a time finds out whether it is back
            proxy.wakes = self._sent + self._trip.fetch.timeout
        if not doubting:
            self._holder.proxy = proxy.url
        return proxy.url

    def _suspect(self, doubt: str, result: Response | PageFailure) -> None:
        proxy = self._proxy
        proxy.wakes = min(proxy.wakes, monotonic())
        self._settled = proxy.proven and any(one is not proxy for one, _, _ in self._suspects)
        self._suspects.append((proxy, doubt, self._sent))
        # A proxy's own 404 or 503 says nothing about the page.
        own = isinstance(result, Response) and _from_proxy(result)
        self.doubtful = PageFailure("retry", doubt) if own else result

    def _acquit(self) -> None:
        self._proxy.succeed()
        if self._suspects:
            self._holder.proxy = self._proxy.url
        for proxy, doubt, sent in self._suspects:
            if proxy is not self._proxy:
                proxy.fail(doubt, sent)


def proxy_url(text: str) -> str:
    """An entry of `fetch.proxies` as a URL. A secret user name or password needs no escapes."""
    scheme, login, address = _parts(text)
    if login:
        names = [reveal_text(unquote(name)) for name in login]
        address = reveal_text(address)
    else:
        scheme, login, address = _parts(reveal_text(text))
        names = [unquote(name) for name in login]
    try:
        host = host_of(absolute(f"{scheme}://{address}"))
    except ValueError as error:
        mend = "write it like http://user:password@proxy.example.com:3128"
        raise UsageError(f"fetch.proxies has {text.rpartition('@')[2]}: {error}; {mend}") from None
    credentials = ":".join(quote(name, safe="") for name in names)
    return f"{scheme}://{credentials}@{host}" if names else f"{scheme}://{host}"


def _parts(text: str) -> tuple[str, list[str], str]:
    found = re.fullmatch(r"(?:(\w+)://)?(?:(.*)@)?(.*)", text.strip(), re.DOTALL)
    assert found
    scheme, login, address = found.groups()
    if login and ":" not in login:  # one secret may hold both
        login = reveal_text(login).replace("%", "%25").replace("${", "$${")
    return (scheme or "http").lower(), login.split(":", 1) if login else [], address


def _fault(result: Response | PageFailure, proxy: Proxy) -> str | None:
    """What is wrong, if it is certainly the proxy."""
    if isinstance(result, Response):
        refused = result.status == 407 or (result.status == 401 and _from_proxy(result))
        return f"it refuses the credentials (HTTP {result.status})" if refused else None
    cause = result.__cause__
    if isinstance(cause, TunnelError) and cause.status in (401, 407):
        return f"it refuses the credentials (HTTP {cause.status})"
    return result.reason.replace(f"{proxy}: ", "") if isinstance(cause, ProxyDownError) else None


def _doubt(result: Response | PageFailure) -> str | None:
    """What is wrong, if it may be the proxy."""
    if isinstance(result, Response):
        relayed = result.url.startswith("https") or b"Via" in result.headers
        gateway = result.status in (502, 503, 504) and b"Retry-After" not in result.headers
        if _from_proxy(result) or (gateway and not relayed):
            return f"the proxy cannot reach it: HTTP {result.status}"
        return None
    if isinstance(cause := result.__cause__, TunnelError):
        result.reason = f"the proxy cannot reach it: HTTP {cause.status}"
    return result.reason if result.outcome == "retry" else None


def _from_proxy(response: Response) -> bool:
    """Whether it is a proxy's own error page. Inside a tunnel there are none."""
    headers = response.headers
    return (response.status >= 400 and response.url.startswith("http:")) and bool(
        PROXY_SERVERS.match(headers.get(b"Server") or b"")
        or b"error=" in (headers.get(b"Proxy-Status") or b"")
        or b"Proxy-Authenticate" in headers
    )
