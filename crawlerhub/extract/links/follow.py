"""Turns a page's `follow` matches into links, each with its deduplication key."""

import re
from collections.abc import Iterable
from contextlib import nullcontext
from functools import lru_cache
from itertools import compress
from typing import Any

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.html import HtmlNode, selects_elements
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.extractors.selectors import Selectors
from crawlerhub.extract.links.targets import (
    ELSEWHERE,
    OWN_ATTRIBUTE,
    Target,
    read_link,
    without_script,
)
from crawlerhub.extract.selectors.query import Query
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.convert import json_ready
from crawlerhub.extract.values.records import Record, for_all
from crawlerhub.extract.values.value import CompiledValue, Rows, compile_fields
from crawlerhub.rules import Link, Rule, is_empty
from crawlerhub.rules.base.patterns import Patterns
from crawlerhub.rules.schema.models import Follow
from crawlerhub.rules.urls.link import Extra, lost_carry_note
from crawlerhub.rules.urls.parsing import MAX_URL_LENGTH

Keyed = dict[str, Link]  # It holds links by their deduplication keys, in the order found.

# Each link value remembers this many resolved hrefs, since a site's navigation repeats on every
# page.
_CACHED = 20_000
_CACHED_LENGTH = 300
_CACHED_URLS = 2_000
# An href that starts with one of these may be a script or a placeholder, and not the link.
_UNUSUAL = "#jJ \t\n\r\f\xa0"
_PLAIN_FRAGMENT = re.compile(r"[\w.~-]+", re.ASCII).fullmatch
_LEADING = frozenset({"href", "onclick", *ELSEWHERE, *OWN_ATTRIBUTE.values()})


def _distinct_links(root: HtmlNode, query: Query, document: Document) -> list[Any]:
    """What `read_link` gives for each match, without hrefs that differ only in their fragment.

    Most of a page's links are such repeats. Skipping them here saves an object and a call for each.
    """
    document.check_time()
    first: dict[Any, Any] = {}
    for node in root.elements(query):
        attributes = node.attrs
        href = attributes.get("href")
        if href and href[0] not in _UNUSUAL:
            first.setdefault(href.partition("#")[0], href)
        # Asking `attributes` itself for a name that it lacks costs an exception.
        elif href and href[0] == "#" and href[-1] > "#" and "onclick" not in [*attributes]:
            first.setdefault("", href)
        elif _LEADING.isdisjoint(attributes):
            continue
        elif link := without_script(read_link(HtmlNode(node, root.tree), document)):
            first.setdefault(link, link)
    return [link.strip() if isinstance(link, str) else link for link in first.values()]


def _add_link(links: Keyed, key: str, link: Link, document: Document) -> None:
    kept = links.setdefault(key, link)
    if kept.carry is not link.carry and (note := lost_carry_note(link, kept.carry)):
        document.note(note)


def _hiding_fields(spec: Follow, rule: Rule, context: Context) -> set[str]:
    """The link's carried names, but for those that its `carry` reads before it sets them."""
    hiding: set[str] = set()
    read: set[str] = set()
    for name in spec.carry:
        expressions = rule.expressions(*context.path, "carry", name)
        read.update(used for _, one in expressions for used in one.names)
        hiding |= {name} - read
    return hiding


