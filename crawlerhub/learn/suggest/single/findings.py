"""Turns what was found on each page into one value for the rule, which holds on all of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

from crawlerhub.learn.search import pick
from crawlerhub.learn.search.candidates import in_order
from crawlerhub.learn.search.columns import for_column
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.search.dom import Element, text_of
from crawlerhub.learn.search.targets import equal
from crawlerhub.learn.suggest.single.subject import Subject
from crawlerhub.rules import is_empty
from crawlerhub.rules.yaml.writer import short

Spec = dict[str, Any]
_MOST_WAYS = 3  # So many of a page's ways to one value are tried.


@dataclass
class Finding:
    """A value on one page, and where it is."""

    value: Any
    steps: Spec = field(default_factory=dict)  # With no element, these select the value too.
    element: Element | None = None
    doubt: str | None = None


def declared(page: Subject, specs: Iterable[Spec]) -> Iterator[Finding]:
    """What whole values give on the page, where that is one text or number."""
    for spec in specs:
        value = page.read(spec)
        if isinstance(value, str | int | float) and not is_empty(value):
            yield Finding(value, spec)


def shown_in(page: Subject, element: Element, steps: Spec | None = None) -> Iterator[Finding]:
    """What the steps give for an element, if anything."""
    steps = steps or {}
    # With nothing selected, a regex would search the markup.
    by_text = "regex" in steps and "attr" not in steps
    value = page.read_text(text_of(element), steps) if by_text else page.read(steps, element)
    if not is_empty(value):
        yield Finding(value, steps, element)


def css_for(element: Element, name: str) -> list[str]:
    """CSS whose first match on the page is the element, the best first."""
    ways = pick.for_value(element, None, name)
    return [way for way in ways if isinstance(way, str) and way[0] not in "/("]


class Fields:
    """The fields of a page type, and the doubts about them."""

    def __init__(self, pages: list[Subject]) -> None:
        self.pages = pages
        self.specs: dict[str, Any] = {}
        self.values: dict[str, list[Any]] = {}  # Each field has a value for each page.
        self.doubts: list[str] = []

    def has(self, value: Any) -> bool:
        return any(value in values for values in self.values.values())

    def add(self, name: str, found: Sequence[Iterable[Finding]], is_exact: bool = True) -> bool:
        """Add a field from each page's findings, the best first. Say whether there were any.

        If no value gives the best ones, and the field need not be exact, any findings will do.
        """
        every = [list(some) for some in found]
        # Those later findings that have the same value are other ways to it.
        best = [[one for one in some if equal(one.value, some[0].value)] for some in every]
        for findings in [best] if is_exact or best == every else [best, every]:
            for spec in self._proposals(name, findings):
                if (read := self._findings_read(spec, findings)) is not None:
                    self.put(name, spec)
                    self._doubt(name, read)
                    return True
        return any(every)

    def _doubt(self, name: str, read: list[Finding | None]) -> None:
        self.doubts += [one.doubt for one in read if one and one.doubt][:1]
        spec = self.specs[name]
        is_labelled = isinstance(spec, dict) and "label" in spec
        for page, value, one in zip(self.pages, self.values[name], read, strict=True):
            if not (one or is_empty(value) or is_labelled):
                self.doubts.append(f"Check `{name}` on {page.document.url}: it may be wrong.")
                break

    def put(self, name: str, spec: Any) -> None:
        self.specs[name] = short(spec)
        self.values[name] = [page.read(spec) for page in self.pages]

    def _findings_read(
        self, spec: Any, findings: list[list[Finding]]
    ) -> list[Finding | None] | None:
        """The finding that a value gives on each page, or None if it misses a page's findings."""
        read = []
        for page, some in zip(self.pages, findings, strict=True):
            value = page.read(spec) if some else None
            read.append(next((one for one in some if equal(one.value, value)), None))
            if some and read[-1] is None:
                return None
        return read

    def _proposals(self, name: str, findings: list[list[Finding]]) -> Iterator[Any]:
        """Single values first, and then pairs of fallbacks, for pages that differ in one way."""
        ranked = (some[rank] for rank in range(_MOST_WAYS) for some in findings if some[rank:])
        # One search for a selector serves all the elements that are read by the same steps.
        for one in {(repr(one.steps), not one.element): one for one in ranked}.values():
            if spec := self._way(name, one, list(zip(self.pages, findings, strict=True))):
                yield spec
        own = [
            self._way(name, some[0], [(page, some)])
            for page, some in zip(self.pages, findings, strict=True)
            if some
        ]
        distinct = list({repr(spec): spec for spec in own if spec}.values())
        yield from map(list, permutations(distinct, 2))

    def _way(
        self, name: str, model: Finding, pages: list[tuple[Subject, list[Finding]]]
    ) -> Spec | None:
        """A whole value that reads as the finding does, with a selector that suits the pages."""
        if model.element is None:
            return in_order(model.steps)
        cells = [
            (page.root.node, next((one.element for one in some if one.element), None))
            for page, some in pages
        ]
        way = for_column(cells, words(name))
        # On one page, any text before the element may pass for its label.
        if way and len(pages) == 1 and "xpath" in way and not re.search("[:：]['\"]", way["xpath"]):
            way = next(({"css": css} for css in css_for(model.element, name)), way)
        return in_order(way | model.steps) if way else None
