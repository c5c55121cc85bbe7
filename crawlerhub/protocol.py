"""What workers and commands may ask of a hub, and the messages that they exchange.

Every call blocks. Where a call takes `params`, they name a dataset of the task (the params that
were overridden), and None means the dataset that was used last.
"""

import os
import socket
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from crawlerhub.rules import Bundle, Link

TRAP_LINKS = 3
TRAP = f"trap: the last of {TRAP_LINKS} links in a row whose pages have the same text"

Params = dict[str, str]
UrlState = Literal["pending", "leased", "done", "failed", "skipped"]
RunState = Literal["running", "paused", "stopped", "finished", "failed"]
Action = Literal["pause", "resume", "stop"]
Origin = Literal["file", "push", "editor", "rollback"]
DriftKind = Literal["field", "items", "links", "next"]
Outcome = Literal[
    "done",  # extracted; the report holds all of the page's items and links
    "unchanged",  # HTTP 304: the page keeps its items and still leads to its links
    "quiet",  # its `watch` value is as it was: nothing below it is fetched
    "redirected",  # it leads to `final_url`, which this worker has already extracted in this run
    "retry",  # this attempt failed, and another may work
    "deferred",  # not the URL's fault (a proxy, robots.txt): again later, using up no attempt
    "failed",  # for good; with status 404 or 410, evidence that its items are gone
    "skipped",  # not fetched, or not wanted, on purpose
]

MAX_BATCH = 10_000  # the most URLs, reports or rows in one call


@dataclass(slots=True)
class Job:
    """What a worker must know to work on a run."""

    run: int
    task: str
    version: int
    bundle: Bundle
    params: Params
    public: bool  # no start or added URL names a loopback, private or link-local address


@dataclass(slots=True)
class Worker:
    id: str  # new for every process
    machine: str  # a hub on the same machine sees at once that `pid` has died
    pid: int

    @classmethod
    def here(cls) -> "Worker":
        name = f"{socket.gethostname()}-{os.getpid()}-{os.urandom(3).hex()}"
        return cls(name, this_machine(), os.getpid())


@dataclass(slots=True)
class Ask:
    """A worker's request for leases, and its sign of life.

    A worker makes one call at a time, and asks at least once a second while it holds leases.
    """

    worker: Worker
    limit: int  # the most new leases wanted; may be 0
    run: int | None = None  # None: any run
    held: list[str] = field(default_factory=list)  # every unreported token; others are handed back
    started: list[str] = field(default_factory=list)  # held tokens with a delay, done with asking
    wait: float = 0  # seconds that the hub may wait for work before it answers with none
    leaving: bool = False
    claims: list[tuple[int, str]] | None = None  # runs and hosts offered in Redis; None: any


@dataclass(slots=True)
class Lease:
    token: str
    run: int
    version: int  # of the rules to apply
    link: Link
    host: str
    wait: float  # seconds from now to its earliest start
    delay: float  # the worker keeps this gap between its requests to the host
    slots: int  # and has at most this many at once; the newest lease for the host counts
    referer: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    watched: str | None = None  # the `watch` digest that makes the page quiet
    keep: bool = False  # send a snapshot; a page whose extraction fails is sent unasked
    trap: str | None = None  # the digest of the text that would make the page a trap


@dataclass(slots=True)
class Grant:
    leases: list[Lease] = field(default_factory=list)
    recalled: list[str] = field(default_factory=list)  # drop these unless their fetch has begun
    state: RunState | None = None  # of the run that was asked for
    retry_in: float = 0.5  # when to ask again, if nothing is reported before


@dataclass(slots=True)
class Snapshot:
    """A response as it was fetched."""

    body: bytes  # compressed with zlib
    content_type: str
    encoding: str | None = None


@dataclass(slots=True)
class Report:
    token: str
    outcome: Outcome
    reason: str | None = None  # failures are grouped by the part before the first ": "
    status: int | None = None  # HTTP; 429 and 503 slow the host down
    final_url: str | None = None  # if redirected
    items: list[tuple[str, dict[str, Any]]] = field(default_factory=list)  # key, JSON-ready data
    links: list[Link] = field(default_factory=list)
    digest: str | None = None  # of the page's text
    watched: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    rest: float = 0  # seconds for which every worker leaves the host alone (Retry-After)
    crawl_delay: float | None = None  # from robots.txt; 0 if it names none
    notes: dict[str, int] = field(default_factory=dict)
    snapshot: Snapshot | None = None


@dataclass(slots=True)
class Tally:
    """What the pages of one type gave in a run."""

    pages: int = 0  # extracted, with or without success
    items: int = 0
    links: int = 0
    filled: dict[str, int] = field(default_factory=dict)  # items with a value, by field


