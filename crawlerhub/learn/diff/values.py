"""Counts the values that an edit would change on stored pages, and lists them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from crawlerhub.extract import Extraction, Item
from crawlerhub.learn.search.targets import equal
from crawlerhub.protocol.messages import StoredPage
from crawlerhub.rules import Link, Rule, is_empty
from crawlerhub.rules.schema.models import Follow, Value
from crawlerhub.rules.schema.types import as_list

ITEMS, LINKS, FAILURES = "(items)", "(links)", "(failures)"
KINDS = ("vanished", "changed", "appeared")
EXAMPLES = 3  # Each field has this many examples.
MOST_LISTED = 200  # Each field lists at most this many values of each kind.
# Rows are paired by likeness only if that takes at most so many comparisons.
_MOST_COMPARED = 250_000

Data = dict[str, Any]


class Example(NamedTuple):
    url: str
    before: Any
    after: Any


@dataclass
class FieldDiff:
    page: str
    name: str
    changed: int = 0
    appeared: int = 0
    vanished: int = 0
    examples: list[Example] = field(default_factory=list)
    listed: dict[str, list[Example]] = field(default_factory=lambda: {kind: [] for kind in KINDS})

    def add(self, kind: str, example: Example) -> None:
        setattr(self, kind, getattr(self, kind) + 1)
        if len(self.listed[kind]) < MOST_LISTED:
            self.listed[kind].append(example)
        # The first example of each kind of difference is always shown.
        if getattr(self, kind) == 1:
            self.examples = [example, *self.examples][:EXAMPLES]
        elif len(self.examples) < EXAMPLES:
            self.examples.append(example)


class Values:
    def __init__(self, old: Rule, new: Rule) -> None:
        self._old_defaults, self._new_defaults = _defaults(old), _defaults(new)
        self._fields: dict[tuple[str, str], FieldDiff] = {}

    @property
    def fields(self) -> list[FieldDiff]:
        return sorted(self._fields.values(), key=lambda one: (one.page, one.name.startswith("(")))

    def add_page(
        self, stored: StoredPage, old: Extraction, new: Extraction
    ) -> list[tuple[Item, Item]]:
        """Count what differs. Gives the items that both rules find, each as it was and would be."""
        pairs = list(_pairs(old.items, new.items))
        for name, before, after in _compare(old, new, pairs):
            if not equal(before, after):
                place = stored.link.page, name
                entry = self._fields.setdefault(place, FieldDiff(*place))
                entry.add(self._kind(place, before, after), Example(stored.url, before, after))
        return [(before, after) for before, after in pairs if before and after]

    def _kind(self, place: tuple[str, str], before: Any, after: Any) -> str:
        """A default stands for a value that the page did not give."""
        had = not is_empty(before) and before not in self._old_defaults.get(place, ())
        has = not is_empty(after) and after not in self._new_defaults.get(place, ())
        if had == has:
            had, has = not is_empty(before), not is_empty(after)
        return "changed" if had and has else "vanished" if had else "appeared"


def _defaults(rule: Rule) -> dict[tuple[str, str], list[Any]]:
    """The defaults of each page type's fields and of the carried values, by type and name."""
    links = (link for page in rule.pages.values() for link in page.follow)
    carried = {n: v for link in links if isinstance(link, Follow) for n, v in link.carry.items()}
    return {
        (page, name): [one.default for one in as_list(value) if isinstance(one, Value)]
        for page, spec in rule.pages.items()
        for name, value in (carried | spec.fields).items()
    }


def _compare(
    old: Extraction, new: Extraction, pairs: list[tuple[Item | None, Item | None]]
) -> Iterator[tuple[str, Any, Any]]:
    yield FAILURES, old.failure, new.failure
    for before, after in pairs:
        if not before or not after:
            yield ITEMS, _own(before), _own(after)
        yield from _values(_own(before) or {}, _own(after) or {})
    before_links, after_links = _by_request(old.links), _by_request(new.links)
    for request in before_links | after_links:
        one, other = before_links.get(request), after_links.get(request)
        if one and other:
            yield from _values(one.carry or {}, other.carry or {})
        else:
            yield LINKS, one and one.url, other and other.url


def _values(before: Data, after: Data) -> Iterator[tuple[str, Any, Any]]:
    return ((name, before.get(name), after.get(name)) for name in after | before)


def _own(item: Item | None) -> Data | None:
    if item is None:
        return None
    return {name: value for name, value in item.data.items() if name not in ("_url", "_page")}


def _by_request(links: list[Link]) -> dict[str, Link]:
    """The links by their request. Paging state is left out, as it changes with the items."""
    return {
        repr([link.url, link.page, {**(link.extra or {}), "paging": None}]): link for link in links
    }


def _pairs(old: list[Item], new: list[Item]) -> Iterator[tuple[Item | None, Item | None]]:
    """Pair each old item with its new one, or with None.

    Items pair by key. An edit may change keys too, so the rest pair by position or by likeness.
    """
    if [item.data for item in old] == [item.data for item in new]:
        yield from zip(old, new, strict=True)  # Only the keys differ, and they may have swapped.
        return
    left: dict[str, list[Item]] = {}
    for item in new:
        left.setdefault(item.key, []).append(item)
    unpaired = []
    for item in old:
        if left.get(item.key):
            yield item, left[item.key].pop(0)
        else:
            unpaired.append(item)
    spare = {id(item) for items in left.values() for item in items}
    others = [item for item in new if id(item) in spare]
    if len(unpaired) == len(others):
        yield from zip(unpaired, others, strict=True)
        return
    affordable = len(unpaired) * len(others) <= _MOST_COMPARED
    for item in unpaired:
        likeness = [_likeness(item, other) for other in others] if affordable else []
        alike = max(likeness, default=0) >= 1 / 2
        yield item, others.pop(likeness.index(max(likeness))) if alike else None
    yield from ((None, item) for item in others)


def _likeness(one: Item, other: Item) -> float:
    filled = {name: value for name, value in (_own(one) or {}).items() if not is_empty(value)}
    return sum(other.data.get(name) == value for name, value in filled.items()) / (len(filled) or 1)
