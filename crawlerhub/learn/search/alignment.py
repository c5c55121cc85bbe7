"""Finds which texts of a page make up a wanted passage, which other things may interrupt."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlerhub.learn.search import dom
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.targets import bare

_UNSEEN = frozenset({"head", "script", "style", "noscript", "noframes", "iframe"})
_SURE = 20  # A text of this many characters is not in the passage by chance.
_NEARLY_ALL = 0.99


class Alignment(NamedTuple):
    container: Element  # This is the innermost element that holds the passage.
    texts: list[LexborNode]  # These text nodes make up the passage.
    # These count the characters within each element, by its `mem_id`.
    wanted: Counter[int]
    unwanted: Counter[int]


def align(scope: Element, passage: str) -> Alignment | None:
    """Where the passage stands within the scope, or None if no part of it is there."""
    wanted = bare(passage)
    sure = max(min(_SURE, len(wanted) // 8), 3)
    core = _core(scope, wanted, sure)
    if core is None:
        return None
    kept = _follow(list(_texts(core)), wanted, sure)
    # A short heading or a last line may stand outside the element that holds nearly everything.
    for outer in dom.lineage(core, scope.parent)[1:4]:
        if _length(kept) < len(wanted):
            kept = max(kept, _follow(list(_texts(outer)), wanted, sure), key=_length)
    if not kept:
        return None
    ids = {node.mem_id for node, _ in kept}
    counts: dict[bool, Counter[int]] = {True: Counter(), False: Counter()}
    for node, text in _texts(scope):
        for element in dom.lineage(node.parent or scope):
            counts[node.mem_id in ids][element.mem_id] += len(text)
    line = dom.lineage(kept[0][0].parent or scope)
    container = next(one for one in line if counts[True][one.mem_id] == _length(kept))
    return Alignment(container, [node for node, _ in kept], counts[True], counts[False])


def _length(texts: list[tuple[LexborNode, str]]) -> int:
    return sum(len(text) for _, text in texts)


def _texts(element: Element) -> Iterator[tuple[LexborNode, str]]:
    """The text nodes that a value would read, each with its text in bare form."""
    waiting = [element]
    while waiting:
        node = waiting.pop()
        if node.is_text_node and (text := bare(node.text_content or "")):
            yield node, text
        elif node.is_element_node and node.tag not in _UNSEEN:
            waiting += reversed(list(node.iter(include_text=True)))


def _core(scope: Element, wanted: str, sure: int) -> Element | None:
    """The innermost element that holds nearly all that the page has of the passage."""
    parts: dict[int, dict[int, int]] = defaultdict(dict)
    for node, text in _texts(scope):
        if len(text) >= sure and (start := wanted.find(text)) >= 0:
            for element in dom.lineage(node.parent or scope):
                parts[element.mem_id][start] = max(len(text), parts[element.mem_id].get(start, 0))

    def covered(element: Element) -> int:
        total = reach = 0
        for start, length in sorted(parts[element.mem_id].items()):
            total += max(start + length - max(start, reach), 0)
            reach = max(reach, start + length)
        return total

    most, core = covered(scope), scope
    while most and (inner := max(dom.children(core), key=covered, default=None)) is not None:
        if covered(inner) < _NEARLY_ALL * most:
            break
        core = inner
    return core if most else None


def _follow(
    texts: list[tuple[LexborNode, str]], wanted: str, sure: int
) -> list[tuple[LexborNode, str]]:
    """The texts that spell the passage in order."""
    page = "".join(text for _, text in texts)
    kept: list[tuple[LexborNode, str]] = []
    ends: list[int] = []
    for (node, text), passed in zip(texts, accumulate(len(one) for _, one in texts), strict=True):
        at = ends[-1] if ends else 0
        start = at if wanted.startswith(text, at) else -1
        if start < 0 and len(text) >= sure:
            # A few short texts may have fitted by chance, and are then given up.
            start = wanted.find(text, max(at - sure + 1, 0))
            # A quotation may repeat a later part, while the part that is due is still to come.
            if start > at and page.find(wanted[at : min(start, at + sure)], passed) >= 0:
                start = -1 if start - at >= sure else start
        if start >= 0:
            count = bisect_right(ends, start)
            kept[count:], ends[count:] = [(node, text)], [start + len(text)]
    return kept
