"""The messages that workers and commands exchange with a hub."""

import os
import socket
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from crawlerhub.protocol.drift import Alarm
from crawlerhub.rules import Bundle, Link

TRAP_LINKS = 3
TRAP = f"trap: the last of {TRAP_LINKS} links in a row whose pages have the same text"

Params = dict[str, str]
UrlState = Literal["pending", "leased", "done", "failed", "skipped"]
RunState = Literal["running", "paused", "stopped", "finished", "failed"]
Action = Literal["pause", "resume", "stop"]
Origin = Literal["file", "push", "editor", "rollback"]
ChangeKind = Literal["added", "changed", "removed"]
Outcome = Literal[
    "done",  # The page was extracted, and the report holds all of its items and links.
    # The site answered 304. The page keeps its items, and its stored links are followed.
    "unchanged",
    "quiet",  # The page's `watch` value is unchanged, so nothing below it is fetched.
    "redirected",  # It leads to `final_url`, which this worker has already extracted in this run.
    "retry",  # This attempt failed, and another may work.
    # A proxy, robots.txt or a refusal was at fault. The URL is tried later, and uses no attempt.
    "deferred",
    "failed",  # It failed for good. Status 404 or 410 is evidence that its items are gone.
    "skipped",  # The page was left out on purpose.
]

MAX_BATCH = 10_000  # One call takes or gives at most this many URLs, reports or rows.


@dataclass(slots=True)
class Job:
    """What a worker must know to work on a run."""

    run: int
    task: str
    version: int
    bundle: Bundle
    params: Params
    public: bool  # No start URL or added URL names a loopback, private or link-local address.
    # The run's clock: when it started, and when the dataset's last complete run before it did.
    started: float | None = None
    last_run: float | None = None


@dataclass(slots=True)
class WorkerId:
    id: str  # Every process has a new one.
    machine: str  # A hub on the same machine can see at once that `pid` has died.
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
    limit: int  # The worker wants at most this many new leases. It may be 0.
    run: int | None = None  # None asks for work from any run.
    # These are the tokens of all unreported leases. The hub takes back any that is not listed.
    held: list[str] = field(default_factory=list)
    # These held leases have a delay and have sent their request, so that the host's next turn may
    # begin.
    started: list[str] = field(default_factory=list)
    wait: float = 0  # The hub may wait this many seconds for work before it answers with none.
    leaving: bool = False
    # These are the runs and hosts that were offered in Redis. None allows any.
    claims: list[tuple[int, str]] | None = None


@dataclass(slots=True)
class Validators:
    """What the page at a URL last gave for a conditional request."""

    url: str
    etag: str | None
    last_modified: str | None


@dataclass(slots=True)
class Lease:
    token: str
    run: int
    version: int  # This version of the rules applies.
    link: Link
    host: str
    wait: float  # The request starts no sooner than this many seconds from now.
    delay: float  # The worker keeps this gap between its requests to the host.
    # It has at most this many requests to the host at once. The newest lease for the host counts.
    slots: int
    referer: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    # If the page's `watch` value has this digest, its outcome is "quiet".
    watched: str | None = None
    # The hub wants a snapshot. A page whose extraction fails is sent without being asked for.
    keep: bool = False
    trap: str | None = None  # If the page's text has this digest, the page is a trap.
    # How many attempts at this URL have failed in this run.
    attempts: int = 0
    # The host has served this page in this run. Asking again tells a refusal from a forbidden page.
    answered: Link | None = None
    probe: bool = False  # The host has refused us, and this page finds out whether it still does.
    # The link has led to this page before. They replace `etag` and `last_modified`.
    redirected: Validators | None = None


@dataclass(slots=True)
class Grant:
    leases: list[Lease] = field(default_factory=list)
    # The worker drops the leases with these tokens, unless their fetch has begun.
    recalled: list[str] = field(default_factory=list)
    state: RunState | None = None  # This is the state of the run that was asked for.
    # The worker asks again after this many seconds, unless it reports before.
    retry_in: float = 0.5
    # These hosts have refused us. For so many seconds they get no request, even for a page that
    # has begun.
    resting: dict[str, float] = field(default_factory=dict)


@dataclass(slots=True)
class Snapshot:
    """A response as it was fetched."""

    body: bytes  # It is compressed with zlib.
    content_type: str
    encoding: str | None = None
    # What else its extraction saw: the headers, the run's clock and the answers to its requests.
    # The hub keeps these bytes without reading them.
    context: bytes | None = None


@dataclass(slots=True)
class Report:
    token: str
    outcome: Outcome
    reason: str | None = None  # Failures are grouped by the part before the first ": ".
    status: int | None = None  # This is the HTTP status. 429 and 503 slow the host down.
    final_url: str | None = None  # It is set only after a redirect.
    # Each item is its key and its data, ready for JSON.
    items: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    digest: str | None = None  # This is the digest of the page's text.
    watched: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    # Every worker leaves the host alone for this many seconds, as Retry-After asks.
    rest: float = 0
    crawl_delay: float | None = None  # This comes from robots.txt, and is 0 if that names none.
    notes: dict[str, int] = field(default_factory=dict)
    snapshot: Snapshot | None = None
    # With the outcome "deferred": this host refuses us for now, so it rests, as does the page's.
    refused_by: str | None = None
    # How often a `where` or `while` was false, for "items", "next" and "links TYPE". This tells a
    # window with nothing in it from a broken selector. None means that it was not counted.
    filtered: dict[str, int] | None = None
    examples: dict[str, str] | None = None  # By note, this is a text that gave rise to it.


