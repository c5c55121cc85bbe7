"""The hub's side: keeps offers in scrapy-redis's queues, and takes start URLs from Redis."""

import threading
from types import SimpleNamespace
from typing import Any

import orjson
from scrapy import Request
from scrapy_redis.queue import PriorityQueue

from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.queries.offers import Offer
from crawlerhub.hub.services.failures import logging_failures
from crawlerhub.relay.connection import OFFERING, Health, connect, key
from crawlerhub.relay.start_urls import StartUrlReader

_LOW = 32  # A queue with fewer offers than this is filled up.
# These are the seconds between rounds, with and without news from the hub.
_OFTEN, _SELDOM = 0.03, 0.25
_LIFE = 5  # The keys expire after this many seconds, so that a dead hub leaves nothing behind.

# An offer holds only its URL and lane, so that one made again is the same member of the set.
_JSON = SimpleNamespace(
    dumps=lambda request: orjson.dumps({"url": request["url"], "meta": request["meta"]}),
    loads=orjson.loads,
)


class OfferPublisher:
    """Works in a thread of its own until it is closed. Several may share a hub."""

    def __init__(self, hub: LocalHub, url: str, start_urls: StartUrlReader) -> None:
        self._hub, self._start_urls, self._server = hub, start_urls, connect(url)
        self._health = Health(url, "start URLs wait there, and workers lease directly")
        self._news, self._closing = threading.Event(), threading.Event()
        self._offered: set[str] = set()
        hub.listeners.append(self._news.set)
        self._thread = threading.Thread(target=self._work, name="redis", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._hub.listeners.remove(self._news.set)
        self._closing.set()
        self._news.set()
        self._thread.join()
        self._server.close()

    def _work(self) -> None:
        publish = logging_failures(self._publish, "Cannot feed Redis: ")
        while not self._closing.wait(_OFTEN):
            self._news.clear()
            publish()
            self._news.wait(_SELDOM)

    def _publish(self) -> None:
        if self._health.worth_trying:
            with self._health.attempt():
                self._offer()
                self._start_urls.take(self._server)

    def _offer(self) -> None:
        reader = self._hub.reader
        running = reader.running_runs()
        pipe = self._server.pipeline(transaction=False)
        for task in running:
            pipe.zcard(key(task, "requests"))
        low = [task for task, size in zip(running, pipe.execute(), strict=True) if size < _LOW]
        task_of = {run: task for task in low for run in running[task]}
        for offer in reader.ready_offers(list(task_of), reader.now()):
            _queue(pipe, task_of[offer.run]).push(_request(offer))
        for task in self._offered - running.keys():
            _queue(pipe, task).clear()
        for task in running:
            pipe.expire(key(task, "requests"), _LIFE)
        pipe.set(OFFERING, orjson.dumps(running), ex=_LIFE)
        pipe.execute()
        self._offered = set(running)


def _queue(server: Any, task: str) -> PriorityQueue:
    """A task's queue of offers. It is a sorted set, so an offer made again replaces itself."""
    return PriorityQueue(server, SimpleNamespace(name=task), key("%(spider)s", "requests"), _JSON)


def _request(offer: Offer) -> Request:
    meta = {"run": offer.run, "host": offer.host, "verbatim_url": True}
    # The lane that has waited longest goes first.
    return Request(offer.url, meta=meta, priority=-int(offer.since * 1000))