@dataclass(slots=True)
class Stats:
    types: dict[str, Tally] = field(default_factory=dict)
    failed: dict[str, int] = field(default_factory=dict)  # URLs by reason
    skipped: dict[str, int] = field(default_factory=dict)
    outside: dict[str, int] = field(default_factory=dict)  # links outside the scope, by reason
    notes: dict[str, int] = field(default_factory=dict)
    samples: dict[str, list[str]] = field(default_factory=dict)  # a few for each reason or note
    changes: dict[str, int] = field(default_factory=dict)  # added, changed, removed
    unchanged: int = 0  # pages that kept their items without being extracted


@dataclass(slots=True)
class Alarm:
    """Drift: something that a page type used to give has collapsed."""

    page: str
    kind: DriftKind
    measure: str  # the field, or the page type that the links lead to
    before: float  # the share of items that fill the field; else so many on a page
    now: float
    run: int  # that raised it

    def __str__(self) -> str:
        if self.kind == "field":
            fill = f"{self.now:.0%} of items, down from {self.before:.0%}"
            return f"{self.page}.{self.measure} is filled in {fill}"
        what = {"items": "items", "links": f"links to {self.measure}", "next": "next links"}
        now, before = (f"{round(rate, 2):g}" for rate in (self.now, self.before))
        return f"{self.page} gives {now} {what[self.kind]} a page, down from {before}"


@dataclass(slots=True)
class Run:
    id: int
    task: str
    params: Params
    state: RunState
    reason: str | None  # why it failed
    partial: bool
    started: float
    ended: float | None
    urls: dict[UrlState, int]
    items: int  # that its dataset holds now
    stats: Stats
    alarms: list[Alarm] = field(default_factory=list)  # raised by then, and still standing


@dataclass(slots=True)
class OutputStatus:
    name: str
    delivered: int  # changes, or notices
    waiting: int  # changes that it has yet to get
    sent: float | None  # when it last took a batch
    error: str | None  # why its last try failed


@dataclass(slots=True)
class Status:
    task: str
    version: int
    params: Params
    items: int
    urls: dict[UrlState, int]  # of the latest run, with URLs added since as pending
    run: Run | None
    error: str | None  # what is wrong with the rule file; the last good version stays in use
    next_run: float | None = None  # by its schedule; in the past while no hub is serving
    outputs: list[OutputStatus] = field(default_factory=list)


@dataclass(slots=True)
class Version:
    number: int
    origin: Origin
    created: float
    current: bool


@dataclass(slots=True)
class Url:
    id: int
    url: str
    page: str
    state: UrlState
    reason: str | None
    attempts: int
    expiries: int
    depth: int
    added: bool
    parent: str | None  # the URL that linked to it
    run: int | None  # that saw it last
    fetched: float | None


@dataclass(slots=True)
class Story:
    """Why a URL was fetched, or was not."""

    rows: list[Url]  # one for each page type or request under which the library knows it
    path: list[str]  # the links that led to the first of them, from a start URL down
    refusal: str | None  # why the scope keeps it out


@dataclass(slots=True)
class Added:
    new: int = 0
    known: int = 0
    rejected: list[tuple[str, str]] = field(default_factory=list)  # URL, reason


@dataclass(slots=True)
class StoredItem:
    id: int
    page: str
    key: str
    version: int
    data: dict[str, Any]


@dataclass(slots=True)
class Change:
    seq: int  # in commit order, within its dataset
    run: int
    change: Literal["added", "changed", "removed"]
    page: str
    key: str
    item: dict[str, Any]  # for a removal, its last values
    before: dict[str, Any] | None


@dataclass(slots=True)
class StoredPage:
    id: int
    link: Link
    url: str  # after redirects
    failed: bool
    fetched: float
    snapshot: Snapshot
    current: bool  # the site has served or confirmed it since the last full run began
    items: list[dict[str, Any]]  # as the hub has them; during an alarm, as it had them before
    earlier: list[dict[str, Any]]  # the same items before the site last changed them
    links: list[Link]  # that it had before this fetch, or before the alarm


@dataclass(slots=True)
class Reread:
    """A stored page, extracted again."""

    id: int
    fetched: float  # of the stored page
    version: int
    failure: str | None = None
    items: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    notes: dict[str, int] = field(default_factory=dict)
    lasting: bool = True  # it stands for a fetch: the page need not be fetched for the new rule


@dataclass(slots=True)
class Reextracted:
    run: Run
    not_stored: int  # pages; known after the last call


@dataclass(slots=True)
class Accepted:
    alarms: list[Alarm]
    changes: dict[str, int] = field(default_factory=dict)  # those that had been held back


