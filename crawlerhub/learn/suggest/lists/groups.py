"""Finds the groups of like boxes on a page, and rates each as the page's main list."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import mean, median

from crawlerhub.learn.search.columns import spread
from crawlerhub.learn.suggest.lists.outline import Box, likeness

Row = list[Box]  # A row is a box, and the siblings that it runs on into.

_NO_ROWS = frozenset(
    {"html", "body", "b", "i", "em", "strong", "br", "th", "thead", "tfoot", "label", "button"}
)
_ALIKE = 0.45  # Boxes of one group have at least this likeness.
_MOST_CLUSTERS = 12
_LONGEST_RUN = 3
_SAMPLE = 24
_LONG = 300  # More text than this makes a box no likelier to be a row.


@dataclass
class Group:
    rows: list[Row]
    score: float = 0.0
    columns: float = 0.0  # A row has so many values that vary, on average.
    is_aside: bool = False  # It is in a menu, a footer or the like, or is hidden.


def ranked_groups(boxes: list[Box]) -> list[Group]:
    """The groups that may be lists, the likeliest main list first."""
    by_path = defaultdict(list)
    for box in boxes:
        if box.size and box.tag not in _NO_ROWS:
            by_path[box.path].append(box)
    groups = [
        _rated(rows, boxes[0])
        for peers in by_path.values()
        if len(peers) > 1
        for cluster in _clusters(peers)
        for members in _by_place(cluster)
        for rows in _with_runs(members)
    ]
    ranked = sorted((group for group in groups if group.score), key=lambda group: -group.score)
    inner = next((group for group in ranked[1:8] if _fills(group, ranked[0])), None)
    return [inner, *(group for group in ranked if group is not inner)] if inner else ranked


def _fills(inner: Group, outer: Group) -> bool:
    """Whether the outer rows are only sections, with a list of linked rows in each."""
    if len(inner.rows) < 2.5 * len(outer.rows) or inner.score < 0.4 * outer.score:
        return False
    inside = {id(one) for row in outer.rows for box in row for one in box.within()}
    held = [row[0] for row in inner.rows if id(row[0]) in inside and row[0].linked]
    is_most = _size(held) > 0.6 * _size([box for row in outer.rows for box in row])
    return is_most and inner.rows[0][0].tag not in ("td", "dd")


def completed(group: Group, boxes: list[Box]) -> list[Row]:
    """The group's rows, each as wide as it can be, and with the siblings of their kind.

    A row that lacks most of what the others have is in no cluster with them, but it is a row.
    """
    rows = group.rows
    if len(rows[0]) > 1:
        return rows
    members = [row[0] for row in rows]
    while len({id(box.parent) for box in members}) == len(members):
        above = [box.parent for box in members if box.parent and box.parent.tag not in _NO_ROWS]
        if len(above) < len(members) or _size(above) > 1.5 * _size(members) + 40 * len(members):
            break
        members = above
    known = set(map(id, members))
    counts = Counter(name for box in members for name in box.classes)
    shared = {name for name, count in counts.items() if count >= 0.9 * len(members)}
    core = _core(members)

    least = median(box.size for box in members) / 5
    has_links = all(box.linked for box in members)

    def belongs(box: Box) -> bool:
        if box.tag != members[0].tag or not box.size or box.hidden != members[0].hidden:
            return False
        has_name = shared <= set(box.classes) if shared else bool(box.classes) == bool(counts)
        if has_name and has_links and (shared or box.tag == "li") and box.linked:
            return box.size >= least
        # The parts that every row has outweigh a name, which a heading or a pager may share.
        return len(core & box.shape) >= (0.35 if has_name and shared else 0.7) * len(core)

    # Rows with a name of their own may go on under another heading.
    parents = {id(box.parent) for box in members}
    places = {place for place in map(_kind_above, members) if shared or any(place[1:3])}
    peers = (box for box in boxes if id(box.parent) in parents or _kind_above(box) in places)
    return [[box] for box in peers if id(box) in known or belongs(box)]


def _size(boxes: list[Box]) -> int:
    return sum(box.size for box in boxes)


def _core(members: list[Box]) -> frozenset[str]:
    sample = spread(members, _SAMPLE)
    counts = Counter(part for box in sample for part in box.shape)
    return frozenset(part for part, count in counts.items() if count >= 0.7 * len(sample))


def _clusters(peers: list[Box]) -> list[list[Box]]:
    """The boxes parted by shape. The commonest shapes lead, and the others join them."""
    by_shape = defaultdict(list)
    for box in peers:
        by_shape[box.shape].append(box)
    leaders: list[Box] = []
    cluster_of = {}
    for shape, same in sorted(by_shape.items(), key=lambda pair: -len(pair[1]) * len(pair[0])):
        fits = [(_fit(same[0], leader), -number) for number, leader in enumerate(leaders)]
        fit, number = max(fits, default=(0.0, 0))
        if fit >= _ALIKE:
            cluster_of[shape] = -number
        elif len(leaders) < _MOST_CLUSTERS:
            cluster_of[shape] = len(leaders)
            leaders.append(same[0])
    clusters: list[list[Box]] = [[] for _ in leaders]
    for box in peers:
        if box.shape in cluster_of:
            clusters[cluster_of[box.shape]].append(box)
    return [cluster for cluster in clusters if len(cluster) > 1]


def _fit(box: Box, leader: Box) -> float:
    """Siblings of one class are rows of one list, even where some lack a picture or a price."""
    fit = likeness(box.shape, leader.shape)
    if box.classes and leader.classes:
        shared = likeness(frozenset(box.classes), frozenset(leader.classes))
        return fit + (0.25 if shared >= 0.5 else 0.1 if shared else -0.15)
    if box.classes or leader.classes:
        return fit - 0.05
    return fit + 0.15 * (box.tag in ("li", "tr", "article") and box.parent is leader.parent)


def _by_place(cluster: list[Box]) -> Iterator[list[Box]]:
    """The members under each parent, and those under like parents, as in the lines of a grid."""
    by_parent, by_kind = defaultdict(list), defaultdict(list)
    for box in cluster:
        by_parent[id(box.parent)].append(box)
        by_kind[_kind_above(box)].append(box)
    largest = sorted(by_parent.values(), key=len, reverse=True)[:3]
    yield from (members for members in largest if len(members) > 1)
    yield from (found for found in by_kind.values() if found[0].parent is not found[-1].parent)


def _kind_above(box: Box) -> tuple[object, ...]:
    parent = box.parent or box
    return box.path, parent.name, (parent.parent or parent).name, box.hidden, box.furniture is None


def _with_runs(members: list[Box]) -> Iterator[list[Row]]:
    """The members as rows; also with the siblings after each, if these repeat as a dt's dd does."""
    yield [[box] for box in members]
    parent = members[0].parent
    if parent is None or members[-1].parent is not parent:
        return
    wanted = set(map(id, members))
    places = [number for number, box in enumerate(parent.children) if id(box) in wanted]
    runs = [parent.children[a + 1 : b] for a, b in pairwise([*places, len(parent.children)])]
    usual, count = Counter(tuple(box.tag for box in run) for run in runs[:-1]).most_common(1)[0]
    # The first of the siblings that repeat is the one that heads a row.
    earlier = parent.children[places[0] - 1] if places[0] else None
    last = runs[0][-1] if usual and runs[0] else None
    if earlier and earlier.size and last and likeness(earlier.shape, last.shape) > 0.7:
        return
    if usual and len(members) > 2 and count >= 0.6 * (len(runs) - 1):
        length = min(len(usual), _LONGEST_RUN)
        rows = [[box, *run[:length]] for box, run in zip(members, runs, strict=True)]
        if sum(any(box.size for box in row[1:]) for row in rows) >= 0.6 * len(rows):
            yield rows


