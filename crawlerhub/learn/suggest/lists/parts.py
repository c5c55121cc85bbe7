"""Lines up the parts of a list's rows, and finds the columns of text among them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from crawlerhub.learn.search.costs import name_cost
from crawlerhub.learn.search.generated import is_generated
from crawlerhub.learn.suggest.lists.boxes import Box, Row, lasts
from crawlerhub.learn.suggest.names import folder_of, is_known

_EMPHASIS = frozenset({"b", "strong", "em", "i", "mark", "u", "font", "sup", "sub", "wbr", "br"})
_INLINE = _EMPHASIS | {"span", "a", "small", "abbr", "code"}
_PROSE = frozenset({"p", "blockquote", "ul", "ol", "pre", "br", "div", "h2", "h3", "h4"})
_DEEPEST = 30
_SENTENCE = 60


@dataclass(eq=False)
class Part:
    """The boxes that stand in the same place, by the number of their row."""

    boxes: dict[int, list[Box]]
    parent: "Part | None" = None
    apart: list["Part"] = field(default_factory=list)  # These children are not read with its text.

    @property
    def first(self) -> Box:
        return next(iter(self.boxes.values()))[0]

    @property
    def many(self) -> bool:
        return any(len(boxes) > 1 for boxes in self.boxes.values())

    @property
    def all(self) -> list[Box]:
        return [box for boxes in self.boxes.values() for box in boxes]

    @cached_property
    def children(self) -> list["Part"]:
        return _lined_up({number: self.below(number) for number in self.boxes}, self)

    def below(self, number: int) -> list[Box]:
        shown = (
            c for box in self.boxes[number] for c in box.children if box.hidden or not c.hidden
        )
        return list(shown)

    def within(self, depth: int = 0) -> Iterator["Part"]:
        yield self
        for child in self.children if depth < _DEEPEST else ():
            yield from child.within(depth + 1)


def tops(rows: list[Row]) -> list[Part]:
    """The rows' own boxes, and then each sibling that they run on into."""
    return [
        Part({number: [row[place]] for number, row in enumerate(rows) if place < len(row)})
        for place in range(max(map(len, rows)))
    ]


def text_parts(part: Part, depth: int = 0) -> Iterator[Part]:
    """The parts that each hold one text, in page order."""
    boxes = [box for box in part.all if box.size]
    if not boxes:
        return
    worded = [box for box in boxes if any(map(str.isalnum, box.own))]
    if depth >= _DEEPEST or _is_one_text(part, boxes):
        yield part
        return
    has_own = len(worded) > 0.2 * len(boxes)
    is_label = has_own and len({box.own.strip(" ,|·•") for box in worded}) == 1 < len(worded)
    inner = [child for child in part.children if any(box.size for box in child.all)]
    if has_own:
        part.apart = [child for child in inner if _stands_apart(child, part, is_label)]
    labels = [child for child in part.apart[:1] if child.first.text.endswith((":", "："))]
    yield from labels
    if has_own and (not is_label or not part.apart):
        yield part
    for child in part.apart[len(labels) :] if has_own else inner:
        yield from text_parts(child, depth + 1)


def _is_one_text(part: Part, boxes: list[Box]) -> bool:
    """Whether the part is a text with stressed words, a price in pieces, or several paragraphs."""
    inside = [one for box in boxes for one in box.within()[1:] if one.size]
    if all(one.tag in _EMPHASIS and not one.classes for one in inside):
        # A label in bold is no part of its value.
        has_label = any(one.own.endswith((":", "：")) for one in inside)
        return not has_label and not any(_is_stressed_value(child, part) for child in part.children)
    if max(box.size for box in boxes) < 16 and all(one.tag in _INLINE for one in inside):
        return any(len(one.own) == 1 and not one.own.isalnum() for one in inside + boxes)
    paragraphs = [[c for c in box.children if c.tag == "p" and not c.classes] for box in boxes]
    is_prose = all(c.tag in _PROSE | _INLINE for box in boxes for c in box.children)
    size = sum(one.size for found in paragraphs for one in found)
    counts = {len(found) for found in paragraphs}
    is_most = size > 0.8 * sum(box.size for box in boxes) and size > _SENTENCE * len(boxes)
    return part.parent is not None and is_prose and is_most and len(counts) > 1


def _stands_apart(child: Part, parent: Part, after_label: bool) -> bool:
    """Whether a child of a text is a value of its own, and not some words within that text."""
    box = child.first
    if box.tag not in _INLINE or after_label:
        return box.tag != "br"
    if len(child.boxes) < 0.6 * len(parent.boxes):
        return False
    texts = {one.text.casefold() for one in child.all}
    if box.tag in _EMPHASIS and not box.classes:
        is_label = all(text.endswith((":", "：")) for text in texts)
        return is_label or _is_stressed_value(child, parent)
    # A search marks its words wherever they stand, and they are the same in each row.
    if len(texts) <= 4 < len(child.boxes) and not all(map(_is_at_edge, child.all)):
        return False
    own = sum(len(one.own) for one in parent.all) / len(parent.all)
    return own < _SENTENCE or all(map(_is_at_edge, child.all))


