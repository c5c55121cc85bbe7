"""Turns a run's counts over time into the bars of three charts."""

import math
from typing import NamedTuple

from crawlerhub.hub.queries.runs import Tick

MOST_BARS, FEWEST_BARS = 60, 20
_STEPS = [1, 2, 5, 10, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400]


class Chart(NamedTuple):
    name: str
    values: list[int]  # There is one value for each step since the run began.
    step: int  # A bar stands for this many seconds.


def charts(ticks: list[Tick], started: float, ended: float) -> list[Chart]:
    """A chart each for pages, items and errors, in steps no finer than the hub has recorded."""
    first = min([int(started), *(tick.at for tick in ticks[:1])])
    span = max([int(ended), *(tick.at for tick in ticks[-1:])]) - first + 1
    finest = max(span / MOST_BARS, 1 if span <= 600 else 60 if span <= 86_400 else 3600)
    step = next((step for step in _STEPS if step >= finest), math.ceil(finest / 86_400) * 86_400)
    sums = {name: [0] * max(math.ceil(span / step), FEWEST_BARS) for name in Tick._fields[1:]}
    for tick in ticks:
        for name, values in sums.items():
            values[(tick.at - first) // step] += getattr(tick, name)
    return [Chart(name, values, step) for name, values in sums.items()]
