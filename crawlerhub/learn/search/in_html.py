"""Finds a value on an HTML page, and guesses at the ways to read it from there."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.data.json_text import find_json
from crawlerhub.extract.documents.structured.jsonld import read_script
from crawlerhub.learn.search import css_selectors, dom, in_data, labels, landmarks
from crawlerhub.learn.search.costs import fit
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.labels import Guess
from crawlerhub.learn.search.targets import Target, bare

_MOST_OCCURRENCES = 24
_MOST_READINGS = 14
_WRAPPERS = 4  # So many ancestors of the innermost element that holds the value are tried too.
_MOST_CONTEXT = 2000  # A text may hold this many characters besides the value.
_ATTRIBUTES = {"content": 0.5, "href": 0.3, "src": 0.3, "datetime": 0.1, "value": 1.0, "class": 1.2}
# These repeat a text for a picture or a tooltip, which another page may lack or cut short.
_ATTRIBUTES |= {"alt": 1.6, "title": 1.4}
_UNSEEN = ("script", "style", "noscript")


class Occurrence(NamedTuple):
    """A node that holds the wanted value, and the steps that read the value from it."""

    node: LexborNode  # This is an element, or a text node.
    readings: list[Guess]


def guesses(scope: Element, target: Target) -> Iterator[Guess]:
    yield from _within(scope, target)
    if scope.tag == "html":
        return
    path = ""
    for sibling in dom.continuation(scope):
        path += f"+ {sibling.tag} "
        for cost, spec in _within(sibling, target):
            if spec.get("xpath", ".") == "." and "label" not in spec:
                steps = {key: step for key, step in spec.items() if key != "xpath"}
                yield cost + 3, {**steps, "css": (path + spec.get("css", "")).strip()}


def _within(scope: Element, target: Target) -> Iterator[Guess]:
    for occurrence in _promising(
        [*_in_texts(scope, target), *_in_attributes(scope, target)], target
    ):
        for cost, way in _ways(occurrence, scope, target):
            for more, steps in occurrence.readings[:_MOST_READINGS]:
                # A regex is better run on the whole element: markup in a value ends a text node.
                is_cut = "regex" in steps and way.get("css", "").endswith("::text")
                yield cost + more + is_cut, way | steps
    yield from _in_scripts(scope, target)


def _promising(occurrences: list[Occurrence], target: Target) -> list[Occurrence]:
    """The likeliest occurrences. A value may repeat, so the first in each kind of place wins."""
    seen: Counter[Any] = Counter()
    ranked = []
    for number, (node, readings) in enumerate(
        occurrence for occurrence in occurrences if occurrence.readings
    ):
        line = dom.lineage(node if node.is_element_node else node.parent or node)
        place = (readings[0][1].get("attr"), *map(dom.kind, line))
        seen[place] += 1
        names = (css_selectors.names(one, target.goal.hints)[0][0] for one in line[:4])
        promise = readings[0][0] + 0.3 * min(names) + 0.7 * seen[place] + 0.01 * number
        ranked.append((promise + 0.1 * len(line), number, Occurrence(node, readings)))
    return [
        occurrence
        for *_, occurrence in sorted(ranked, key=lambda entry: entry[:2])[:_MOST_OCCURRENCES]
    ]


def _ways(occurrence: Occurrence, scope: Element, target: Target) -> Iterator[Guess]:
    node, hints = occurrence.node, target.goal.hints
    by_attribute = "attr" in occurrence.readings[0][1]
    if node.is_text_node:
        yield from _to_text(node, scope, target)
    elif dom.same(node, scope):
        yield (0.5, {}) if by_attribute else (1.6, {"xpath": "."})
        return
    else:
        yield from (
            (cost, {"css": css}) for cost, css in css_selectors.selectors(node, scope, hints)
        )
        # A cell that holds only a link may hold several on other pages, and one is wanted.
        more = 0.5 * (node.tag != "a" and not by_attribute and dom.is_link(node))
        yield from ((cost + more, way) for cost, way in labels.by_label(node, scope, hints))
        yield from () if by_attribute else landmarks.by_attributes(node, scope, hints)
    if by_attribute:
        yield from labels.by_own_text(node, hints)
    elif node.is_text_node or not dom.children(node):
        yield from landmarks.by_order(node, scope, hints)
        if "regex" not in occurrence.readings[0][1]:  # A regex finds such a label by itself.
            yield from landmarks.by_content(node, scope, hints)


def _to_text(text: LexborNode, scope: Element, target: Target) -> Iterator[Guess]:
    parent, hints = text.parent or scope, target.goal.hints
    yield from labels.after_label(text, scope, hints)
    ways: list[Guess] = [(1.8, {"xpath": "./text()"})]
    if not dom.same(parent, scope):
        found = css_selectors.selectors(parent, scope, hints)
        ways = [(cost + 0.7, {"css": f"{css}::text"}) for cost, css in found]
    yield from ways
    texts = [one for one in parent.iter(include_text=True) if one.is_text_node and dom.text_of(one)]
    number = next(number for number, one in enumerate(texts) if dom.same(one, text))
    if number and not target.goal.kept and dom.text_of(text) == target.value:
        for cost, way in sorted(ways, key=lambda guess: guess[0])[:_MOST_READINGS]:
            yield cost + 2.8, way | {"many": True, "clean": [{"nth": number}]}
            if number == len(texts) - 1:
                yield cost + 2.7, way | {"many": True, "clean": "last"}


def _in_texts(scope: Element, target: Target) -> Iterator[Occurrence]:
    seen: set[int] = set()
    longest = 2 * len(str(target.value)) + _MOST_CONTEXT
    for number, holder in enumerate(_holders(scope, target)):
        # A page states its own values first. Later ones tend to be mentions, which come and go.
        lateness = 0.12 * min(number, 6)
        for height, element in enumerate([*dom.lineage(holder, scope), scope][: _WRAPPERS + 1]):
            if element.mem_id in seen or element.tag in ("html", "head"):
                break
            seen.add(element.mem_id)
            text = dom.text_of(element)
            if len(text) <= longest:
                # An ancestor may hold more text on other pages, which spoils all but a regex.
                readings = [
                    (cost + lateness + height * (0.15 if "regex" in steps else 0.7), steps)
                    for cost, steps in target.readings(text)
                ]
                yield Occurrence(element, readings)
            if dom.children(element) and not target.whole and text != target.value:
                beside = _own_texts(element, target, longest)
                for node, readings in chain(beside, _without_children(element, target)):
                    yield Occurrence(node, [(cost + lateness, steps) for cost, steps in readings])
            if len(text) > longest:
                break


def _holders(scope: Element, target: Target) -> Iterator[Element]:
    """The innermost elements whose text may hold the value."""
    waiting = [scope] if target.may_be_in(scope.text_lexbor()) else []
    while waiting:
        element = waiting.pop()
        inner = [
            child
            for child in dom.children(element)
            if child.tag not in _UNSEEN and target.may_be_in(child.text_lexbor())
        ]
        if not inner or target.may_be_in(element.text(deep=False)):
            yield element
        waiting += reversed(inner)


def _own_texts(element: Element, target: Target, longest: int) -> Iterator[Occurrence]:
    for node in element.iter(include_text=True):
        text = dom.text_of(node) if node.is_text_node else ""
        if 0 < len(text) <= longest and target.may_be_in(text):
            yield Occurrence(node, target.readings(text))


def _without_children(element: Element, target: Target) -> Iterator[Occurrence]:
    """The value as an element's own text, beside children that say something else."""
    wanted = bare(str(target.value))
    unwanted = [child for child in dom.children(element) if bare(child.text_lexbor()) not in wanted]
    names = dict.fromkeys(css_selectors.names(child, frozenset())[0][1] for child in unwanted)
    if isinstance(target.value, str) and 0 < len(names) <= 2 and element.tag != "body":
        rest = "".join(
            node.text_lexbor() or ""
            for node in element.iter(include_text=True)
            if not node.is_comment_node and not any(dom.same(node, one) for one in unwanted)
        )
        if bare(rest) == wanted:
            # If the value has an element of its own, selecting that is better than `remove`.
            cost = 0.3 + 0.3 * len(names) + 1.2 * (wanted not in bare(element.text(deep=False)))
            yield Occurrence(element, [(cost, {"remove": ", ".join(names)})])


