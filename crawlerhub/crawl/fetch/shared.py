"""Makes the further requests of a page side by side, and equal ones of a run only once."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

from crawlerhub.crawl.state.failures import PageFailure
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.rules import Link, host_of

T = TypeVar("T")

# A page gives up on its other requests once its failures outnumber its successes by this many.
PATIENCE = 5


class SharedFetches(Generic[T]):
    def __init__(self, room: int, size_of: Callable[[T], int] | None = None) -> None:
        """It remembers `room` results or, with `size_of`, results whose sizes add up to that."""
        self._results: LRUCache[Hashable, T] = LRUCache(room, size_of)
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        # Requests that wait in the downloader count against CONCURRENT_REQUESTS, and hold up pages.
        self._hosts: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def gather(
        self,
        lease: ActiveLease,
        links: Mapping[str, Link],
        fetch: Callable[[Link], Awaitable[T]],
        variant: Hashable = None,
    ) -> dict[str, T]:
        """What `fetch` has made of each link. Only those of one `variant` are shared.

        A failure that may pass is raised after the other links have been fetched, so that the
        page's next attempt has little left to ask for.
        """
        results: dict[str, T] = {}
        failures: list[PageFailure] = []

        async def settle(key: str, link: Link) -> None:
            try:
                results[key] = await self._once((lease.terms.run, variant, key), lease, link, fetch)
            except PageFailure as failure:
                failures.append(failure)
                if failure.outcome != "retry" or len(failures) > len(results) + PATIENCE:
                    raise

        try:
            async with asyncio.TaskGroup() as group:
                for key, link in links.items():
                    group.create_task(settle(key, link))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        if failures:
            raise failures[0]
        return results

    def forget(self, lease: ActiveLease, keys: Iterable[str], variant: Hashable = None) -> None:
        for key in keys:
            self._results.pop((lease.terms.run, variant, key), None)

    async def _once(
        self, key: Hashable, lease: ActiveLease, link: Link, fetch: Callable[[Link], Awaitable[T]]
    ) -> T:
        async with self._locks.setdefault(key, asyncio.Lock()):
            if key in self._results:
                return self._results[key]
            limit = asyncio.Semaphore(lease.options.concurrency)
            async with self._hosts.setdefault(host_of(link.url), limit):
                result = await fetch(link)
            with suppress(ValueError):  # It is larger than the whole cache.
                self._results[key] = result
            return result
