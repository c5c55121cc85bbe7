"""Explains why a value is empty, by finding the step that lost it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from crawlerhub.extract.base.result import Extraction, Page, PageError
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.page_type import PageReader
from crawlerhub.extract.rule_extractor import RuleExtractor
from crawlerhub.extract.selectors.query import Query, cuts
from crawlerhub.extract.values.steps import apply_step
from crawlerhub.extract.values.value import Choice, CompiledValue
from crawlerhub.rules import is_empty
from crawlerhub.rules.base.templates import as_text


class Explained(NamedTuple):
    """One row's data, with the reason why each of its empty fields is empty."""

    data: dict[str, Any]
    causes: dict[str, str | None]
    withheld: bool = False


class Explainer:
    """Runs a page type's values again, one step at a time."""

    def __init__(self, reader: PageReader, document: Document) -> None:
        self._reader, self._document = reader, document
        self._selectors = selectors = reader.items.selectors
        self._all_rows = selectors.rows(document)
        where = selectors.where
        self.rows = [row for row in self._all_rows if not where or where.holds(row, document)]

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
        return cls(extractor.readers[page.link.page], extractor.open(page))

    def items(self, extraction: Extraction, limit: int) -> list[Explained]:
        """The first rows, withheld ones included, each with the causes of its empty fields."""
        if not self._reader.items.by_selectors or not self._selectors.fields:
            return []
        fields, document = self._selectors.fields, self._document
        explained, items = [], iter(extraction.items)
        for row in self.rows[:limit]:
            data = self._selectors.read(row, document)
            causes = {name: why_empty(value, row, document) for name, value in fields.items()}
            withheld = any(fields[name].required and is_empty(data[name]) for name in fields)
            if not withheld and (item := next(items, None)):
                data = item.data
            explained.append(Explained(data, causes, withheld))
        return explained

    def no_rows(self) -> str | None:
        each, where = self._selectors.each, self._selectors.where
        if each is not None and not self._all_rows:
            return f"each: {why_empty(each.value, self._document.root, self._document)}"
        if where is not None and self._all_rows and not self.rows:
            cause = why_empty(where, self._all_rows[0], self._document) or "it is false"
            return f"where: {cause}"
        return None

    def no_links(self) -> Iterator[str]:
        """A line for each link value that finds nothing."""
        document, pager = self._document, self._reader.pager
        for follower in self._reader.followers:
            label, scopes = f"follow to {follower.target.page}", [document.root]
            if follower.each is not None and not (scopes := follower.each(document)):
                yield f"{label}: each: {why_empty(follower.each.value, document.root, document)}"
            elif not any(follower.target.matches(scope, document) for scope in scopes):
                yield f"{label}: {why_empty(follower.target.value, scopes[0], document)}"
        for choice in pager.choices if pager else ():
            if not choice.target.matches(document.root, document):
                yield f"next: {why_empty(choice.target.value, document.root, document) or 'false'}"


def why_empty(value: CompiledValue, scope: Node, document: Document) -> str | None:
    """Why each fallback of the value gives nothing, or None if one of them gives something."""
    causes = [_cause(choice, scope, document) for choice in value.choices]
    return None if None in causes else "; then ".join(filter(None, causes))


def _cause(choice: Choice, scope: Node, document: Document) -> str | None:
    values = choice.select(scope, document)
    if not values:
        return _no_match(choice, scope)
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
    return None


def _no_match(choice: Choice, scope: Node) -> str:
    spec, query = choice.spec, choice.query
    if spec.jsonld:
        return f"no JSON-LD object has the type {spec.jsonld}"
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