@dataclass(slots=True)
class Tally:
    """What the pages of one type gave in a run."""

    pages: int = 0  # This counts the pages that were extracted, with or without success.
    items: int = 0
    links: int = 0
    # This counts the items that have a value, by field.
    filled: dict[str, int] = field(default_factory=dict)


@dataclass(slots=True)
class Stats:
    types: dict[str, Tally] = field(default_factory=dict)
    # This counts URLs by reason, as does `skipped`.
    failed: dict[str, int] = field(default_factory=dict)
    skipped: dict[str, int] = field(default_factory=dict)
    # This counts the links outside the scope, by reason.
    outside: dict[str, int] = field(default_factory=dict)
    notes: dict[str, int] = field(default_factory=dict)
    # These are a few examples for each reason or note.
    samples: dict[str, list[str]] = field(default_factory=dict)
    # This counts the added, changed and removed items.
    changes: dict[str, int] = field(default_factory=dict)
    unchanged: int = 0  # So many pages kept their items without being extracted.
    # By note, this is a text that gave rise to it, on the page of the note's first sample.
    examples: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Run:
    id: int
    task: str
    params: Params
    state: RunState
    reason: str | None  # This says why the run failed.
    partial: bool
    started: float
    ended: float | None
    urls: dict[UrlState, int]
    items: int  # Its dataset holds this many items now.
    stats: Stats
    # These were raised by this run or an earlier one, and still stand.
    alarms: list[Alarm] = field(default_factory=list)
    # For so many seconds it had ended, before `retry` took it up again.
    gap: float = 0


@dataclass(slots=True)
class OutputStatus:
    name: str
    delivered: int  # So many changes, or notices, have been delivered.
    waiting: int  # So many changes have yet to be delivered.
    sent: float | None  # The target last took a batch at this time.
    error: str | None  # This says why the last try failed.


@dataclass(slots=True)
class Status:
    task: str
    version: int
    params: Params
    items: int
    # These are the URLs of the latest full run and the partial ones since. Those that wait for a
    # run count as pending.
    urls: dict[UrlState, int]
    run: Run | None
    # This is what is wrong with the rule file. The last good version stays in use.
    error: str | None
    # The schedule is next due at this time, which lies in the past while no hub is serving.
    next_run: float | None = None
    outputs: list[OutputStatus] = field(default_factory=list)
    # These sentences say what is wrong with any of the task's datasets. Empty means all is well.
    attention: list[str] = field(default_factory=list)
    waiting: str | None = None  # This says why the unfinished run fetches nothing just now.
    schedule_paused: bool = False
    datasets: int = 0  # The task has this many datasets, of which `params` names one.
    description: str | None = None
    tags: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Version:
    number: int
    origin: Origin
    created: float
    current: bool
    # It came from the rule file, and replaced a rollback that the file never had.
    undid_rollback: bool = False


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
    parent: str | None  # This is the URL that linked to it.
    run: int | None  # This run saw it last.
    fetched: float | None


@dataclass(slots=True)
class UrlHistory:
    """Why a URL was fetched, or was not."""

    # There is one for each page type or request under which the library knows the URL.
    rows: list[Url]
    path: list[str]  # These URLs led to the first row, from a start URL down.
    refusal: str | None  # This says why the scope keeps the URL out.


@dataclass(slots=True)
class Added:
    new: int = 0
    known: int = 0
    rejected: list[tuple[str, str]] = field(default_factory=list)  # Each is a URL and the reason.


@dataclass(slots=True)
class StoredItem:
    id: int
    page: str
    key: str
    version: int
    data: dict[str, Any]


@dataclass(slots=True)
class Change:
    seq: int  # This numbers the changes of a dataset in commit order.
    run: int
    change: ChangeKind
    page: str
    key: str
    item: dict[str, Any]  # For a removal, these are the item's last values.
    before: dict[str, Any] | None


@dataclass(slots=True)
class StoredPage:
    id: int
    link: Link
    url: str  # This is the URL after redirects.
    failed: bool
    fetched: float
    snapshot: Snapshot
    current: bool  # The site has served or confirmed this copy since the last full run began.
    # These are its items in the hub. During an alarm, they are those from before the alarm.
    items: list[dict[str, Any]]
    earlier: list[dict[str, Any]]  # These are the same items before the site last changed them.
    links: list[Link]  # The page had these links before this fetch, or before the alarm.


@dataclass(slots=True)
class ReextractedPage:
    """A stored page, extracted again."""

    id: int
    fetched: float  # This is when the stored page was fetched.
    version: int
    failure: str | None = None
    items: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    notes: dict[str, int] = field(default_factory=dict)
    # The result is as good as a fetch, so the page need not be fetched again for the new rule.
    lasting: bool = True
    examples: dict[str, str] | None = None  # These are as in a report.


@dataclass(slots=True)
class Reextracted:
    run: Run
    not_stored: int  # So many pages had no stored copy. It is known only after the last call.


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
    """A name for this space of process ids. Containers may share a host name but not their ids."""
    space = Path("/proc/self/ns/pid")
    return socket.gethostname() + (f"/{space.stat().st_ino}" if space.exists() else "")
