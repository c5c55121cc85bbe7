"""Chooses a selector for known elements: the rows of a list, or one value in each of them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from crawlerhub.learn.search import css_selectors, dom, labels
from crawlerhub.learn.search.costs import Hints, name_cost
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.labels import Guess
from crawlerhub.learn.search.matching import Matcher
from crawlerhub.rules.yaml.writer import short

# A cell is a scope, which is a row or a page's root, and the element that is wanted in it.
Cell = tuple[Element, Element | None]

_ORIGINS = 3  # Guesses are made from so many elements, and then judged on all.
_MOST_TRIED = 120
_MOST_CELLS = 60
_LABELLED = 2.0  # A guess by a label that costs more than this may quote a value of one row.
_OF_ROWS = frozenset({"result", "item", "product", "row", "card", "post", "entry", "listing"})
LABEL = re.compile(r"[^\W\d][^\d:：\n]{1,28}[:：]")
_OF_TITLES = frozenset({"title", "name"})
_OF_PARTS = {"td": 1.0, "h2": 2.2, "h3": 2.2, "h4": 2.2, "a": 2.6}
_WRONG = 3  # Another element in a cell is worse than none, by this factor.


def for_column(cells: Sequence[Cell], hints: Hints = frozenset()) -> dict[str, Any] | None:
    """The selecting keys of the value whose first match is right in the most cells."""
    cells = spread(cells, _MOST_CELLS)
    filled = [(scope, element) for scope, element in cells if element is not None]
    guesses: dict[str, Guess] = {}
    for scope, element in spread(filled, _ORIGINS):
        for cost, spec in _ways(scope, element, hints):
            name = repr(spec)
            guesses[name] = min(cost, guesses.get(name, (cost, spec))[0]), spec
    best, lowest, matches = None, float(len(filled)), Matcher()
    for _, spec in sorted(guesses.values(), key=lambda guess: guess[0])[:_MOST_TRIED]:
        if (faults := _faults(spec, cells, lowest, matches)) < lowest:
            best, lowest = spec, faults
        if not lowest:
            break
    return best


def for_lists(cells: Sequence[tuple[Element, Sequence[Element]]]) -> dict[str, Any] | None:
    """The selecting keys of the value whose matches are closest to these, in each scope."""
    cells = spread(cells, _MOST_CELLS)
    scope, longest = max(cells, key=lambda cell: len(cell[1]))
    best, lowest = None, sum(len(wanted) for _, wanted in cells)
    matches = Matcher()
    guesses = sorted(_ways(scope, longest[-1], frozenset()), key=lambda guess: guess[0])
    for _, spec in guesses[:_MOST_TRIED]:
        faults = sum(
            len(_ids(matches(short(spec), scope)) ^ _ids(wanted)) for scope, wanted in cells
        )
        if faults < lowest:
            best, lowest = spec, faults
        if not lowest:
            break
    return best


def _ids(elements: Sequence[Element]) -> set[int]:
    return {element.mem_id for element in elements}


def _ways(scope: Element, element: Element, hints: Hints) -> Iterator[Guess]:
    if dom.same(scope, element):
        yield 0.0, {"xpath": "."}
        return
    path, holder = _way_to(scope, element)
    if not path:
        found = labels.by_label(element, scope, hints)
        yield from (guess for guess in found if guess[0] <= _LABELLED + 0.5 * (scope.tag == "html"))
        label = LABEL.match(dom.text_of(element))
        if label and (literal := dom.quoted(label[0])):
            yield 2.6, {"css": f"{dom.css_name(element.tag or '')}:contains({literal})"}
    if dom.same(holder, element):
        yield 0.0, {"css": path}
        return
    for cost, css in css_selectors.selectors(element, holder, hints):
        # A bare tag may hold for these rows, while a later one has another such element first.
        yield cost + 2.0 * (css in ("a", "div", "span")), {"css": f"{path} {css}".strip()}


def _way_to(scope: Element, element: Element) -> tuple[str, Element]:
    """The scope; or its later sibling that holds the element, with the CSS that leads there."""
    line = {one.mem_id for one in dom.lineage(element)}
    steps = []
    for sibling in () if scope.mem_id in line else dom.after(scope):
        steps.append(f"+ {dom.css_name(sibling.tag or '')}")
        if sibling.mem_id in line:
            return " ".join(steps), sibling
    return "", scope


def _faults(spec: dict[str, Any], cells: Sequence[Cell], enough: float, matches: Matcher) -> float:
    faults = 0.0
    for scope, element in cells:
        found = matches(short(spec), scope)
        if found and (element is None or not dom.same(found[0], element)):
            faults += 1 if element is None else _WRONG
        elif not found and element is not None:
            faults += 1
        elif len(found) > 1:
            # A selector that is right only by its order is the first to break.
            faults += 0.5 / len(cells)
        if faults >= enough:
            break
    return faults


def for_rows(rows: Sequence[Element], more: Sequence[Sequence[Element]] = ()) -> str | None:
    """The CSS that comes closest to selecting just these rows, and those of `more` pages."""
    pages = [(dom.lineage(some[0])[-1], _ids(some)) for some in (rows, *more) if some]
    best, lowest, matches = None, 2.0 * len(rows), Matcher()
    for _, css in sorted(set(_row_guesses(rows, pages[0][0], matches)))[: 3 * _MOST_TRIED]:
        faults = 0.0
        for root, wanted in pages:
            found = _ids(matches(css, root))
            # A row that is lost is worse than an item too many.
            faults += 2 * len(wanted - found) + len(found - wanted)
        if faults < lowest:
            best, lowest = css, faults
        if not lowest:
            return best
    if best is None:
        return None
    found = _ids(matches(best, pages[0][0]))
    missed = [row for row in rows if row.mem_id not in found]
    rest = for_rows(missed) if 1 < len(missed) < len(rows) / 2 else None
    is_exact = rest and _ids(matches(rest, pages[0][0])) <= pages[0][1]
    return f"{best}, {rest}" if is_exact else best


def _row_guesses(
    rows: Sequence[Element], root: Element, matches: Matcher
) -> Iterator[css_selectors.Css]:
    """Selectors for one of the rows, also narrowed by what all rows hold or where they stand."""
    plain = {
        css: cost
        for row in spread(rows, _ORIGINS)
        for cost, css in css_selectors.selectors(row, root, _OF_ROWS)
    }
    yield from ((cost, css) for css, cost in plain.items())
    wanted = _ids(rows)
    covering = []
    for css in sorted(plain, key=plain.__getitem__)[:_MOST_TRIED]:
        found = matches(css, root)
        if len(wanted - _ids(found)) <= len(wanted) // 10:
            covering.append((len(found), plain[css], css))
    tests = list(_tests(rows))
    for _, cost, css in [*sorted(covering)[:3], *covering[:3]]:
        yield from ((cost + more, css + test) for more, test in tests)


def _tests(rows: Sequence[Element]) -> Iterator[css_selectors.Css]:
    """Pseudo-classes that the rows pass, and that others beside them may not."""
    sample = spread(rows, 12)
    for name in set.intersection(*map(_held, sample)):
        tag, _, class_ = name.partition(".")
        # A later row may lack such a part, so a selector by the rows' place is safer.
        cost = 3.0 + name_cost(class_, _OF_TITLES) if class_ else _OF_PARTS.get(tag, 3.2)
        yield cost, f":has({f'.{dom.css_name(class_)}' if class_ else dom.css_name(tag)})"
    cells = min(len(dom.children(row)) for row in rows)
    peers = dom.children(rows[0].parent or rows[0])
    wanted = _ids(rows)
    others = [peer for peer in peers if peer.mem_id not in wanted]
    own = {name for row in rows for name in dom.classes(row)}
    for name in {name for peer in others for name in dom.classes(peer)} - own:
        yield 1.2 + name_cost(name, frozenset()), f":not(.{dom.css_name(name)})"
    first, *later = (number for number, peer in enumerate(peers) if peer.mem_id in wanted)
    if later and (step := later[0] - first) > 1:
        yield 2.2, f":nth-child({step}n+{first + 1})"
    # The last row is never told by its place: on the last page, no pager or total follows it.
    shapes = [(2.0, f":has(> :nth-child({cells}))")] * (cells > 1) + list(_unlike(rows, others))
    yield from shapes
    if first:
        test = ":not(:first-child)" if first == 1 else f":nth-child(n+{first + 1})"
        yield 1.4 + 0.3 * first, test
        yield from ((1.4 + 0.3 * first + cost, test + shape) for cost, shape in shapes)


def _unlike(rows: Sequence[Element], others: list[Element]) -> Iterator[css_selectors.Css]:
    """Tests against what only the last of the other siblings has, as a pager does."""
    for other in others[-1:]:
        if other.css_first("[colspan]") and not any(row.css_first("[colspan]") for row in rows):
            yield 1.8, ":not(:has([colspan]))"


def _held(row: Element) -> set[str]:
    """The tags within a row, and its descendants' classes after a dot."""
    inside = [one for one in row.traverse() if one.is_element_node and not dom.same(one, row)]
    names = {f".{name}" for one in inside for name in dom.classes(one)}
    return names | {one.tag or "" for one in inside}


def spread(things: Sequence[Any], most: int) -> list[Any]:
    """At most so many of the things, from all over the list, with its first and last."""
    if len(things) <= most:
        return list(things)
    return [things[round(step * (len(things) - 1) / (most - 1))] for step in range(most)]
