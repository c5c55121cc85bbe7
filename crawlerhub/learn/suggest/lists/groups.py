"""Finds the groups of like boxes on a page, which may be its lists."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import mean, median

from crawlerhub.learn.search.columns import spread
from crawlerhub.learn.suggest.lists import tables
from crawlerhub.learn.suggest.lists.boxes import Box, Row, likeness
from crawlerhub.learn.suggest.lists.rating import SAMPLE, Group, rated

_NO_ROWS = frozenset(
    {"html", "body", "b", "i", "em", "strong", "br", "th", "thead", "tfoot", "label", "button"}
)
_ALIKE = 0.45  # Boxes of one group have at least this likeness.
_MOST_CLUSTERS = 12
_LONGEST_RUN = 3


def ranked_groups(boxes: list[Box]) -> list[Group]:
    """The groups that may be lists, the likeliest main list first."""
    by_path = defaultdict(list)
    for box in boxes:
        if box.size and box.tag not in _NO_ROWS:
            by_path[box.path].append(box)
    groups = [
        rated(rows, boxes[0])
        for peers in by_path.values()
        if len(peers) > 1
        for cluster in _clusters(peers)
        for members in _by_place(cluster)
        for rows in _with_runs(members)
    ]
    ranked = sorted((group for group in groups if group.score), key=lambda group: -group.score)
    best = next((group for group in ranked[1:15] if _is_better(group, ranked[0])), None)
    return [best, *(group for group in ranked if group is not best)] if best else ranked


def _is_better(group: Group, top: Group) -> bool:
    """Whether the top group is only paragraphs or tables within its rows, or sections of them."""
    is_whole = group.is_titled if top.rows[0][0].tag == "p" else _is_table(group, top)
    if is_whole and any(top.rows[0][0] in row[0].within()[1:] for row in group.rows):
        return True
    return not (top.is_titled or _is_table(top, group)) and _fills(group, top)


def _is_table(group: Group, other: Group) -> bool:
    """Whether the group is a table under a header of its own, which the other one is not."""
    own, others = (tables.headings(tables.data_rows(one.rows)) for one in (group, other))
    return len(group.rows) > 2 and bool(own) and not others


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
    counts = Counter(name for box in members for name in box.names)
    shared = {name for name, count in counts.items() if count >= 0.9 * len(members)}
    core = _core(members)

    least = median(box.size for box in members) / 5
    has_links = all(box.linked for box in members)

    def belongs(box: Box) -> bool:
        if box.tag != members[0].tag or not box.size or box.hidden != members[0].hidden:
            return False
        has_name = shared <= set(box.names) if shared else bool(box.names) == bool(counts)
        if has_name and has_links and (shared or box.tag == "li") and box.linked:
            return bool(shared) or box.size >= least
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
    sample = spread(members, SAMPLE)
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
    if box.names and leader.names:
        shared = likeness(frozenset(box.names), frozenset(leader.names))
        return fit + (0.25 if shared >= 0.5 else 0.1 if shared else -0.15)
    if box.names or leader.names:
        return fit - 0.05
    return fit + 0.15 * (box.tag in ("li", "tr", "article") and box.parent is leader.parent)


def _by_place(cluster: list[Box]) -> Iterator[list[Box]]:
    """The members under each parent, and those under like parents, as in the lines of a grid."""
    by_parent, by_kind = defaultdict(list), defaultdict(list)
    for box in cluster:
        by_parent[id(box.parent)].append(box)
        by_kind[_kind_above(box)].append(box)
    largest = sorted(by_parent.values(), key=len, reverse=True)[:3]
    for members in (members for members in largest if len(members) > 1):
        yield members[:: _period(members)]
    yield from (found for found in by_kind.values() if found[0].parent is not found[-1].parent)


def _period(members: list[Box]) -> int:
    """How many of the members make one item, where they take turns as a title and its text do."""

    def alike(step: int) -> float:
        pairs = zip(members[:SAMPLE], members[step:], strict=False)
        return mean(likeness(one.shape, other.shape) for one, other in pairs)

    # Items that begin alike are each an item, though every other one may have a part more.
    firsts = [next((one.path for one in box.within(50) if one.own), 0) for box in members[:2]]
    if firsts[0] == firsts[1] and members[0].linked and members[1].linked:
        return 1
    steps = (step for step in range(2, _LONGEST_RUN + 2) if len(members) >= 3 * step)
    return next((step for step in steps if alike(step) > 0.9 and alike(1) < 0.7), 1)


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
