"""Parses XPath 1.0 into a tree. What it cannot parse is left to lxml, which words the error."""

from __future__ import annotations

import re
from typing import NamedTuple, TypeAlias

from crawlerhub.extract.documents.lexbor_xpath.scalars import parse_number
from crawlerhub.extract.documents.lexbor_xpath.walk import NeedsLxml
from crawlerhub.extract.documents.xml_text import legal_text

# A name with `_` is left to lxml, in whose copy that stands for any character that XML forbids.
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9.-]*(?::[A-Za-z][A-Za-z0-9.-]*)?")
_NUMBER = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+")
_TOKEN = re.compile(
    rf""""[^"]*"|'[^']*'|{_NUMBER.pattern}|{_NAME.pattern}|//|::|\.\.|[!<>]=|[^ \t\r\n]"""
)
_MOST_TOKENS = 200  # A longer expression might nest deeper than Python's recursion goes.
_NODE_TYPES = ("node", "text", "comment")
_OPERATORS = ["or", "and", "= !=", "< <= > >=", "+ -", "* div mod", "|"]
_RANKS = {name: rank for rank, names in enumerate(_OPERATORS) for name in names.split()}


class Call(NamedTuple):
    """A function or an operator, with its arguments."""

    name: str
    arguments: tuple[Expression, ...] = ()


class Step(NamedTuple):
    axis: str
    test: str  # This is a name, `*`, `node()`, `text()` or `comment()`.
    predicates: tuple[Expression, ...] = ()


class Path(NamedTuple):
    steps: tuple[Step, ...]
    absolute: bool = False


class Filter(NamedTuple):
    """An expression in brackets that goes on, as `(//a)[1]/@href` does."""

    source: Expression
    predicates: tuple[Expression, ...]
    steps: tuple[Step, ...]


Expression: TypeAlias = str | float | Call | Path | Filter

SELF = Step("self", "node()")
ANY_DEPTH = Step("descendant-or-self", "node()")  # `//` is short for this step.


def parse(text: str) -> Expression:
    tokens = _TOKEN.findall(text)
    if len(tokens) > _MOST_TOKENS or legal_text(text) != text:
        raise NeedsLxml
    parser = _Parser(tokens)
    expression = parser.expression()
    parser.expect("")
    return expression


def is_name(test: str) -> bool:
    """Whether a step's test is a name, and not `*` or a type of node."""
    return not test.endswith(("*", ")"))


def calls_in(expression: Expression) -> list[str]:
    """The functions and operators of an expression, without those in its own predicates."""
    if not isinstance(expression, Call):
        return []
    return [expression.name, *(name for part in expression.arguments for name in calls_in(part))]


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._left = ["", "", *reversed(tokens)]  # The empty token stands for the end.

    def expect(self, token: str) -> None:
        if not self._accept(token):
            raise NeedsLxml

    def expression(self, lowest_rank: int = 0) -> Expression:
        left = self._operand()
        while (rank := _RANKS.get(self._left[-1], -1)) >= lowest_rank:
            left = Call(self._left.pop(), (left, self.expression(rank + 1)))
        return left

    def _accept(self, token: str) -> bool:
        if found := self._left[-1] == token:
            self._left.pop()
        return found

    def _operand(self) -> Expression:
        after, token = self._left[-2:]
        if self._accept("-"):
            return Call("*", (-1.0, self.expression(_RANKS["|"])))
        if token in ("/", "//"):
            return Path(self._further_steps(), absolute=True)
        if len(token) > 1 and token[0] in "'\"":
            return self._left.pop()[1:-1]
        if _NUMBER.fullmatch(token):
            return parse_number(self._left.pop())
        if self._accept("("):
            source = self.expression()
            self.expect(")")
            predicates, steps = self._predicates(), self._further_steps()
            return Filter(source, predicates, steps) if predicates or steps else source
        if after == "(" and _NAME.fullmatch(token) and token not in _NODE_TYPES:
            return Call(self._left.pop(), self._arguments())
        return Path((self._step(), *self._further_steps()))

    def _arguments(self) -> tuple[Expression, ...]:
        self.expect("(")
        arguments: list[Expression] = []
        while not self._accept(")"):
            if arguments:
                self.expect(",")
            arguments.append(self.expression())
        return tuple(arguments)

    def _further_steps(self) -> tuple[Step, ...]:
        steps = []
        while self._left[-1] in ("/", "//"):
            if self._left.pop() == "//":
                steps.append(ANY_DEPTH)
            steps.append(self._step())
        return tuple(steps)

    def _step(self) -> Step:
        if self._accept("."):
            return SELF
        if self._accept(".."):
            return Step("parent", "node()")
        axis = "child"
        if self._accept("@"):
            axis = "attribute"
        elif self._left[-2] == "::":
            axis = self._left.pop()
            self.expect("::")
        test = self._left.pop()
        if test in _NODE_TYPES and self._accept("("):
            self.expect(")")
            test += "()"
        elif test != "*" and not _NAME.fullmatch(test):
            raise NeedsLxml
        return Step(axis, test, self._predicates())

    def _predicates(self) -> tuple[Expression, ...]:
        predicates = []
        while self._accept("["):
            predicates.append(self.expression())
            self.expect("]")
        return tuple(predicates)