def _is_stressed_value(child: Part, parent: Part) -> bool:
    """Whether every row has it once, with a text of its own, as in `<b>12</b> answers`."""
    texts = [box.text.casefold() for box in child.all]
    if child.many or len(child.boxes) < len(parent.boxes) or not all(texts):
        return False
    is_varied = all(map(str.isdecimal, texts)) or len(set(texts)) > max(4, len(texts) / 2)
    has_rest = all(any(map(str.isalpha, box.own)) for box in parent.all)
    return is_varied and has_rest and child.first.tag not in ("sup", "sub")


def _is_at_edge(box: Box) -> bool:
    whole, own = box.parent.text if box.parent else "", box.text
    return whole.startswith(own) or whole.endswith(own)


def _lined_up(children: dict[int, list[Box]], parent: Part) -> list[Part]:
    """The children as parts: by tag and classes, and among equals by their order."""
    counts = Counter(
        name for boxes in children.values() for name in {n for box in boxes for n in box.classes}
    )
    kinds: dict[tuple[object, ...], dict[int, list[Box]]] = defaultdict(lambda: defaultdict(list))
    places: dict[int, float] = {}
    for number, boxes in children.items():
        for place, box in enumerate(boxes):
            places[id(box)] = place / len(boxes)
            kinds[_kind(box, place, counts, len(children))][number].append(box)
    found = [one for by_row in kinds.values() for one in _split(by_row, parent.many)]
    parts = [Part(by_row, parent) for by_row in _merged(found)]
    return sorted(parts, key=lambda p: sum(places[id(box)] for box in p.all) / len(p.all))


def _kind(box: Box, place: int, counts: Counter[str], rows: int) -> tuple[object, ...]:
    if box.tag in ("td", "th"):
        return "td", place
    names = [name for name in box.classes if lasts(name) and counts[name] >= min(2, rows)]
    usual = [name for name in names if counts[name] >= 0.3 * rows] or names[:1]
    return box.tag, frozenset(usual), box.element.attrs.get("itemprop")


def _split(by_row: dict[int, list[Box]], in_list: bool) -> list[dict[int, list[Box]]]:
    """Equal siblings as one list if their number varies, or else as a column each."""
    lengths = Counter(map(len, by_row.values()))
    most = max(lengths)
    if most == 1 or in_list:
        return [dict(by_row)]
    by_label: dict[str, dict[int, list[Box]]] = defaultdict(dict)
    for number, boxes in by_row.items():
        for box in boxes:
            by_label[_label(box)][number] = [box]
    if "" not in by_label and len(by_label) <= 2 * most:
        return list(by_label.values())
    sample = [box for boxes in by_row.values() for box in boxes]
    is_even = lengths.most_common(1)[0][1] >= 0.8 * len(by_row)
    is_alike = len({box.shape for box in sample}) == 1 and sample[0].tag not in ("div", "p")
    is_alike |= sample[0].tag == "a" and bool(sample[0].classes)
    if most > 10 or _are_tags(sample) or (not is_even and is_alike) or (is_alike and most > 4):
        return [dict(by_row)]
    return [
        {number: [boxes[place]] for number, boxes in by_row.items() if place < len(boxes)}
        for place in range(most)
    ]


def _are_tags(boxes: list[Box]) -> bool:
    """Whether they are links into one folder, as a row's tags or authors are."""
    folders = {folder_of(box.element) for box in boxes}
    return len(folders) == 1 and is_known(folders.pop())


def _label(box: Box) -> str:
    label, colon, _ = box.text.replace("：", ":").partition(":")
    return label if colon and len(label) < 30 and not any(map(str.isdigit, label)) else ""


def _merged(found: list[dict[int, list[Box]]]) -> list[dict[int, list[Box]]]:
    """Joins those that no row has both of, and that differ only by a class such as `sale`."""
    merged: list[dict[int, list[Box]]] = []
    for by_row in sorted(found, key=len, reverse=True):
        box = next(iter(by_row.values()))[0]
        own = {name for name in box.classes if name_cost(name, frozenset()) < 1}
        for other in merged:
            leader = next(iter(other.values()))[0]
            is_kin = (
                own & set(leader.classes) or _is_wrapper(box, leader) or _is_renamed(box, leader)
            )
            is_like = leader.tag == box.tag and is_kin
            if is_like and not other.keys() & by_row.keys() and _label(box) == _label(leader):
                other.update(by_row)
                break
        else:
            merged.append(dict(by_row))
    return [dict(sorted(by_row.items())) for by_row in merged]


def _is_renamed(one: Box, other: Box) -> bool:
    """Whether the two have one place, and classes that are made anew for each page."""
    places = [box.parent.children.index(box) for box in (one, other) if box.parent]
    return len(set(places)) == 1 and all(any(map(is_generated, b.classes)) for b in (one, other))


def _is_wrapper(one: Box, other: Box) -> bool:
    """Whether the two hold much the same, whatever they are called."""
    shared = len(one.shape & other.shape)
    return shared > 2 and shared >= 0.6 * min(len(one.shape), len(other.shape))
