"""Runs deliveries on a bounded number of threads, of which troubled targets get only a share."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

from crawlerhub.hub.db.rows import OutputRow

logger = logging.getLogger(__name__)

THREADS = 32
# By how their last turn went, outputs may have this many threads between them.
_SHARES = {"quick": THREADS, "new": 28, "slow": 8, "failing": 8}
_UNPROVEN = 28  # All but the quick ones may have this many.
# Many outputs may have one target, or one host, and all hang when it does.
_FOR_A_TARGET, _FOR_A_LABEL = 4, 16

Name = tuple[int, str]


class _Job(NamedTuple):
    cursor: OutputRow
    limits: dict[Hashable, int]  # These are the groups that it counts in, with their threads.


class Pool:
    """`work` gives a cursor its turn, and says whether the target was slow."""

    def __init__(self, work: Callable[[OutputRow], bool]) -> None:
        self._work = work
        self._changed = threading.Condition()
        self._waiting: list[_Job] = []
        self._running: set[Name] = set()
        self._slow: set[Name] = set()
        self._counts: Counter[Hashable] = Counter()

    @property
    def is_crowded(self) -> bool:
        return bool(self._waiting)

    def offer(self, cursors: list[OutputRow]) -> None:
        """Replace the cursors that wait for a thread. The one that has waited longest is first."""
        with self._changed:
            free = (cursor for cursor in cursors if _name(cursor) not in self._running)
            in_turn = sorted(free, key=lambda cursor: max(cursor["sent"] or 0, cursor["due"]))
            self._waiting = [self._job(cursor) for cursor in in_turn]
            while job := self._admit():
                threading.Thread(
                    target=self._run, args=(job,), name="delivery", daemon=True
                ).start()

    def wait(self, seconds: float) -> bool:
        """Whether all threads have ended within that time."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._running, seconds)

    def _job(self, cursor: OutputRow) -> _Job:
        if cursor["failures"]:
            standing = "failing"
        elif _name(cursor) in self._slow:
            standing = "slow"
        else:
            standing = "quick" if cursor["sent"] else "new"
        limits: dict[Hashable, int] = {
            ("target", standing, cursor["id"]): _FOR_A_TARGET,
            ("label", standing, cursor["label"]): _FOR_A_LABEL,
            standing: _SHARES[standing],
        }
        return _Job(cursor, limits if standing == "quick" else limits | {"unproven": _UNPROVEN})

    def _admit(self) -> _Job | None:
        if len(self._running) < THREADS:
            for index, job in enumerate(self._waiting):
                if all(self._counts[group] < most for group, most in job.limits.items()):
                    self._running.add(_name(job.cursor))
                    self._counts.update(job.limits.keys())
                    return self._waiting.pop(index)
        return None

    def _run(self, job: _Job | None) -> None:
        while job:
            name, is_slow = _name(job.cursor), False
            try:
                is_slow = self._work(job.cursor)
            except Exception:
                logger.exception("Delivery to %s has failed", job.cursor["label"])
            with self._changed:
                (self._slow.add if is_slow else self._slow.discard)(name)
                self._running.remove(name)
                self._counts -= Counter(job.limits.keys())
                job = self._admit()
                self._changed.notify_all()


def _name(cursor: OutputRow) -> Name:
    return cursor["dataset"], cursor["id"]
