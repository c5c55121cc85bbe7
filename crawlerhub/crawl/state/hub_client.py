"""Makes the hub's blocking calls from the event loop, one at a time."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from crawlerhub.protocol.calls import Hub

T = TypeVar("T")
Calls = SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]


class AsyncHub:
    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self._calls: Calls | None = None

    async def call(self, method: Callable[..., T], *args: Any) -> T:
        return method(*args) if self.hub.inline else await self.in_thread(method, *args)

    async def in_thread(self, method: Callable[..., T], *args: Any) -> T:
        if self._calls is None:
            self._calls = SimpleQueue()
            # An executor's threads are joined at exit, so a silent hub would block it.
            Thread(target=_serve, args=(self._calls,), name="hub", daemon=True).start()
        answer: Future[T] = Future()
        self._calls.put((answer, partial(method, *args)))
        return await asyncio.wrap_future(answer)

    def end_thread(self) -> None:
        """End the thread after its current call. Later calls do not wait for that one."""
        if self._calls is not None:
            self._calls.put(None)
            self._calls = None


def _serve(calls: Calls) -> None:
    while call := calls.get():
        answer, method = call
        if answer.set_running_or_notify_cancel():
            try:
                answer.set_result(method())
            except Exception as error:
                answer.set_exception(error)
