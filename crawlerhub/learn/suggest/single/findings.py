"""Turns what was found on each page into one value for the rule, which holds on all of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

from crawlerhub.learn.search.candidates import in_order
from crawlerhub.learn.search.columns import for_column
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.search.dom import Element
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
    value = page.read(
        {"xpath": ".", **steps} if steps.keys() <= {"regex", "as"} else steps, element
    )
    if not is_empty(value):
        yield Finding(value, steps, element)


class Fields:
    """The fields of a page type, and the doubts about them."""

    def __init__(self, pages: list[Subject]) -> None:
        self.pages = pages
        self.specs: dict[str, Any] = {}
        self.values: dict[str, list[Any]] = {}  # Each field has a value for each page.
        self.standard: set[str] = set()  # These are the fields that its kind of page always has.
        self.doubts: list[str] = []

    def has(self, value: Any) -> bool:
        return any(value in values for values in self.values.values())

    def add(self, name: str, found: Sequence[Iterable[Finding]], is_optional: bool = False) -> None:
        """Add a field from each page's findings, the best first, if a value gives the best ones."""
        findings = [list(some) for some in found]
        # Those later findings that have the same value are other ways to it.
        findings = [[one for one in some if equal(one.value, some[0].value)] for some in findings]
        if not any(findings):
            return
        spec = next(
            (one for one in self._proposals(name, findings) if self._holds(one, findings)), None
        )
        if spec is None:
            doubts = [f"`{name}` is left out, since no selector reads it on every page."]
            self.doubts += [] if is_optional else doubts
            return
        self.put(name, spec)
        self.standard.update([] if is_optional else [name])
        doubts = [some[0].doubt for some in findings if some and some[0].doubt][:1]
        for page, value, some in zip(self.pages, self.values[name], findings, strict=True):
            if not some and not is_empty(value):
                doubts.append(f"Check `{name}` on {page.document.url}: it may be something else.")
        self.doubts += doubts

    def put(self, name: str, spec: Any) -> None:
        self.specs[name] = short(spec)
        values = self.values[name] = [page.read(spec) for page in self.pages]
        if missing := sum(map(is_empty, values)):
            self.doubts.append(f"`{name}` is missing on {missing} of the {len(values)} pages.")

    def _holds(self, spec: Any, findings: list[list[Finding]]) -> bool:
        pairs = zip(self.pages, findings, strict=True)
        return all(equal(page.read(spec), some[0].value) for page, some in pairs if some)

    def _proposals(self, name: str, findings: list[list[Finding]]) -> Iterator[Any]:
        """Single values first, and then a fallback for each way in which the pages differ."""
        for rank in range(_MOST_WAYS):
            for one in (some[rank] for some in findings if rank < len(some)):
                if spec := self._way(name, one, list(zip(self.pages, findings, strict=True))):
                    yield spec
        own = [
            self._way(name, some[0], [(page, some)])
            for page, some in zip(self.pages, findings, strict=True)
            if some
        ]
        distinct = list({repr(spec): spec for spec in own if spec}.values())
        for count in range(2, len(distinct) + 1):
            yield from map(list, permutations(distinct, count))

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
        return in_order(way | model.steps) if way else None
