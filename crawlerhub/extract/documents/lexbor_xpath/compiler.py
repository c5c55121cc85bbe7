"""Turns a parsed expression into a Python function."""

from collections.abc import Iterable

from crawlerhub.extract.documents.lexbor_xpath.functions import call
from crawlerhub.extract.documents.lexbor_xpath.operators import OPERATORS, operation
from crawlerhub.extract.documents.lexbor_xpath.predicates import Predicate, kept
from crawlerhub.extract.documents.lexbor_xpath.steps import Take, step, step_at_any_depth
from crawlerhub.extract.documents.lexbor_xpath.syntax import (
    ANY_DEPTH,
    SELF,
    Call,
    Expression,
    Filter,
    Path,
    Step,
    is_name,
)
from crawlerhub.extract.documents.lexbor_xpath.values import Compiled, Evaluate, Place
from crawlerhub.extract.documents.lexbor_xpath.walk import Item, Walk


def compile_expression(expression: Expression) -> Compiled:
    match expression:
        # This test is so common that it pays to make no node of the attribute.
        case Call("=", (Path((Step("attribute", name, ()),), False), str(text))) if is_name(name):
            return Compiled("boolean", lambda node, walk, _: walk.attribute(node, name) == text)
        case Call(name, (left, right)) if name in OPERATORS:
            return operation(name, compile_expression(left), compile_expression(right))
        case Call(name, arguments):
            return call(name, list(map(compile_expression, arguments)))
        case Path(steps, absolute):
            path = _path(steps)
            return Compiled("nodes", _from_root(path) if absolute else path)
        case Filter(source, predicates, steps):
            start = _filtered(compile_expression(source).to("nodes"), _predicates(predicates))
            return Compiled("nodes", _path(steps, start))
    return Compiled("string" if isinstance(expression, str) else "number", lambda *_: expression)


def _predicates(expressions: Iterable[Expression]) -> list[Predicate]:
    return [Predicate(one, compile_expression(one)) for one in expressions]


def _filtered(source: Evaluate, predicates: list[Predicate]) -> Evaluate:
    return lambda node, walk, place: kept(predicates, source(node, walk, place), walk)


def _path(steps: Iterable[Step], start: Evaluate | None = None) -> Evaluate:
    """The steps lead from the nodes of `start`, or else from the context node."""
    takes = _takes(steps)

    def evaluate(node: Item, walk: Walk, place: Place) -> Iterable[Item]:
        nodes: Iterable[Item] = start(node, walk, place) if start else [node]
        for take in takes:
            if not (nodes := [*nodes]):
                break
            nodes = take(nodes, walk)
        return nodes

    return evaluate


def _from_root(path: Evaluate) -> Evaluate:
    def evaluate(node: Item, walk: Walk, place: Place) -> list[Item]:
        if path not in walk.absolute:
            walk.absolute[path] = list(path(walk.root, walk, place))
        return walk.absolute[path]

    return evaluate


def _takes(steps: Iterable[Step]) -> list[Take]:
    takes: list[Take] = []
    previous = None
    for one in steps:
        if one == SELF:
            continue
        predicates = _predicates(one.predicates)
        if previous == ANY_DEPTH and one.axis == "child":
            takes[-1] = step_at_any_depth(one.test, predicates)
        else:
            if previous == ANY_DEPTH and one.axis == "attribute":  # lexbor can find its owners.
                takes[-1] = step(ANY_DEPTH.axis, "*", _predicates([Path((one,))]))
            takes.append(step(one.axis, one.test, predicates))
        previous = one
    return takes
