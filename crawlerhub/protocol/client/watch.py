"""Breaks off a request that waits for a hub which will not answer."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, Self

from crawlerhub.protocol.tls import TlsAdapter

ASK_EVERY = 1.0  # This is in seconds.

_current: ContextVar["Watch | None"] = ContextVar("watch", default=None)


class Watch:
    """Around a request of a `WatchedAdapter`, this asks now and then for a reason to give up.

    It then closes the connection, which also tells a hub that wakes up later that nobody waits.
    """

    def __init__(self, reason_to_give_up: Callable[[], str | None]) -> None:
        self.reason: str | None = None
        self.socket: socket.socket | None = None  # It is known once the request has been sent.
        self._ask, self._over = reason_to_give_up, threading.Event()

    def __enter__(self) -> Self:
        self._token = _current.set(self)
        threading.Thread(target=self._watch, name="hub watch", daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._over.set()
        _current.reset(self._token)

    def _watch(self) -> None:
        while not self._over.wait(ASK_EVERY):
            if self.socket and (reason := self._ask()) and not self._over.is_set():
                self.reason = reason
                with suppress(OSError):
                    self.socket.shutdown(socket.SHUT_RDWR)
                return


class WatchedAdapter(TlsAdapter):
    """Shows its sockets to the `Watch` around a request, as requests cannot cancel one."""

    def get_connection_with_tls_context(self, *arguments: Any, **keywords: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **keywords)
        pool.ConnectionCls = _watched(type(pool).ConnectionCls)
        return pool


@cache
def _watched(connection: Any) -> Any:
    class Watched(connection):  # type: ignore[misc]
        def getresponse(self) -> Any:
            if watch := _current.get():
                watch.socket = self.sock
            return super().getresponse()

    return Watched
