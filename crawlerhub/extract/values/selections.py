"""The ways in which a value selects, other than by CSS and XPath."""

import re
from collections.abc import Callable
from typing import Any

from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.documents.structured.jsonld import find_objects
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.formulas import Formula, Template
from crawlerhub.extract.values.labels import beside_label
from crawlerhub.rules.schema.models import Value

Select = Callable[[Node, Document], list[Any]]

_NO_HEADERS = "no headers are stored with this page"
_LINK = re.compile(r'<([^<>]*)>((?:"[^"]*"|[^<"])*)')
_RELATION = re.compile(r';\s*rel\s*=\s*("[^"]*"|[^\s;,]*)', re.I)


def selection(spec: Value, context: Context, is_link: bool) -> Select | None:
    if label := spec.label:
        return lambda scope, _: beside_label(scope, label)
    if spec.header:
        return _header(spec.header.lower(), context, is_link and not spec.regex)
    if spec.jsonld or spec.structured:
        return _objects(spec.jsonld, spec.structured)
    if spec.expr is not None:
        return _computed(Formula(spec.expr, context, spec.locale, spec.timezone))
    if spec.value is not None:
        template = Template(spec.value, context)
        return _computed(template) if template.formulas else lambda *at: [template(*at)]
    return None


def _header(name: str, context: Context, is_link: bool) -> Select:
    context.needs.headers.add(name)

    def select(_: Node, document: Document) -> list[Any]:
        if document.page.headers is None:
            document.reading.incomplete = True
            document.lacks(context.name, _NO_HEADERS, _NO_HEADERS)
        if (text := (document.page.headers or {}).get(name)) is None:
            return []
        return _next_links(text) if is_link and name == "link" else [text]

    return select


def _objects(jsonld: str | None, structured: str | None) -> Select:
    def select(scope: Node, document: Document) -> list[Any]:
        if jsonld:
            found = find_objects(scope, jsonld, document)
        else:
            from crawlerhub.extract.documents.structured.objects import find_structured

            found = find_structured(scope, structured or "", document)
        document.reading.track(found)
        return found

    return select


def _computed(compute: Callable[[Node, Document], Any]) -> Select:
    def select(scope: Node, document: Document) -> list[Any]:
        document.reading.track(value := compute(scope, document))
        return [] if value is None else [value]

    return select


def _next_links(header: str) -> list[str]:
    """The targets of a `Link` header that have the relation `next`."""
    found = ((url, _RELATION.search(parameters)) for url, parameters in _LINK.findall(header))
    return [url for url, rel in found if rel and "next" in rel[1].strip('"').lower().split()]
