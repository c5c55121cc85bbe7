"""The connection to Redis, and the names of the keys in it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from time import monotonic
from typing import Any

from redis import RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry
from scrapy_redis import get_redis

from crawlerhub.errors import UsageError

logger = logging.getLogger(__name__)

Redis = Any  # redis-py types every result as possibly awaitable, which no caller could use.

# This key holds the running runs by task. It expires when no hub makes offers.
OFFERING = "crawlerhub:offering"
# It is short because a worker must ask the hub every few seconds, whatever Redis does.
_TIMEOUT = 1.5
_REST = 2.0


def key(task: str, purpose: str) -> str:
    return f"crawlerhub:{task}:{purpose}"


def connect(url: str) -> Redis:
    flags = {}
    if url.startswith("rediss:"):
        from crawlerhub.protocol.tls import EXCLUDED_FLAG, INCLUDED_FLAG

        flags = {
            "ssl_include_verify_flags": [INCLUDED_FLAG],
            "ssl_exclude_verify_flags": [EXCLUDED_FLAG],
        }
    try:
        return get_redis(
            url=url,
            socket_timeout=_TIMEOUT,
            socket_connect_timeout=_TIMEOUT,
            retry=Retry(NoBackoff(), 0),
            **flags,
        )
    except ValueError:
        # The library's message may quote the password.
        raise UsageError("REDIS_URL must be like redis://host:6379/0, or rediss://...") from None


class Health:
    """Notices that Redis is down, says so once, and keeps callers off it until it answers again.

    A thread finds that out, since each try at a silent Redis would hold up its caller.
    """

    def __init__(self, url: str, meanwhile: str) -> None:
        self._url, self._meanwhile = url, meanwhile
        self._failed = self._down = False
        self._probe_at = 0.0

    @property
    def worth_trying(self) -> bool:
        if self._down and monotonic() >= self._probe_at:
            self._probe_at = monotonic() + _TIMEOUT + _REST
            threading.Thread(target=self._probe, name="redis probe", daemon=True).start()
        return not self._down

    @contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            yield
        except RedisError as error:
            if not self._failed:
                logger.warning("Redis cannot be used, so %s: %s", self._meanwhile, error)
            self._probe_at = monotonic() + _REST
            self._failed = self._down = True
        else:
            if self._failed:
                logger.warning("Redis answers again")
            self._failed = False

    def _probe(self) -> None:
        # It is a write, as a Redis that is failing over answers reads and holds writes back.
        with suppress(RedisError), closing(connect(self._url)) as server:
            server.delete("crawlerhub:probe")
            self._down = False
