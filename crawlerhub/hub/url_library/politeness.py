"""Keeps a host's delay and concurrency across all workers and tasks.

Without a delay, the host's concurrency is split among the workers that ask for it. With one, they
take turns, because only a single process can keep an exact gap between requests. A worker that asks
has a claim, and is seated while it is among those being served.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

from crawlerhub.hub.db.columns import dump, parse
from crawlerhub.hub.db.database import CHUNK, Tx
from crawlerhub.hub.db.rows import HostRow
from crawlerhub.hub.state.clock import SLACK
from crawlerhub.protocol.messages import Report

HORIZON = 1.0  # Requests are scheduled at most this many seconds ahead.
LONGEST_REST = 24 * 3600
_TURN = 1.0  # A worker stays seated this many seconds while another waits.
_CLAIM = 1.0  # A worker keeps its place in line this many seconds without asking again.
# After this many seconds without a report, one worker at a time is served, because robots.txt may
# name a new Crawl-delay.
_FORGOTTEN = 3600
# A worker gets this many leases for each slot, so that one call to the hub serves many pages.
_QUEUED = 6
_SLOWEST, _NOTICEABLE, _HALF_LIFE = 30.0, 0.05, 5.0
_AFTER_REFUSAL = 0.25  # A host that has just relented is slowed by this delay, which then fades.
_LONGEST_TRANSACTION = 120  # A transaction's `now` may be this many seconds old.
_MOST_FORBIDDEN = 16
_MOST_RESTING = 200  # A grant names at most this many hosts.


class _OthersLimits(TypedDict):
    delay: float | None
    concurrency: int | None


class _Holding(TypedDict):
    worker: str
    held: int
    started: int


class _Resting(TypedDict):
    name: str
    rest_until: float


class Limits(NamedTuple):
    delay: float
    concurrency: int


class Share(NamedTuple):
    slots: int
    room: int  # The worker may have this many more leases.


@dataclass(slots=True)
class _Claim:
    since: float  # The line is ordered by this time.
    asked: float
    seated: float | None = None
    slots: int = 0
    concurrency: int = 0  # This was the host's limit when the worker got its slots.


@dataclass(slots=True)
class _Pace:
    next_start: float = 0
    active: float = 0  # No request is known to have started after this time.
    holder: str = ""  # This is the worker that was served last.
    crawl_delay: float = 0
    slowdown: float = 0
    slowed: float = 0
    probed: bool = False  # A lease has gone out since the host last refused us.
    # These URLs were the last to fail with a 403, which may prove to be the start of a refusal.
    forbidden: list[int] = field(default_factory=list)
    claims: dict[str, _Claim] = field(default_factory=dict)


def resting(tx: Tx, now: float) -> dict[str, float]:
    """The hosts that rest because they have refused us, each with the seconds that are left."""
    sql = "SELECT name, rest_until FROM hosts WHERE refusing = 1 AND rest_until > ?"
    rows = tx.all(_Resting, f"{sql} ORDER BY rest_until LIMIT {_MOST_RESTING}", now)
    return {row["name"]: row["rest_until"] - now for row in rows}


def correct_hosts(clock: Callable[[], float], after: str, tx: Tx) -> str | None:
    """Correct a batch of hosts after a step of the clock. Gives the name after which to go on."""
    rows = tx.all(HostRow, f"SELECT * FROM hosts WHERE name > ? ORDER BY name LIMIT {CHUNK}", after)
    for row in rows:
        if Host(tx, row, clock()).ahead and (host := Host.lock(tx, row["name"], clock(), True)):
            host.move_back(host.ahead)
            host.save()
    return rows[-1]["name"] if rows else None


class Host:
    def __init__(self, tx: Tx, row: HostRow, now: float) -> None:
        self.tx, self.name, self.now, self.rest_until = tx, row["name"], now, row["rest_until"]
        self.refusing = bool(row["refusing"])
        fields = parse(row["pace"])
        claims = {worker: _Claim(**claim) for worker, claim in fields.pop("claims", {}).items()}
        self._pace = _Pace(**fields, claims=claims)

    @classmethod
    def lock(cls, tx: Tx, name: str, now: float, wait: bool) -> "Host | None":
        """Lock a host's row. Without `wait`, gives None if another transaction has it."""
        sql = "SELECT * FROM hosts WHERE name = ?"
        row = tx.one(HostRow, sql + (tx.lock if wait else tx.skip_locked), name)
        if row is None and not tx.exists(sql, name):
            tx.run("INSERT INTO hosts (name, pace) VALUES (?, '{}') ON CONFLICT DO NOTHING", name)
            row = tx.one(HostRow, sql + tx.lock, name)
        if row is None:
            return None
        host = cls(tx, row, now)
        # New times would hide a step of the clock that `correct_hosts` has yet to see.
        if host.ahead > _LONGEST_TRANSACTION:
            host.move_back(host.ahead)
        return host

    def save(self) -> None:
        sql = "UPDATE hosts SET rest_until = ?, refusing = ?, pace = ? WHERE name = ?"
        self.tx.run(sql, self.rest_until, int(self.refusing), dump(self._pace), self.name)

    @property
    def probed(self) -> bool:
        return self._pace.probed

    @property
    def wake(self) -> float:
        """When it is next worth asking for a lease."""
        return max(self.now, self.rest_until, self._pace.next_start - HORIZON)

    @property
    def ahead(self) -> float:
        """How far its last activity lies in the future, because the clock has stepped back."""
        pace = self._pace
        last = max(pace.active, pace.slowed, *(claim.asked for claim in pace.claims.values()))
        return last - self.now if last > self.now + SLACK else 0

    def move_back(self, seconds: float) -> None:
        """Move all its times, so that a rest or a delay keeps its length."""
        pace = self._pace
        self.rest_until -= seconds
        pace.next_start -= seconds
        pace.active -= seconds
        pace.slowed -= seconds
        for claim in pace.claims.values():
            claim.since -= seconds
            claim.asked -= seconds
            claim.seated = claim.seated and claim.seated - seconds

    def limits(self, run: int, own: Limits, robots: bool) -> Limits:
        """The strictest of every unfinished run's limits, and of what the host has asked for."""
        [others] = self.tx.all(
            _OthersLimits,
            "SELECT MAX(r.delay) AS delay, MIN(r.concurrency) AS concurrency"
            " FROM lanes l JOIN runs r ON r.id = l.run WHERE l.host = ? AND l.run <> ?",
            self.name,
            run,
        )
        slowdown = self._slowdown()
        asked = (self._pace.crawl_delay * robots, slowdown * (slowdown >= _NOTICEABLE))
        return Limits(
            max(own.delay, others["delay"] or 0, *asked),
            min(own.concurrency, others["concurrency"] or own.concurrency),
        )

    def share(self, worker: str, limits: Limits) -> Share:
        """Put a worker in line for the host, and say what it may have now."""
        held, waiting = self._holdings()
        claims = self._pace.claims = {
            name: claim
            for name, claim in self._pace.claims.items()
            if name in held or claim.asked > self.now - _CLAIM
        }
        mine = claims.setdefault(worker, _Claim(self.now, self.now))
        mine.asked = self.now
        for name, claim in claims.items():
            claim.slots = min(claim.slots, held.get(name, 0))
        taken = sum(claim.slots for claim in claims.values() if claim is not mine)
        slots = min(self._entitlement(mine, limits), limits.concurrency - taken)
        # Slots cannot be taken back. A worker that has too many, or got them under a stricter
        # limit, gets no leases until it has finished those that it holds.
        draining = slots < mine.slots or (worker in held and mine.concurrency < limits.concurrency)
        blocked = self.rest_until > self.now or (limits.delay and waiting - {worker})
        if slots <= 0 or draining or blocked:
            return Share(0, 0)
        room = _QUEUED * slots + 4 - held.get(worker, 0)
        if limits.delay:
            ahead = self.now + HORIZON - self._first_start(worker, limits)
            room = min(room, int(ahead // limits.delay) + 1)
        if self.refusing:  # One page at a time finds out whether the host has relented.
            return Share(1, int(room > 0 and not held))
        return Share(slots, max(room, 0))

    def grant(self, worker: str, limits: Limits, slots: int, count: int) -> list[float]:
        """Schedule `count` requests for a worker. Gives their starts, as seconds from now."""
        pace, first = self._pace, self._first_start(worker, limits)
        claim = pace.claims[worker]
        claim.slots, claim.concurrency = slots, limits.concurrency
        claim.seated = claim.seated or self.now
        pace.probed = self.refusing
        pace.holder, pace.next_start = worker, first + count * limits.delay
        return [first - self.now + number * limits.delay for number in range(count)]

    def record_responses(self, reports: list[tuple[Report, int]]) -> None:
        """Adjust the pace to the host's responses, each given with its URL's earlier attempts."""
        pace, slowdown = self._pace, self._slowdown()
        # One batch slows the host only so far, because requests that were in flight together say
        # little more than one of them.
        ceiling = min(4 * slowdown + 0.25, _SLOWEST)
        for report, attempts in reports:
            if report.status == 429:
                slowdown = min(max(2 * slowdown, 0.25), ceiling)
            elif report.status == 503 and not attempts:
                slowdown = min(2 * slowdown + 0.02, ceiling)
            elif report.status is not None and report.status < 500:
                slowdown *= 0.85
            if report.crawl_delay is not None:
                pace.crawl_delay = min(report.crawl_delay, LONGEST_REST)
            if report.rest > 0:
                self.rest_until = max(self.rest_until, self.now + min(report.rest, LONGEST_REST))
        pace.slowdown, pace.slowed, pace.active = slowdown, self.now, self.now

    def note_forbidden(self, urls: list[int]) -> None:
        self._pace.forbidden = (self._pace.forbidden + urls)[-_MOST_FORBIDDEN:]

    def take_forbidden(self) -> list[int]:
        urls, self._pace.forbidden = self._pace.forbidden, []
        return urls

    def rest_after_refusal(self, seconds: float) -> None:
        self.refusing, self._pace.probed = True, False
        self.record_start()
        self.rest_until = max(self.rest_until, self.now + min(seconds, LONGEST_REST))

    def relent(self) -> None:
        if self.refusing:
            self.refusing = False
            self._pace.slowdown = max(self._pace.slowdown, _AFTER_REFUSAL)

    def record_start(self) -> None:
        self._pace.active = max(self._pace.active, self.now)

    def _slowdown(self) -> float:
        age = max(self.now - self._pace.slowed, 0)
        return float(self._pace.slowdown * 0.5 ** (age / _HALF_LIFE))

    def _holdings(self) -> tuple[dict[str, int], set[str]]:
        """The number of leases by worker, and the workers with requests yet to be sent."""
        rows = self.tx.all(
            _Holding,
            "SELECT worker, COUNT(*) AS held, MIN(started) AS started FROM queue"
            " WHERE host = ? AND worker IS NOT NULL AND due > ? GROUP BY worker",
            self.name,
            self.now,
        )
        held = {row["worker"]: row["held"] for row in rows}
        return held, {row["worker"] for row in rows if not row["started"]}

    def _entitlement(self, mine: _Claim, limits: Limits) -> int:
        alone = limits.delay or self._pace.active < self.now - _FORGOTTEN
        seats = 1 if alone else limits.concurrency
        line = [claim for claim in self._pace.claims.values() if claim.asked > self.now - _CLAIM]
        if len(line) > seats:
            for claim in line:
                if claim.seated and claim.seated < self.now - _TURN:
                    claim.since, claim.seated = self.now, None
        line.sort(key=lambda claim: claim.since)
        place = next(number for number, claim in enumerate(line) if claim is mine)
        each, spare = divmod(limits.concurrency, min(len(line), seats))
        return each + (place < spare) if place < seats else 0

    def _first_start(self, worker: str, limits: Limits) -> float:
        pace = self._pace
        # A new worker waits one delay after the host's last activity, because the previous worker
        # may have started later than it was told to.
        handover = 0 if pace.holder == worker else pace.active + limits.delay
        return max(self.now, pace.next_start, handover)
