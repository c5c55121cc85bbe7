"""Explains why a value is empty, by finding the step that lost it."""

import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from crawlerhub.extract.base.result import Extraction, Page, PageError
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.links.follow import Keyed
from crawlerhub.extract.links.targets import Target
from crawlerhub.extract.page_type import PageReader
from crawlerhub.extract.rule_extractor import RuleExtractor
from crawlerhub.extract.selectors.query import Query, cuts
from crawlerhub.extract.values.records import Record
from crawlerhub.extract.values.steps import apply_step
from crawlerhub.extract.values.value import Choice, CompiledValue, RequestedChoice
from crawlerhub.rules import is_empty
from crawlerhub.rules.base.templates import as_text


class Explained(NamedTuple):
    """One row's data, with the reason why each of its empty fields is empty."""

    data: dict[str, Any]
    causes: dict[str, str | None]
    withheld: bool = False


class Explainer:
    """Runs a page type's values again, one step at a time."""

    def __init__(self, reader: PageReader, document: Document, hooked: bool) -> None:
        """A hook may make any items of the rows, so that the two cannot be paired."""
        self._reader, self._document, self._hooked = reader, document, hooked
        self._selectors = selectors = reader.items.selectors
        selectors.begin(document)
        self._all_rows = selectors.records(document)
        self._rows = [row for row in self._all_rows if selectors.accepts(row, document)]

    @classmethod
    def of(cls, extractor: RuleExtractor, page: Page, extraction: Extraction) -> "Explainer | None":
        """An explainer for the page, or None if no selector has run on it.

        That is so for a sitemap, for a plug-in's page, and for a page that cannot be read.
        """
        readable = (extraction.failure or "required").startswith("required")
        if not readable or (page.link.extra or {}).get("sitemap"):
            return None
        if extractor.rule.pages[page.link.page].extractor not in (None, "selectors"):
            return None
        extractor = extractor.for_page(page)
        document = extractor.open(replace(page, can_fetch=False))
        document.start_again(extraction.settled or {})
        return cls(
            extractor.readers[page.link.page], document, bool(extractor.rule.spec.hooks.item)
        )

    def items(self, extraction: Extraction, limit: int) -> list[Explained]:
        """The first rows, withheld ones included, each with the causes of its empty fields."""
        if not self._reader.items.by_selectors or not self._selectors.fields or self._hooked:
            return []
        fields, document = self._selectors.fields, self._document
        explained, items = [], iter(extraction.items)
        for row in self._rows[:limit]:
            data, causes = self._selectors.data(row.node, row.all()), {}
            for name, value in fields.items():
                with row.in_view(before=name):
                    causes[name] = why_empty(value, row.node, document)
            withheld = any(fields[name].required and is_empty(data[name]) for name in fields)
            if not withheld and (item := next(items, None)):
                helpers = {name: data[name] for name in fields if name not in item.data}
                data = item.data | {f"({name})": value for name, value in helpers.items()}
                causes |= {f"({name})": causes.pop(name) for name in helpers}
            explained.append(Explained(data, causes, withheld))
        return explained

    def no_rows(self) -> str | None:
        each, where = self._selectors.each, self._selectors.where
        if each is not None and not self._all_rows:
            return f"each: {why_empty(each.value, self._document.root, self._document)}"
        if where is not None and self._all_rows and not self._rows:
            with self._all_rows[0].in_view():
                cause = why_empty(where, self._all_rows[0].node, self._document)
            return f"where: {cause or 'it is false'}"
        return None

    def no_links(self) -> Iterator[str]:
        """A line for each link value that finds nothing."""
        document, pager = self._document, self._reader.pager
        for follower in self._reader.followers:
            label, rows = f"follow to {follower.target.page}", follower.rows(document)
            if follower.each is not None and not rows:
                yield f"{label}: each: {why_empty(follower.each.value, document.root, document)}"
            elif rows and not any(self._leads_on(follower.target, *row) for row in rows):
                with rows[0][1].in_view() if rows[0][1] else nullcontext():
                    yield f"{label}: {why_empty(follower.target.value, rows[0][0], document)}"
            elif rows and follower.where is not None:
                links: Keyed = {}
                follower.collect(document, links)
                if not links:
                    yield f"{label}: where: no link passes it"
        with self._reader.last_row(document):
            for choice in pager.choices if pager else ():
                if choice.while_ is not None and not choice.while_.holds(document.root, document):
                    cause = why_empty(choice.while_, document.root, document)
                    yield f"next: while: {cause or 'it is false'}"
                elif not (choice.spec.click or choice.target.matches(document.root, document)):
                    cause = why_empty(choice.target.value, document.root, document)
                    yield f"next: {cause or 'false'}"

    def _leads_on(self, target: Target, row: Node, fields: Record | None) -> bool:
        with fields.in_view() if fields else nullcontext():
            return bool(target.matches(row, self._document))


