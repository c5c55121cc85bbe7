"""Sends each call to the hub that worked last, and moves on from one that is down or silent."""

import zlib
from time import monotonic
from uuid import uuid4

import requests

from crawlerhub.errors import UnavailableError
from crawlerhub.protocol import http
from crawlerhub.protocol.client.endpoint import Call, Endpoint
from crawlerhub.protocol.client.watch import Watch

# With no healthy hub to move to, a call waits this many seconds for a silent one.
PATIENCE = 8.0

# By list of hubs, this is the one that was last moved to. It outlives a client, so that a program
# that opens many waits for a silent hub only once.
_moved_to: dict[tuple[str, ...], int] = {}


class Hubs:
    """Hubs that share a database, so that any of them can take any call."""

    def __init__(self, urls: tuple[str, ...]) -> None:
        self._urls, self._endpoints = urls, [Endpoint(url) for url in urls]
        self._first = 0

    @property
    def current(self) -> Endpoint:
        return self._endpoints[_moved_to.get(self._urls, self._first)]

    def spread(self, worker: str) -> None:
        """Begin with a hub that depends on the worker, so that each hub gets some."""
        self._first = zlib.crc32(worker.encode(errors="replace")) % len(self._urls)

    def send(self, call: Call, repeatable: bool) -> requests.Response:
        """A call that is not repeatable gets a key, by which the hubs carry it out only once."""
        if len(self._endpoints) == 1:
            return self.current.send(call)
        start, key = self._endpoints.index(self.current), uuid4().hex
        problems, sent = [], False
        for number, endpoint in enumerate(self._endpoints[start:] + self._endpoints[:start], 1):
            if not repeatable:
                attempt = {http.ATTEMPT_HEADER: f"{key} {number}"}
                call = call._replace(headers=call.headers | attempt)
            with Watch(_Judge(endpoint, self._endpoints)) as watch:
                try:
                    return endpoint.send(call)
                except UnavailableError as error:
                    problem = str(endpoint.no_answer(watch.reason) if watch.reason else error)
            named = endpoint.url in problem
            problems.append(problem if named else f"The hub at {endpoint.url} says: {problem}")
            sent = sent or watch.socket is not None
            _moved_to[self._urls] = (self._endpoints.index(endpoint) + 1) % len(self._urls)
        if sent and not repeatable:
            problems.append("The call was sent, so it may still take effect.")
        raise UnavailableError(" ".join([f"None of the {len(self._urls)} hubs works.", *problems]))

    def close(self) -> None:
        for endpoint in self._endpoints:
            endpoint.close()


class _Judge:
    """Tells a hub that is busy with a call from one that will not answer it."""

    def __init__(self, endpoint: Endpoint, everyone: list[Endpoint]) -> None:
        self._endpoint, self._everyone = endpoint, everyone
        self._heard = monotonic()

    def __call__(self) -> str | None:
        healthy = self._endpoint.is_healthy()
        if healthy is not None:
            self._heard = monotonic()
        if healthy:
            return None
        others = (other for other in self._everyone if other is not self._endpoint)
        if monotonic() - self._heard > PATIENCE or any(other.is_healthy() for other in others):
            return "it is silent" if healthy is None else "it cannot store"
        return None
