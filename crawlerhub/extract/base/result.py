"""What an extractor is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from crawlerhub.extract.base.guesses import Settled
from crawlerhub.rules import Clock, Link
from crawlerhub.rules.urls.fingerprint import digest


@dataclass(slots=True)
class Page:
    url: str  # This is the URL after redirects.
    body: bytes
    content_type: str  # This is "" if the response has no such header.
    link: Link  # The request holds the page's type, carried values and paging state.
    encoding: str | None = None  # It is set when known for certain, as for a rendered page.
    fetched: float | None = None  # "2 days ago" counts from this time, or else from now.
    headers: dict[str, str] | None = None  # They are there, in lower case, if the rule reads any.
    clock: Clock | None = None  # This is the clock of its run, if the rule uses it.
    # These are the further pages that it needs, by `answer_key`. A text says why there is none.
    answers: dict[str, "Page | str"] | None = None
    can_fetch: bool = False  # An answer that is missing can still be had, as it is not a replay.

    def with_body_of(self, answer: "Page", link: Link) -> "Page":
        """One of its answers as a page to read, which shares its clock and its other answers."""
        shared: dict[str, Any] = {"answers": self.answers, "can_fetch": self.can_fetch}
        return replace(answer, link=link, fetched=self.fetched, clock=self.clock, **shared)


def answer_key(link: Link) -> str:
    extra = link.extra or {}
    sent = [extra.get(part) for part in ("method", "form", "body")]
    return digest([link.url.partition("#")[0], link.page, *sent])


def view_key(number: int) -> str:
    """The key among a page's answers of a view that `next.click` has led to."""
    return f"view {number}"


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
    examples: dict[str, str] = field(default_factory=dict)  # Some notes have the text at fault.
    settled: Settled | None = None  # The page was read a second time, in these ways.
    # These count how often a `where` or `while` was false, for "items", "next" and "links TYPE".
    filtered: dict[str, int] = field(default_factory=dict)
    wanted: dict[str, Link] | None = None  # There is no result before these have been answered.
    incomplete: bool = False  # The rule reads answers or headers that the page was stored without.
    saw_time: bool = False  # At another time, a date such as "2 days ago" may be read otherwise.


class PageError(Exception):
    """Fails one page. Reasons are grouped by the part before the first ": "."""

    def __init__(self, reason: str, retry: bool = False) -> None:
        super().__init__(reason, retry)
        self.reason, self.retry = reason, retry

    def __str__(self) -> str:
        return self.reason
