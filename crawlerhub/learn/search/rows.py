"""Finds the rows that hold sample items, and the `each` that selects them."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from lxml import etree

from crawlerhub.extract import Document, PageError
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.documents.xml import XmlNode
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.types.numbers import to_number
from crawlerhub.extract.values.value import Rows
from crawlerhub.learn.search import dom, in_data, row_selectors
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.targets import bare, models
from crawlerhub.rules import is_empty

Record = dict[str, Any]
MOST_SAMPLES = 12  # So many of a page's items serve as samples.
_MOST_EACH = 8
_MOST_COMPARED = 30  # So many selectors are compared.
_MOST_WEIGHED = 200  # So many rows of a page are searched for each item.
_MOST_CONTAINERS = 5
_HIGHEST = 6  # A row is at most this many levels above its values.
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class SamplePage(NamedTuple):
    """A page, and some or all of the items that are wanted from it."""

    document: Document
    records: list[Record]


class _Contents:
    """The texts, URLs and numbers in a part of a page, for asking quickly if it holds a value."""

    def __init__(self, node: Node, document: Document) -> None:
        self._urls: set[str | None] = set()
        if isinstance(node, HtmlNode):
            inside = (one for one in node.node.traverse() if one.is_element_node)
            pairs = [pair for one in inside for pair in one.attributes.items()]
            values = [value for name, value in pairs if value and name not in ("class", "style")]
            self._urls = {document.base.resolve(value) for value in values if " " not in value}
            self._text = " ".join([node.content(), *values])
        elif isinstance(node, XmlNode):
            self._text = f"{node.content()} {node.source()}"
        else:
            self._text = " ".join(
                str(part)
                for _, part in in_data.walk(node.content())
                if not isinstance(part, dict | list)
            )
        self._bare = bare(self._text)
        self._numbers = {to_number(found, None) for found in _NUMBER.findall(self._text)}

    def weight(self, record: Record) -> float:
        """How much of the record is here."""
        return _weight_of([value for value in _values(record) if self.has(value)])

    def has(self, value: Any) -> bool:
        if isinstance(value, str):
            return bare(value) in self._bare or value in self._urls
        return value in self._numbers


def _weight_of(values: list[Any]) -> float:
    """The weight of these values as evidence. A long value proves more than a short one."""
    return sum(1 + min(len(str(value)), 20) / 10 for value in values)


def _values(record: Record) -> list[Any]:
    leaves = (part for _, part in in_data.walk(record) if not isinstance(part, dict | list | bool))
    return [leaf for leaf in leaves if not is_empty(leaf)]


def select(each: Any, document: Document) -> list[Node]:
    """The rows of an `each` as it stands in a rule file."""
    try:
        return Rows(models(each), Context())(document)
    except PageError:
        return []


def pair(rows: list[Node], page: SamplePage) -> list[tuple[Node, Record]]:
    """Each record with the row that holds the most of it, if any holds enough."""
    rows = _likely(rows, page.records) if len(rows) > _MOST_WEIGHED else rows
    contents = [_Contents(row, page.document) for row in rows]
    sizes = [len(row.source()) for row in rows]
    offers = sorted(
        (-weight, sizes[place], abs(number - place), number, place)
        for number, record in enumerate(page.records)
        for place, content in enumerate(contents)
        if (weight := content.weight(record)) > 0
    )
    taken: dict[int, int] = {}
    most: dict[int, float] = {}
    for weight, _, _, number, place in offers:
        # If a record's best row is taken, the other rows only resemble it, so it gets none.
        is_best = most.setdefault(number, weight) == weight
        if is_best and number not in taken and place not in taken.values():
            taken[number] = place
    shares = {n: -most[n] / _weight_of(_values(page.records[n])) for n in taken}
    least = max(shares.values(), default=0) / 2
    return [(rows[taken[n]], page.records[n]) for n in sorted(taken) if shares[n] >= least]


def _likely(rows: list[Node], records: list[Record]) -> list[Node]:
    """The rows of a long list worth searching: the first, and any with a record's longest value."""
    clues = {max(map(str, _values(record)), key=len, default="") for record in records} - {""}
    first = _MOST_WEIGHED // 2
    later = (row for row in rows[first:] if any(map(row.source().__contains__, clues)))
    return [*rows[:first], *islice(later, first)]


def candidates(pages: list[SamplePage]) -> list[tuple[float, str]]:
    """The likeliest selectors for `each`, with their costs."""
    costs: dict[str, float] = {}
    for page in sorted(pages, key=lambda page: -len(page.records))[:3]:
        root = page.document.root
        if isinstance(root, HtmlNode):
            found = _in_html(root, page)
        else:
            found = _in_xml(root) if isinstance(root, XmlNode) else _in_data(root.content())
        for cost, each in found:
            costs[each] = max(cost, costs.get(each, cost))
    ranked = []
    seen: Counter[tuple[str, ...]] = Counter()
    for each in sorted(costs, key=costs.__getitem__)[:_MOST_COMPARED]:
        pairs = [
            (row, record, page.document)
            for page in pages[:3]
            for row, record in pair(select(each, page.document), page)
        ]
        # Many selectors give the same rows, and must not crowd out those that give other rows.
        seen[sources := tuple(row.source() for row, *_ in pairs)] += 1
        if pairs and seen[sources] <= 2:
            weight = round(sum(_weight_with_continuation(*one) for one in pairs), 3)
            ranked.append((-weight, costs[each], each))
    # The element around a whole list holds every value too, so the cheapest selectors are kept
    # beside those that hold the most.
    chosen = sorted(ranked)[:_MOST_EACH] + ranked[:2]
    return list(dict.fromkeys((cost, each) for _, cost, each in chosen))