def noted(extraction: Extraction) -> list[str]:
    """A line for each note, with its count and its example."""
    examples = {note: f", e.g. {text!r}" for note, text in extraction.examples.items()}
    return [f"{note} ({n}×){examples.get(note, '')}" for note, n in extraction.notes.items()]


def why_empty(value: CompiledValue, scope: Node, document: Document) -> str | None:
    """Why each fallback of the value gives nothing, or None if one of them gives something."""
    causes = [_cause(choice, scope, document) for choice in value.choices]
    return None if None in causes else "; then ".join(filter(None, causes))


def _cause(choice: Choice, scope: Node, document: Document) -> str | None:
    if not isinstance(choice, RequestedChoice):
        return _cause_within(choice, scope, document)
    if not (answers := [answer for answer in choice.answers(scope, document) if answer]):
        return document.reading.cause
    causes = [_cause_within(choice, answer.root, answer) for answer in answers]
    return None if None in causes else f"in {answers[0].url}, {causes[0]}"


def _cause_within(choice: Choice, scope: Node, document: Document) -> str | None:
    document.reading.cause = None
    values = choice.select(scope, document)
    if not values:
        return document.reading.cause or _no_match(choice, scope, document)
    for step in choice.steps:
        before, values = values, apply_step(step, values, document)
        if all(value is None for value in values):
            return f"`{step.name}` finds nothing in {_sample(before[0])}"
    value = choice.gather(scope, document)
    if is_empty(value):
        if all(map(is_empty, values)):
            return "it matches, and is empty"
        return "the first match is empty, but a later one is not"
    for name, finish in choice.finishers:
        earlier, value = value, finish(value, document)
        if is_empty(value):
            return f"`{name}` makes nothing of {_sample(earlier)}"
    if choice.then is not None and is_empty(choice.apply_then(value, scope, document)):
        return (
            f"{document.reading.cause or '`then` gives nothing'}, with the value {_sample(value)}"
        )
    return None


def _no_match(choice: Choice, scope: Node, document: Document) -> str:
    spec, query = choice.spec, choice.query
    if spec.jsonld:
        return f"no JSON-LD object has the type {spec.jsonld}"
    if spec.structured:
        return f"no JSON-LD, microdata or RDFa object has the type {spec.structured} or a subtype"
    if spec.header:
        sent = (document.page.headers or {}).get(spec.header.lower())
        return f"no `next` in {_sample(sent)}" if sent else f"there is no header {spec.header}"
    if spec.expr or spec.value:
        return f"`{spec.expr or spec.value}` gives nothing"
    if query is None:
        return f"no table cell or definition stands beside the label {spec.label!r}"
    for prefix in _prefixes(query):
        with suppress(PageError):  # The start of a selector may not be a valid selector.
            if found := scope.select(Query(prefix, query.language if query.for_markup else None)):
                return (
                    f"`{query.text}` matches nothing; its start `{prefix}` has {len(found)} "
                    f"match{'es' * (len(found) > 1)}{_keys(found[0])}"
                )
    return f"`{query.text}` matches nothing{_keys(scope.content())}"


def _prefixes(query: Query) -> Iterator[str]:
    """The selector's beginnings, the longest first."""
    separators = "/[" if query.language == "xpath" else " >+~.#[:|"
    ends = [end for end in cuts(query.text, separators) if end]
    prefixes = (query.text[:end].rstrip(" >+~/:|,") for end in reversed(ends))
    yield from (prefix for prefix in dict.fromkeys(prefixes) if prefix.strip("."))


def _keys(data: Any) -> str:
    if isinstance(data, list):
        return ", a list: use [0] or [*]"
    return f"; the keys there are {_sample(', '.join(data))}" if isinstance(data, dict) else ""


def _sample(value: Any) -> str:
    text = re.sub(r"\s+", " ", value.source() if isinstance(value, Node) else as_text(value))
    return repr(text if len(text) <= 80 else f"{text[:79]}…")
