"""Keeps connections open for a while between requests."""

import asyncio
from time import monotonic

from crawlerhub.crawl.http.connection import Connection
from crawlerhub.crawl.http.dialler import Route

IDLE_SECONDS = 15.0


class Pool:
    def __init__(self) -> None:
        self._idle: dict[Route, list[tuple[float, Connection]]] = {}  # with when each expires
        self._timer: asyncio.TimerHandle | None = None

    def take(self, route: Route) -> Connection | None:
        idle = self._idle.get(route)
        while idle:
            _, connection = idle.pop()
            if connection.open:
                return connection
        return None

    def keep(self, route: Route, connection: Connection) -> None:
        self._idle.setdefault(route, []).append((monotonic() + IDLE_SECONDS, connection))
        if self._timer is None:
            self._sweep()

    def close(self) -> None:
        self._sweep(float("inf"))

    def _sweep(self, now: float | None = None) -> None:
        now = now or monotonic()
        for route, idle in list(self._idle.items()):
            while idle and idle[0][0] <= now:
                idle.pop(0)[1].close()
            if not idle:
                del self._idle[route]
        if self._timer:
            self._timer.cancel()
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(IDLE_SECONDS / 5, self._sweep) if self._idle else None
