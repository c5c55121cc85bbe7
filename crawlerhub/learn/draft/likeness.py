"""Finds the element that plays the same part in another row, or on another page of a type."""

import re
from functools import cached_property
from typing import NamedTuple

from crawlerhub.learn.search import css_selectors, dom
from crawlerhub.learn.search.budget import check_time
from crawlerhub.learn.search.costs import name_cost
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.matching import Matcher

LABEL = re.compile(r"([^\W\d][^:：\n]{0,39}?)\s*(?::\s|：)\s*(?=\S)")

_MOST_PLACES = 3000
_GOOD_NAME = 2.0  # A selector of a lower cost names an element for what it holds.
_LABEL_TAGS = ("th", "dt", "label")
# These weigh what two elements have in common. A cell's column says more than its text does.
_SAME_LABEL, _SAME_CLASSES, _SAME_COLUMN, _SAME_SHAPE = 8.0, 3.0, 4.0, 1.5
_SAME_TEXT = 0.25  # It only settles a tie, since two fields may hold one value by chance.


def shape(text: str) -> str:
    """The text with each run of words as `a`, and each number as `9`."""
    return re.sub(r"\d+([.,]\d+)*", "9", re.sub(r"[^\W\d]+( [^\W\d]+)*", "a", text[:200]))


def label_in(text: str) -> str | None:
    """The label that a text begins with, as in `Published: 1 March`."""
    return _loosely(found[1]) if (found := LABEL.match(text)) else None


def _loosely(label: str) -> str:
    return label.casefold().strip(":： ").removesuffix("s")


def named_classes(element: Element) -> set[str]:
    """Those of its classes that may tell what it is, and not how it looks."""
    return {name for name in dom.classes(element) if name_cost(name, frozenset()) < 1.5}


def position(element: Element) -> int:
    """Its place among the siblings that have its tag, from 0."""
    check_time()
    peers = (one for one in dom.children(element.parent or element) if one.tag == element.tag)
    return next((number for number, one in enumerate(peers) if dom.same(one, element)), 0)


class _Step(NamedTuple):
    tag: str | None
    names: frozenset[str]
    position: int


class _Place:
    """An element, with the steps that lead to it from its scope."""

    def __init__(self, element: Element, steps: tuple[_Step, ...]) -> None:
        self.element, self.steps = element, steps

    @cached_property
    def text(self) -> str:
        return dom.text_of(self.element)

    @cached_property
    def shape(self) -> str:
        return shape(self.text)

    @cached_property
    def beside(self) -> tuple[str, bool]:
        """The text before it or before what wraps it, and whether that is marked as a label."""
        for one in dom.lineage(self.element)[: min(len(self.steps), 3)]:
            if (before := dom.before(one)) is not None:
                text = dom.text_of(before)
                return _loosely(text), before.tag in _LABEL_TAGS or text.endswith((":", "："))
        return "", False

    def likeness(self, other: "_Place") -> float:
        score = 0.0
        for height, (own, its) in enumerate(zip(self.steps[::-1], other.steps[::-1], strict=True)):
            shared = len(own.names & its.names) / (len(own.names | its.names) or 1)
            score += shared * (_SAME_CLASSES if height < 2 else 1)
            score += (own.position == its.position) * (_SAME_COLUMN if own.tag == "td" else 1)
        if (label := label_in(self.text)) and label == label_in(other.text):
            score += _SAME_LABEL
        if self.beside[0] and self.beside == other.beside:
            score += _SAME_LABEL if self.beside[1] else _SAME_LABEL / 4
        score += _SAME_TEXT * (self.text == other.text)
        has_digits = ("9" in self.shape) == ("9" in other.shape)
        return score + _SAME_SHAPE * (self.shape == other.shape) + has_digits


def _places(scope: Element, tags: list[str | None]) -> list[_Place]:
    """The elements to which these tags lead down from the scope."""
    check_time()
    level = [_Place(scope, ())]
    for tag in tags:
        level = [
            _Place(child, (*place.steps, _Step(tag, _names(child), number)))
            for place in level[:_MOST_PLACES]
            for number, child in enumerate(c for c in dom.children(place.element) if c.tag == tag)
        ]
    return level[:_MOST_PLACES]


def _names(element: Element) -> frozenset[str]:
    return frozenset(filter(None, [*dom.classes(element), element.attributes.get("id")]))


class Model:
    """A picked element within its scope, which is a row or a page's root."""

    def __init__(self, element: Element, scope: Element) -> None:
        self._is_page = scope.tag == "html"
        self._tags = [one.tag for one in dom.lineage(element, scope)][::-1]
        self._places = _places(scope, self._tags)
        self._own = next((one for one in self._places if dom.same(one.element, element)), None)
        names = css_selectors.names(element, frozenset())
        unique = (css for cost, css in names if cost < _GOOD_NAME and _only(css, scope))
        self._name = next(unique, None) if self._tags else None

    def counterpart(self, scope: Element) -> Element | None:
        if self._name and (named := _only(self._name, scope)):
            return named[0]
        places, own = _places(scope, self._tags), self._own
        if own is None or not places:
            return None
        best = max(places, key=own.likeness)
        # A value that is missing there must not be stood in for by another field's.
        if best.likeness(own) < max(map(best.likeness, self._places)):
            return None
        if self._is_page and own.beside[1] and best.beside[1] and best.beside != own.beside:
            return None
        return best.element


def _only(css: str, scope: Element) -> list[Element]:
    found = Matcher()(css, scope)
    return found if len(found) == 1 else []


def place_of(element: Element, rows: list[Element]) -> tuple[Element, Element] | None:
    """The element's row, and what holds it: that row, or a sibling that the row runs on into."""
    line = {one.mem_id for one in dom.lineage(element)}
    if holding := [row for row in rows if row.mem_id in line]:
        return holding[-1], holding[-1]
    runs = [list(dom.continuation(row)) for row in rows]
    for row, run in zip(rows, runs, strict=True):
        for length, sibling in enumerate(run, 1):
            if sibling.mem_id in line:
                tags = [one.tag for one in run[:length]]
                # What follows only a few of the rows, as a pager does the last, is no part of them.
                like = sum([one.tag for one in other[:length]] == tags for other in runs)
                if like > max(len(rows) / 2, 1):
                    return row, sibling
    return None


def counterparts(
    element: Element, row: Element, holder: Element, others: list[Element]
) -> list[Element | None]:
    """The element's counterpart in each of the other rows or roots."""
    model = Model(element, holder)
    if dom.same(row, holder):
        return [model.counterpart(other) for other in others]
    steps = [one.mem_id for one in dom.continuation(row)].index(holder.mem_id)
    runs = (list(dom.continuation(other))[steps:] for other in others)
    return [model.counterpart(run[0]) if run and run[0].tag == holder.tag else None for run in runs]
