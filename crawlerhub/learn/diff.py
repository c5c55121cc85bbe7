"""Shows what an edit of a rule would change on its stored pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from crawlerhub.extract import Extraction, Item, RuleExtractor
from crawlerhub.learn.search.targets import equal
from crawlerhub.learn.stored_pages import page_of
from crawlerhub.protocol.messages import StoredPage
from crawlerhub.rules import Link, Rule, is_empty

ITEMS, LINKS, FAILURES = "(items)", "(links)", "(failures)"
EXAMPLES = 3  # Each field shows this many examples.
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


@dataclass
class Diff:
    pages: int = 0
    fields: list[FieldDiff] = field(default_factory=list)  # Only the fields that differ are listed.


def diff(old: Rule, new: Rule, pages: Iterable[StoredPage]) -> Diff:
    extractors, result = (RuleExtractor(old), RuleExtractor(new)), Diff()
    fields: dict[tuple[str, str], FieldDiff] = {}
    for stored in pages:
        page, type_ = page_of(stored), stored.link.page
        result.pages += 1
        for name, before, after in _compare(*(one.extract(page) for one in extractors)):
            if not equal(before, after):
                entry = fields.setdefault((type_, name), FieldDiff(type_, name))
                _count(entry, Example(stored.url, before, after))
    result.fields = sorted(fields.values(), key=lambda one: (one.page, one.name.startswith("(")))
    return result


def _count(entry: FieldDiff, example: Example) -> None:
    kind = (
        "vanished"
        if is_empty(example.after)
        else "appeared"
        if is_empty(example.before)
        else "changed"
    )
    setattr(entry, kind, getattr(entry, kind) + 1)
    # The first example of each kind of difference is always shown.
    if getattr(entry, kind) == 1:
        entry.examples = [example, *entry.examples][:EXAMPLES]
    elif len(entry.examples) < EXAMPLES:
        entry.examples.append(example)


def _compare(old: Extraction, new: Extraction) -> Iterator[tuple[str, Any, Any]]:
    yield FAILURES, old.failure, new.failure
    for before, after in _pairs(old.items, new.items):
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
    left: dict[str, list[Item]] = {}
    for item in new:
        left.setdefault(item.key, []).append(item)
    unpaired = []
    for item in old:
        if left.get(item.key):
            yield item, left[item.key].pop(0)
        else:
            unpaired.append(item)
    others = [item for items in left.values() for item in items]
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
