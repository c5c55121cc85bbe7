"""The worker's side: pulls offers from Redis, and claims them at the hub."""

from collections.abc import Iterable
from dataclasses import replace
from time import monotonic
from typing import Any

import orjson

from crawlerhub.protocol.calls import Hub
from crawlerhub.protocol.messages import Ask, Grant
from crawlerhub.relay.connection import OFFERING, Health, connect, key

Lane = tuple[int, str]  # A lane is a run's id and a host.

_AT_ONCE = 64  # At most this many offers are pulled in one call.
_MOST_LANES = 512
_KEPT = 1.0  # A lane stays claimed for this many seconds after its last offer or lease.
_LONGEST_WAIT = 1.0
_REST = 0.1  # A busy worker pulls again after so many seconds, if the last pull had no new lane.


class Claims:
    """Leases only from lanes that were offered, or from any lane while no hub makes offers."""

    def __init__(self, hub: Hub, url: str) -> None:
        self._hub, self._server = hub, connect(url)
        self._health = Health(url, "this worker leases directly")
        self._lanes: dict[Lane, float] = {}
        self._queues: list[str] | None = None
        self._next_pull = 0.0

    def lease(self, ask: Ask) -> Grant:
        if ask.wait or ask.leaving or monotonic() >= self._next_pull:
            self._pull(ask)
        if self._queues is None:
            # The wait is short, so that the worker notices when offers start.
            return self._hub.lease(replace(ask, wait=min(ask.wait, 2 * _LONGEST_WAIT)))
        now = monotonic()
        self._lanes = {lane: seen for lane, seen in self._lanes.items() if seen > now - _KEPT}
        if not self._queues:
            # Nothing runs, so the hub's own long poll is the quickest way to hear of a start.
            return self._note(self._hub.lease(ask))
        grant = self._note(self._hub.lease(replace(ask, wait=0, claims=list(self._lanes))))
        if not grant.leases:
            self._next_pull = 0.0
        idle = ask.wait and not (grant.leases or self._lanes)
        if idle and grant.retry_in and grant.state in (None, "running"):
            with self._health.attempt():
                found = self._server.bzpopmin(self._queues, min(2 * grant.retry_in, _LONGEST_WAIT))
                self._keep(_lanes_of(found[1:2] if found else []))
                grant.retry_in = 0
        return grant

    def close(self) -> None:
        self._server.close()

    def _pull(self, ask: Ask) -> None:
        self._queues = None
        if not self._health.worth_trying or ask.leaving:
            return
        with self._health.attempt():
            queues = _queues_of(self._server.get(OFFERING), ask.run)
            room = min(ask.limit, _AT_ONCE, _MOST_LANES - len(self._lanes))
            if queues and room > 0:
                pipe = self._server.pipeline(transaction=False)
                for queue in queues:
                    pipe.zpopmin(queue, -(-room // len(queues)))
                known = len(self._lanes)
                self._keep(_lanes_of(offer for some in pipe.execute() for offer, _ in some))
                if len(self._lanes) == known:
                    self._next_pull = monotonic() + _REST
            self._queues = queues

    def _note(self, grant: Grant) -> Grant:
        self._keep((lease.run, lease.host) for lease in grant.leases)
        return grant

    def _keep(self, lanes: Iterable[Lane]) -> None:
        self._lanes.update(dict.fromkeys(lanes, monotonic()))


def _queues_of(offering: bytes | None, run: int | None) -> list[str] | None:
    try:
        running: dict[str, Any] = orjson.loads(offering or b"")
        return [key(task, "requests") for task, runs in running.items() if run in (None, *runs)]
    except (ValueError, AttributeError, TypeError):
        return None


def _lanes_of(offers: Iterable[bytes]) -> Iterable[Lane]:
    """The lanes that offers name. Others may write to Redis, so anything else is dropped."""
    for offer in offers:
        try:
            meta = orjson.loads(offer)["meta"]
            run, host = meta["run"], meta["host"]
        except (ValueError, LookupError, TypeError):
            continue
        if isinstance(run, int) and isinstance(host, str) and host.isprintable():
            yield run, host
