"""Rates how likely a group of like boxes is to be its page's main list."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import mean

from crawlerhub.learn.search.budget import check_time
from crawlerhub.learn.search.columns import spread
from crawlerhub.learn.suggest.lists.boxes import Box, Row, likeness

SAMPLE = 24  # So many of a group's rows are looked at.
_LONG = 300  # More text than this makes a box no likelier to be a row.


@dataclass
class Group:
    rows: list[Row]
    score: float = 0.0
    columns: float = 0.0  # A row has so many values that vary, on average.
    is_aside: bool = False  # It is in a menu, a footer or the like, or is hidden.
    is_titled: bool = False  # Each row has one heading that is a link.


def rated(rows: list[Row], page: Box) -> Group:
    check_time()
    sample: list[Row] = spread(rows, SAMPLE)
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
    inside = [[one for box in row for one in box.within(300)] for row in sample]
    is_titled = mean(map(_has_linked_title, inside)) > 0.8
    # A row that fills each of its places many times holds a list, unless it is a whole post.
    repeats = max(1.0, mean(len(own) / (len({at for at, _ in own}) or 1) for own in varied) / 1.5)
    score *= 1.3 / min(repeats, 2) if is_titled else 1 / repeats
    score *= _regularity(sample) * place * _content(inside, columns)
    return Group(rows, score, columns, place < 0.4, is_titled)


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


def _content(inside: list[list[Box]], columns: float) -> float:
    """Less for rows that look like menus, filters or paragraphs, by all the boxes in each."""
    links = [{one.element.attrs.get("href") for one in own if one.tag == "a"} for own in inside]
    distinct = len(set().union(*links) - {None, "#", ""}) / len(inside)
    factor = 1.0 if distinct >= 0.7 or inside[0][0].tag == "tr" else 0.4
    if any(one.tag in ("h2", "h3", "h4", "h5", "img") for one in inside[len(inside) // 2]):
        factor *= 1.3
    if mean(any(one.tag == "input" for one in own) for own in inside) > 0.5 and columns < 3:
        factor *= 0.4
    if inside[0][0].tag in ("td", "p", "span", "dd") and columns < 2.5:
        factor *= 0.3
    return factor


def _has_linked_title(row: list[Box]) -> bool:
    titles = [box for box in row if box.tag in ("h1", "h2", "h3", "h4") and box.linked]
    return bool(titles) and sum(box.tag == titles[0].tag for box in titles) == 1
