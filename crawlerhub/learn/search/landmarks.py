"""Suggests ways to a value that has no name and no label beside it, so as to avoid its position."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from crawlerhub.learn.search import css_selectors, dom
from crawlerhub.learn.search.costs import Hints, fit, label_cost, name_cost, words
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.labels import Guess

_OWN_LABEL = re.compile(r"([^\W\d][^:：\n]{1,24}[:：])\s*\S|([^\W\d]{3,})\W+\S")
_UNIT = re.compile(r"\d ?([^\W\d]{2,10})\b")
_LINK_PART = re.compile(r"^(?:mailto|tel):|(?<!/)/[a-zA-Z_]{1,20}(?=[/.?])|[a-zA-Z_]{3,20}=")
_AROUND_NUMBER = {
    "^": re.compile(r"([a-zA-Z][a-zA-Z_-]{2,})\d{3}.*"),
    "$": re.compile(r".*(?:\d{3}|ctl\d\d)(_[a-zA-Z_-]{3,})"),
}
_OF_LOOKS = ("size", "color", "bgcolor", "width", "colspan", "style")
_FARTHEST = 40  # A label is sought among so many nodes before the value.


def by_content(node: LexborNode, top: Element, hints: Hints) -> Iterator[Guess]:
    """Guesses from a label or a unit within the value's own text, as in `Weight: 2 kg`."""
    text, holder = dom.text_of(node), node.parent if node.is_text_node else node
    if holder is None or len(text) > 200 or dom.same(holder, top):
        return
    path = dom.start(top) + f"{holder.tag}" + "/text()" * node.is_text_node
    # An element that holds others of its tag would match before them.
    inner = f"[not(.//{holder.tag})]" * (not node.is_text_node and holder.tag in ("td", "div"))
    if found := _OWN_LABEL.match(text):
        label = found[1] or found[2]
        cost = label_cost(label, False, hints)
        if cost is not None and cost <= 0 and (literal := dom.quoted(label)):
            test = f"starts-with(normalize-space(), {literal})"
            yield 2.0 + cost, {"xpath": f"{path}[{test}]{inner}"}
    for unit in _UNIT.findall(text)[:2] if len(text) <= 40 else ():
        own = "" if node.is_text_node else "text()"
        test = f"contains(., '{unit}')"
        yield 4.2 + fit(unit, hints), {"xpath": f"{path}[{f'{own}[{test}]' if own else test}]"}


def by_order(node: LexborNode, top: Element, hints: Hints) -> Iterator[Guess]:
    """Guesses for the text that is read next after a label, however the two are nested."""
    texts = (one for one in islice(_earlier(node), _FARTHEST) if one.is_text_node)
    for count, label in enumerate(islice(filter(_is_counted, texts), 2), 1):
        text = dom.text_of(label)
        if not any(map(str.isalnum, text)):
            continue
        cost, literal = label_cost(text, False, hints), dom.quoted(text)
        if cost is not None and cost <= 0 and literal and label.parent and top.tag == "html":
            is_plain = "\xa0" not in (label.text_content or "")
            test = f"normalize-space()={literal}" if is_plain else f"contains(., {literal})"
            following = f"following::text()[normalize-space()][{count}]"
            yield 2.9 + cost, {"xpath": f"//{label.parent.tag}/text()[{test}]/{following}"}
        return


def _is_counted(text: LexborNode) -> bool:
    """Whether XPath takes a text for more than white space, as it does a no-break space."""
    return bool((text.text_content or "").strip(" \t\r\n"))


def _earlier(node: LexborNode) -> Iterator[LexborNode]:
    """The nodes before this one, nearest first."""
    step: LexborNode | None = node
    while step is not None:
        if step.prev is None:
            step = step.parent
            continue
        step = step.prev
        while step.last_child is not None:
            step = step.last_child
        yield step


def by_attributes(element: Element, top: Element, hints: Hints) -> Iterator[Guess]:
    """Guesses from a link's target, from a part of an id, and from looks that the markup sets."""
    line = dom.lineage(element, top)
    anchors = sorted(css_selectors.names(one, hints)[0] for one in line[1:5])[:2]
    for cost, css in [*_by_target(element, hints), *_by_id(line, hints), *_by_looks(line)]:
        yield cost, {"css": css}
        for more, anchor in anchors:
            yield cost + 0.3 + 0.2 * more, {"css": f"{anchor} {css}"}


def _by_target(link: Element, hints: Hints) -> Iterator[css_selectors.Css]:
    """CSS from the parts of a URL that say what kind of thing it is, which mostly come first."""
    href = link.attributes.get("href") or "" if link.tag == "a" else ""
    own = words(dom.text_of(link))
    for number, found in enumerate(islice(_LINK_PART.finditer(href), 4)):
        part = found[0] + "/" * href.startswith("/", found.end())
        if fitting := fit(part, hints):
            yield 2.0 + fitting, f"a[href*='{part}']"
        elif part.islower() and own.isdisjoint(words(part)):  # A capital may begin a name.
            yield 2.8 + 0.4 * number, f"a[href*='{part}']"


def _by_id(line: list[Element], hints: Hints) -> Iterator[css_selectors.Css]:
    """CSS from the part of an id that stays when its number changes, as in `price_1589`."""
    for height, element in enumerate(line[:2]):
        inside = f" {dom.css_name(line[0].tag or '')}" * height
        for operator, pattern in _AROUND_NUMBER.items():
            if found := pattern.fullmatch(element.attributes.get("id") or ""):
                cost = 1.8 + 0.9 * height + name_cost(found[1], hints)
                yield cost, f"[id{operator}={found[1]}]{inside}"


def _by_looks(line: list[Element]) -> Iterator[css_selectors.Css]:
    for height, element in enumerate(line[:3]):
        for name in _OF_LOOKS:
            value = element.attributes.get(name) or ""
            if 0 < len(value) <= 60 and (literal := dom.quoted(value)):
                inside = f" {dom.css_name(line[0].tag or '')}" * (height > 0)
                css = f"{dom.css_name(element.tag or '')}[{name}={literal}]{inside}"
                yield 4.0 + 0.3 * height + len(value) / 100, css
