"""What a worker and the hub tell each other about runs, leases and pages."""

import os
import socket
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crawlerhub.protocol.messages.terms import (
    Outcome,
    Params,
    RunState,
)
from crawlerhub.rules import Bundle, Link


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
    # This names the dataset under any name of its task. It is never given to another.
    dataset: int | None = None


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

    A worker makes one such call at a time, and asks at least once a second while it holds leases.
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
    # The worker works on this many leases at once. A run that has less than an equal share of them
    # gets the rest even beyond `limit`, since another may have filled the worker.
    capacity: int = 0
    loads: list[tuple[int, int]] = field(default_factory=list)  # Each run's part of `capacity`.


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
    # If the page has this checksum again, the worker may report it as `same`.
    checksum: str | None = None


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
    # This is a hash of all that the page's items, links and notes depend on, if there is one.
    checksum: str | None = None
    # The page is "done" and has its lease's checksum. It was not extracted, so the hub takes its
    # items, links and notes to be those of the last time.
    same: bool = False


def this_machine() -> str:
    """A name for this space of process ids. Containers may share a host name but not their ids."""
    space = Path("/proc/self/ns/pid")
    return socket.gethostname() + (f"/{space.stat().st_ino}" if space.exists() else "")
