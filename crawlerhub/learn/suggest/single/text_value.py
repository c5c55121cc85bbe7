"""Writes the value that reads a main text: a container with `remove`, or its paragraphs joined."""

from collections.abc import Iterator

from crawlerhub.learn.search import css_selectors, pick
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.suggest.single.body import Body
from crawlerhub.learn.suggest.single.findings import Spec
from crawlerhub.learn.suggest.single.outline import Part
from crawlerhub.learn.suggest.single.subject import Subject

_HINTS = "article body content text entry post story"
_MOST_REMOVED = 8
_MOST_LOOKED_AT = 40
_PER_SELECTOR = 0.001  # A selector must put this share of the text right to be worth reading.
GOOD_FIT = 0.9
_PLAIN_TAGS = frozenset({"div", "span", "p", "a", "ul", "li", "section"})

Read = tuple[Subject, Body]


def text_value(bodies: list[Read]) -> tuple[Spec | None, float]:
    """The value that comes nearest to the texts of all the pages, and its worst fit, up to 1."""
    best: tuple[Spec | None, float] = None, 0.0
    for css in _containers(bodies):
        scopes = [next(iter(page.select(css)), None) for page, _ in bodies]
        reads = [
            (page, body, scope) for (page, body), scope in zip(bodies, scopes, strict=True) if scope
        ]
        if len(reads) < len(bodies):
            continue
        removed = _removals(reads)
        spec: Spec = {"css": css} | ({"remove": ", ".join(removed)} if removed else {})
        fit = min(_fit(body, _left(page, scope, removed)) for page, body, scope in reads)
        if fit > best[1] + 0.01:
            best = spec, fit
        if fit >= GOOD_FIT:
            break
    return best


def _containers(bodies: list[Read]) -> Iterator[str]:
    seen = set()
    for height in range(2):
        for _, body in bodies:
            for part in list(body.container.line())[height : height + 1]:
                for way in pick.for_value(part.node, None, _HINTS):
                    if isinstance(way, str) and way[0] not in "/(" and way not in seen:
                        seen.add(way)
                        yield way


def _left(page: Subject, scope: Part, removed: list[str]) -> set[Part]:
    return set(page.within(scope)) - _covered(page, scope, ", ".join(removed))


def _covered(page: Subject, scope: Part, css: str) -> set[Part]:
    """The parts that `remove` would take out of the scope."""
    matches = [part for part in page.select(css) if scope.holds(part)] if css else []
    return {inner for part in matches if part is not scope for inner in page.within(part)}


def _own_size(part: Part) -> int:
    return part.size - sum(child.size for child in part.children if child.hidden == part.hidden)


def _fit(body: Body, left: set[Part]) -> float:
    wanted = sum(map(_own_size, body.wanted))
    right = sum(map(_own_size, left & body.wanted))
    return 2 * right / (wanted + sum(map(_own_size, left)))


def _removals(reads: list[tuple[Subject, Body, Part]]) -> list[str]:
    """The few selectors that take out the most of what is unwanted, and the least of the text."""
    gains: dict[str, dict[Part, int]] = {}
    for css in dict.fromkeys(css for _, body, scope in reads for css in _names(body, scope)):
        gains[css] = {
            part: _own_size(part) * (-3 if part in body.wanted else 1)
            for page, body, scope in reads
            for part in _covered(page, scope, css)
        }
    least = _PER_SELECTOR * sum(body.prose for _, body, _ in reads)
    chosen: list[str] = []
    gone: set[Part] = set()
    while gains and len(chosen) < _MOST_REMOVED:
        left = {
            css: sum(n for p, n in sizes.items() if p not in gone) for css, sizes in gains.items()
        }
        # Of selectors that do nearly as much, the first is the most robust.
        most = max(left.values())
        if most <= least:
            break
        css = next(css for css, gain in left.items() if gain >= 0.9 * most)
        chosen.append(css)
        gone.update(gains.pop(css))
    return chosen


def _names(body: Body, scope: Part) -> list[str]:
    """Selectors for the unwanted parts, the most robust first."""
    beside = [one for one in scope.children if one.size and not one.holds(body.container)]
    unwanted = body.unwanted + (beside if scope is not body.container else [])
    found: list[css_selectors.Css] = []
    for part in sorted(unwanted, key=lambda part: -part.size)[:_MOST_LOOKED_AT]:
        own = css_selectors.names(part.node, words(""))
        found += [(0.5, css) for _, css in own if css == part.tag and css not in _PLAIN_TAGS]
        found += own[:4]
        ways = sorted(css_selectors.selectors(part.node, scope.node, words("")))
        found += [(cost + 1, css) for cost, css in ways if css[0] != ">" and ":nth" not in css][:4]
    return [css for _, css in sorted(found)]
