"""What a worker has learnt of hosts and URLs, apart for each run, so none displaces another."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from itertools import islice
from time import monotonic
from typing import Any, Generic, TypeVar

V = TypeVar("V")

KEPT, IDLE = 20_000, 600.0


class Recent(Generic[V]):
    """Keeps the `least` values that were used last, and any other that was used within `seconds`.

    A value whose `lasting` is true is not dropped: it counts failures, and a count that began
    again would never reach its limit.
    """

    def __init__(self, make: Callable[[], V], least: int = KEPT, seconds: float = IDLE) -> None:
        self._make, self._least, self._seconds = make, least, seconds
        self._values: OrderedDict[Hashable, tuple[V, float]] = OrderedDict()
        self._lasting: OrderedDict[Hashable, V] = OrderedDict()

    def __getitem__(self, key: Hashable) -> V:
        """The key's value, which is made if there is none."""
        known = self._values.pop(key, None)
        self[key] = value = known[0] if known else self._lasting.pop(key, None) or self._make()
        return value

    def __setitem__(self, key: Hashable, value: V) -> None:
        values, now = self._values, monotonic()
        values.pop(key, None)
        values[key] = value, now
        while len(values) > self._least and next(iter(values.values()))[1] < now - self._seconds:
            oldest, (dropped, _) = values.popitem(last=False)
            self._keep_if_lasting(oldest, dropped)
            # Those that are kept are looked at in turn, faster than more can join them.
            for kept in [*islice(self._lasting, 2)]:
                self._keep_if_lasting(kept, self._lasting.pop(kept))

    def _keep_if_lasting(self, key: Hashable, value: V) -> None:
        if getattr(value, "lasting", False):
            self._lasting[key] = value


class Records:
    """A table for each kind of record, so that a component can keep a kind of its own."""

    def __init__(self) -> None:
        self._tables: dict[object, Recent[Any]] = {}

    def of(self, kind: Callable[[], V]) -> Recent[V]:
        if kind not in self._tables:
            self._tables[kind] = Recent(kind)
        return self._tables[kind]
