"""Parses lengths of time, such as `30s` and `1h30m`."""

import re
from collections.abc import Mapping

SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
MONTHS = {"mo": 1, "y": 12}

_UNITS = {
    name: unit
    for unit, names in {
        "ms": "ms",
        "s": "s sec secs second seconds",
        "m": "m min mins minute minutes",
        "h": "h hr hrs hour hours",
        "d": "d day days",
        "w": "w week weeks",
        "mo": "mo month months",
        "y": "y year years",
    }.items()
    for name in names.split()
}
_SPAN = re.compile(r"([0-9]+(?:\.[0-9]+)?) *([a-z]+) *")


def spans(text: str, units: Mapping[str, float]) -> list[tuple[float, str]]:
    """Each amount with its unit. The list is empty unless all of the text is in these units."""
    found = [(float(number), _UNITS.get(unit, "")) for number, unit in _SPAN.findall(text[:100])]
    whole = not _SPAN.sub("", text[:100]) and all(unit in units for _, unit in found)
    return found if whole else []


def seconds(text: str) -> float:
    if not (parts := spans(text, SECONDS)):
        raise ValueError(f"`{text}` is not a length of time: write 30s, 15m, 6h, 7d or 2w")
    return sum(amount * SECONDS[unit] for amount, unit in parts)
