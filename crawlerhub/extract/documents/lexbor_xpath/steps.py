"""Takes one step of a path: from nodes in document order to the next nodes, in that order."""

from collections.abc import Callable, Iterable
from itertools import takewhile

from crawlerhub.extract.documents.lexbor_xpath.axes import DOWNWARD, REVERSE, Find, finder
from crawlerhub.extract.documents.lexbor_xpath.order import (
    children_in_order,
    in_document_order,
)
from crawlerhub.extract.documents.lexbor_xpath.predicates import (
    Predicate,
    kept,
    kept_among_siblings,
)
from crawlerhub.extract.documents.lexbor_xpath.prefilter import prefilter
from crawlerhub.extract.documents.lexbor_xpath.walk import Item, Walk
from crawlerhub.extract.documents.nodes import distinct

Take = Callable[[list[Item], Walk], Iterable[Item]]

_STEPS_PER_CONTEXT = 3


def step(axis: str, test: str, predicates: list[Predicate]) -> Take:
    general = _before_positions(predicates)
    find = finder(axis, test, prefilter(test, [one.expression for one in general]))
    by_position = len(general) < len(predicates)

    select = _filtered(find, predicates) if predicates else find
    is_reverse, steps = axis in REVERSE, _STEPS_PER_CONTEXT + len(predicates)

    def take(nodes: list[Item], walk: Walk) -> Iterable[Item]:
        walk.spend(steps * len(nodes))
        if len(nodes) == 1:
            return list(select(nodes[0], walk))[::-1] if is_reverse else select(nodes[0], walk)
        if axis in ("self", "attribute"):
            return (one for node in nodes for one in select(node, walk))
        if axis == "child":
            return children_in_order(nodes, select, walk)
        if by_position:
            return in_document_order((one for node in nodes for one in select(node, walk)), walk)
        found = kept(predicates, distinct(one for node in nodes for one in find(node, walk)), walk)
        # Where one node lies within another, all its descendants have been found with the other's.
        return found if axis in DOWNWARD else in_document_order(found, walk)

    return take


def step_at_any_depth(test: str, predicates: list[Predicate]) -> Take:
    """`//test[...]`, as one search in place of a step to every node and one to its children."""
    general = _before_positions(predicates)
    search, rest = step("descendant", test, general), predicates[len(general) :]
    if not rest:
        return search
    return lambda nodes, walk: kept_among_siblings(rest, list(search(nodes, walk)), walk)


def _filtered(find: Find, predicates: list[Predicate]) -> Find:
    return lambda node, walk: kept(predicates, find(node, walk), walk)


def _before_positions(predicates: list[Predicate]) -> list[Predicate]:
    return list(takewhile(lambda predicate: not predicate.by_position, predicates))
