"""Finds the element that holds a page's main text, and the parts of it that are not that text."""

import re
from collections import Counter
from dataclasses import dataclass

from crawlerhub.learn.suggest.single.outline import HEADINGS, INLINE, Part
from crawlerhub.learn.suggest.single.subject import Subject

_ASIDE_TAGS = """aside nav footer header figcaption figure button select textarea label form dialog
    video audio svg object h1"""
_ASIDES = frozenset(_ASIDE_TAGS.split())
_OF_ASIDE = re.compile(
    r"\b(comments?|commentlist|disqus|repl(y|ies)|respond|related\w*|recommend\w*|shar(e|ing)\w*"
    r"|social|newsletter|subscri\w+|signup|sign up|promo\w*|ads?|advert\w*|sponsor\w*|banner"
    r"|sidebar|footer|breadcrumbs?|tags|byline|author|bio|meta|caption|credits?|gallery|slideshow"
    r"|cookies?|consent|modal|popup|popular|trending|teaser|read (more|also|next)|more stories"
    r"|nav|navigation|menu|pagination|toolbar|print|disclaimer|copyright|timestamp|date|cta"
    r"|sr only|screen reader|visually ?hidden|complementary|toc|paywall|rating"
    r"|key ?points|boilerplate|nocontent|noprint|no print|editsection)\b"
)
_OF_COMMENTS = re.compile(r"\b(comments?|commentlist|disqus|replies|cookies?|consent|footer)\b")
_OF_BODY = re.compile(
    r"\b(article|entry|post|story|news|blog|content|main) ?(body|content|text)\b|\brich ?text\b"
)
_KEPT_WHOLE = frozenset({"blockquote", "table", "pre"})
_GROUPS = frozenset({"ul", "ol", "dl", "blockquote", "li"})
_SHORTEST_PROSE = 50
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


def prose_in(block: Part) -> int:
    """The size of the sentences that run directly in a block."""
    plain = block.run - block.run_linked
    is_prose = plain >= _SHORTEST_PROSE and plain > block.run / 3 and block.tag not in HEADINGS
    return plain if is_prose else 0


def body_of(page: Subject) -> Body | None:
    scores: Counter[Part] = Counter()
    for block in page.parts:
        if block.run >= _SHORTEST_PROSE and (size := prose_in(block)):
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
    unwanted, kept = _sorted_out(container, core, page)
    wanted = set(page.within(container)).difference(*map(page.within, unwanted))
    body = Body(container, core, unwanted, kept, wanted)
    return body if body.prose >= _SHORTEST_BODY else None


def path_of(part: Part) -> tuple[tuple[str, str], ...]:
    return tuple(up.shape for up in part.line())


def _holder(block: Part) -> Part:
    """The element that a block is a paragraph of. Text parted by `br` is its own holder."""
    if block.parent is None or (block.tag != "p" and _breaks(block) >= 2):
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
    if any(_OF_COMMENTS.search(up.names) and not _OF_BODY.search(up.names) for up in apart):
        weight *= 0.1
    elif is_beside_text(holder, page):
        weight *= 0.4
    if any(_OF_BODY.search(up.names) for up in list(holder.line())[:3]):
        weight *= 1.6
    if heading is not None:
        gap = holder.start - heading.start
        weight *= 0.3 if gap + holder.size < 0 else 1 / (1 + max(gap - 500, 0) / 2500)
    return weight * (0.3 if holder.hidden else 1) * (1 - holder.linked / (holder.size or 1) / 2)


def is_beside_text(part: Part, page: Subject) -> bool:
    """Whether the part is in a sidebar, among comments or the like."""
    apart = part.apart_from(page.heading)
    return any(up.tag in ("aside", "nav", "footer") or _is_named_aside(up) for up in apart)


def _is_named_aside(part: Part) -> bool:
    return bool(_OF_ASIDE.search(part.names)) and not _OF_BODY.search(part.names)


def _widened(core: Part, page: Subject) -> Part:
    """The ancestor that holds the rest of the text too, where pictures or the like part it."""
    container, prose = core, sum(map(prose_in, _sorted_out(core, core, page)[1]))
    measured = core.size
    for up in list(core.line())[1:_MOST_LEVELS]:
        if up.tag in ("body", "html"):
            break
        if up.size > measured:
            measured = up.size
            added = [
                block for block in _sorted_out(up, core, page)[1] if not container.holds(block)
            ]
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
    return is_alike or is_above or bool(_OF_BODY.search(top.names) and block.tag == "p")


def _sorted_out(container: Part, core: Part, page: Subject) -> tuple[list[Part], list[Part]]:
    """The unwanted parts of a container, and the blocks that are left."""
    unwanted, kept = [], []
    waiting = [container]
    while waiting:
        part = waiting.pop()
        if not part.holds(core) and _is_unwanted(part, core, page):
            unwanted.append(part)
            continue
        if part.run:
            kept.append(part)
        if part.tag in _KEPT_WHOLE and not part.holds(core) and part.linked < part.size / 2:
            kept += [inner for inner in page.within(part)[1:] if inner.run]
        else:
            waiting += [child for child in reversed(part.children) if _has_text(child, page)]
    return unwanted, kept


def _has_text(part: Part, page: Subject) -> bool:
    return bool(part.size) or any(inner.size for inner in page.within(part))


def _is_unwanted(part: Part, core: Part, page: Subject) -> bool:
    if part is page.heading or part.hidden != core.hidden:
        return True
    if part.size > core.size / 2 and core.holds(part) and part.linked < part.size / 2:
        return False
    quotes = any(inner.tag in ("blockquote", "table") for inner in page.within(part)[:4])
    if quotes and part.tag != "aside" and part.linked < part.size / 2:
        return False
    is_in_sentence = part.tag in INLINE and part.block.run - part.size >= _SHORTEST_PROSE
    if is_in_sentence and part.block.tag == "p":
        return part.size > 100 and _is_named_aside(part)
    if part.tag in _ASIDES or _is_named_aside(part):
        return True
    if part.tag in INLINE or part.tag == "li":
        return False
    blocks = [inner for inner in page.within(part) if inner.run]
    if any(map(prose_in, blocks)):
        return _is_picture(part, page)
    # What is left holds no sentence: a subheading or a list stays, and links and widgets go.
    is_widget = part.tag in ("div", "section") and part.shape != _usual_shape(core)
    is_widget = is_widget and not any(b.tag in (*HEADINGS, "li", "p", "td", "pre") for b in blocks)
    return part.linked > 0.6 * part.size or is_widget


def _is_picture(part: Part, page: Subject) -> bool:
    """Whether the part is a picture or a teaser with a few words beside it."""
    is_small = part.tag != "p" and part.size < 300
    return is_small and any(inner.tag == "img" for inner in page.within(part))


def _usual_shape(core: Part) -> tuple[str, str] | None:
    shapes = Counter(child.shape for child in core.children if prose_in(child))
    return max(shapes, key=lambda shape: shapes[shape], default=None)
