"""Finds the rows, fields and links of a rule that no longer work on its stored pages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from crawlerhub.extract import CompiledValue, Document, PageError, RuleExtractor
from crawlerhub.extract.values.context import Context
from crawlerhub.learn.repair import fix_field, fix_links, fix_rows
from crawlerhub.learn.repair.findings import FINDING_KEYS, Finding
from crawlerhub.learn.repair.fix_field import Case, choices
from crawlerhub.learn.repair.fix_links import PageLinks
from crawlerhub.learn.repair.fix_rows import Place
from crawlerhub.learn.repair.seekable import in_answers, is_seekable, is_seekable_link
from crawlerhub.learn.search.candidates import Sample
from crawlerhub.learn.search.rows import Record, SamplePage
from crawlerhub.learn.search.targets import Goal, document_of
from crawlerhub.learn.stored_pages import page_of
from crawlerhub.protocol.messages import StoredPage
from crawlerhub.rules import Link, Rule
from crawlerhub.rules.yaml.writer import short

MOST_PAGES = 30  # So many pages of each type are looked at.
_MOST_LISTS = 8  # The rows or links of so many pages are looked at.
_PAGING_KEYS = {"merge", "while"}
_URL = "(link)"  # A link's URL has this name among the values of its row.


class _Copy(NamedTuple):
    stored: StoredPage
    document: Document


def repair(rule: Rule, pages: Iterable[StoredPage]) -> list[Finding]:
    """A finding for each part that is broken, with a new value where the evidence is enough."""
    newest: dict[str, list[StoredPage]] = defaultdict(list)
    for page in pages:
        if page.current and (page.items or page.links):
            kept = sorted([*newest[page.link.page], page], key=lambda p: (not p.failed, -p.fetched))
            newest[page.link.page] = kept[:MOST_PAGES]
    findings: list[Finding] = []
    for name in rule.pages:
        if copies := [copy for page in newest[name] if (copy := _open(page, rule))]:
            findings += _PageType(rule, name, copies).findings()
    return findings


def _open(stored: StoredPage, rule: Rule) -> _Copy | None:
    """The parsed page, or None if it shows nothing of the site's layout, as a block page."""
    document, fail_if = document_of(page_of(stored), rule), rule.pages[stored.link.page].fail_if
    try:
        blocked = fail_if and CompiledValue(fail_if, Context(rule)).holds(document.root, document)
        return _Copy(stored, document) if document.root and not blocked else None
    except PageError:
        return None


