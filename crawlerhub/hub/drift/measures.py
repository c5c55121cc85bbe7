"""Counts what shows drift: how often each field is filled, and the items and links of a page."""

from collections import Counter
from typing import Any, NamedTuple

from crawlerhub.hub.db.columns import parse, short_hash
from crawlerhub.hub.db.rows import LinkColumns
from crawlerhub.hub.drift.windows import targets, window
from crawlerhub.hub.items.blanks import field_defaults, is_blank
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.url_library.discovery import stored_sources
from crawlerhub.protocol.drift import Alarm, DriftKind
from crawlerhub.rules import Bundle, Link, Rule, is_empty
from crawlerhub.rules.files.includes import ENDINGS, assemble
from crawlerhub.rules.schema.models import Follow, Next, PageType
from crawlerhub.rules.yaml.reader import KeyPath, YamlNode

_READ = "read"  # This key counts the pages that were extracted with success.
_CARRIED = "carried"  # With a name, this key counts the items to which that value was carried.
_MOST_MEASURES = 300  # One page type has at most this many measures.


class Measure(NamedTuple):
    page: str
    kind: DriftKind
    name: str = ""  # This is the field, or the page type that the links lead to.

    @classmethod
    def of(cls, alarm: Alarm) -> "Measure":
        return cls(alarm.page, "removal" if alarm.is_removal else alarm.kind, alarm.measure)

    @property
    def gauge(self) -> str:
        """Its name in a run's progress."""
        return f"{self.kind} {self.name}" if self.name else self.kind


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
    run: LockedRun,
    row: LinkColumns,
    items: list[tuple[str, dict[str, Any]]],
    links: list[Link],
    filtered: dict[str, int] | None,
) -> None:
    """Add an extracted page to its run's progress, before its items and links are stored."""
    page, found = row["page"], _count_links(links)
    found[_READ], found["items"] = 1, len(items)
    if page in run.rule.pages and window(run.rule, page).narrows:
        _allow_for_clock(run, row, found, filtered)
    for name, default in field_defaults(run.rule, page).items():
        values = (data.get(name) for _, data in items)
        found[f"blank {name}"] = sum(not is_empty(v) and is_blank(v, default) for v in values)
    if items and row["carry"] and page in run.rule.pages:
        own = run.rule.field_names(page)
        found |= {f"{_CARRIED} {name}": len(items) for name in parse(row["carry"]).keys() - own}
    gauges = run.progress.gauges.setdefault(page, {})
    for name, amount in found.items():
        if amount and (name in gauges or len(gauges) < _MOST_MEASURES):
            some, total = gauges.get(name, (0, 0))
            gauges[name] = [some + 1, total + amount]


def _count_links(links: list[Link]) -> dict[str, int]:
    amounts = Counter([link.page if link.deeper else "" for link in links])
    return {f"links {to}" if to else "next": number for to, number in amounts.items()}


def _allow_for_clock(
    run: LockedRun, row: LinkColumns, found: dict[str, int], filtered: dict[str, int] | None
) -> None:
    """Count what the window has left out as found, and note where the page is evidence at all."""
    page = row["page"]
    own = window(run.rule, page)
    for gauge in filter(own.affects, (one.gauge for one in _of_pages(page, run.rule.pages[page]))):
        amount, left_out = found.pop(gauge, 0), 0
        if gauge in own.filtered:
            if filtered is None:
                continue
            left_out = max(filtered.get(gauge, 0), 0)
        # Where `while` has ended the paging, nobody knows whether there was a next page.
        if gauge in own.unknown or (gauge == "next" and left_out):
            continue
        # A page for a span of dates may be empty, but not if the same page has given something.
        if amount or left_out or not own.dated or _has_given(run, row["id"], gauge):
            found[gauge], found[f"{_READ} {gauge}"] = amount + left_out, 1


def _has_given(run: LockedRun, url: int, gauge: str) -> bool:
    if gauge == "items":
        return run.tx.exists("SELECT 1 FROM items WHERE url = ? LIMIT 1", url)
    return gauge in _count_links(stored_sources(run.tx, [url])[0].links)


def readings(run: LockedRun) -> dict[Measure, Counts]:
    """The run's counts, for every measure that it has evidence on."""
    found = {}
    for page, tally in run.progress.stats.types.items():
        if (spec := run.rule.pages.get(page)) is None:
            continue
        counted, own = run.progress.gauges.get(page, {}), window(run.rule, page)
        read = counted.get(_READ, (0, 0))[0]
        for measure in _of_pages(page, spec):
            gauge, base = measure.gauge, read
            if own.affects(gauge):
                base = counted.get(f"{_READ} {gauge}", (0, 0))[0]
            if gauge == "items" and not (own.dated or gauge in own.unknown):
                base += tally.pages - read  # A page whose extraction has failed gives none.
            found[measure] = Counts(base, *counted.get(gauge, ()))
        for name, filled in tally.filled.items():
            given = filled - counted.get(f"blank {name}", (0, 0))[1]
            measure = Measure(page, "field", name)
            # A page that was added, or reached by another link, cannot have a link's values.
            base = counted.get(f"{_CARRIED} {name}", (0, tally.items))[1]
            if not is_listed_column(run, measure):
                found[measure] = Counts(base, min(given, base), min(given, base))
    return {measure: counts for measure, counts in found.items() if counts.base}