def _rated(rows: list[Row], page: Box) -> Group:
    sample: list[Row] = spread(rows, _SAMPLE)
    values = [_values(row) for row in sample]
    seen = Counter(pair for own in values for pair in set(own))
    filled = Counter(path for own in values for path in {path for path, _ in own})
    often = max(2, len(sample) / 2)
    # A column is a place that most rows fill, with texts that are not all the same.
    varied = [
        [p for p in own if filled[p[0]] >= often and seen[p] < filled[p[0]]] for own in values
    ]
    columns = mean(len({path for path, _ in own}) for own in varied)
    if not columns:
        return Group(rows)
    length = mean(math.sqrt(min(sum(len(text) for _, text in own), _LONG)) for own in varied)
    score = min(len(rows), 40) ** 0.6 * len(rows) ** 0.15 * length * min(columns, 5) ** 0.75
    place = _place(sample, page)
    score *= _regularity(sample) * place * _content(sample, varied, columns)
    return Group(rows, score, columns, place < 0.4)


def _values(row: Row) -> list[tuple[int, str]]:
    """The texts of a row, each with a number that stands for its place in the row."""
    found: list[tuple[int, str]] = []
    waiting = list(enumerate(row))
    while waiting and len(found) < 200:
        place, box = waiting.pop()
        if len(box.own) > 1 or box.own.isalnum():
            found.append((place, box.own))
        for number, child in enumerate(box.children):
            if child.size and (box.hidden or not child.hidden):
                step = number if child.tag in ("td", "th") else child.name
                is_mark = child.tag in ("b", "em", "strong", "mark") and box.own
                waiting.append((place if is_mark else hash((place, child.tag, step)), child))
    return found


