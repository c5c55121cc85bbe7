"""Lets long bodies take turns, so that fast ones leave the event loop time for all else."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextvars import Context

TURN_BYTES = 512 * 1024  # libcurl would read on for as long as a server keeps up.
AT_ONCE = 2  # So many transfers get a turn in one round of the event loop.


class Turns:
    def __init__(self) -> None:
        self._waiting: deque[Callable[[], None]] = deque()

    def wait(self, resume: Callable[[], None]) -> None:
        if not self._waiting:
            self._plan()
        self._waiting.append(resume)

    def _plan(self) -> None:
        asyncio.get_running_loop().call_soon(self._give, context=Context())

    def _give(self) -> None:
        due = [self._waiting.popleft() for _ in range(min(AT_ONCE, len(self._waiting)))]
        if self._waiting:
            self._plan()
        for resume in due:
            resume()
