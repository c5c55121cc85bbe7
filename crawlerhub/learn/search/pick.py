"""Suggests selectors for the elements that a user has clicked on."""

from typing import Any

from crawlerhub.extract.documents.html import HtmlNode, Tree
from crawlerhub.extract.selectors.query import css
from crawlerhub.learn.search import css_selectors, dom, labels
from crawlerhub.learn.search.costs import Hints, words
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.matching import Matcher
from crawlerhub.rules.yaml.writer import short

_MOST = 5


def for_value(element: Element, row: Element | None = None, name: str = "") -> list[Any]:
    """Values whose first match, on the page or in the row, is the element. The best comes first."""
    if row is not None and dom.same(row, element):
        return ["."]
    scope, hints = _scope(element, row), words(name)
    ways = [
        (cost, {"css": text}) for cost, text in css_selectors.selectors(element, scope.node, hints)
    ]
    ranked, matches = [], Matcher()
    for cost, way in [*ways, *labels.by_label(element, scope.node, hints)]:
        spec = short(way)
        found = matches(spec, scope.node)
        if found and dom.same(found[0], element):
            ranked.append((cost + 1.2 * (len(found) > 1), repr(spec), spec))
    return list({text: spec for _, text, spec in sorted(ranked, key=lambda r: r[:2])}.values())[
        :_MOST
    ]


def for_list(elements: list[Element], row: Element | None = None) -> list[str]:
    """CSS that matches the elements and their like."""
    return [text for _, text in alike(elements, _scope(elements[0], row), frozenset())[:_MOST]]


def outermost(elements: list[Element]) -> list[Element]:
    """The elements' highest ancestors that are still apart, and equally far above them."""
    level = elements
    while all(one.parent is not None and one.parent.is_element_node for one in level):
        above = [one.parent for one in level if one.parent is not None]
        if len(level) < 2 or len({one.mem_id for one in above}) < len(above):
            break
        level = above
    return level


def alike(elements: list[Element], scope: HtmlNode, hints: Hints) -> list[css_selectors.Css]:
    """CSS that matches all the elements, with a cost for each unlike thing that it matches too."""
    wanted, kinds = {one.mem_id for one in elements}, {_ancestry(one) for one in elements}
    ranked = {}
    for cost, text in sorted(css_selectors.selectors(elements[0], scope.node, hints), reverse=True):
        found = [match.node for match in scope.select(css(text))]
        if wanted <= {one.mem_id for one in found}:
            ranked[text] = cost + 3.0 * any(_ancestry(one) not in kinds for one in found)
    return sorted((cost, text) for text, cost in ranked.items())


def _ancestry(element: Element) -> tuple[Any, ...]:
    """The tags above an element, and its parent's class.

    The members of one list share these, while their copies in a sidebar do not.
    """
    line = dom.lineage(element)
    parent = classes[0] if len(line) > 1 and (classes := dom.classes(line[1])) else None
    stable = parent if parent and not any(map(str.isdigit, parent)) else None
    return stable if stable not in ("odd", "even") else None, *(one.tag for one in line)


def _scope(element: Element, row: Element | None) -> HtmlNode:
    root = dom.lineage(element)[-1]
    return HtmlNode(root if row is None else row, Tree(root))
