"""The types of the rows that queries give, so that mypy checks every column name.

A table's type lists all its columns, which the migrations explain. A query that selects others
declares its own type beside it. At run time a row is whatever the driver made: it has `row[name]`
and `**row`, but none of a dict's other methods.
"""

from typing import TypedDict

from crawlerhub.protocol.drift import DriftKind
from crawlerhub.protocol.messages import ChangeKind, RunState, UrlState


class DatasetRow(TypedDict):
    id: int
    task: str
    params: str
    used: float
    items: int
    seq: int
    waiting: int
    private: int
    complete: int
    routed: int
    swept: float
    last_run: float | None
    paused: int


class VersionedDataset(DatasetRow):
    """A dataset, with the number of its task's current rule version."""

    version: int


class RunRow(TypedDict):
    id: int
    dataset: int
    state: RunState
    reason: str | None
    partial: int
    idle: int
    started: float
    ended: float | None
    served: float
    holder: str | None
    delay: float
    concurrency: int
    book: str
    last_run: float | None
    work: str | None
    leasing: int


class TickRow(TypedDict):
    run: int
    at: int
    pages: int
    items: int
    errors: int


class LinkColumns(TypedDict):
    """The columns of `urls` from which a `Link` is made."""

    id: int
    url: str
    page: str
    carry: str | None
    extra: str | None
    priority: int


class UrlColumns(LinkColumns):
    """The columns of `urls` that the queue works with. The large `links` is not among them."""

    key: str
    host: str
    depth: int
    parent: int | None
    run: int | None
    added: int
    removed: int
    state: UrlState
    reason: str | None
    attempts: int
    expiries: int
    again: float | None
    fetched: float | None
    signature: str | None
    etag: str | None
    last_modified: str | None
    final_url: str | None
    watched: str | None
    checksum: str | None


class UrlRow(UrlColumns):
    dataset: int
    gone: int
    kept: int
    digest: str | None
    echoes: int
    hops: int
    links: bytes | None
    remarks: str | None


class LibraryUrl(UrlColumns):
    """A URL joined to its row of `queue`, if any, from which `attempts` and `expiries` come."""

    queued: int | None  # The run in whose queue it is.
    token: str | None


class QueuedUrl(LibraryUrl):
    """A URL that is in the queue."""

    version: int


class HostRow(TypedDict):
    name: str
    rest_until: float
    pace: str
    refusing: int


class WorkerRow(TypedDict):
    id: str
    machine: str
    pid: int
    started: float
    seen: float
    pages: int
    run: int | None


class ItemColumns(TypedDict):
    """What `items`, `newcomers` and `changes` all say of an item."""

    page: str
    key: str
    version: int
    data: str


class NewcomerRow(ItemColumns):
    id: int
    dataset: int
    run: int
    url: int


class ItemRow(ItemColumns):
    id: int
    dataset: int
    url: int
    run: int
    missing: int
    held: str | None


class ChangeRow(ItemColumns):
    dataset: int
    seq: int
    run: int
    change: ChangeKind
    item: int
    before: str | None


class BaselineRow(TypedDict):
    dataset: int
    page: str
    kind: DriftKind
    name: str
    signature: str
    usual: str
    low: str
    alarm: int | None


class OutputRow(TypedDict):
    dataset: int
    id: str
    label: str
    active: int
    copied: int
    copy_end: int
    seq: int
    run: int | None
    alarmed: float | None
    due: float
    token: str | None
    machine: str | None
    pid: int | None
    delivered: int
    sent: float | None
    failures: int
    error: str | None
    concerns: str
    told: str
    unchecked: int
    restored: int
    file: str | None
    folder: str | None


class ScheduleRow(TypedDict):
    task: str
    version: int
    schedule: str | None
    timezone: str | None
    due: float | None
    error: str | None
