"""Keeps scripts and styles for a run, so that a site is not asked for them with every page."""

import asyncio
import re
from collections.abc import Awaitable, Callable

from scrapy.http import Response

from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.crawl.state.lru import LruDict

KEPT_BYTES = 64 * 2**20
KEPT = 2000
PERISHABLE = re.compile(rb"no-store|no-cache|private", re.IGNORECASE)

Key = tuple[int, str]  # run, URL


class ResourceCache:
    def __init__(self) -> None:
        self._responses: dict[Key, Response] = {}
        self._locks: LruDict[Key, asyncio.Lock] = LruDict(KEPT)
        self._size = 0

    async def get(
        self, lease: ActiveLease, url: str, fetch: Callable[[], Awaitable[Response]]
    ) -> Response:
        key = lease.terms.run, url
        async with self._locks.get(key, asyncio.Lock):
            if key in self._responses:
                self._responses[key] = self._responses.pop(key)
                return self._responses[key]
            response = await fetch()
            rules = b",".join(response.headers.getlist(b"Cache-Control"))
            if response.status == 200 and not PERISHABLE.search(rules):
                self._keep(key, response)
            return response

    def _keep(self, key: Key, response: Response) -> None:
        self._responses[key] = response
        self._size += len(response.body)
        while self._size > KEPT_BYTES or len(self._responses) > KEPT:
            self._size -= len(self._responses.pop(next(iter(self._responses))).body)
