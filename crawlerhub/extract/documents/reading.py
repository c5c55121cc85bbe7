"""What the expressions and requests of one page share while it is read."""

from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

from crawlerhub.rules import Link

_PARSED_ANSWERS = 8


def _unique(kind: type) -> type:
    """A subclass, so that equal scalars are different objects. JMESPath goes by a type's name."""
    return type(kind.__name__, (kind,), {"__reduce__": lambda self: (kind, (kind(self),))})


_UNIQUE = {kind: _unique(kind) for kind in (str, int, float)}


@dataclass(slots=True)
class Reading:
    visible: Any = None  # These are the fields that an expression sees now.
    rows: Any = None  # These are the page's rows, each with its fields.
    requested: set[str] = field(default_factory=set)  # These are the keys of all its requests.
    wanted: dict[str, Link] = field(default_factory=dict)  # These requests have no answer yet.
    parsed: LRUCache[str, Any] = field(default_factory=lambda: LRUCache(_PARSED_ANSWERS))
    incomplete: bool = False  # The rule reads something that was not stored with the page.
    cause: str | None = None  # This says why an expression or a request last gave nothing.
    # By the identity of each part of the page's data: itself, the object above it, and its key.
    places: dict[int, tuple[Any, Any, Any]] | None = None

    def track(self, data: Any) -> None:
        """Note the place of every part of the data, which a JMESPath query does not tell."""
        if self.places is None or id(data) in self.places or not isinstance(data, dict | list):
            return
        self.places[id(data)] = data, None, None
        waiting: list[tuple[Any, Any]] = [(data, None)]
        while waiting:
            holder, above = waiting.pop()
            parent = holder if isinstance(holder, dict) else above
            for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
                part = holder[key]
                if unique := _UNIQUE.get(type(part)):
                    part = holder[key] = unique(part)
                if part is not None and not isinstance(part, bool) and id(part) not in self.places:
                    self.places[id(part)] = part, parent, key
                    if isinstance(part, dict | list):
                        waiting.append((part, parent))
