"""Suggests CSS for an element: by its own names first, then by its place among others."""

import re
from collections.abc import Iterator

from crawlerhub.learn.search import dom
from crawlerhub.learn.search.costs import Hints, fit, name_cost
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.generated import stem

Css = tuple[float, str]  # This is a cost and a selector.

_TAGS = {"h1": 0.9, "title": 1.9, "main": 1.4, "article": 1.4, "time": 1.4, "address": 1.4}
_TAGS |= {"h2": 2.2, "h3": 2.4, "body": 3.0, "html": 4.0, "div": 3.2, "span": 3.0}
_OTHER_TAG = 2.7
_NAMING = re.compile(r"itemprop|property|name|rel|role|aria-label|http-equiv|data-[\w-]+")
_MEANT_FOR_IT = re.compile(r"itemprop|property|name|rel|data-(test|qa|cy|field|label|role|th).*")
_POSITION = 2.5
_MOST_ANCHORS = 6


def names(element: Element, hints: Hints) -> list[Css]:
    """The ways to name the element by itself, best first."""
    tag, attributes = dom.css_name(element.tag or ""), element.attributes
    found = [(_TAGS.get(tag, _OTHER_TAG), tag)]
    if id_ := attributes.get("id"):
        found.append((1.0 + name_cost(id_, hints), f"#{dom.css_name(id_)}"))
    own = sorted((1.2 + name_cost(c, hints), f".{dom.css_name(c)}") for c in dom.classes(element))
    for cost, css in own[:4]:
        found += [(cost, css), (cost + 0.15, tag + css)]
    found += [(cost + 0.2, own[0][1] + css) for cost, css in own[1:4]]
    for start in filter(None, map(stem, dom.classes(element))):
        found.append((1.8 + name_cost(start, hints), f"[class*={start}]"))
    for name, value in attributes.items():
        if _NAMING.fullmatch(name):
            found += _by_attribute(tag, name, value or "", hints)
    return sorted(found)


def _by_attribute(tag: str, name: str, value: str, hints: Hints) -> Iterator[Css]:
    if name.startswith("data-"):
        yield 2.0 + fit(name, hints), f"[{name}]"
    if 0 < len(value) <= 40 and (literal := dom.quoted(value)):
        cost = (1.1 if _MEANT_FOR_IT.fullmatch(name) else 2.4) + name_cost(value, hints)
        written = value if re.fullmatch(r"[a-zA-Z][\w-]*", value) else literal
        yield cost, f"{tag if tag in ('meta', 'link', 'a', 'input') else ''}[{name}={written}]"


def selectors(element: Element, top: Element | None, hints: Hints) -> Iterator[Css]:
    """CSS for an element below `top`. Some of it may match other elements too."""
    own = names(element, hints)
    tag = dom.css_name(element.tag or "")
    in_row = top is not None and top.tag != "html"
    if in_row and tag == "td" and len(line := dom.lineage(element, top)) == 1:
        cells = dom.children(line[0].parent or element)
        column = next(number for number, cell in enumerate(cells, 1) if dom.same(cell, element))
        yield 1.5, f"td:nth-child({column})"
    # Within a row, a bare tag is much more specific than on a whole page.
    yield from ((min(cost, 1.6) if in_row and css == tag else cost, css) for cost, css in own)
    lasts = [(min(0.8, cost), css) if css == tag else (0.6 * cost, css) for cost, css in own[:4]]
    lasts += [(0.8, tag)] * all(css != tag for _, css in lasts)
    line = dom.lineage(element, top)
    for height, cost, anchor in _anchors(line, hints):
        for more, last in lasts:
            yield cost + more + 0.1 * min(height, 4), f"{anchor} {last}"
        for more, path in _paths(line[:height], hints):
            yield cost + more, f"{anchor} > {path}"
    for height in sorted({1, 2, 3, len(line)}):
        for more, path in _paths(line[:height], hints):
            yield 2.4 + more, path
            if in_row and height == len(line):
                yield 2.5 + more, f"> {path}"
    earlier = dom.before(element)
    if earlier is not None and earlier.is_element_node:
        cost, anchor = names(earlier, hints)[0]
        yield cost + 2.0, f"{anchor} + {tag}"


def _anchors(line: list[Element], hints: Hints) -> Iterator[tuple[int, float, str]]:
    """The best names of the nearest ancestors that have one."""
    left = _MOST_ANCHORS
    for height, ancestor in enumerate(line[1:], 1):
        best = names(ancestor, hints)
        plain = best[0][1] == ancestor.tag and best[0][0] > 2
        if left and (height <= 2 or not plain):
            left -= 1
            yield from ((height, cost, css) for cost, css in best[:3])


def _paths(line: list[Element], hints: Hints) -> Iterator[Css]:
    """Paths of child steps down to `line[0]`: one to it alone, and some to its like as well."""
    steps = [_step(element, hints) for element in line]
    numbered = [index for index, (_, position) in enumerate(steps) if position]
    for free in [None, *numbered[:2]]:
        parts = [css + ("" if index == free else nth) for index, (css, nth) in enumerate(steps)]
        positions = len(numbered) - (free is not None)
        cost = 0.5 + 0.5 * len(line) + _POSITION * positions
        yield cost, " > ".join(reversed(parts))
        if free is None and numbered and _is_last(line[numbered[0]]):
            parts[numbered[0]] = f"{steps[numbered[0]][0]}:last-of-type"
            yield cost + 0.2, " > ".join(reversed(parts))


def _is_last(element: Element) -> bool:
    return all(other.tag != element.tag for other in dom.after(element))


def _step(element: Element, hints: Hints) -> tuple[str, str]:
    """A name, and the position that it needs to stand out from its siblings."""
    tag, parent = dom.css_name(element.tag or ""), element.parent
    peers = [peer for peer in parent.iter() if peer.tag == element.tag] if parent else [element]
    if len(peers) == 1:
        return tag, ""
    for name in sorted(dom.classes(element), key=lambda name: name_cost(name, hints))[:2]:
        if name_cost(name, hints) < 2 and sum(name in dom.classes(peer) for peer in peers) == 1:
            return f"{tag}.{dom.css_name(name)}", ""
    number = next(number for number, peer in enumerate(peers, 1) if dom.same(peer, element))
    return tag, f":nth-of-type({number})"
