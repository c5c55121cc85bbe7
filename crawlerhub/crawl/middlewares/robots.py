"""Reads and obeys robots.txt as RFC 9309 lays down."""

import asyncio
import zlib
from functools import lru_cache
from time import monotonic
from typing import TYPE_CHECKING

from scrapy.settings import BaseSettings

from crawlerhub.crawl.fetch.fetcher import Fetcher
from crawlerhub.crawl.state.failures import PageFailure, check_status
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.crawl.state.lru import LruDict
from crawlerhub.rules import Link

if TYPE_CHECKING:
    from protego import Protego

FORBIDDEN = "forbidden by robots.txt"
KEPT, PARSED = 20_000, 1024  # hosts; a parsed file is many times larger
SIZE = 512 * 1024  # the RFC demands that at least 500 KiB are read
FRESH = 24 * 3600.0
LONGEST_PAUSE = 8.0
PATIENCE = 30.0  # seconds of tries, for a host that lets each of them time out


class RobotsFile:
    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.due = float("-inf")  # when to ask for it again
        self.known = False
        self.packed: bytes | None = None
        self.trouble: PageFailure | None = None
        self.tries = 0
        self.first_try = 0.0


class Robots:
    def __init__(self, fetcher: Fetcher, settings: BaseSettings) -> None:
        self._fetcher = fetcher
        self._agent = settings["ROBOTSTXT_USER_AGENT"]
        self._default_agent = settings["USER_AGENT"] or "*"
        self._files: LruDict[tuple[int | str, str], RobotsFile] = LruDict(KEPT)

    async def check(self, trip: ActiveLease, url: str) -> None:
        """Raises a PageFailure if the URL is forbidden, or if that cannot be known."""
        if not trip.fetch.robots:
            return
        origin = "/".join(url.split("/", 3)[:3])
        rule = trip.job.rule
        # The runs of a schedule may be a second apart, so they share the file.
        reader = rule.task if rule.spec.schedule else trip.lease.run
        file = self._files.get((reader, origin), RobotsFile)
        if file.due <= monotonic():
            async with file.lock:
                if file.due <= monotonic():
                    await self._read(trip, origin, file)
        if file.trouble:
            trouble = file.trouble
            rest = max(file.due - monotonic(), 0) if trouble.outcome == "deferred" else 0
            raise PageFailure(trouble.outcome, trouble.reason, rest=rest)
        allowed, delay = True, 0.0
        if file.packed:
            rules, agent = _parse(file.packed), self._agent_of(trip)
            allowed, delay = rules.can_fetch(url, agent), rules.crawl_delay(agent) or 0
            delay = min(delay, FRESH) if delay > 0 else 0  # it may be any number, or NaN
        self._fetcher.gate(trip, url).crawl_delay = delay
        if trip.crawl_delay is None:
            trip.crawl_delay = delay
        if not allowed:
            raise PageFailure("skipped", FORBIDDEN)

    def _agent_of(self, trip: ActiveLease) -> str:
        own = (value for name, value in trip.fetch.headers.items() if name.lower() == "user-agent")
        return self._agent or next(own, self._default_agent)

    async def _read(self, trip: ActiveLease, origin: str, file: RobotsFile) -> None:
        began = monotonic()
        try:
            file.packed = await self._download(trip, origin)
        except PageFailure as failure:
            if not file.known:  # else the last copy still holds
                if failure.outcome == "deferred":  # it was never asked: every proxy is down
                    raise
                file.first_try = file.first_try or began
                file.tries += 1
                file.trouble = _trouble(failure, file, trip.fetch.retries)
            pause = min(2.0 ** min(file.tries - 1, 8), LONGEST_PAUSE) if file.tries else PATIENCE
            file.due = monotonic() + max(pause, failure.rest)
        else:
            file.known, file.trouble, file.tries = True, None, 0
            file.due = monotonic() + FRESH

    async def _download(self, trip: ActiveLease, origin: str) -> bytes | None:
        try:
            response = await self._fetcher.get(trip, Link(f"{origin}/robots.txt", ""))
            check_status(response)
        except PageFailure as failure:
            if failure.outcome in ("retry", "deferred"):
                raise
            return None  # there is none to be had, as after a 404, so all is allowed
        return zlib.compress(response.body[:SIZE])


@lru_cache(maxsize=PARSED)
def _parse(packed: bytes) -> "Protego":
    from protego import Protego

    return Protego.parse(zlib.decompress(packed).decode("utf-8-sig", errors="replace"))


def _trouble(failure: PageFailure, file: RobotsFile, retries: int) -> PageFailure:
    """URLs wait for the file without using up their attempts, but not for ever."""
    # A server that answers at all is likelier to recover.
    allowed = retries + 2 if failure.status else retries
    hopeless = file.tries > allowed or (file.tries > 1 and monotonic() - file.first_try > PATIENCE)
    reason = f"{failure.reason}: while asking for robots.txt"
    return PageFailure("failed" if hopeless else "deferred", reason)
