"""What a column holds: the kinds of value that its rule declares, and those that its items have."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, Literal

Kind = Literal[
    "bool",
    "int",  # A float holds it exactly.
    "long",  # It needs up to 64 bits.
    "huge",  # It has up to 38 digits.
    "float",
    "date",
    "local time",
    "zoned time",
    "text",
    "broken text",  # It has half of a surrogate pair, which UTF-8 cannot hold.
    "list",
    "object",
    "other",  # It is too long, too wide or too deep to have a type.
]

# Objects with more keys than this are keyed by data, such as ids, and have no fixed fields.
MOST_KEYS = 200
# Readers of Parquet refuse a schema that is nested very deeply.
MOST_LEVELS = 16

_ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[-+]\d\d:\d\d)?)?", re.ASCII)
_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass
class Shape:
    declared: set[Kind] = field(default_factory=set)
    seen: set[Kind] = field(default_factory=set)
    fields: dict[str, "Shape"] = field(default_factory=dict)
    _element: "Shape | None" = None

    @property
    def element(self) -> "Shape":
        """The shape of what its lists hold."""
        self._element = self._element or Shape()
        return self._element

    def part(self, name: str) -> "Shape":
        """The shape of what its objects hold under a key."""
        return self.fields.get(name) or self.fields.setdefault(name, Shape())

    def note(self, value: Any, level: int = 0) -> None:
        """Take one more value into account."""
        if value is None or "other" in self.seen:
            return
        if not isinstance(value, list | dict):
            self.seen.add(_kind_of(value))
        elif level == MOST_LEVELS:
            self.seen.add("other")
        elif isinstance(value, list):
            self.seen.add("list")
            for one in value:
                self.element.note(one, level + 1)
        else:
            for name, one in value.items():
                self.part(name).note(one, level + 1)
            self.seen.add("object" if len(self.fields) <= MOST_KEYS else "other")


def _kind_of(value: str | float) -> Kind:
    if isinstance(value, str):
        if _ISO.fullmatch(value):
            return _kind_of_time(value)
        return "text" if value.isascii() or not _SURROGATE.search(value) else "broken text"
    if isinstance(value, bool):
        return "bool"
    if isinstance(value, float):
        return "float"
    if abs(value) <= 2**53:
        return "int"
    if -(2**63) <= value < 2**63:
        return "long"
    return "huge" if abs(value) < 10**38 else "other"


def _kind_of_time(text: str) -> Kind:
    try:
        if "T" not in text:
            date.fromisoformat(text)
            return "date"
        if (moment := datetime.fromisoformat(text)).tzinfo is None:
            return "local time"
        moment.astimezone(UTC)
    except (ValueError, OverflowError):
        return "text"
    return "zoned time"