class Follower:
    """One entry of `follow`, compiled."""

    def __init__(
        self,
        spec: str | Follow,
        rule: Rule,
        page: str,
        context: Context,
        selectors: Selectors | None = None,
    ) -> None:
        """`selectors` read the page's fields, which the link's expressions see."""
        self._spec = own = Follow() if isinstance(spec, str) else spec
        self._needs, earlier = context.needs, len(context.needs.variables)
        self.target = Target(spec, own.to or page, context)
        self.each = Rows(own.each, context.at("each")) if own.each else None
        self._carry = compile_fields(own.carry, context.at("carry"))
        self.where = CompiledValue(own.where, context.at("where")) if own.where else None
        names = set(context.needs.variables[earlier:]) - _hiding_fields(own, rule, context)
        self._selectors = None if names.isdisjoint(rule.field_names(page)) else selectors
        self._allow, self._deny = Patterns(own.allow), Patterns(own.deny)
        self._rule, self._gauge = rule, f"links {self.target.page}"
        self._plain = not (self.target.builds or own.distinct or rule.spec.scope.keep_fragments)
        bare = self._plain and not (self.each or self.where) and self.target.value.bare_query
        self._bare = bare if bare and selects_elements(bare) else None
        self._known: dict[tuple[str, str, str], tuple[str, str] | None] = {}
        # Pages in different folders write the same URL in different ways, so keys are cached by URL
        # too.
        self._keyed = lru_cache(_CACHED_URLS)(self._with_key)

    def collect(self, document: Document, links: Keyed) -> None:
        """Add the page's links to those found so far. The first for each key stays."""
        for_all(lambda row: self._collect_in(*row, document, links), self.rows(document))

    def rows(self, document: Document) -> list[tuple[Node, Record | None]]:
        """Where the link is read, each time with the fields that it sees there."""
        selectors = self._selectors
        if selectors is None:
            return [(row, None) for row in (self.each(document) if self.each else [document.root])]
        records = selectors.records(document)
        if self.each is None:
            if document.rows is not None:
                records = [r for r in records if selectors.accepts(r, document, self._gauge)]
            return [(record.node, record) for record in records]
        if document.rows is not None:
            return [(row, selectors.record(row, document)) for row in self.each(document)]
        with records[0].in_view():
            return [(row, records[0]) for row in self.each(document)]

    def _collect_in(
        self, scope: Node, fields: Record | None, document: Document, links: Keyed
    ) -> None:
        with fields.in_view() if fields else nullcontext():
            if self._bare and isinstance(scope, HtmlNode):
                matches = _distinct_links(scope, self._bare, document)
            else:
                matches = self.target.matches(scope, document)
            if not (matches and (self._carry or self.where)):
                self._add(matches, scope, document, document.page.link.carry, links)
                return
            carried = Record(self._carry, scope, document, document.reading.visible)
        with carried.in_view():
            if self.where is not None:
                passed = for_all(lambda match: self._passes(match, scope, document), matches)
                matches = list(compress(matches, passed))
            if matches and (carry := self._carried(carried, document)) is not None:
                self._add(matches, scope, document, carry or None, links)

    def _passes(self, match: Any, scope: Node, document: Document) -> bool:
        given = {"value": match.content() if isinstance(match, Node) else match}
        with Record({}, scope, document, document.reading.visible, given).in_view():
            return not self.where or document.admits(self.where.judge(scope, document), self._gauge)

    def _carried(self, record: Record, document: Document) -> dict[str, Any] | None:
        if self._needs.records:
            own = record.all()
        else:
            own = {name: value(record.node, document) for name, value in self._carry.items()}
        for name, value in self._carry.items():
            if value.required and is_empty(own[name]):
                document.note(f"{name}: required, so its link is not followed")
                return None
        return {**(document.page.link.carry or {}), **json_ready(own, document)}

    def _add(
        self,
        matches: list[Any],
        scope: Node,
        document: Document,
        carry: dict[str, Any] | None,
        links: Keyed,
    ) -> None:
        page, priority = self.target.page, self._spec.priority
        for match in matches:
            if self._plain and type(match) is str:
                href, mark, fragment = match.partition("#")
                known = self._resolved(href, document)
                if known is not None and known[1] not in links:
                    url = f"{known[0]}{mark}{fragment}"
                    if mark and not (_PLAIN_FRAGMENT(fragment) and len(url) <= MAX_URL_LENGTH):
                        url = document.base.resolve(url) or known[0]
                    links[known[1]] = Link(url, page, carry, priority)
                elif known is not None and carry:
                    _add_link(links, known[1], Link(known[0], page, carry), document)
                continue
            document.check_time()
            for link in self.target.requests(match, scope, document, carry):
                if self._wanted(link.url):
                    link = link._replace(carry=carry, priority=priority)
                    if self._spec.distinct:
                        distinct = Extra(distinct=self._spec.distinct)
                        link = link._replace(extra=(link.extra or Extra()) | distinct)
                    _add_link(links, self._rule.key(link), link, document)

    def _resolved(self, href: str, document: Document) -> tuple[str, str] | None:
        """The URL and key for an href with no fragment, or None if it is not followed."""
        base = document.base
        # An href with no path of its own, such as ?page=2, depends on the page's whole URL.
        has_path = href.partition("?")[0].rpartition(":")[2].strip()
        place = base.folder if has_path else base.url, base.encoding, href
        try:
            return self._known[place]
        except KeyError:
            document.check_time()
        url = self.target.resolve(href, document)
        known = self._keyed(url) if url else None
        if len(self._known) >= _CACHED:
            self._known.clear()
        if len(href) <= _CACHED_LENGTH:
            self._known[place] = known
        return known

    def _with_key(self, url: str) -> tuple[str, str] | None:
        return (url, self._rule.key(Link(url, self.target.page))) if self._wanted(url) else None

    def _wanted(self, url: str) -> bool:
        try:
            return (not self._allow or self._allow.search(url)) and not self._deny.search(url)
        except TimeoutError:
            raise PageError(f"regex took too long: allow or deny, on {url[:200]}") from None


def in_page_order(
    links: Keyed, targets: Iterable[tuple[Target, Rows | None]], rule: Rule, document: Document
) -> list[Link]:
    """The links of several link values, in the order in which the page first has them.

    A link that comes from no element, such as one from a template, stays after the one before it.
    """
    if not isinstance(document.root, HtmlNode):
        return list(links.values())
    numbers = {node.mem_id: number for number, node in enumerate(document.root.node.traverse())}
    first: dict[str, tuple[int, str]] = {}
    for target, each in targets:
        choice = target.value.choices[0]
        if choice.spec.request or not (choice.query or choice.spec.label or not choice.selects):
            continue
        for scope in each(document) if each else [document.root]:
            for match in choice.select(scope, document):
                written = read_link(match, document) if isinstance(match, HtmlNode) else None
                if isinstance(written, str) and (url := document.base.resolve(written)):
                    key, found = (
                        rule.key(Link(url, target.page)),
                        (numbers.get(match.node.mem_id, 0), url),
                    )
                    first[key] = min(found, first.get(key, found))
    place, placed = 0, []
    for key, link in links.items():
        place, url = first.get(key, (place, link.url))
        placed.append((place, link._replace(url=url)))
    return [link for _, link in sorted(placed, key=lambda pair: pair[0])]