class _PageType:
    def __init__(self, rule: Rule, name: str, copies: list[_Copy]) -> None:
        self.rule, self.name, self.copies = rule, name, copies
        self.spec = rule.pages[name].model_dump(by_alias=True, exclude_unset=True, warnings=False)

    def findings(self) -> Iterator[Finding]:
        if self.spec.get("fields") and not self.spec.keys() & {"xslt", "extractor"}:
            yield from self._items()
        for number in range(len(self.spec.get("follow", ()))):
            yield from self._follow(number)
        if self.spec.get("next"):
            yield from self._next()

    def _finding(
        self, label: str, path: tuple[Any, ...], old: Any, proposal: fix_field.Proposal
    ) -> Finding:
        return Finding(f"{self.name}.{label}", ("pages", self.name, *path), old, *proposal)

    def _items(self) -> Iterator[Finding]:
        each = self.spec.get("each")
        if not is_seekable(each, self.rule):
            return
        fields = {
            n: spec for n, spec in self.spec["fields"].items() if is_seekable(spec, self.rule)
        }
        pages: list[SamplePage] = []
        items: dict[int, Record] = {}
        earlier: dict[int, Record] = {}
        for stored, document in (copy for copy in self.copies if copy.stored.items):
            records = [{name: item.get(name) for name in fields} for item in stored.items]
            items |= dict(zip(map(id, records), stored.items, strict=True))
            pages.append(SamplePage(document, records))
            earlier |= dict(zip(map(id, records), stored.earlier, strict=True))
        if each:
            proposal, places = fix_rows.places(each, fields, pages[:_MOST_LISTS], self.rule)
            if proposal:
                yield self._finding("each", ("each",), each, proposal)
        else:
            places = [Place(one.document.root, one.document, one.records[0]) for one in pages]
        # If no alarm was raised, a broken field's values have replaced the good ones, so the values
        # before them are tried too.
        before = [place._replace(record=earlier[id(place.record)]) for place in places]
        for name, spec in fields.items():
            proposal = self._value(name, spec, places, certain=True)
            if proposal := proposal or self._value(name, spec, before, certain=False):
                yield self._finding(name, ("fields", name), spec, proposal)
        yield from self._requested([one._replace(record=items[id(one.record)]) for one in places])

    def _requested(self, places: list[Place]) -> Iterator[Finding]:
        """Repair the fields that read another page, on the answers that are stored."""
        for name, spec in self.spec["fields"].items():
            if not isinstance(spec, dict) or "request" not in spec:
                continue
            steps = {key: step for key, step in spec.items() if key != "request"}
            try:
                seekable = is_seekable(steps, self.rule)
                answers = in_answers(self._extractor, name, places) if seekable else []
            except PageError:
                continue
            if answers and (proposal := self._value(name, steps, answers, certain=True)):
                proposal = _keeping(proposal, {"request": spec["request"]}, answers[0].document)
                yield self._finding(name, ("fields", name), spec, proposal)

    @cached_property
    def _extractor(self) -> RuleExtractor:
        return RuleExtractor(self.rule)

    def _value(
        self, name: str, spec: Any, places: list[Place], certain: bool
    ) -> fix_field.Proposal | None:
        """A proposal for a broken value, or None if it works.

        Unless the records are `certain` to be good, a value is reported only if a fix is found.
        """
        goal = fix_field.goal_for(name, spec, self.rule)
        if "value" in goal.kept or "download" in goal.kept:
            return None
        cases = [
            Case(
                Sample(scope, document, record.get(name)),
                goal.read(spec, scope, document),
                {other: value for other, value in record.items() if other != name},
            )
            for scope, document, record in places
        ]
        emptied = fix_field.is_emptied(cases, goal)
        if not emptied and not fix_field.is_misread(cases, goal):
            return None
        proposal = fix_field.propose(spec, cases, goal)
        return proposal if proposal.new is not None or (certain and emptied) else None

    def _follow(self, number: int) -> Iterator[Finding]:
        written = self.spec["follow"][number]
        spec = fix_links.mapping(written, self.copies[0].document)
        if not is_seekable_link(spec, self.rule):
            return
        to, path = spec.get("to", self.name), ("follow", number)
        label = f"follow to {to}"
        good = self._good_links(number, to)
        pages = [
            SamplePage(document, [_record(link, spec) for link in links])
            for document, links in good
        ]
        places = [Place(one.document.root, one.document, one.records[0]) for one in pages]
        carry = {n: one for n, one in spec.get("carry", {}).items() if is_seekable(one, self.rule)}
        if each := spec.get("each"):
            proposal, places = fix_rows.places(each, carry, pages, self.rule)
            if proposal:
                yield self._finding(f"{label}, each", (*path, "each"), each, proposal)
                if proposal.new is None:
                    return
                spec = spec | {"each": proposal.new}
        linking_pages = [
            PageLinks(document, {link.url for link in links}) for document, links in good
        ]
        given = sum(len(self._urls(spec, expected.document)) for expected in linking_pages)
        if linking_pages and given <= sum(len(expected.wanted) for expected in linking_pages) / 2:
            rows = (
                places
                if each
                else [Place(s.document.root, s.document, r) for s in pages for r in s.records]
            )
            origins = [Sample(scope, document, record[_URL]) for scope, document, record in rows]
            proposal = fix_links.propose(spec, self.rule, self.name, linking_pages, origins)
            yield self._finding(label, path, spec if each else written, proposal)
        for name, value in carry.items():
            if proposal := self._value(name, value, places, certain=True):
                yield self._finding(
                    f"{label}, carry {name}", (*path, "carry", name), value, proposal
                )

    def _urls(self, spec: Any, document: Document) -> list[str]:
        return fix_links.follow(fix_links.mapping(spec, document), self.rule, self.name, document)

    def _good_links(self, number: int, to: str) -> list[tuple[Document, list[Link]]]:
        """The last good links to a type, less those that the other link values account for."""
        others = [spec for place, spec in enumerate(self.spec["follow"]) if place != number]
        found = []
        for stored, document in self.copies:
            links = [link for link in stored.links if link.page == to and link.deeper]
            rivals = [
                one for one in others if fix_links.mapping(one, document).get("to", self.name) == to
            ]
            taken = (
                {url for spec in rivals for url in self._urls(spec, document)} if links else set()
            )
            # If the other values give nearly as many links as there were, the old links were
            # probably theirs, even if all the URLs have changed.
            if len(taken) < 0.8 * len(links):
                found.append((document, [link for link in links if link.url not in taken]))
        return [(document, links) for document, links in found if links][:_MOST_LISTS]

    def _next(self) -> Iterator[Finding]:
        written = self.spec["next"]
        ways = [fix_links.mapping(way, self.copies[0].document) for way in choices(written)]
        if any(way.keys() - FINDING_KEYS - _PAGING_KEYS for way in ways):
            return  # A counter or a form selects no URL that could be sought.
        paging = {key: way[key] for way in ways for key in sorted(_PAGING_KEYS) if key in way}
        goal = fix_field.goal_for("next", [_link_value(way) for way in ways], self.rule)
        cases = []
        for stored, document in self.copies:
            wanted = next((link.url for link in stored.links if not link.deeper), None)
            urls = (url for way in ways for url in self._urls(_link_value(way), document))
            cases.append(Case(Sample(document.root, document, wanted), next(urls, None), {}))
        if fix_field.is_emptied(cases, goal):
            old = [{"attr": "href"} | _link_value(way) | {"as": "url"} for way in ways]
            goal = Goal(goal.hints, {"as": "url"})
            proposal = fix_field.propose(old, cases, goal)
            if proposal.new is not None:
                samples = [case.sample for case in cases]
                ways = [fix_links.onward(way, samples, goal) for way in choices(proposal.new)]
                new = short([fix_links.as_link(way) for way in ways])
                proposal = proposal._replace(new=new[0] if len(new) == 1 else new)
                proposal = _keeping(proposal, paging, self.copies[0].document)
            yield self._finding("next", ("next",), written, proposal)


def _keeping(
    proposal: fix_field.Proposal, keys: dict[str, Any], document: Document
) -> fix_field.Proposal:
    """The proposal with keys of the old value that had no part in the search."""
    if proposal.new is None or not keys:
        return proposal
    ways = [fix_links.mapping(way, document) | keys for way in choices(proposal.new)]
    return proposal._replace(new=ways[0] if len(ways) == 1 else ways)


def _link_value(way: dict[str, Any]) -> dict[str, Any]:
    return {key: step for key, step in way.items() if key in FINDING_KEYS}


def _record(link: Link, spec: dict[str, Any]) -> Record:
    return {
        _URL: link.url,
        **{name: (link.carry or {}).get(name) for name in spec.get("carry", ())},
    }
