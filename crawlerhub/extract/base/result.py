"""What an extractor is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from crawlerhub.rules import Link


@dataclass(slots=True)
class Page:
    url: str  # This is the URL after redirects.
    body: bytes
    content_type: str  # This is "" if the response has no such header.
    link: Link  # The request holds the page's type, carried values and paging state.
    encoding: str | None = None  # It is set when known for certain, as for a rendered page.
    fetched: float | None = None  # "2 days ago" counts from this time, or else from now.


@dataclass(slots=True)
class Item:
    key: str  # The key identifies the item within its page type.
    data: dict[str, Any]  # It holds the carried values, the fields, _url and _page.
    # Each is the path of keys in `data` that leads to a URL to download.
    downloads: tuple[tuple[str, ...], ...] = ()

    def with_files(self, replace: Callable[[str, str], str | None]) -> dict[str, Any]:
        """The data, with `replace(field, url)` for each URL to download.

        It is a copy, since items share their carried values.
        """

        def within(value: Any, name: str, keys: tuple[str, ...]) -> Any:
            if isinstance(value, list):
                return [within(one, name, keys) for one in value]
            if keys and isinstance(value, dict) and keys[0] in value:
                return value | {keys[0]: within(value[keys[0]], name, keys[1:])}
            if not keys and isinstance(value, str) and value.startswith(("http://", "https://")):
                return replace(name, value)
            return value

        data = self.data
        for keys in self.downloads:
            data = within(data, ".".join(keys), keys)
        return data


@dataclass(slots=True)
class Extraction:
    items: list[Item] = field(default_factory=list)
    # These are all http(s) links, in scope or not: the hub applies the scope.
    links: list[Link] = field(default_factory=list)
    digest: str = ""  # This hash of the page's text shows the hub that pages repeat.
    watched: str | None = None  # This is a hash of the `watch` value.
    more: Link | None = None  # With `merge`, this page continues these items.
    failure: str | None = None  # If the page has failed, this says why.
    retry: bool = False  # Another fetch may succeed, as after `fail_if`.
    # These count remarks such as "price: not a number" for the run's summary.
    notes: dict[str, int] = field(default_factory=dict)


class PageError(Exception):
    """Fails one page. Reasons are grouped by the part before the first ": "."""

    def __init__(self, reason: str, retry: bool = False) -> None:
        super().__init__(reason, retry)
        self.reason, self.retry = reason, retry

    def __str__(self) -> str:
        return self.reason
