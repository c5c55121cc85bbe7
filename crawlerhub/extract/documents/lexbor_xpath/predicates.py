"""Keeps the nodes for which predicates hold."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from crawlerhub.extract.documents.lexbor_xpath.syntax import Expression, calls_in
from crawlerhub.extract.documents.lexbor_xpath.values import NOWHERE, Compiled
from crawlerhub.extract.documents.lexbor_xpath.walk import Item, Walk


class Predicate:
    def __init__(self, expression: Expression, compiled: Compiled) -> None:
        self.expression, calls = expression, calls_in(expression)
        self._is_position, self._needs_last = compiled.kind == "number", "last" in calls
        self.by_position = self._is_position or self._needs_last or "position" in calls
        self._evaluate = compiled.to("number" if self._is_position else "boolean")
        self._steps = 1 + len(calls)

    def keep(self, nodes: Iterable[Item], walk: Walk) -> Iterable[Item]:
        number = self.expression
        if isinstance(number, float) and number.is_integer() and number > 0:
            return islice(nodes, int(number) - 1, int(number))  # The axis is walked no further.
        return self._placed(nodes, walk) if self.by_position else self._holding(nodes, walk)

    def _holding(self, nodes: Iterable[Item], walk: Walk) -> Iterator[Item]:
        holds, steps = self._evaluate, self._steps
        for node in nodes:
            walk.spend(steps)
            if holds(node, walk, NOWHERE):
                yield node

    def _placed(self, nodes: Iterable[Item], walk: Walk) -> Iterator[Item]:
        last = 0
        if self._needs_last:
            nodes = list(walk.counted(nodes))
            last = len(nodes)
        for position, node in enumerate(nodes, 1):
            walk.spend(self._steps)
            value = self._evaluate(node, walk, (position, last))
            if value == position if self._is_position else value:
                yield node


def kept(predicates: Sequence[Predicate], nodes: Iterable[Item], walk: Walk) -> Iterable[Item]:
    for predicate in predicates:
        nodes = predicate.keep(nodes, walk)
    return nodes


def kept_among_siblings(
    predicates: Sequence[Predicate], nodes: list[Item], walk: Walk
) -> list[Item]:
    """As `kept`, but positions are counted among the nodes that have the same parent."""
    walk.spend(len(nodes))
    families: dict[int, list[Item]] = {}
    for node in nodes:
        families.setdefault(node.parent.mem_id, []).append(node)
    walk.spend(len(families) * len(predicates))
    keys = {node.mem_id for family in families.values() for node in kept(predicates, family, walk)}
    return [node for node in nodes if node.mem_id in keys]
