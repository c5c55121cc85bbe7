"""Tells a text from what stands in and around it: captions, advertisements, links, comments."""

import re
from collections import Counter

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
OF_BODY = re.compile(
    r"\b(article|entry|post|story|news|blog|content|main) ?(body|content|text)\b|\brich ?text\b"
)
_KEPT_WHOLE = frozenset({"blockquote", "table", "pre"})
_OF_TEXT = HEADINGS | {"li", "p", "td", "pre"}
_SHORTEST_PROSE = 50
_SHORTEST_FOLDED = 600  # Hidden prose of this size is the rest of the text, behind "Read more".

Kind = tuple[str, str]  # This is a tag, and the names of its element.


def prose_in(block: Part) -> int:
    """The size of the sentences that run directly in a block."""
    plain = block.run - block.run_linked
    is_prose = plain >= _SHORTEST_PROSE and plain > block.run / 3 and block.tag not in HEADINGS
    return plain if is_prose else 0


def is_beside_text(part: Part, page: Subject) -> bool:
    """Whether the part is in a sidebar, among comments or the like."""
    apart = part.apart_from(page.heading)
    return any(up.tag in ("aside", "nav", "footer") or _is_named_aside(up) for up in apart)


def _is_named_aside(part: Part) -> bool:
    return bool(_OF_ASIDE.search(part.names)) and not OF_BODY.search(part.names)


def sorted_out(container: Part, core: Part, page: Subject) -> tuple[list[Part], list[Part]]:
    """The unwanted parts of a container, and the blocks that are left."""
    unwanted, kept = [], []
    waiting, usual = [container], _usual_kinds(core, page)
    while waiting:
        part = waiting.pop()
        if not part.holds(core) and _is_unwanted(part, core, usual, page):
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


def _is_unwanted(part: Part, core: Part, usual: set[Kind], page: Subject) -> bool:
    if part is page.heading or (part.hidden != core.hidden and not _is_folded(part, page)):
        return True
    if part.linked < part.size / 2 and _is_of_text(part, core, usual, page):
        return False
    if (
        part.tag in INLINE
        and part.block.tag == "p"
        and part.block.run - part.size >= _SHORTEST_PROSE
    ):
        # A link in a sentence may be named for an author or a date, and is still part of it.
        return part.size > 100 and _is_named_aside(part)
    if part.tag in _ASIDES or _is_named_aside(part):
        return True
    if part.tag in INLINE or part.tag == "li":
        return False
    blocks = [inner for inner in page.within(part) if inner.run]
    if any(map(prose_in, blocks)):
        return _is_picture(part, page) or _is_teasers(part, page)
    # What is left holds no sentence: a subheading or a list stays, and links and widgets go.
    is_widget = part.tag in ("div", "section") and not any(b.tag in _OF_TEXT for b in blocks)
    return part.linked > 0.6 * part.size or is_widget


def _is_of_text(part: Part, core: Part, usual: set[Kind], page: Subject) -> bool:
    """Whether the part belongs to the text, whatever it is named."""
    if core.holds(part) and (part.size > core.size / 2 or _kind(part) in usual):
        return True
    return part.tag != "aside" and any(one.tag in _KEPT_WHOLE for one in page.within(part)[:4])


def _is_folded(part: Part, page: Subject) -> bool:
    """Whether a hidden part is, or is in, the rest of the text, and no copy of it."""
    top = [part, *(up for up in part.line() if up.hidden)][-1]
    blocks = [one for one in page.within(top) if one.tag == "p" and prose_in(one)]
    return sum(map(prose_in, blocks)) > _SHORTEST_FOLDED and blocks[0].text[:40] not in page.shown


def _is_teasers(part: Part, page: Subject) -> bool:
    """Whether the part is a box of teasers. A text's own list has more to say of each member."""
    blocks = [one for one in page.within(part) if prose_in(one)]
    is_linked = part.linked > part.size / 5 and part.tag in ("div", "section")
    return is_linked and all(map(page.card_of, blocks))


def _is_picture(part: Part, page: Subject) -> bool:
    """Whether the part is a picture or a teaser with a few words beside it."""
    is_small = part.tag != "p" and part.size < 300
    return is_small and any(inner.tag == "img" for inner in page.within(part))


def _kind(part: Part) -> Kind:
    return part.tag, part.names


def _usual_kinds(core: Part, page: Subject) -> set[Kind]:
    """The kinds of the core's paragraphs. A page may name them for its paywall, or wrap each."""
    sizes: Counter[Kind] = Counter()
    for child in core.children:
        sizes[_kind(child)] += sum(map(prose_in, page.within(child)))
    return {kind for kind, size in sizes.items() if size > sizes.total() / 4}