def _in_attributes(scope: Element, target: Target) -> Iterator[Occurrence]:
    if target.whole:
        return
    resolve, hints = target.document.base.resolve, target.goal.hints
    for element in scope.traverse():
        for name, value in element.attributes.items() if element.is_element_node else ():
            if not value or name == "style" or len(value) > _MOST_CONTEXT:
                continue
            if target.may_be_in(value) or (target.is_url and resolve(value) == target.value):
                cost = _ATTRIBUTES.get(name, 0.9) + fit(name, hints)
                readings = [
                    (cost + more + 1.2 * ("regex" in steps), {"attr": name, **steps})
                    for more, steps in target.readings(value.strip())
                ]
                yield Occurrence(element, readings)


def _in_scripts(scope: Element, target: Target) -> Iterator[Guess]:
    for script in scope.css("script"):
        source = script.text_lexbor()
        is_linked_data = "ld+json" in (script.attributes.get("type") or "").lower()
        if target.whole or not (is_linked_data or "\\" in source or target.may_be_in(source)):
            continue
        try:
            data = read_script(source, target.document) if is_linked_data else find_json(source)
        except (PageError, RecursionError):
            continue
        if is_linked_data:
            yield from _in_linked_data(data, target)
            continue
        names = css_selectors.names(script, target.goal.hints)
        for cost, spec in in_data.guesses(data, target):
            yield from ((1.0 + cost + more, {"css": css} | spec) for more, css in names)
        if target.may_be_in(source):
            for cost, steps in target.readings(source.strip())[:_MOST_READINGS]:
                yield 4.0 + cost, {"css": "script"} | steps


def _in_linked_data(data: Any, target: Target, depth: int = 0) -> Iterator[Guess]:
    """Guesses into JSON-LD, which start from the outermost objects that have a type."""
    type_ = data.get("@type") if isinstance(data, dict) else None
    type_ = type_[0] if isinstance(type_, list) and type_ else type_
    if isinstance(type_, str):
        for cost, spec in in_data.guesses(data, target):
            yield 1.3 + cost + depth, {"jsonld": type_} | spec
    parts = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    for part in parts:
        if depth < 2:
            yield from _in_linked_data(part, target, depth + isinstance(type_, str))
