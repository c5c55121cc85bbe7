"""The messages that workers and commands exchange with a hub."""

import os
import socket
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from crawlerhub.rules import Bundle, Link

TRAP_LINKS = 3
TRAP = f"trap: the last of {TRAP_LINKS} links in a row whose pages have the same text"

Params = dict[str, str]
UrlState = Literal["pending", "leased", "done", "failed", "skipped"]
RunState = Literal["running", "paused", "stopped", "finished", "failed"]
Action = Literal["pause", "resume", "stop"]
Origin = Literal["file", "push", "editor", "rollback"]
ChangeKind = Literal["added", "changed", "removed"]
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
class WorkerId:
    id: str  # new for every process
    machine: str  # a hub on the same machine sees at once that `pid` has died
    pid: int

    @classmethod
    def here(cls) -> "WorkerId":
        name = f"{socket.gethostname()}-{os.getpid()}-{os.urandom(3).hex()}"
        return cls(name, this_machine(), os.getpid())


@dataclass(slots=True)
class Ask:
    """A worker's request for leases, and its sign of life.

    A worker makes one call at a time, and asks at least once a second while it holds leases.
    """

    worker: WorkerId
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
class UrlHistory:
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
    change: ChangeKind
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
class ReextractedPage:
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


def this_machine() -> str:
    """Names the space of process ids: containers may share a host name and see other processes."""
    space = Path("/proc/self/ns/pid")
    return socket.gethostname() + (f"/{space.stat().st_ino}" if space.exists() else "")
