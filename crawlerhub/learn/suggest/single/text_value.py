"""Writes the value that reads a main text: a container with `remove`, or its paragraphs joined."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from crawlerhub.learn.search import css_selectors, dom, pick
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.suggest.single.body import Body
from crawlerhub.learn.suggest.single.findings import Spec, css_for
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


class _Reading:
    """What a selector matches on a page."""

    def __init__(self, page: Subject, body: Body, scopes: list[Part]) -> None:
        self.page, self.body, self.scopes = page, body, scopes
        # This has each part that would be read, with the match that holds it.
        self.parts = {part: scope for scope in scopes for part in page.within(scope)}
        self.hidden = {part for part, scope in self.parts.items() if part.hidden != scope.hidden}

    def covered(self, css: str) -> set[Part]:
        """The parts that `remove` would take out."""
        found = (part for part in self.page.select(css) if self.parts.get(part, part) is not part)
        return {inner for part in found for inner in self.page.within(part)}

    def fit(self, read: set[Part]) -> float:
        wanted = self.body.wanted
        return 2 * _size(read & wanted) / (_size(wanted) + _size(read))


def text_value(bodies: list[tuple[Subject, Body]]) -> tuple[Spec | None, float]:
    """The value that comes nearest to the texts of all the pages, and its worst fit, up to 1."""
    best: tuple[Spec | None, float] = None, 0.0
    for css, is_joined in islice(_selectors(bodies), _MOST_TRIED):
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
    containers = [css_for(body.container.node, _HINTS) for _, body in bodies]
    firsts = dict.fromkeys(some[rank] for rank in range(2) for some in containers if some[rank:])
    yield from ((css, False) for css in firsts)
    body = bodies[0][1]
    for css in containers[0][:1]:
        yield f"{css} > p" if body.core is body.container else f"{css} p", True
    for css in pick.for_list([body.core.node])[:1]:
        yield from ((css, True), (f"{css} > p", True))
    if (above := body.container.parent) and above.parent:
        yield from ((css, False) for css in css_for(above.node, _HINTS)[:1])
    yield from ((css, False) for some in containers for css in some[2:])


def _nests(reading: _Reading) -> bool:
    """Whether one match holds the next, whose text would then be read twice."""
    return any(one.holds(other) for one, other in pairwise(reading.scopes))


def _size(parts: Iterable[Part]) -> int:
    return sum(part.own for part in parts)


def _trimmed(readings: list[_Reading]) -> tuple[Spec, float]:
    """The steps that leave out what is unwanted, and the worst fit of what is then left."""
    least = _PER_SELECTOR * sum(one.body.prose for one in readings)
    worth = {
        part: part.own * (-3 if part in one.body.wanted else 1)
        for one in readings
        for part in one.parts
    }
    hidden = {part for one in readings for part in one.hidden}
    gone = hidden if sum(map(worth.__getitem__, hidden)) > least else set()
    removed = _removals(readings, {part: worth[part] for part in worth.keys() - gone}, least)
    fits = (
        one.fit(set(one.parts).difference(gone, *map(one.covered, removed))) for one in readings
    )
    steps: Spec = {"remove": ", ".join(removed)} if removed else {}
    return steps | ({"visible": True} if gone else {}), min(fits)


def _removals(readings: list[_Reading], worth: dict[Part, int], least: float) -> list[str]:
    """The few selectors that take out the most of what is unwanted, and the least of the text."""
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
    # Parts that look alike would give the same selectors.
    kinds = {
        (part.tag, part.names, part.text[:8]): part for part in unwanted[: 5 * _MOST_LOOKED_AT]
    }
    for part in islice(kinds.values(), _MOST_LOOKED_AT):
        scope = reading.parts.get(part)
        if scope is None or not part.size:
            continue
        if part.tag not in _PLAIN_TAGS:
            found.append((0.5, dom.css_name(part.tag)))
        if (lead := _LEAD_IN.match(part.text)) and (text := dom.quoted(lead[0])):
            found.append((3.0, f"{dom.css_name(part.tag)}:contains({text})"))
        ways = sorted(css_selectors.selectors(part.node, scope.node, words("")))
        found += [(cost + 2 * (css == "div"), css) for cost, css in ways[:8]]
    return [css for _, css in sorted(found) if not _BY_PLACE.search(css)]
