"""Finds what the clock does to each page type, so that a moving window does not look like drift."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from crawlerhub.rules import Rule
from crawlerhub.rules.schema.models import Follow, Next, PageType, Value
from crawlerhub.rules.schema.types import as_list
from crawlerhub.rules.yaml.reader import KeyPath

_REQUEST_KEYS = ("url", "form", "body")


class Window(NamedTuple):
    """How a page type depends on the clock. Its sets hold the names of gauges."""

    dated: bool = False  # Its requests hold dates, so a page may rightly be empty.
    below: bool = False  # The clock chooses which of its pages a run reads.
    filtered: frozenset[str] = frozenset()  # A `where` or `while` that moves lessens these.
    unknown: frozenset[str] = frozenset()  # These move in a way that no count can allow for.

    @property
    def narrows(self) -> bool:
        """Whether the clock chooses which items and links a run gets from this type."""
        rows = any(not gauge.startswith("field ") for gauge in self.unknown)
        return self.dated or self.below or bool(self.filtered) or rows

    def affects(self, gauge: str) -> bool:
        return self.dated or gauge in self.filtered or gauge in self.unknown


_FIXED = Window()


def window(rule: Rule, page: str) -> Window:
    return _windows(rule).get(page, _FIXED) if rule.uses_clock else _FIXED


def targets(page: str, spec: PageType) -> list[str]:
    """The page type that each of a type's links leads to."""
    return [(link.to if isinstance(link, Follow) else None) or page for link in spec.follow]


@lru_cache(maxsize=64)
def _windows(rule: Rule) -> dict[str, Window]:
    finder = _Finder(rule)
    dated = set(finder.dated_types())
    found = {page: finder.own_window(page, page in dated) for page in rule.pages}
    waiting = [page for page, one in found.items() if one.narrows]
    for page in waiting:
        for to in targets(page, rule.pages[page]):
            if not found[to].below:
                found[to] = found[to]._replace(below=True)
                waiting.append(to)
    return found


class _Finder:
    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        # A carried value that was made from the clock moves as well.
        self._carried = {
            name
            for index, entry in enumerate(rule.spec.start)
            for name in entry.carry
            if rule.moves("start", index, "carry", name) or rule.moves("start", index, "for")
        } | {
            name
            for page, spec in rule.pages.items()
            for index, link in enumerate(spec.follow)
            for name in (link.carry if isinstance(link, Follow) else ())
            if rule.moves("pages", page, "follow", index, "carry", name)
        }

    def dated_types(self) -> Iterator[str]:
        rule = self._rule
        untyped = [rule.page_for(""), *(name for name, page in rule.pages.items() if page.match)]
        if self._moves("fetch") or (rule.spec.hooks.start and self._moves("params")):
            yield from rule.pages
        for index, entry in enumerate(rule.spec.start):
            path: KeyPath = ("start", index)
            is_bare_url = not isinstance(rule.source.nearest(path).value, dict)
            moves = is_bare_url and self._moves(*path)
            if moves or self._any_moves(path, *_REQUEST_KEYS, "sitemap", "for"):
                yield from [entry.to] if entry.to else untyped
        for page, spec in rule.pages.items():
            if self._moves("pages", page, "fetch"):
                yield page
            for path, _, to, _ in _links(page, spec):
                if self._any_moves(path, *_REQUEST_KEYS):
                    yield to

    def own_window(self, page: str, dated: bool) -> Window:
        spec, here = self._rule.pages[page], ("pages", page)
        # A condition may see the clock through any field, so all count if the type sees it at all.
        conditions = self._moves(*here)
        filtered, unknown = set(), set()
        if conditions and spec.where is not None:
            filtered.add("items")
        rows_move = self._any_moves(here, "each", "options")
        for name, field in spec.fields.items():
            if self._moves(*here, "fields", name):
                unknown.add(f"field {name}")
                if any(isinstance(one, Value) and one.required for one in as_list(field)):
                    unknown.add("items")
        if rows_move:
            unknown.add("items")
        for path, link, _, gauge in _links(page, spec):
            own = getattr(link, "where", None) or getattr(link, "while_", None)
            # A link that is made of a row's fields is left out with its row.
            by_row = not self._rule.variables(*path).isdisjoint(self._rule.field_names(page))
            if conditions and (own or (by_row and spec.where is not None)):
                filtered.add(gauge)
            reading = set(Follow.keys_in_file()) - {*_REQUEST_KEYS, "where", "carry"}
            moves = self._moves(*path) if isinstance(link, str) else self._any_moves(path, *reading)
            if moves or (by_row and rows_move):
                unknown.add(gauge)
        return Window(dated, False, frozenset(filtered), frozenset(unknown))

    def _moves(self, *path: str | int) -> bool:
        return self._rule.moves(*path) or not self._carried.isdisjoint(self._rule.variables(*path))

    def _any_moves(self, path: KeyPath, *keys: str) -> bool:
        return any(self._moves(*path, key) for key in keys)


def _links(page: str, spec: PageType) -> Iterator[tuple[KeyPath, str | Follow | Next, str, str]]:
    """Each `follow` and `next`, with its path, the type that it leads to, and its gauge."""
    for index, (link, to) in enumerate(zip(spec.follow, targets(page, spec), strict=True)):
        yield ("pages", page, "follow", index), link, to, f"links {to}"
    for index, pager in enumerate(as_list(spec.next) if spec.next else ()):
        yield ("pages", page, "next", index), pager, page, "next"
