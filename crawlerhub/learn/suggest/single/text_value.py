"""Writes the value that reads a main text: a container with `remove`, or its paragraphs joined."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from crawlerhub.learn.search import css_selectors, dom, pick
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.suggest.single.body import Body
from crawlerhub.learn.suggest.single.findings import Spec
from crawlerhub.learn.suggest.single.outline import Part
from crawlerhub.learn.suggest.single.subject import Subject

GOOD_FIT = 0.9
_CLOSE_FIT = 0.97  # No other value is sought once one fits this well.
_HINTS = "article body content text entry post story"
_MOST_TRIED = 12
_MOST_REMOVED = 8
_MOST_LOOKED_AT = 40
_PER_SELECTOR = 0.002  # A selector must put this share of the text right to be worth reading.
_PLAIN_TAGS = frozenset({"div", "span", "p", "a", "ul", "li", "section"})
# On the next page, such a selector would remove sentences of the text.
_BY_PLACE = re.compile(r"^>|\+|:nth|(^|\s)(p|a|b|i|em|strong|span|li|ul|h[2-6])$")
_LEAD_IN = re.compile(r"[^\d:：]{3,25}[:：]")


class _Reading(NamedTuple):
    """What a selector matches on a page."""

    page: Subject
    body: Body
    scopes: list[Part]

    def covered(self, css: str) -> set[Part]:
        """The parts that `remove` would take out."""
        found = (part for part in self.page.select(css) if part not in self.scopes)
        inside = (part for part in found if any(scope.holds(part) for scope in self.scopes))
        return {inner for part in inside for inner in self.page.within(part)}

    def parts(self, is_visible: bool) -> set[Part]:
        return {
            part
            for scope in self.scopes
            for part in self.page.within(scope)
            if not is_visible or part.hidden == scope.hidden
        }


def text_value(bodies: list[tuple[Subject, Body]]) -> tuple[Spec | None, float]:
    """The value that comes nearest to the texts of all the pages, and its worst fit, up to 1."""
    best: tuple[Spec | None, float] = None, 0.0
    for css, is_joined in list(dict.fromkeys(_selectors(bodies)))[:_MOST_TRIED]:
        most = None if is_joined else 1
        readings = [_Reading(page, body, page.select(css)[:most]) for page, body in bodies]
        if not all(one.scopes for one in readings) or any(map(_nests, readings)):
            continue
        steps, fit = _trimmed(readings)
        if fit > best[1] + 0.01:
            joining = {"many": True, "clean": [{"join": "\n"}]} if is_joined else {}
            best = {"css": css} | steps | joining, fit
        if fit >= _CLOSE_FIT:
            break
    return best


def _selectors(bodies: list[tuple[Subject, Body]]) -> Iterator[tuple[str, bool]]:
    """Selectors for the text, the most readable first, and whether their matches are joined."""
    containers = [_selecting(body.container) for _, body in bodies]
    for rank in range(2):
        yield from ((css, False) for some in containers for css in some[rank : rank + 1])
    body = bodies[0][1]
    for css in containers[0][:1]:
        yield f"{css} > p" if body.core is body.container else f"{css} p", True
    for css in pick.for_list([body.core.node])[:1]:
        yield from ((css, True), (f"{css} > p", True))
    for _, body in bodies:
        yield from ((css, False) for css in _selecting(body.container.parent or body.core)[:1])
    yield from ((css, False) for some in containers for css in some[2:])


def _selecting(part: Part) -> list[str]:
    ways = pick.for_value(part.node, None, _HINTS)
    return [way for way in ways if isinstance(way, str) and way[0] not in "/("]


def _nests(reading: _Reading) -> bool:
    """Whether one match holds the next, whose text would then be read twice."""
    return any(one.holds(other) for one, other in pairwise(reading.scopes))


def _own_size(part: Part) -> int:
    return part.size - sum(child.size for child in part.children if child.hidden == part.hidden)


def _trimmed(readings: list[_Reading]) -> tuple[Spec, float]:
    """The steps that leave out what is unwanted, and the worst fit of what is then left."""
    least = _PER_SELECTOR * sum(one.body.prose for one in readings)
    hidden = (part for one in readings for part in one.parts(False) - one.parts(True))
    is_visible = sum(map(_own_size, hidden)) > least
    left = {part for one in readings for part in one.parts(is_visible)}
    removed = _removals(readings, left, least)
    fits = []
    for one in readings:
        read = one.parts(is_visible).difference(*map(one.covered, removed))
        right, wanted = (
            sum(map(_own_size, some & one.body.wanted)) for some in (read, one.body.wanted)
        )
        fits.append(2 * right / (wanted + sum(map(_own_size, read))))
    steps: Spec = {"remove": ", ".join(removed)} if removed else {}
    return steps | ({"visible": True} if is_visible else {}), min(fits)


def _removals(readings: list[_Reading], parts: set[Part], least: float) -> list[str]:
    """The few selectors that take out the most of what is unwanted, and the least of the text."""
    worth = {
        part: _own_size(part) * (-3 if part in one.body.wanted else 1)
        for one in readings
        for part in one.parts(False) & parts
    }
    names = dict.fromkeys(css for one in readings for css in _names(one))
    covers = {css: {part for one in readings for part in one.covered(css)} for css in names}
    chosen: list[str] = []
    while covers and len(chosen) < _MOST_REMOVED:
        gains = {css: sum(worth.get(part, 0) for part in some) for css, some in covers.items()}
        if (most := max(gains.values())) <= least:
            break
        # Of selectors that do nearly as much, the first is the most robust.
        chosen.append(next(css for css, gain in gains.items() if gain >= 0.8 * most))
        for part in covers.pop(chosen[-1]):
            worth.pop(part, None)
    return chosen


def _names(reading: _Reading) -> list[str]:
    """Selectors for the unwanted parts, the most robust first."""
    container = reading.body.container
    outer = [scope for scope in reading.scopes if scope is not container and scope.holds(container)]
    beside = [one for scope in outer for one in scope.children if not one.holds(container)]
    found: list[css_selectors.Css] = []
    unwanted = sorted(reading.body.unwanted + beside, key=lambda part: -part.size)
    for part in unwanted[:_MOST_LOOKED_AT]:
        scope = next((scope for scope in reading.scopes if scope.holds(part)), None)
        if scope is None or not part.size:
            continue
        if part.tag not in _PLAIN_TAGS:
            found.append((0.5, dom.css_name(part.tag)))
        if (lead := _LEAD_IN.match(part.text)) and (text := dom.quoted(lead[0])):
            found.append((3.0, f"{dom.css_name(part.tag)}:contains({text})"))
        ways = sorted(css_selectors.selectors(part.node, scope.node, words("")))
        found += [(cost + 2 * (css == "div"), css) for cost, css in ways[:8]]
    return [css for _, css in sorted(found) if not _BY_PLACE.search(css)]
