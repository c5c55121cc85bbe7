"""Reads and obeys robots.txt as RFC 9309 lays down."""

import asyncio
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from time import monotonic

from scrapy import Request

from crawlerhub.crawl.fetch.fetch import SUPPORT, Fetch, fetch_of
from crawlerhub.crawl.state.failures import PageFailure, RefusedRedirect
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.crawl.state.robots_rules import RobotsRules
from crawlerhub.rules import Link, origin_of
from crawlerhub.rules.requests import user_agent

FORBIDDEN = "forbidden by robots.txt"
PARSED = 1024  # Only so many files are kept parsed, as they are then many times larger.
SIZE = 512 * 1024  # The RFC demands that at least 500 KiB are read.
FRESH = 24 * 3600.0
LONGEST_PAUSE = 8.0
PATIENCE = 30.0  # Seconds of tries, for a host that lets each of them time out.


@dataclass(slots=True)
class RobotsFile:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    due: float = float("-inf")  # When to ask for it again.
    packed: bytes | None = None  # Empty if the site has none, and None until that is known.
    failure: PageFailure | None = None
    tries: int = 0
    first_try: float = 0

    @property
    def lasting(self) -> bool:
        return self.failure is not None and monotonic() < self.due + FRESH


class RobotsMiddleware:
    async def process_request(self, request: Request) -> None:
        fetch, url = fetch_of(request), request.url
        wanted = fetch.purpose.robots and fetch.lease.options.robots and url.startswith("http")
        if not wanted or request.meta.get("dont_obey_robotstxt"):
            return
        if not await self._allows(fetch.lease, url):
            fetch.lease.worker.crawler.stats.inc_value("robotstxt/forbidden")
            if fetch.redirects and fetch.purpose.scope:
                raise RefusedRedirect(FORBIDDEN, url)
            raise PageFailure("skipped", FORBIDDEN)

    async def _allows(self, lease: ActiveLease, url: str) -> bool:
        """Raises a PageFailure if that cannot be known."""
        origin, job = origin_of(url), lease.job
        # The runs of a schedule may be a second apart, so they share the file.
        file = (job.session if job.rule.spec.schedule else job.run).records.of(RobotsFile)[origin]
        if file.due <= monotonic():
            async with file.lock:
                if file.due <= monotonic():
                    await self._read(lease, origin, file)
        if failure := file.failure:
            rest = max(file.due - monotonic(), 0) if failure.outcome == "deferred" else 0
            raise PageFailure(failure.outcome, failure.reason, rest=rest)
        allowed, delay = True, 0.0
        if file.packed:
            settings = lease.worker.crawler.settings
            sent = user_agent(lease.options, settings["USER_AGENT"] or "*")
            rules = _parse(file.packed, settings["ROBOTSTXT_USER_AGENT"] or sent)
            allowed, delay = rules.allows(url), min(rules.delay, FRESH)
        lease.host_slot(url).crawl_delay = delay
        if lease.report.crawl_delay is None:
            lease.report.crawl_delay = delay
        return allowed

    async def _read(self, lease: ActiveLease, origin: str, file: RobotsFile) -> None:
        began = monotonic()
        try:
            file.packed = await self._download(lease, origin)
        except PageFailure as failure:
            if file.packed is None:  # Otherwise the last copy still holds.
                if failure.outcome == "deferred":  # Every proxy is down, so it was never asked.
                    raise
                file.first_try = file.first_try or began
                file.tries += 1
                file.failure = _waiting_failure(failure, file, lease.options.retries)
            pause = min(2.0 ** min(file.tries - 1, 8), LONGEST_PAUSE) if file.tries else PATIENCE
            file.due = monotonic() + max(pause, failure.rest)
        else:
            file.failure, file.tries, file.due = None, 0, monotonic() + FRESH

    async def _download(self, lease: ActiveLease, origin: str) -> bytes:
        try:
            page = await Fetch.of_link(lease, Link(f"{origin}/robots.txt", ""), SUPPORT).get()
        except PageFailure as failure:
            if failure.outcome in ("retry", "deferred"):
                raise
            return b""  # There is no file, as after a 404, so all is allowed.
        text = page.body
        # Half a line could allow or forbid more than the whole one does.
        return zlib.compress(text[:SIZE].rpartition(b"\n")[0] if len(text) > SIZE else text)


@lru_cache(maxsize=PARSED)
def _parse(packed: bytes, agent: str) -> RobotsRules:
    return RobotsRules(zlib.decompress(packed), agent)


def _waiting_failure(failure: PageFailure, file: RobotsFile, retries: int) -> PageFailure:
    """URLs wait for the file without using up their attempts, but not for ever."""
    # A server that answers at all is likelier to recover.
    allowed = retries + 2 if failure.status else retries
    hopeless = file.tries > allowed or (file.tries > 1 and monotonic() - file.first_try > PATIENCE)
    reason = f"{failure.reason}: while asking for robots.txt"
    return PageFailure("failed" if hopeless else "deferred", reason)