def _regularity(sample: list[Row]) -> float:
    alike = mean(likeness(one[0].shape, other[0].shape) for one, other in pairwise(sample))
    sizes = [sum(box.size for box in row) for row in sample]
    # The parts of a page's layout may look alike, but one of them holds most of the text.
    even = min(1.0, 2 * (sum(sizes) - max(sizes)) / (len(sizes) - 1) / max(sizes) + 0.3)
    return alike * even


def _place(sample: list[Row], page: Box) -> float:
    def weight(box: Box) -> float:
        around = box.furniture
        # A wrapper of most of the page may be named for the sidebar or header that it holds.
        is_aside = around is not None and not _is_most_of(page, around)
        is_own_name = around is box and box.tag not in ("nav", "header", "footer")
        is_own_name = is_own_name and not (box.parent and box.parent.furniture)
        aside = 0.6 if is_own_name else 0.15
        return (aside if is_aside else 1) * (0.1 if box.hidden else 1) * (1.5 if box.in_main else 1)

    return mean(weight(row[0]) for row in sample)


def content_size(boxes: list[Box]) -> int:
    """How much text the page shows outside its menus and the like."""
    own = (box for box in boxes if not box.furniture or _is_most_of(boxes[0], box.furniture))
    return sum(len(box.own) for box in own if not box.hidden) or 1


def _is_most_of(page: Box, box: Box) -> bool:
    plain = page.size - page.linked
    return box.tag != "nav" and (box.size > 0.6 * page.size or box.size - box.linked > 0.5 * plain)


def _content(sample: list[Row], varied: list[list[tuple[int, str]]], columns: float) -> float:
    """Less for what menus, paragraphs and lists of lists look like."""
    inside = [[one for box in row for one in box.within(300)] for row in sample]
    links = [{one.element.attrs.get("href") for one in own if one.tag == "a"} for own in inside]
    distinct = len(set().union(*links) - {None, "#", ""}) / len(sample)
    factor = 1.0 if distinct >= 0.7 or sample[0][0].tag == "tr" else 0.4
    if any(one.tag in ("h2", "h3", "h4", "h5", "img") for one in inside[len(inside) // 2]):
        factor *= 1.3
    if mean(any(one.tag == "input" for one in own) for own in inside) > 0.5 and columns < 3:
        factor *= 0.4
    if sample[0][0].tag in ("td", "p", "span", "dd") and columns < 2.5:
        factor *= 0.3
    # A row that fills each of its places many times holds a list, and is no item itself.
    repeats = mean(len(own) / (len({path for path, _ in own}) or 1) for own in varied)
    return factor / max(1.0, repeats / 1.5)
