"""Counts what shows drift: how often each field is filled, and the items and links of a page."""

from collections import Counter
from typing import Any, NamedTuple

from crawlerhub.hub.db.columns import short_hash
from crawlerhub.hub.items.blanks import field_defaults, is_blank
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.protocol.messages import DriftKind
from crawlerhub.rules import Link, Rule, is_empty
from crawlerhub.rules.schema.models import Follow, PageType

_READ = "read"  # This key counts the pages that were extracted with success.
_MOST_MEASURES = 300  # One page type has at most this many measures.


class Measure(NamedTuple):
    page: str
    kind: DriftKind
    name: str = ""  # This is the field, or the page type that the links lead to.


class Counts(NamedTuple):
    base: float = 0  # This is the number of pages that were read or, for a field, of items.
    some: float = 0  # So many of those gave anything.
    amount: float = 0  # So much they gave in all.

    def plus(self, other: "Counts") -> "Counts":
        return Counts(*(one + two for one, two in zip(self, other, strict=True)))

    def times(self, factor: float) -> "Counts":
        return Counts(*(one * factor for one in self))

    @property
    def rate(self) -> float:
        return self.amount / self.base if self.base else 0.0


def count(
    run: LockedRun, page: str, items: list[tuple[str, dict[str, Any]]], links: list[Link]
) -> None:
    """Add an extracted page to its run's progress."""
    amounts = Counter([link.page if link.deeper else "" for link in links])
    found = {f"links {to}" if to else "next": number for to, number in amounts.items()}
    found[_READ], found["items"] = 1, len(items)
    for name, default in field_defaults(run.rule, page).items():
        values = (data.get(name) for _, data in items)
        found[f"blank {name}"] = sum(not is_empty(v) and is_blank(v, default) for v in values)
    gauges = run.progress.gauges.setdefault(page, {})
    for name, amount in found.items():
        if amount and (name in gauges or len(gauges) < _MOST_MEASURES):
            some, total = gauges.get(name, (0, 0))
            gauges[name] = [some + 1, total + amount]


def readings(run: LockedRun) -> dict[Measure, Counts]:
    """The run's counts, for every measure that it has evidence on."""
    found = {}
    for page, tally in run.progress.stats.types.items():
        if (spec := run.rule.pages.get(page)) is None:
            continue
        counted = run.progress.gauges.get(page, {})
        read = counted.get(_READ, (0, 0))[0]
        found[Measure(page, "items")] = Counts(tally.pages, *counted.get("items", ()))
        if spec.next:
            found[Measure(page, "next")] = Counts(read, *counted.get("next", ()))
        for to in _targets(page, spec):
            found[Measure(page, "links", to)] = Counts(read, *counted.get(f"links {to}", ()))
        for name, filled in tally.filled.items():
            given = filled - counted.get(f"blank {name}", (0, 0))[1]
            found[Measure(page, "field", name)] = Counts(tally.items, given, given)
    return {measure: counts for measure, counts in found.items() if counts.base}


def _targets(page: str, spec: PageType) -> list[str]:
    return [(link.to if isinstance(link, Follow) else None) or page for link in spec.follow]


def signature(rule: Rule, measure: Measure) -> str | None:
    """A hash of the part of the rule behind a measure, or None once that part has gone."""
    page, kind, name = measure
    if (spec := rule.pages.get(page)) is None:
        return None
    written = spec.model_dump(exclude_defaults=True, warnings=False)
    parts: list[Any]
    if kind == "next":
        parts = [written["next"]] if spec.next else []
    elif kind == "links":
        pairs = zip(_targets(page, spec), written.get("follow", ()), strict=True)
        parts = [_without(link, "carry", "priority") for to, link in pairs if to == name]
    elif kind == "items":
        keys = ("each", "where", "fail_if", "xslt", "extractor", "options")
        required = [one for one in written.get("fields", {}).values() if _is_required(one)]
        parts = [[written.get(key) for key in keys], required] if _gives_items(spec) else []
    else:
        parts = [rule.field_signature(page, name), _carriers(rule, name)]
    return short_hash(repr(parts)) if parts else None


def _gives_items(spec: PageType) -> bool:
    return bool(spec.fields or spec.each or spec.xslt or spec.extractor)


def _without(link: Any, *keys: str) -> Any:
    return {k: v for k, v in link.items() if k not in keys} if isinstance(link, dict) else link


def _is_required(value: Any) -> bool:
    choices = value if isinstance(value, list) else [value]
    return any(isinstance(choice, dict) and choice.get("required") for choice in choices)


def _carriers(rule: Rule, name: str) -> list[Any]:
    return [
        link.model_dump(include={"carry"}, exclude_defaults=True, warnings=False)["carry"][name]
        for spec in rule.pages.values()
        for link in spec.follow
        if isinstance(link, Follow) and name in link.carry
    ]
