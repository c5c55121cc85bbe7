"""Turns what was found on each page into one value for the rule, which holds on all of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

from crawlerhub.learn.search import pick
from crawlerhub.learn.search.candidates import in_order
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.targets import equal
from crawlerhub.learn.suggest.single.subject import Subject
from crawlerhub.rules import is_empty
from crawlerhub.rules.yaml.writer import short

Spec = dict[str, Any]
_MOST_FALLBACKS_TRIED = 6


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
        self.doubts: list[str] = []

    def add(self, name: str, found: Sequence[Iterable[Finding]], quiet: bool = False) -> None:
        """Add a field from each page's findings, the best first. `quiet` ones raise no doubts."""
        findings = [list(some) for some in found]
        if not any(findings):
            return
        doubts = [some[0].doubt for some in findings if some]
        # A page's later findings are other ways to its first value, or to a worse one.
        for spec in self._proposals(name, findings):
            values = [page.read(spec) for page in self.pages]
            pairs = zip(values, findings, strict=True)
            if all(equal(value, some[0].value) for value, some in pairs if some):
                self.specs[name], self.values[name] = short(spec), values
                doubts += self._gaps(name, values, findings)
                break
        else:
            doubts = [f"`{name}` is left out, since no selector reads it on every page."]
        if not quiet:
            self.doubts += [doubt for doubt in dict.fromkeys(doubts) if doubt]

    def _proposals(self, name: str, findings: list[list[Finding]]) -> Iterator[Any]:
        """Single values first, and then pairs of fallbacks."""
        right = [[one for one in some if equal(one.value, some[0].value)][:3] for some in findings]
        tried: list[Spec] = []
        for rank in range(3):
            for some in right:
                for spec in self._ways(name, some[rank]) if rank < len(some) else ():
                    if spec not in tried:
                        tried.append(spec)
                        yield spec
        firsts = [spec for some in right if some for spec in self._ways(name, some[0])[:2]]
        distinct = [spec for spec in tried if spec in firsts][:_MOST_FALLBACKS_TRIED]
        yield from map(list, permutations(distinct, 2))

    def _ways(self, name: str, finding: Finding) -> list[Spec]:
        if finding.element is None:
            return [in_order(finding.steps)]
        ways = pick.for_value(finding.element, None, name)
        return [in_order(as_mapping(way) | finding.steps) for way in ways]

    def _gaps(self, name: str, values: list[Any], findings: list[list[Finding]]) -> Iterator[str]:
        if missing := sum(map(is_empty, values)):
            yield f"`{name}` is missing on {missing} of the {len(values)} pages."
        for page, value, some in zip(self.pages, values, findings, strict=True):
            if not some and not is_empty(value):
                yield f"Check `{name}` on {page.document.url}, where it may be something else."


def as_mapping(way: str | Spec) -> Spec:
    if isinstance(way, dict):
        return way
    return {"xpath" if way.startswith(("/", "./", "(")) else "css": way}
