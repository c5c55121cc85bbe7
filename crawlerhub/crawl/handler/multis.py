"""Keeps one run's names that do not resolve from holding up the requests of other runs."""

from collections import Counter

import pycurl

from crawlerhub.crawl.handler.turns import Turns

CONNECTIONS = 2048  # The most that a multi handle keeps open.
# A multi handle resolves names in 20 threads, two for each name, and PycURL cannot raise that.
CROWD = 8


class Multi:
    """One of libcurl's multi handles, which has its own connections and its own resolver."""

    def __init__(self) -> None:
        self.handle = pycurl.AsyncCurlMulti()
        self.handle.setopt(pycurl.M_MAXCONNECTS, CONNECTIONS)
        self._connecting: Counter[int] = Counter()  # By run, the transfers with no connection yet.

    def is_crowded_for(self, run: int) -> bool:
        return self._connecting.total() - self._connecting[run] >= CROWD

    def note_connecting(self, run: int, change: int) -> None:
        if count := self._connecting.pop(run, 0) + change:
            self._connecting[run] = count


class Multis:
    """One serves all runs, unless they are in each other's way."""

    def __init__(self) -> None:
        self._multis = [Multi()]
        self.turns = Turns()

    def choose(self, run: int) -> Multi:
        for multi in self._multis:
            if not multi.is_crowded_for(run):
                return multi
        self._multis.append(Multi())
        return self._multis[-1]

    async def close(self) -> None:
        for multi in self._multis:
            await multi.handle.aclose()
