"""Lets a caller add a step to each writing transaction that the code it calls may begin."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_step: ContextVar[Callable[[Any], None] | None] = ContextVar("step", default=None)


@contextmanager
def guarding_writes(step: Callable[[Any], None]) -> Iterator[None]:
    """Begin this thread's writes with `step`, which gets the transaction and may refuse it."""
    token = _step.set(step)
    try:
        yield
    finally:
        _step.reset(token)


def guard(tx: Any) -> None:
    if step := _step.get():
        step(tx)
