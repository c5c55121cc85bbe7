"""Finds the parts of a list's rows that each hold one text, without cutting a sentence apart."""

import re
from collections.abc import Iterator

from crawlerhub.learn.suggest.lists.boxes import Box
from crawlerhub.learn.suggest.lists.parts import DEEPEST, Part
from crawlerhub.learn.suggest.lists.prices import is_price_block

_EMPHASIS = frozenset({"b", "strong", "em", "i", "mark", "u", "font", "sup", "sub", "wbr", "br"})
_INLINE = _EMPHASIS | {"span", "a", "small", "abbr", "code"}
_PROSE = frozenset({"p", "blockquote", "ul", "ol", "pre", "br", "div", "h2", "h3", "h4"})
# A search marks the words that it has found with such a class.
_OF_MARK = re.compile(r"(?i)high-?li|hilit|keyword|match|(?<![a-z])(hl|hit|term|query)(?![a-z])")
_COLONS = ":", "："
_SENTENCE = 60


def text_parts(part: Part, depth: int = 0) -> Iterator[Part]:
    """The parts that each hold one text, in page order."""
    boxes = [box for box in part.all if box.size]
    if not boxes:
        return
    if depth >= DEEPEST or is_price_block(part) or _is_one_text(part, boxes):
        yield part
        return
    inner = [child for child in part.children if any(box.size for box in child.all)]
    owns = [words for box in boxes if (words := " ".join(re.findall(r"\w+", box.own)))]
    if len(owns) <= (0.1 if any(len(own) > 15 for own in owns) else 0.2) * len(boxes):
        yield from (found for child in inner for found in text_parts(child, depth + 1))
        return
    is_label = len(set(owns)) == 1 < len(owns)
    is_running = sum(map(len, owns)) > _SENTENCE * len(owns)
    values = [child for child in inner if _is_value(child, part, is_label, is_running)]
    # A date that opens a summary is a value too, but the summary is left as it is written.
    part.apart = [child for child in values if not (is_running and _is_part_of_line(child))]
    leading = [child for child in values if _opens(child.first)]
    yield from (found for child in leading for found in text_parts(child, depth + 1))
    if not (is_label and values):
        yield part
    for child in (child for child in values if child not in leading):
        yield from text_parts(child, depth + 1)


def _is_one_text(part: Part, boxes: list[Box]) -> bool:
    """Whether the part is a text with stressed words, a price in pieces, or several paragraphs."""
    inside = [one for box in boxes for one in box.within()[1:] if one.size]
    if all(map(_is_stress, inside)):
        # A label in bold is no part of its value.
        has_label = any(one.own.endswith(_COLONS) and _opens(one) for one in inside)
        if (
            inside
            and not any(box.own for box in boxes)
            and len({len(b.children) for b in boxes}) == 1
        ):
            return len(boxes[0].children) == 1
        return not has_label and not any(_is_stressed_value(child, part) for child in part.children)
    if all(one.tag in _INLINE for one in inside):
        if max(box.size for box in boxes) < 16:
            return any(len(one.own) == 1 and not one.own.isalnum() for one in inside + boxes)
        is_bare = all(_is_stress(one) or (one.tag == "span" and not one.classes) for one in inside)
        has_marks = any(_is_stress(one) and not one.own.endswith(_COLONS) for one in inside)
        return is_bare and has_marks and len({len(box.children) for box in boxes}) > 2
    paragraphs = [[c for c in box.children if c.tag == "p" and not c.classes] for box in boxes]
    is_prose = all(c.tag in _PROSE | _INLINE for box in boxes for c in box.children)
    size = sum(one.size for found in paragraphs for one in found)
    counts = {len(found) for found in paragraphs}
    is_most = size > 0.8 * sum(box.size for box in boxes) and size > _SENTENCE * len(boxes)
    return part.parent is not None and is_prose and is_most and len(counts) > 1


def _is_stress(box: Box) -> bool:
    if box.tag in _EMPHASIS and not box.classes:
        return True
    return box.tag in _INLINE - {"a"} and any(map(_OF_MARK.search, box.classes))


def _is_value(child: Part, parent: Part, after_label: bool, is_running: bool) -> bool:
    """Whether a child of a text is a value of its own, and not some words within that text."""
    box = child.first
    if box.tag not in _INLINE or after_label:
        return box.tag != "br"
    texts = {one.text.casefold() for one in child.all}
    if _is_stress(box):
        is_label = all(text.endswith(_COLONS) for text in texts) and all(map(_opens, child.all))
        is_usual = len(child.boxes) >= 0.6 * len(parent.boxes)
        return (is_label and is_usual) or _is_stressed_value(child, parent)
    if all(map(_is_at_edge, child.all)):
        # Marked words may end a title by chance, but a badge has a class and a place of its own.
        is_badge = bool(box.classes) and len(texts) <= 2 and len(child.boxes) > 2
        return len(child.boxes) >= 0.6 * len(parent.boxes) or (is_badge and not is_running)
    is_usual = len(child.boxes) >= 0.9 * len(parent.boxes)
    return is_usual and not is_running and (len(texts) > 4 or len(child.boxes) <= 4)


def _is_stressed_value(child: Part, parent: Part) -> bool:
    """Whether every row has it once, with a text of its own, as in `<b>12</b> answers`."""
    texts = [box.text.casefold() for box in child.all]
    if child.many or len(child.boxes) < len(parent.boxes) or not all(texts):
        return False
    is_varied = all(map(str.isdecimal, texts)) or len(set(texts)) > max(4, len(texts) / 2)
    rests = {"".join(filter(str.isalpha, box.own)) for box in parent.all}
    has_rest = all(rests) and len(rests) <= 2
    return is_varied and has_rest and child.first.tag not in ("sup", "sub")


def _is_part_of_line(child: Part) -> bool:
    """Whether it runs on with its parent's words, and is no label or link that all rows have."""
    box = child.first
    is_apart = box.text.endswith(_COLONS) or len({one.text for one in child.all}) == 1
    on_line = box.parent is not None and box.text not in box.parent.text.split("\n")
    return box.tag in _INLINE and on_line and not is_apart


def _opens(box: Box) -> bool:
    return box.parent is not None and box.parent.text.startswith(box.text)


def _is_at_edge(box: Box) -> bool:
    """Whether it begins or ends a line of its parent's text."""
    lines, own = box.parent.text.split("\n") if box.parent else [], box.text
    return "\n" in own or any(line.startswith(own) or line.endswith(own) for line in lines)
