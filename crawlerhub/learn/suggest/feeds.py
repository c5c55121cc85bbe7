"""Proposes the page type of a feed, or of any XML that repeats a record."""

from collections import Counter
from typing import Any

from lxml import etree

from crawlerhub.extract import Document
from crawlerhub.learn.search import dom, rows
from crawlerhub.learn.search.targets import Goal
from crawlerhub.learn.suggest import names
from crawlerhub.learn.suggest.conversions import conversion_for
from crawlerhub.learn.suggest.data import MOST_FIELDS
from crawlerhub.learn.suggest.keys import key_of
from crawlerhub.learn.suggest.proposal import Suggestion
from crawlerhub.rules.yaml.writer import short

_SAMPLE = 100
_ENTRIES = {"rss": "item", "RDF": "item", "feed": "entry"}
_AS_TEXT = {"clean": ["text"]}
_AS_DATE = {"as": "datetime"}
# These are the ways in which RSS and Atom give each field, the best first.
_FEED_FIELDS: dict[str, list[dict[str, Any]]] = {
    "id": [{"xpath": "./guid"}, {"xpath": "./id"}],
    "title": [{"xpath": "./title"}],
    "link": [
        {"xpath": "./link[not(@rel) or @rel='alternate']", "attr": "href", "as": "url"},
        {"xpath": "./link", "as": "url"},
    ],
    "author": [{"css": "creator"}, {"css": "author > name"}, {"css": "author"}],
    "date": [{"css": name} | _AS_DATE for name in ("pubDate", "published", "date", "updated")],
    "summary": [{"xpath": f"./{name}"} | _AS_TEXT for name in ("description", "summary")],
    "text": [{"css": "encoded"} | _AS_TEXT, {"xpath": "./content"} | _AS_TEXT],
    "categories": [
        {"css": "category", "attr": "term", "many": True},
        {"css": "category", "many": True},
    ],
    "file": [{"css": "enclosure", "attr": "url", "as": "url"}],
}
_NEXT = "/*/link[@rel='next'] | /*/channel/*[local-name()='link'][@rel='next']"


def suggest_xml(document: Document) -> Suggestion | None:
    root = document.root.element  # type: ignore[attr-defined]
    entry = _ENTRIES.get(_name(root))
    if (each := entry or _record(root)) is None:
        return None
    found, goal = rows.select(each, document), Goal()
    fields, values = {}, {}
    for name, ways in (_FEED_FIELDS if entry else _parts(root, each)).items():
        for spec in ways:
            column = [goal.read(spec, row, document) for row in found[:_SAMPLE]]
            if texts := [one for one in column if one and (not isinstance(one, list) or any(one))]:
                is_open = not (entry or "many" in spec)
                steps = conversion_for(texts, document, name) if is_open else {}
                fields[name], values[name] = short(spec | steps), column
                break
    if not fields:
        return None
    page = {"each": each} | key_of(values, "link", "loc") | {"fields": fields}
    if entry and goal.holds(_NEXT, document.root, document):
        page["next"] = _NEXT
    return Suggestion("feed" if entry else "list", page)


def _record(root: Any) -> str | None:
    """The name of the element that repeats under one parent, and holds the most values."""
    sizes: Counter[str] = Counter()
    parents = [root]
    while parents and not sizes:
        for parent in parents:
            children = list(parent.iterchildren(etree.Element))
            counts = Counter(map(_name, children))
            for child in (child for child in children if counts[_name(child)] > 1):
                sizes[_name(child)] += len(child) + len(child.attrib)
        parents, sizes = [c for one in parents for c in one.iterchildren(etree.Element)], +sizes
    return dom.css_name(sizes.most_common(1)[0][0]) if sizes else None


def _parts(root: Any, each: str) -> dict[str, list[dict[str, Any]]]:
    """A way to read each attribute of the records, and each element in them that has only text."""
    specs: dict[str, dict[str, Any]] = {}
    records = (one for one in root.iter(etree.Element) if dom.css_name(_name(one)) == each)
    for _, record in zip(range(_SAMPLE), records, strict=False):
        specs |= {_name(attribute): {"attr": _name(attribute)} for attribute in record.attrib}
        counts = Counter(
            _path(leaf, record) for leaf in record.iterdescendants(etree.Element) if not len(leaf)
        )
        for inner in record.iterdescendants(etree.Element):
            for name in map(_name, inner.attrib):
                path = _path(inner, record)
                specs[f"{path} {name}"] = {"xpath": f"./{path}", "attr": name}
        for path, count in counts.items():
            specs.setdefault(path, {"xpath": f"./{path}"}).update(
                {"many": True} if count > 1 else {}
            )
    fields: dict[str, list[dict[str, Any]]] = {}
    for path, spec in list(specs.items())[:MOST_FIELDS]:
        fields[names.unused(names.slug(path) or "text", fields)] = [spec]
    return fields


def _path(element: Any, record: Any) -> str:
    line = [element, *element.iterancestors()]
    return "/".join(map(_name, reversed(line[: line.index(record)])))


def _name(element: Any) -> str:
    return str(etree.QName(element).localname)
