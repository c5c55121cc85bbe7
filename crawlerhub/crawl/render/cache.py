"""Keeps scripts and styles for a run, so that a site is not asked for them with every page."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from weakref import WeakValueDictionary

from cachetools import LRUCache
from scrapy.http import Response

KEPT_BYTES = 64 * 2**20
KEPT = 2000
PERISHABLE = re.compile(rb"no-store|no-cache|private", re.IGNORECASE)

Key = tuple[int, str]  # run, URL


class ResourceCache:
    def __init__(self) -> None:
        self._responses: LRUCache[Key, Response] = LRUCache(KEPT_BYTES, _weight)
        self._locks: WeakValueDictionary[Key, asyncio.Lock] = WeakValueDictionary()

    async def get(self, key: Key, fetch: Callable[[], Awaitable[Response]]) -> Response:
        async with self._locks.setdefault(key, asyncio.Lock()):
            if key in self._responses:
                return self._responses[key]
            response = await fetch()
            perishable = PERISHABLE.search(b",".join(response.headers.getlist(b"Cache-Control")))
            if response.status == 200 and not perishable and _weight(response) <= KEPT_BYTES:
                self._responses[key] = response
            return response


def _weight(response: Response) -> int:
    """A small one counts for more than its size, so that their number is bounded too."""
    return max(len(response.body), KEPT_BYTES // KEPT)
