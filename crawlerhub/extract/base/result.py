"""What an extractor is given, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any

from crawlerhub.rules import Link


@dataclass(slots=True)
class Page:
    url: str  # after redirects
    body: bytes
    content_type: str  # the header, or ""
    link: Link  # how the page was asked for: its type, carried values and paging state
    encoding: str | None = None  # when known for certain, as for a rendered page
    fetched: float | None = None  # the time that "2 days ago" counts from; by default, now


@dataclass(slots=True)
class Item:
    key: str  # its identity within its page type
    data: dict[str, Any]  # carried values, fields, _url, _page
    downloads: tuple[tuple[str, ...], ...] = ()  # the keys that lead to each URL to download


@dataclass(slots=True)
class Extraction:
    items: list[Item] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)  # http(s) only; scope is the hub's affair
    digest: str = ""  # of the page's text
    watched: str | None = None  # digest of the `watch` value
    more: Link | None = None  # with `merge`: the page that continues these items
    failure: str | None = None  # why the page has failed
    retry: bool = False  # whether another fetch may mend the failure, as for `fail_if`
    notes: dict[str, int] = field(default_factory=dict)  # counts such as "price: not a number"


class PageError(Exception):
    """Fails one page. Reasons are grouped by the part before the first ": "."""

    def __init__(self, reason: str, retry: bool = False) -> None:
        super().__init__(reason, retry)
        self.reason, self.retry = reason, retry

    def __str__(self) -> str:
        return self.reason
