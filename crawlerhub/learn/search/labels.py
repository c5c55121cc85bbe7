"""Suggests selectors that reach an element, or bare text, from a label that stands near it."""

import re
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborNode

from crawlerhub.extract.values.labels import label_key
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.costs import Hints, label_cost
from crawlerhub.learn.search.dom import Element

Guess = tuple[float, dict[str, Any]]  # A guess is a cost, and some or all of the keys of a value.

_LABEL_TAGS = frozenset({"th", "dt", "b", "strong", "label", "h2", "h3", "h4", "h5", "h6"})
_LABEL_CLASS = re.compile("label|lbl|key|term|head|caption", re.I)
_HEIGHT = 4  # A label may stand beside an ancestor this many levels above the value.


def by_label(element: Element, top: Element, hints: Hints) -> Iterator[Guess]:
    yield from _in_table(element, hints)
    line = dom.lineage(element, top)
    for height, holder in enumerate(line[:_HEIGHT]):
        inside = f"//{element.tag}" if height else ""
        for cost, path in _beside(holder, top, hints):
            yield cost + 0.3 * height, {"xpath": path + inside}


def after_label(text: LexborNode, top: Element, hints: Hints) -> Iterator[Guess]:
    """Guesses for a text node that follows its label, as in `<b>Weight:</b> 2 kg`."""
    label = _label_before(text)
    if label is not None and label.is_element_node:
        for cost, path in _named(label, top, hints):
            yield 1.5 + cost, {"xpath": f"{path}/following-sibling::text()[normalize-space()][1]"}
            yield 1.45 + cost, {"xpath": f"{path}/following-sibling::text()[1]"}


def by_own_text(element: Element, hints: Hints) -> Iterator[Guess]:
    """Guesses that find an element by its own text, such as a link that says Next."""
    text = dom.text_of(element)
    if 0 < len(text) <= 20 and not any(map(str.isdigit, text)) and (literal := dom.quoted(text)):
        cost = min(label_cost(text, False, hints) or 0.0, 0.8)
        yield 2.2 + cost, {"css": f"{dom.css_name(element.tag or '')}:contains({literal})"}


def _in_table(cell: Element, hints: Hints) -> Iterator[Guess]:
    if cell.tag not in ("td", "dd"):
        return
    label = dom.before(cell)
    while label is not None and (label.tag == "dd" or not label_key(dom.text_of(label))):
        label = dom.before(label)
    for one in (label, _heading_above(cell)):
        if one is not None and one.is_element_node and (cost := _cost(one, hints)) is not None:
            # The first of two cells is a label, though nothing marks it as one.
            plain = one is label and dom.before(one) is None and not any(dom.after(cell))
            yield 0.9 + min(cost, 0.4 if plain else 9), {"label": label_key(dom.text_of(one))}


def _heading_above(cell: Element) -> Element | None:
    line = dom.lineage(cell)
    first = line[3].css_first("tr") if cell.tag == "td" and len(line) > 3 else None
    if first is not None:
        for top, below in zip(dom.children(first), dom.children(line[1]), strict=False):
            if top.tag == "th" and dom.same(below, cell):
                return top
    return None


def _beside(holder: Element, top: Element, hints: Hints) -> Iterator[tuple[float, str]]:
    label = _label_before(holder)
    if label is None:
        return
    if label.is_element_node:
        for cost, path in _named(label, top, hints):
            yield 1.5 + cost, f"{path}/following-sibling::{holder.tag}[1]"
            yield 1.6 + cost, f"{path}/following-sibling::{holder.tag}"
        return
    text = dom.text_of(label)
    own, literal = label_cost(text, False, hints), dom.quoted(text)
    if own is not None and literal and label.parent is not None:
        path = f"{dom.start(top)}{label.parent.tag}/text()[contains(., {literal})]"
        yield 1.7 + own, f"{path}/following-sibling::{holder.tag}[1]"
        yield 1.8 + own, f"{path}/following-sibling::{holder.tag}"


def _label_before(node: LexborNode) -> LexborNode | None:
    """The sibling before the node, skipping line breaks, icons and other elements with no text."""
    label = dom.before(node)
    while label is not None and label.tag != node.tag and not label_key(dom.text_of(label)):
        label = dom.before(label)
    return label


def _named(label: Element, top: Element, hints: Hints) -> Iterator[tuple[float, str]]:
    cost, text = _cost(label, hints), dom.text_of(label)
    if cost is not None and (literal := dom.quoted(text)):
        start = f"{dom.start(top)}{label.tag}"
        yield cost, f"{start}[normalize-space()={literal}]"
        # normalize-space() leaves a no-break space in, so contains() is offered as well.
        yield (
            cost + 0.3 + 0.5 * max(cost, 0),
            f"{start}[contains(., {dom.quoted(label_key(text))})]",
        )


def _cost(label: Element, hints: Hints) -> float | None:
    marked = label.tag in _LABEL_TAGS or any(map(_LABEL_CLASS.search, dom.classes(label)))
    cost = label_cost(dom.text_of(label), marked, hints)
    # An element with several texts, such as a whole row, most likely holds a value of this one
    # page.
    parts = sum(any(map(str.isalnum, dom.text_of(part))) for part in dom.children(label))
    if cost is None:
        return None
    # A link leads to something of this one page, unless its text shows it to be a label.
    return cost + 4 * (parts > 1) + 2 * (cost > 0 and dom.is_link(label))
