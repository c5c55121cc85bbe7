"""What a dataset holds: URLs, items, changes and stored pages."""

from dataclasses import dataclass, field
from typing import Any

from crawlerhub.protocol.messages.tasks import Run
from crawlerhub.protocol.messages.terms import ChangeKind, UrlState
from crawlerhub.protocol.messages.work import Snapshot
from crawlerhub.rules import Link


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