def _weight_with_continuation(row: Node, record: Record, document: Document) -> float:
    """How much of the record is in the row. Values in its following siblings count for less."""
    own = _Contents(row, document)
    if not isinstance(row, HtmlNode):
        return own.weight(record)
    rest = [value for value in _values(record) if not own.has(value)]
    siblings = [_Contents(HtmlNode(one, row.tree), document) for one in dom.continuation(row.node)]
    beside = [value for value in rest if any(one.has(value) for one in siblings)]
    return own.weight(record) + 0.9 * _weight_of(beside)


def _in_data(data: Any) -> Iterator[tuple[float, str]]:
    for path, part in in_data.walk(data):
        if isinstance(part, list) and part and isinstance(part[0], dict | list):
            yield 0.1 * len(path), in_data.jmespath(path, every=True)


def _in_xml(root: XmlNode) -> Iterator[tuple[float, str]]:
    inner = root.element.iterdescendants(etree.Element)
    counts = Counter(etree.QName(one).localname for one in inner if len(one) or one.attrib)
    return ((1 / count, name) for name, count in counts.most_common(_MOST_EACH))


def _in_html(root: HtmlNode, page: SamplePage) -> Iterator[tuple[float, str]]:
    for height, level in _levels(root, page):
        has_cells = all(row.tag == "tr" and row.css_first("td") for row in level)
        is_headed = has_cells and _is_headed(level)
        for cost, text in row_selectors.likeliest(level, root):
            rows = [row.node for row in select(text, page.document) if isinstance(row, HtmlNode)]
            # A row of headings is no item.
            if has_cells and not all(row.css_first("td") for row in rows):
                cost, text = cost + 0.3, f"{text}:has(td)"
            if is_headed and any(dom.same(row, dom.first_peer(level[0])) for row in rows):
                cost, text = cost + 0.3, f"{text}:not(:first-child)"
            yield cost + 0.2 * height + 4.0 * (len(rows) == 1), text


def _is_headed(rows: list[Element]) -> bool:
    """Whether the rows' table starts with a heading that is written in ordinary cells."""
    first = dom.first_peer(rows[0])
    cells = [cell for cell in dom.children(first) if dom.text_of(cell)]
    if not first.css_first("td") or any(dom.same(first, row) for row in rows):
        return False

    def is_bold(cell: Element) -> bool:
        return any(dom.text_of(one) == dom.text_of(cell) for one in cell.css("b, strong"))

    def has_digits(row: Element) -> bool:
        return any(map(str.isdigit, dom.text_of(row)))

    if all(map(is_bold, cells)) and not all(map(is_bold, dom.children(rows[0]))):
        return True
    return not has_digits(first) and all(map(has_digits, dom.after(first)))


def _levels(root: HtmlNode, page: SamplePage) -> Iterator[tuple[int, list[Element]]]:
    """Lists of elements, one for each record that is on the page, from the innermost outwards."""
    finder = _Finder(root, page.document)
    containers = [finder.containers(record) for record in page.records]
    for ancestry, _ in Counter(_ancestry(one) for found in containers for one in found).most_common(
        4
    ):
        chosen = ([one for one in found if _ancestry(one) == ancestry] for found in containers)
        level = list({found[0].mem_id: found[0] for found in chosen if found}.values())
        for height in range(_HIGHEST):
            if len({one.mem_id for one in level}) < len(level) or level[0].tag in ("body", "html"):
                break
            yield height, level
            level = [one.parent for one in level if one.parent is not None]


def _ancestry(element: Element) -> tuple[str | None, ...]:
    return tuple(one.tag for one in dom.lineage(element))


class _Finder:
    def __init__(self, root: HtmlNode, document: Document) -> None:
        self._root, self._document = root, document
        self._contents: dict[int, _Contents] = {}

    def containers(self, record: Record) -> list[Element]:
        """The innermost elements that hold all of the record, or else one of its longest values."""
        values = sorted(_values(record), key=lambda one: (isinstance(one, str), len(str(one))))
        parts = [record, *({"": value} for value in reversed(values[-3:]))]
        return [element for part in parts for element in self._innermost(part)]

    def _innermost(self, record: Record) -> list[Element]:
        whole = self._weight(self._root.node, record)
        waiting, found = [self._root.node] * bool(whole), list[Element]()
        while waiting and len(found) < _MOST_CONTAINERS:
            element = waiting.pop()
            inner = [one for one in dom.children(element) if self._weight(one, record) >= whole]
            found += [element] * (not inner)
            waiting += reversed(inner)
        return found

    def _weight(self, element: Element, record: Record) -> float:
        if element.mem_id not in self._contents:
            node = HtmlNode(element, self._root.tree)
            self._contents[element.mem_id] = _Contents(node, self._document)
        return self._contents[element.mem_id].weight(record)
