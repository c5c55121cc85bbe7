"""Lines up the parts of a list's rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from crawlerhub.learn.search.costs import name_cost
from crawlerhub.learn.search.generated import is_generated
from crawlerhub.learn.suggest.lists.boxes import Box, Row, lasts
from crawlerhub.learn.suggest.names import folder_of, is_known

DEEPEST = 30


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
        for child in self.children if depth < DEEPEST else ():
            yield from child.within(depth + 1)


def tops(rows: list[Row]) -> list[Part]:
    """The rows' own boxes, and then each sibling that they run on into."""
    return [
        Part({number: [row[place]] for number, row in enumerate(rows) if place < len(row)})
        for place in range(max(map(len, rows)))
    ]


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
