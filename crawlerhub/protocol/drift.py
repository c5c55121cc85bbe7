"""The messages about drift: an alarm, and what accepting it did."""

from dataclasses import dataclass, field
from typing import Literal

DriftKind = Literal["field", "items", "links", "next"]


@dataclass(slots=True)
class Alarm:
    """Drift: something that a page type used to give has collapsed."""

    page: str
    kind: DriftKind
    measure: str  # This is the field, or the page type that the links lead to.
    # For a field, this is the share of items that fill it. Otherwise it is a number per page.
    before: float
    now: float
    run: int  # This run raised the alarm.

    def __str__(self) -> str:
        if self.kind == "field":
            fill = f"{self.now:.0%} of items, down from {self.before:.0%}"
            return f"{self.page}.{self.measure} is filled in {fill}"
        what = {"items": "items", "links": f"links to {self.measure}", "next": "next links"}
        now, before = (f"{round(rate, 2):g}" for rate in (self.now, self.before))
        return f"{self.page} gives {now} {what[self.kind]} a page, down from {before}"


@dataclass(slots=True)
class Accepted:
    alarms: list[Alarm]
    # This counts the changes that had been held back.
    changes: dict[str, int] = field(default_factory=dict)
