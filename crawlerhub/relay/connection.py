"""The connection to Redis, and the names of the keys in it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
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
    """Notices that Redis is down, says so once, and leaves it alone for a while."""

    def __init__(self, meanwhile: str) -> None:
        self._meanwhile = meanwhile
        self._retry_at = 0.0

    @property
    def worth_trying(self) -> bool:
        return monotonic() >= self._retry_at

    @contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            yield
        except RedisError as error:
            if not self._retry_at:
                logger.warning("Redis cannot be used, so %s: %s", self._meanwhile, error)
            self._retry_at = monotonic() + _REST
        else:
            if self._retry_at:
                logger.warning("Redis answers again")
            self._retry_at = 0.0
