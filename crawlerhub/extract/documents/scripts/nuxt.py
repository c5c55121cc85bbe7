"""Reads the state of Nuxt 3: a flat table, in which lists and objects hold places, not values."""

import json
from typing import Any

from crawlerhub.extract.documents.scripts.references import Allowance, unshared
from crawlerhub.extract.documents.scripts.tokens import Check

_WRAPPERS = ("Reactive", "ShallowReactive", "Ref", "ShallowRef", "NuxtError", "skipHydrate")
_OWN_KEYS = ("serverRendered", "prerenderedAt")
_NEGATIVE_ZERO = -6  # Other negative places stand for undefined, NaN and the infinities.


def is_table(data: Any) -> bool:
    match data:
        case [[str(kind), 1], dict(), *_]:
            return kind in _WRAPPERS
        case [dict(state), _, *_] if any(key in state for key in _OWN_KEYS):
            return all(isinstance(place, int) for place in state.values())
    return False


def read_table(table: list[Any], check: Check) -> Any:
    """The state that the table stands for."""
    return unshared(_Table(table, check).at(0), Allowance(len(table) * 10, check))


class _Table:
    def __init__(self, entries: list[Any], check: Check) -> None:
        self._entries, self._check = entries, check
        self._known: dict[int, Any] = {}

    def at(self, place: Any) -> Any:
        if not isinstance(place, int) or not 0 <= place < len(self._entries):
            return 0 if place == _NEGATIVE_ZERO else None
        if place in self._known:
            return self._known[place]
        self._check()
        # A list or object is known before it is filled, since its parts may refer back to it.
        match entry := self._entries[place]:
            case dict():
                self._known[place] = members = {}
                members.update({key: self.at(one) for key, one in entry.items()})
            case [str() | -7, *_]:  # -7 starts a sparse array.
                self._known[place] = None
                self._known[place] = self._of_type(entry)
            case list():
                self._known[place] = elements = []
                elements += [self.at(one) for one in entry]
            case _:
                return entry
        return self._known[place]

    def _of_type(self, entry: list[Any]) -> Any:
        """The value of an entry that starts with its type. A type of the site's own gives None."""
        match entry:
            case [kind, inner] if kind in _WRAPPERS:
                return self.at(inner)
            case ["EmptyRef" | "EmptyShallowRef", inner]:
                text = self.at(inner)
                return json.loads(text) if text in ("0", "false", '""') else None
            case ["Date", str(text)]:
                return text
            case ["BigInt", str(digits)] if digits.isdecimal() and len(digits) < 400:
                return int(digits)
            case ["Set", *places]:
                return [self.at(one) for one in places]
            case ["null" | "Map" as kind, *pairs]:
                keys = map(self.at, pairs[::2]) if kind == "Map" else pairs[::2]
                members = zip(keys, pairs[1::2], strict=False)
                return {str(k): self.at(one) for k, one in members if isinstance(k, str | int)}
        return None
