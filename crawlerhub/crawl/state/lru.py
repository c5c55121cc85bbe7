"""A mapping of bounded size, so that a worker's memory stays flat."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class LruDict(Generic[K, V]):
    """Forgets the entry that was used longest ago."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[K, V] = OrderedDict()

    def get(self, key: K, make: Callable[[], V]) -> V:
        entries = self._entries
        if key in entries:
            entries.move_to_end(key)
            return entries[key]
        if len(entries) >= self._size:
            entries.popitem(last=False)
        value = entries[key] = make()
        return value

    def find(self, key: K) -> V | None:
        return self._entries.get(key)

    def put(self, key: K, value: V) -> None:
        self.forget(key)
        self.get(key, lambda: value)

    def forget(self, key: K) -> None:
        self._entries.pop(key, None)