@dataclass(slots=True)
class WorkerStatus:
    id: str
    machine: str
    pid: int
    started: float
    seen: float
    leases: int
    pages: int


class Hub(Protocol):
    """All that a worker needs."""

    inline: bool  # calls are quick and local: make them on the event loop, with no `Ask.wait`

    def start(self, task: str, params: Params | None = None) -> int:
        """Join the dataset's unfinished run, or create one with its start URLs. Gives its id."""

    def job(self, run: int, version: int | None = None) -> Job:
        """The rules of a run: the newest version, or the one that a lease names."""

    def lease(self, ask: Ask) -> Grant: ...

    def report(self, worker: str, reports: list[Report]) -> list[bool]:
        """Store each page whole. False marks a stale or repeated report, which changes nothing."""

    def refusal(self, run: int, url: str) -> str | None:
        """Why the run's scope keeps out a URL, such as a redirect's target."""

    def run(self, run: int) -> Run: ...

    def items(
        self,
        task: str,
        params: Params | None = None,
        after: int = 0,
        limit: int = 1000,
        run: int | None = None,
    ) -> list[StoredItem]:
        """The items with ids above `after`: current ones, or as they stood after `run`."""

    def close(self) -> None: ...


class ManagedHub(Hub, Protocol):
    """What commands and the API need besides."""

    def publish(self, bundle: Bundle, origin: Origin = "file") -> int:
        """Make a rule the current version, and give its number.

        A file that equals its last import changes nothing, so a restart undoes no rollback.
        """

    def bundle(self, task: str, version: int | None = None) -> Bundle: ...

    def history(self, task: str) -> list[Version]: ...

    def rollback(self, task: str, version: int | None = None) -> int:
        """Publish an earlier version again, by default the one before the current."""

    def tasks(self) -> list[Status]: ...

    def status(self, task: str, params: Params | None = None) -> Status: ...

    def runs(self, task: str, limit: int = 50) -> list[Run]:
        """The newest first, from every dataset."""

    def control(self, task: str, action: Action, params: Params | None = None) -> Run: ...

    def add(
        self,
        task: str,
        links: list[Link],
        params: Params | None = None,
        start: bool | None = None,
    ) -> Added:
        """Add URLs that seed every run. They join an unfinished run, or `start` a partial one.

        By default they start one if `crawlerhub serve` is running.
        """

    def remove(self, task: str, urls: list[str], params: Params | None = None) -> int:
        """Keep URLs out of this and later runs, until they are added again."""

    def retry(self, task: str, urls: list[str] | None = None, params: Params | None = None) -> int:
        """Make the given URLs, or all failed ones, pending again in the latest run."""

    def urls(
        self,
        task: str,
        params: Params | None = None,
        state: UrlState | None = None,
        after: int = 0,
        limit: int = 1000,
    ) -> list[Url]: ...

    def why(self, task: str, url: str, params: Params | None = None) -> Story: ...

    def changes(
        self,
        task: str,
        params: Params | None = None,
        after: int = 0,
        limit: int = 1000,
        run: int | None = None,
    ) -> list[Change]:
        """Those of `run`, by default of the last run that had any, with `seq` above `after`."""

    def workers(self) -> list[WorkerStatus]: ...

    def stored(
        self, task: str, params: Params | None = None, after: int = 0, limit: int = 20
    ) -> list[StoredPage]:
        """Stored pages with ids above `after`. Large pages come fewer at a time."""

    def reextract(
        self,
        task: str,
        pages: list[Reread],
        params: Params | None = None,
        run: int | None = None,
        last: bool = True,
    ) -> Reextracted:
        """Update the items of stored pages. The first call makes the run that later ones name."""

    def accept(self, task: str, params: Params | None = None) -> Accepted:
        """End the alarms: what they have held back is applied, and becomes the baseline."""


def this_machine() -> str:
    """Names the space of process ids: containers may share a host name and see other processes."""
    space = Path("/proc/self/ns/pid")
    return socket.gethostname() + (f"/{space.stat().st_ino}" if space.exists() else "")


def all_items(
    hub: Hub, task: str, params: Params | None = None, run: int | None = None
) -> Iterator[dict[str, Any]]:
    """A dataset's items, a batch in memory at a time."""
    after = 0
    while batch := hub.items(task, params, after, run=run):
        yield from (item.data for item in batch)
        after = batch[-1].id


def all_stored(hub: ManagedHub, task: str, params: Params | None = None) -> Iterator[StoredPage]:
    """A dataset's stored pages, a batch in memory at a time."""
    after = 0
    while batch := hub.stored(task, params, after):
        yield from batch
        after = batch[-1].id
