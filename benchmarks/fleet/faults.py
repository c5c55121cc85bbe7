"""Plans faults from a seed, and inflicts each when the crawl has come far enough."""

import random
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from fleet.members import Fleet
from fleet.processes import Process


@dataclass(frozen=True)
class Kind:
    name: str
    targets: list[Process]
    kills: bool  # Otherwise it freezes.
    seconds: tuple[float, float]  # The least and the most until the process is started or thawed.


@dataclass(frozen=True)
class Fault:
    kind: Kind
    target: Process
    at: int  # items in the hub
    seconds: float

    def begin(self) -> None:
        (self.target.kill if self.kind.kills else self.target.freeze)()

    def end(self) -> None:
        (self.target.start if self.kind.kills else self.target.thaw)()


def kinds(fleet: Fleet, lease_seconds: float) -> list[Kind]:
    """The first hub and the first worker are never killed, so that a leak in them would show."""
    brief, long = (0.2, 3.0), (1.2 * lease_seconds, 1.5 * lease_seconds)
    return [
        Kind("worker killed", fleet.workers[1:], True, brief),
        Kind("worker frozen briefly", fleet.workers, False, brief),
        Kind("worker frozen past a lease", fleet.workers, False, long),
        Kind("hub killed", fleet.hubs[1:], True, brief),
        Kind("hub frozen briefly", fleet.hubs, False, brief),
        Kind("hub frozen past a lease", fleet.hubs, False, long),
        Kind("PostgreSQL crashed", [fleet.postgres], True, brief),
        Kind("Redis killed", [fleet.redis], True, brief),
    ]


def plan(kinds: list[Kind], count: int, pages: int, seed: int) -> list[Fault]:
    """One fault in each equal stretch of the crawl. Every kind comes before any repeats."""
    dice = random.Random(seed)
    order = [kind for _ in range(count) for kind in dice.sample(kinds, len(kinds))]
    return [
        Fault(
            kind,
            dice.choice(kind.targets),
            int((place + dice.uniform(0.1, 0.9)) * pages / count),
            dice.uniform(*kind.seconds),
        )
        for place, kind in enumerate(islice(order, count))
    ]


class Storm:
    """Faults overlap, except that one ends the last of its role. So one hub is always left."""

    def __init__(self, faults: list[Fault], tell: Callable[[str], None]) -> None:
        self.begun: list[Fault] = []
        self.cut_short: Counter[str] = Counter()  # by the name of their kind
        self._planned, self._tell = deque(faults), tell
        self._lasting: dict[str, tuple[Fault, float]] = {}  # by role, each with its end

    def advance(self, items: int) -> None:
        now = time.monotonic()
        for role in [role for role, (_, until) in self._lasting.items() if until <= now]:
            self._end(role)
        if self._planned and self._planned[0].at <= items:
            fault = self._planned.popleft()
            target = fault.target
            if target.role in self._lasting:
                self._end(target.role)
            self.begun.append(fault)
            what = f"{fault.kind.name}: {target.name}, for {fault.seconds:.1f} s"
            self._tell(f"fault {len(self.begun)}, {what}")
            fault.begin()
            self._lasting[target.role] = fault, now + fault.seconds

    def end(self) -> None:
        for role in list(self._lasting):
            self._end(role)

    def _end(self, role: str) -> None:
        fault, until = self._lasting.pop(role)
        self.cut_short[fault.kind.name] += time.monotonic() < until
        fault.end()