def is_listed_column(run: LockedRun, measure: Measure) -> bool:
    """Whether a value came with a start URL or an added URL, and so says nothing of the site."""
    carried = f"{_CARRIED} {measure.name}" in run.progress.gauges.get(measure.page, {})
    return measure.kind == "field" and carried and not _carriers(run.rule, measure.name)


def is_carried(rule: Rule, measure: Measure) -> bool:
    """Whether a link reads this value for its page."""
    page, kind, name = measure
    own = rule.field_names(page) if page in rule.pages else ()
    return kind == "field" and name not in own and bool(_carriers(rule, name))


def _of_pages(page: str, spec: PageType) -> list[Measure]:
    """The measures that count per page."""
    pager = [Measure(page, "next")] if _gives_next_links(spec) else []
    links = (Measure(page, "links", to) for to in dict.fromkeys(targets(page, spec)))
    return [Measure(page, "items"), *pager, *links]


def _gives_next_links(spec: PageType) -> bool:
    return bool(spec.next) and not (isinstance(spec.next, Next) and spec.next.click)


def signature(rule: Rule, measure: Measure) -> str | None:
    """A hash of the part of the rule behind a measure, or None once that part has gone."""
    page, kind, name = measure
    if kind == "removal":
        return items_source(rule.bundle)
    if (spec := rule.pages.get(page)) is None or measure.gauge in window(rule, page).unknown:
        return None
    written = spec.model_dump(exclude_defaults=True, warnings=False)
    parts: list[Any]
    if kind == "next":
        parts = [written["next"]] if _gives_next_links(spec) else []
    elif kind == "links":
        pairs = zip(targets(page, spec), written.get("follow", ()), strict=True)
        parts = [_without(link, "carry", "priority") for to, link in pairs if to == name]
    elif kind == "items":
        keys = ("each", "where", "fail_if", "xslt", "extractor", "options")
        required = [one for one in written.get("fields", {}).values() if _is_required(one)]
        parts = [[written.get(key) for key in keys], required] if _gives_items(spec) else []
    else:
        parts = [rule.field_signature(page, name), _carriers(rule, name)]
    if parts and rule.uses_clock and (moving := _moving_source(rule, measure)):
        parts = moving
    return short_hash(repr(parts)) if parts else None


def is_edited(rule: Rule, measure: Measure, earlier: str | None) -> bool:
    """Whether the part of the rule behind a measure is still there, but has another signature."""
    if signature(rule, measure) in (None, earlier):
        return False
    if measure.kind != "field":
        return True
    spec, own = rule.pages[measure.page], rule.field_names(measure.page)
    return bool(measure.name in own or spec.xslt or spec.extractor or is_carried(rule, measure))


def edited_alarms(old: Rule, new: Rule, alarms: list[Alarm]) -> list[str]:
    """The names of the alarms that an edit of the rules may have repaired."""
    found = {alarm.name: Measure.of(alarm) for alarm in alarms}
    return [name for name, one in found.items() if is_edited(new, one, signature(old, one))]


def items_source(bundle: Bundle) -> str:
    """A hash of all that a rule file says about which items there are."""
    written = _source(bundle).data()
    lists = [text for path, text in sorted(bundle.files.items()) if not path.endswith(ENDINGS)]
    keys = ("params", "start", "pages", "scope", "hooks", "login")
    return short_hash(repr([[written.get(key) for key in keys], lists]))


def _source(bundle: Bundle) -> YamlNode:
    return assemble(bundle.main, lambda file, _: bundle.files.get(file))


def _moving_source(rule: Rule, measure: Measure) -> list[Any]:
    """What the file says for a measure, if loading has filled today's dates into it."""
    page, kind, name = measure
    keys: dict[DriftKind, list[KeyPath]] = {
        "items": [("each",), ("where",), ("fail_if",)],
        "links": [("follow",)],
        "next": [("next",)],
        "field": [("fields", name), ("each",), ("options",)],
    }
    paths = [("pages", page, *key) for key in keys[kind]]
    if not any(rule.moves(*path) for path in paths):
        return []
    source = _source(rule.bundle)
    whole = source.nearest(("pages", page))
    nodes = (source.nearest(path) for path in paths)
    used = {name for path in paths for name in rule.variables(*path)} - rule.moving
    params = {name: value for name, value in rule.params.items() if name in used}
    return [[node.data() for node in nodes if node is not whole], params]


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
