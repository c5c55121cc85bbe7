"""What the filters of a running expression may know, and the ways in which it may end early."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NamedTuple

MAX_SIZE = 20_000_000  # A value may have this many characters.
_ELEMENT_SIZE = 20  # Each element of a list or an object counts as this many more.


class Setting(NamedTuple):
    """Where and when an expression is evaluated."""

    locale: str | None = None
    timezone: str | None = None
    now: float = 0  # "2 days ago" counts from this time.
    resolve: Callable[[str], str | None] | None = None  # It makes a URL of the page absolute.
    doubts: Any = None  # The conversions tell this what they had to guess.


SETTING: ContextVar[Setting] = ContextVar("setting")


class NoValue(Exception):
    """The expression gives null. The message says why, and holds no scraped text."""


class EmptyOperand(NoValue):
    def __init__(self, cause: str = "needs a value that is empty") -> None:
        super().__init__(cause)


class Runaway(ValueError):
    """The expression has passed a limit."""


def too_large() -> Runaway:
    return Runaway(f"it makes a value of more than {MAX_SIZE:,} characters")


def size_of(value: Any) -> int:
    """Roughly the characters in a value. Runaway as soon as they are too many."""
    size, waiting = 0, [value]
    while waiting:
        one = waiting.pop()
        if isinstance(one, str):
            size += len(one)
        elif isinstance(one, list | tuple | dict):
            size += _ELEMENT_SIZE * len(one)
            waiting += [*one, *one.values()] if isinstance(one, dict) else one
        if size > MAX_SIZE:
            raise too_large()
    return size
