"""Turns data whose parts refer to each other into plain data, within limits."""

from typing import Any

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.scripts.tokens import Check


class Allowance:
    """The time that reading a script may take, and the values that its references may make."""

    def __init__(self, characters: int, check: Check) -> None:
        self.check = check
        self._values = limits.REFERRED_VALUES + characters

    def spend(self, values: int) -> None:
        self.check()
        self._values -= values
        if self._values < 0:
            raise PageError("too large: the references in a script repeat too many values")


def unshared(data: Any, allowance: Allowance) -> Any:
    """A copy in which no list or object stands twice. One that stands within itself is None."""
    around: set[int] = set()

    def copy(value: Any) -> Any:
        if isinstance(value, str) and len(value) > 100:
            allowance.spend(len(value) // 100)  # Text is shared here, but an item repeats it.
        if not isinstance(value, dict | list):
            return value
        if id(value) in around:
            return None
        allowance.spend(len(value))
        around.add(id(value))
        copied: Any
        if isinstance(value, list):
            copied = [copy(one) for one in value]
        else:
            copied = {copy(key): copy(one) for key, one in value.items()}
        around.remove(id(value))
        return copied

    return copy(data)
