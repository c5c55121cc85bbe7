"""Records the changes to items. They are numbered in commit order, under the dataset's lock."""

from collections.abc import Sequence
from typing import NamedTuple

from crawlerhub.hub.state.locked_run import LockedRun

_GROWTH = {"added": 1, "changed": 0, "removed": -1}


class Entry(NamedTuple):
    change: str
    item: int
    page: str
    key: str
    version: int
    data: str
    before: str | None


def record(run: LockedRun, entries: Sequence[Entry]) -> None:
    counts, rows = run.progress.stats.changes, []
    for entry in entries:
        run.seq += 1
        run.items += _GROWTH[entry.change]
        counts[entry.change] = counts.get(entry.change, 0) + 1
        rows.append((run.dataset, run.seq, run.id, *entry))
    run.tx.many("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
