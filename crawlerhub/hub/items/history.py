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
    rows = []
    for entry in entries:
        _count(run, entry.change, 1)
        rows.append((run.dataset, run.seq, run.id, *entry))
    run.tx.many("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def record_added(run: LockedRun, after: int) -> None:
    """Record the items with ids above `after`, without sending their values a second time."""
    added = run.tx.run(
        "INSERT INTO changes SELECT i.dataset, ? + new.place, ?, 'added', i.id, i.page, i.key,"
        " i.version, i.data, NULL FROM (SELECT id, ROW_NUMBER() OVER (ORDER BY id) AS place"
        " FROM items WHERE dataset = ? AND id > ?) new JOIN items i ON i.id = new.id",
        *(run.seq, run.id, run.dataset, after),
    )
    _count(run, "added", added)


def _count(run: LockedRun, change: str, number: int) -> None:
    counts = run.progress.stats.changes
    counts[change] = counts.get(change, 0) + number
    run.seq += number
    run.items += _GROWTH[change] * number
