"""Finds the element that holds a page's main text."""

import re
from collections import Counter
from dataclasses import dataclass

from crawlerhub.learn.suggest.single.asides import OF_BODY, is_beside_text, prose_in, sorted_out
from crawlerhub.learn.suggest.single.outline import INLINE, Part
from crawlerhub.learn.suggest.single.subject import Subject

_OF_COMMENTS = re.compile(r"\b(comments?|commentlist|disqus|replies|cookies?|consent|footer)\b")
_GROUPS = frozenset({"ul", "ol", "dl", "blockquote", "li"})
_SHORTEST_BODY = 140
_MOST_LEVELS = 9  # The container may be this far above the paragraphs.


@dataclass
class Body:
    """A page's main text."""

    container: Part
    core: Part  # This is the element that holds the most paragraphs directly.
    unwanted: list[Part]  # These are within the container, and none is within another.
    kept: list[Part]  # These are the blocks that hold the text.
    wanted: set[Part]  # These are all the parts of the container that are left.

    @property
    def prose(self) -> int:
        return sum(map(prose_in, self.kept))


def body_of(page: Subject) -> Body | None:
    scores: Counter[Part] = Counter()
    for block in page.parts:
        if block.run and (size := prose_in(block)):
            scores[_holder(block)] += size // 3 if page.card_of(block) else size
    # The sections of one text count together, or a long comment would outweigh each of them.
    kin: Counter[tuple[tuple[str, str], ...]] = Counter()
    for part, size in scores.items():
        kin[path_of(part)] += size
    rated = {
        part: (size + 0.3 * min(kin[path_of(part)] - size, 3 * size)) * _weight(part, page)
        for part, size in scores.most_common(60)
    }
    if not rated:
        return None
    core = max(rated, key=lambda part: rated[part])
    container = _widened(core, page)
    unwanted, kept = sorted_out(container, core, page)
    wanted = set(page.within(container)).difference(*map(page.within, unwanted))
    body = Body(container, core, unwanted, kept, wanted)
    return body if body.prose >= _SHORTEST_BODY else None


def path_of(part: Part) -> tuple[tuple[str, str], ...]:
    return tuple(up.shape for up in part.line())


def _holder(block: Part) -> Part:
    """The element that a block is a paragraph of. Text parted by `br` is its own holder."""
    if block.parent is None or block.tag == "body" or (block.tag != "p" and _breaks(block) >= 2):
        return block
    holder = block.parent
    while holder.parent and (holder.tag in _GROUPS or holder.tag in INLINE):
        holder = holder.parent
    # Some pages wrap each paragraph in elements of its own.
    step = holder
    while step.parent and step.size == block.size:
        if sum(one.shape == step.shape for one in step.parent.children if one.size) > 1:
            return step.parent
        step = step.parent
    return holder


def _breaks(block: Part) -> int:
    return sum(child.tag == "br" for child in block.children)


def _weight(holder: Part, page: Subject) -> float:
    """How far a holder's names and place speak for its being that of the main text."""
    heading, weight = page.heading, 1.0
    apart = list(holder.apart_from(heading))
    if any(_OF_COMMENTS.search(up.names) and not OF_BODY.search(up.names) for up in apart):
        weight *= 0.1
    elif is_beside_text(holder, page):
        weight *= 0.4
    if any(OF_BODY.search(up.names) for up in holder.nearest(3)):
        weight *= 1.6
    if heading is not None:
        gap = holder.start - heading.start
        weight *= 0.3 if gap + holder.size < 0 else 1 / (1 + max(gap - 500, 0) / 2500)
    return weight * (0.3 if holder.hidden else 1) * (1 - holder.linked / (holder.size or 1) / 2)


def _widened(core: Part, page: Subject) -> Part:
    """The ancestor that holds the rest of the text too, where pictures or the like part it."""
    container, prose = core, sum(map(prose_in, sorted_out(core, core, page)[1]))
    measured = core.size
    for up in core.nearest(_MOST_LEVELS)[1:]:
        if up.tag in ("body", "html"):
            break
        if up.size > measured:
            measured = up.size
            added = [block for block in sorted_out(up, core, page)[1] if not container.holds(block)]
            more = sum(prose_in(block) for block in added if _continues(block, core, up))
            if more > 0.6 * sum(block.run for block in added) and more > 0.03 * prose:
                container, prose = up, prose + more
        if page.heading and up.holds(page.heading):
            break
    return container


def _continues(block: Part, core: Part, top: Part) -> bool:
    """Whether a paragraph outside the core belongs to the same text."""
    holder = _holder(block)
    is_alike = holder.shape == core.shape and (
        bool(core.shape[1]) or path_of(holder) == path_of(core)
    )
    is_above = block.holds(core) or (holder.holds(core) and block.tag == "p")
    return is_alike or is_above or bool(OF_BODY.search(top.names) and block.tag == "p")
