"""Turns what an extractor gives into items: complete, fit for JSON, and with keys."""

from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import Any

import orjson

from crawlerhub import plugins
from crawlerhub.extract.base.result import Item, PageError
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.extractors.selectors import Selectors
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.convert import json_ready
from crawlerhub.rules import Rule, is_empty
from crawlerhub.rules.rule import helpers_of
from crawlerhub.rules.schema.models import Follow, Next, Value, ValueSpec

Record = dict[str, Any]  # An item's own fields, without carried values, _url and _page.


class Items:
    """Makes the items of one page type, with the extractor that the type names."""

    def __init__(self, rule: Rule, page: str, context: Context) -> None:
        spec = rule.pages[page]
        self._rule, self._page, self._key = rule, page, spec.key
        self._name = spec.extractor or ("xslt" if spec.xslt else "selectors")
        with context.blame("xslt" if spec.xslt else "extractor"):
            plugin = plugins.find("extractor", self._name)
            self._options: Any = plugin.prepare(spec, context) if plugin.prepare else spec.options
        self._function = plugin.function
        self.by_selectors = isinstance(self._options, Selectors)
        self.selectors = (
            self._options
            if isinstance(self._options, Selectors)
            else Selectors(spec.model_copy(update={"each": None}), context)
        )
        fields = self.selectors.fields
        self._required = [name for name, value in fields.items() if value.required]
        self._downloads = _downloads(rule, page)
        self._helpers = {*helpers_of(spec.fields), *(rule.carried_helpers - spec.fields.keys())}
        own = rule.field_names(page)
        self._only_helpers = self.by_selectors and bool(own) and self._helpers.issuperset(own)
        # The views of a page that is clicked through share its URL, which tells no item apart.
        self._has_views = isinstance(spec.next, Next) and spec.next.click and not spec.next.merge
        self.wanted = bool(spec.fields or spec.each or spec.xslt or spec.extractor)

    def records(self, document: Document) -> list[Record]:
        if not self.wanted:
            return []
        if self.by_selectors:
            return [json_ready(one, document) for one in self._function(document, self._options)]
        # With any other extractor, `where` and `fields` are read from the whole page.
        shared = {}
        if self.selectors.fields or self.selectors.where:
            record = self.selectors.record(document.root, document)
            if not self.selectors.accepts(record, document):
                return []
            shared = record.all()
        return [json_ready({**one, **shared}, document) for one in self._from_plugin(document)]

    def _from_plugin(self, document: Document) -> Iterator[Mapping[str, Any]]:
        try:
            given = self._function(document, self._options)
            for record in [given] if isinstance(given, Mapping) else given or ():
                if not isinstance(record, Mapping):
                    raise TypeError(f"an item must be a mapping, not {type(record).__name__}")
                yield record
        except PageError:
            raise
        except (Exception, SystemExit) as error:
            raise PageError(f"extractor {self._name} failed: {plugins.describe(error)}") from error

    def complete(self, records: list[Record], document: Document) -> list[Record]:
        """The records that have every required field. A page that is left with none has failed."""
        if not self._required:
            return records
        kept, missing = [], None
        for record in records:
            if name := next((n for n in self._required if is_empty(record[n])), None):
                document.note(f"{name}: required, so its item is withheld")
                missing = name
            else:
                kept.append(record)
        if missing and not kept:
            raise PageError(f"required field is empty: {missing}")
        return kept

    def items(self, records: list[Record], document: Document) -> list[Item]:
        carried = document.page.link.carry or {}
        by_content = document.rows is not None or len(records) > 1 or self._has_views
        copies: dict[str, int] = {}
        # A fragment belongs to whichever link came first, and would differ from run to run.
        url = document.url if self._rule.spec.scope.keep_fragments else document.url.split("#")[0]
        items, page_key = [], ""
        for record in () if self._only_helpers else records:
            data = {**carried, **record, "_url": url, "_page": self._page}
            key = self._own_key(data, document)
            if self._helpers:
                data, record = self._without_helpers(data), self._without_helpers(record)
            if key is None:
                key = page_key = page_key or self._page_key(document)
                if by_content:
                    key = digest([key, record])
                    copies[key] = copies.get(key, 0) + 1
                    key = f"{key}-{copies[key]}"
            items.append(Item(key, data, self._downloads))
        return items

    def _without_helpers(self, data: Record) -> Record:
        return {name: value for name, value in data.items() if name not in self._helpers}

    def _page_key(self, document: Document) -> str:
        link = document.page.link.answered_at(document.url)
        return self._rule.key(link._replace(page=self._page))

    def _own_key(self, data: Record, document: Document) -> str | None:
        if not self._key:
            return None
        if (key := key_of(data, self._key)) is None and not self._rule.spec.hooks.item:
            document.note(f"{', '.join(self._key)}: the key is empty, so the default key is used")
        return key


def key_of(data: Record, names: list[str]) -> str | None:
    """The key that these fields give an item, unless all of them are empty."""
    values = [data.get(name) for name in names]
    if all(map(is_empty, values)):
        return None
    text = orjson.dumps(values, option=orjson.OPT_SORT_KEYS).decode()
    return text if len(text) <= 100 else digest(values)


def _downloads(rule: Rule, page: str) -> tuple[tuple[str, ...], ...]:
    """The paths of the values marked `download`: fields, and carried values that none replaces."""
    fields = rule.pages[page].fields
    links = (link for spec in rule.pages.values() for link in spec.follow)
    carried = (link.carry for link in links if isinstance(link, Follow))
    paths = [path for carry in carried for path in _marked(carry) if path[0] not in fields]
    return tuple(dict.fromkeys([*paths, *_marked(fields)]))


def _marked(fields: dict[str, ValueSpec]) -> Iterator[tuple[str, ...]]:
    for name, spec in fields.items():
        for choice in spec if isinstance(spec, list) else [spec]:
            if isinstance(choice, Value):
                if choice.download:
                    yield (name,)
                yield from ((name, *path) for path in _marked(choice.fields or {}))


def digest(data: Any) -> str:
    """A 128-bit hash of JSON-ready data."""
    return blake2b(orjson.dumps(data, option=orjson.OPT_SORT_KEYS), digest_size=16).hexdigest()
