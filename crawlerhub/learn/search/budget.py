"""Bounds the CPU of a search, which tries many selectors on pages of any shape."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfTimeError(Exception):
    pass


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    token = _deadline.set(time.thread_time() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def check_time() -> None:
    """Raise OutOfTimeError past the limit. Outside `time_limit` there is none."""
    if (deadline := _deadline.get()) < math.inf and time.thread_time() > deadline:
        raise OutOfTimeError
