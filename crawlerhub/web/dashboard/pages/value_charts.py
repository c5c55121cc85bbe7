"""Turns the numbers in an item's history into line charts, one for each field."""

import math
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from crawlerhub.hub.queries.item_history import Reading

_STEPS = 4  # The value axis has about this many steps.
_LONGEST_LABEL = 15


class Point(NamedTuple):
    x: float  # Both coordinates are in percent of the plot, from its top left corner.
    y: float
    at: float
    label: str


class ValueChart(NamedTuple):
    name: str
    points: list[Point]  # There is one wherever the field takes a new value.
    line: str  # This is an SVG path. A value holds until the next one, so it runs in steps.
    ticks: list[str]  # These label the value axis at even distances, from the top.
    lowest: str
    highest: str
    gaps: bool  # At times the field had no number.


def numeric_fields(readings: list[Reading]) -> list[str]:
    """The fields that have held a number, led by those that have changed."""
    names = {name: None for reading in reversed(readings) for name in reading.numbers}
    return sorted(names, key=lambda name: len({one.numbers.get(name) for one in readings}) == 1)


def value_chart(name: str, readings: list[Reading]) -> ValueChart:
    """The chart of one of the `numeric_fields`. The readings are in the order of time."""
    # Decimals neither overflow between huge floats nor round 64-bit integers.
    values = [Decimal(str(one.numbers[name])) if name in one.numbers else None for one in readings]
    known = [value for value in values if value is not None]
    ticks = _ticks(min(known), max(known), all(value == int(value) for value in known))
    began, span = readings[0].at, readings[-1].at - readings[0].at
    points: list[Point] = []
    line, drawing = "", False
    for value, group in groupby(zip(values, readings, strict=True), key=lambda pair: pair[0]):
        at = next(group)[1].at
        x = round(100 * (at - began) / span, 2) if span else 50
        line += f"H{x}" if drawing else ""
        if value is not None:
            y = round(float(100 * (ticks[0] - value) / (ticks[0] - ticks[-1])), 2)
            line += f"V{y}" if drawing else f"M{x} {y}"
            points.append(Point(x, y, at, _label(value)))
        drawing = value is not None
    line += "H100" if drawing and span else ""
    labels = [_label(tick) for tick in ticks]
    gaps = len(known) < len(values)
    return ValueChart(name, points, line, labels, _label(min(known)), _label(max(known)), gaps)


def _ticks(low: Decimal, high: Decimal, whole: bool) -> list[Decimal]:
    """Round values at even distances, from above the highest to below the lowest."""
    if low == high:
        unit = Decimal(1).scaleb(int(low.normalize().as_tuple().exponent)) if low else Decimal(1)
        return [low + unit, low, low - unit]
    rough = (high - low) / _STEPS
    steps = (Decimal(factor).scaleb(rough.adjusted()).normalize() for factor in (1, 2, 5, 10))
    step = next(step for step in steps if step >= rough)
    step = max(step, Decimal(1)) if whole else step
    first, last = math.floor(low / step), math.ceil(high / step)
    return [step * count for count in range(last, first - 1, -1)]


def _label(value: Decimal) -> str:
    plain, scientific = f"{value:,f}", f"{value.normalize():e}" if value else "0"
    return plain if len(plain) <= _LONGEST_LABEL else min(plain, scientific, key=len)
