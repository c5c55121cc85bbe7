"""Turns counts into the bars of charts: a run's over time, and a dataset's by run."""

import math
from typing import NamedTuple

from crawlerhub.hub.queries.runs import Tick
from crawlerhub.protocol.messages import Run

MOST_BARS, FEWEST_BARS = 60, 20
_STEPS = [1, 2, 5, 10, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400]


class Chart(NamedTuple):
    name: str
    values: list[int]  # There is one value for each step since the run began.
    step: int  # A bar stands for this many seconds.


class RunBar(NamedTuple):
    run: Run
    items: int  # The dataset held this many items after the run.
    failures: int


def by_run(runs: list[Run]) -> list[RunBar]:
    """The bars of a dataset's newest runs, which are given newest first, in the order of time."""
    bars: list[RunBar] = []
    items = runs[0].items if runs else 0
    for run in runs:
        bars.insert(0, RunBar(run, items, run.urls["failed"]))
        items -= run.stats.changes.get("added", 0) - run.stats.changes.get("removed", 0)
    return bars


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
