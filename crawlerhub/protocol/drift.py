"""The messages about drift: an alarm, and what accepting it did."""

from dataclasses import dataclass, field, replace
from typing import Literal

DriftKind = Literal["field", "items", "links", "next", "removal"]


def alarm_name(page: str, kind: DriftKind, measure: str = "") -> str:
    """A name such as product.price, product:items, list:links:product or product:removal."""
    return f"{page}.{measure}" if kind == "field" else ":".join(filter(None, (page, kind, measure)))


@dataclass(slots=True)
class Alarm:
    """Drift: something that a page type used to give has collapsed."""

    page: str
    kind: DriftKind
    measure: str  # This is the field, or the page type that the links lead to.
    # For a field, this is the share of items that fill it, and for a removal the number of items.
    # Otherwise it is a number per page.
    before: float
    now: float
    run: int  # This run raised the alarm.
    name: str = ""  # `accept` takes this.
    # If it holds back a mass removal, these are the ids of the first few items that would go.
    examples: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.name = self.name or alarm_name(self.page, self.kind, self.measure)

    @property
    def is_removal(self) -> bool:
        return self.name == alarm_name(self.page, "removal")

    def for_clients(self) -> "Alarm":
        """The alarm as the API gives it.

        Older workers and commands refuse a kind that they do not know. So a removal has the kind
        "items" there, and only its name tells it apart.
        """
        return replace(self, kind="items") if self.is_removal else self

    def __str__(self) -> str:
        if self.is_removal:
            fall = f"from {self.before:,.0f} items to {self.now:,.0f}"
            return f"{self.page} would go {fall}, so the removal is held back"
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
    standing: list[Alarm] = field(default_factory=list)  # These alarms still stand.
    # These names were not accepted, because their rules have been edited since they were last run.
    edited: list[str] = field(default_factory=list)
