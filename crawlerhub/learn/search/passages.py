"""Finds the value for a long text, such as an article's body with advertisements within it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.selectors.query import css
from crawlerhub.learn.search import css_selectors, dom
from crawlerhub.learn.search.alignment import Alignment, align
from crawlerhub.learn.search.candidates import Sample, in_order
from crawlerhub.learn.search.costs import Hints
from crawlerhub.learn.search.css_selectors import Css
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.generated import has_generated
from crawlerhub.learn.search.labels import Guess
from crawlerhub.learn.search.targets import Goal, bare

_SHORTEST = 40  # A text of one line is a passage from this many characters on.
_CLOSE = 0.9  # A value is offered, with a warning, if it gives this share of a passage.
_MOST_NAMES = 10  # A selector lists at most so many things to join or to remove.
_MOST_CONTAINERS = 3
_INEXACT = 4.0  # This is the cost of not giving a passage exactly.
_INLINE = frozenset(
    "a abbr b cite code em font i mark q s small span strong sub sup time u".split()  # noqa: SIM905
)


class _Page(NamedTuple):
    scope: HtmlNode
    alignment: Alignment

    def select(self, text: str, within: Element | None = None) -> list[Element]:
        scope = self.scope if within is None else HtmlNode(within, self.scope.tree)
        return [one.node for one in scope.select(css(text)) if not dom.same(one.node, scope.node)]


def is_passage(wanted: Any) -> bool:
    return isinstance(wanted, str) and (len(wanted) >= _SHORTEST or "\n" in wanted)


def same_text(one: Any, other: Any) -> bool:
    """Whether two passages differ only in white space, which copying from a page changes."""
    return (
        is_passage(one)
        and isinstance(other, str)
        and "".join(one.split()) == "".join(other.split())
    )


def best(samples: list[Sample], goal: Goal) -> Guess | None:
    """An element with `remove`, or paragraphs joined, that gives or nearly gives every passage."""
    pages = []
    for scope, _, wanted in samples:
        if not isinstance(scope, HtmlNode) or not (alignment := align(scope.node, wanted)):
            return None
        pages.append(_Page(scope, alignment))
    is_one_line = not any("\n" in sample.wanted for sample in samples)
    ranked = []
    for cost, spec in [*_containers(pages, goal.hints), *_paragraphs(pages, goal.hints)]:
        cleaners = [{"join": "\n"}] * ("many" in spec) + ["squeeze"] * is_one_line
        spec = in_order(spec | {"clean": cleaners} if cleaners else spec)
        shares = [_share(goal.read(spec, *one[:2]), one.wanted) for one in samples]
        if min(shares) >= _CLOSE:
            ranked.append((cost + _INEXACT * (min(shares) < 1) + 100 * (1 - min(shares)), spec))
    return min(ranked, key=lambda guess: guess[0], default=None)


def _share(got: Any, wanted: str) -> float:
    """How alike two texts are in their words. It is 1 only if they are the same text."""
    if not isinstance(got, str) or bare(got) == bare(wanted):
        return float(isinstance(got, str))
    own, other = (Counter(re.findall(r"\w+", text)) for text in (got, wanted))
    return 2 * (own & other).total() / (own.total() + other.total() + 1)


def _containers(pages: list[_Page], hints: Hints) -> Iterator[Guess]:
    for cost, text in _around(pages, hints):
        yield _trimmed(cost, {"css": text}, [page.select(text)[:1] for page in pages], pages)


def _around(pages: list[_Page], hints: Hints) -> list[Css]:
    """The best selectors whose first match holds the passage on every page."""
    top = pages[0].scope.node
    line = dom.lineage(pages[0].alignment.container, top)[:3]
    ranked: dict[str, float] = {}
    for height, element in enumerate(line):
        for cost, text in sorted(css_selectors.selectors(element, top, hints))[:30]:
            found = [page.select(text) for page in pages]
            if all(one and _holds(one[0], page) for one, page in zip(found, pages, strict=True)):
                ranked.setdefault(text, cost + 0.4 * height + 1.5 * (len(found[0]) > 1))
    # One selector for each element is enough, since the others would read the same.
    by_element = {
        pages[0].select(text)[0].mem_id: (ranked[text], text)
        for text in sorted(ranked, key=ranked.__getitem__, reverse=True)
    }
    return sorted(by_element.values())[:_MOST_CONTAINERS]


def _holds(element: Element, page: _Page) -> bool:
    return any(dom.same(element, one) for one in dom.lineage(page.alignment.container))


def _paragraphs(pages: list[_Page], hints: Hints) -> Iterator[Guess]:
    """Values that join the blocks of the passage, with as few selectors as will reach them."""
    options = {text: cost for page in pages for cost, text in _to_blocks(page, hints)}
    found = {text: [page.select(text) for page in pages] for text in options}
    chosen: list[str] = []
    matches: list[list[Element]] = [[] for _ in pages]

    def gain(text: str) -> float:
        added = zip(found[text], matches, pages, strict=True)
        return sum(_gain(*one) for one in added) * (1 - 0.02 * options[text])

    while options and len(chosen) < _MOST_NAMES and gain(text := max(options, key=gain)) > 0:
        chosen.append(text)
        matches = [page.select(", ".join(chosen)) for page in pages]
        cost = max(options[one] for one in chosen) + 0.8 * len(chosen)
        yield _trimmed(cost, {"css": ", ".join(chosen), "many": True}, matches, pages)


def _to_blocks(page: _Page, hints: Hints) -> Iterator[Css]:
    """Selectors for each kind of block that holds a part of the passage."""
    top = page.scope.node
    blocks = {}
    for text in page.alignment.texts:
        line = dom.lineage(text.parent or top, top)
        if (block := next((one for one in line if one.tag not in _INLINE), None)) is not None:
            blocks[dom.kind(block), dom.kind(block.parent or block)] = block
    for block in list(blocks.values())[: 2 * _MOST_NAMES]:
        found = sorted(css_selectors.selectors(block, top, hints))
        yield from [one for one in found if not re.search(r":|\+", one[1])][:20]


def _gain(added: list[Element], chosen: list[Element], page: _Page) -> float:
    """The wanted characters that further matches bring, less the unwanted and repeated ones."""
    _, _, wanted, unwanted = page.alignment
    known = {one.mem_id for one in chosen}
    every = known | {one.mem_id for one in added}
    above = {one.mem_id for element in chosen for one in dom.lineage(element)}
    gain = 0.0
    for element in added:
        key = element.mem_id
        if key not in known:
            repeats = key in above or any(one.mem_id in every for one in dom.lineage(element)[1:])
            gain += -wanted[key] if repeats else wanted[key] - 0.5 * unwanted[key]
    return gain


def _trimmed(
    cost: float, spec: dict[str, Any], matches: list[list[Element]], pages: list[_Page]
) -> Guess:
    """The value without the unwanted parts of its matches, as far as they can be named."""
    strays = [
        (stray, page)
        for elements, page in zip(matches, pages, strict=True)
        for element in elements
        for stray in _strays(element, page.alignment)
    ]
    if "many" in spec:
        pairs = zip(matches, pages, strict=True)
        whole = [
            (one, page) for found, page in pairs for one in found if _is_stray(one, page.alignment)
        ]
        if names := _names(whole, matches, pages, whole=True):
            parts = (f"{part}:not({', '.join(names)})" for part in spec["css"].split(", "))
            cost, spec = cost + 0.5 * len(names), spec | {"css": ", ".join(parts)}
        strays = [one for one in strays if not _is_stray(one[0].parent or one[0], one[1].alignment)]
    names = _names(strays, matches, pages, whole=False)
    return cost + 0.5 * len(names), spec | {"remove": ", ".join(names)} if names else spec


def _is_stray(element: Element, alignment: Alignment) -> bool:
    return bool(alignment.unwanted[element.mem_id] and not alignment.wanted[element.mem_id])


def _strays(element: Element, alignment: Alignment) -> Iterator[Element]:
    """The outermost descendants that have text, and none of the passage."""
    waiting = dom.children(element)
    while waiting:
        if _is_stray(child := waiting.pop(), alignment):
            yield child
        elif alignment.unwanted[child.mem_id]:
            waiting += dom.children(child)


def _names(
    strays: list[tuple[Element, _Page]],
    matches: list[list[Element]],
    pages: list[_Page],
    whole: bool,
) -> list[str]:
    """Few names that between them match the strays, and nothing that holds wanted text.

    They are for the matches themselves if `whole`, and else for what is within the matches.
    """
    within = [
        {
            one.mem_id
            for match in found
            for one in ([match] if whole else list(match.traverse())[1:])
        }
        for found in matches
    ]
    options = {text: cost for stray, _ in strays[:100] for cost, text in _ways_to_name(stray)}
    covers: dict[str, set[int]] = {}
    for text in options:
        found = [
            (one.mem_id, page.alignment.wanted[one.mem_id])
            for page, ids in zip(pages, within, strict=True)
            for one in page.select(text)
            if one.mem_id in ids
        ]
        if not any(wanted for _, wanted in found):
            covers[text] = {key for key, _ in found}
    left, chosen = {stray.mem_id for stray, _ in strays}, list[str]()
    while covers and len(chosen) < _MOST_NAMES:
        text = max(covers, key=lambda one: len(covers[one] & left) / (1 + options[one]))
        if not covers[text] & left:
            break
        chosen.append(text)
        left -= covers[text]
    return chosen


def _ways_to_name(stray: Element) -> Iterator[Css]:
    tag = dom.css_name(stray.tag or "")
    # A tag that never holds wanted text also catches what other pages put in such a place. Those
    # of the text itself may be wanted there.
    is_of_text = tag in _INLINE or re.fullmatch(r"p|[uo]l|li|h\d|blockquote|div|table", tag)
    for cost, text in css_selectors.names(stray, frozenset())[:6]:
        if not (text.startswith("#") and has_generated(text)):
            yield (cost if text != tag or is_of_text else 1.0), text
    for child in dom.children(stray)[:1]:
        cost, text = css_selectors.names(child, frozenset())[0]
        if text != child.tag:
            yield cost + 2.0, f"{tag}:has(> {text})"
    # A notice such as "Advertisement" or "Read more:" starts alike on every page.
    label = re.fullmatch(r"(?s)([^\W\d]{3,20}(?: [^\W\d]+)?)(?::.*|\W*)", dom.text_of(stray))
    if label and (literal := dom.quoted(label[1])):
        yield 4.0, f"{tag}:contains({literal})"
