"""Suggests regexes that cut a value out of a longer text."""

import re
from collections.abc import Iterator

from crawlerhub.learn.search.costs import Hints, fit

Piece = tuple[float, str]  # This is a cost and a part of a regex.

_LAST_WORD = re.compile(r"[\w-]+[^\w\n]*$")
_FIRST_WORD = re.compile(r"[^\w\n]*[^\W\d]+")
_AFTER_LABEL = re.compile(r"[:：]\s*\w")
_SHAPES = [
    (0.0, r"\d{4}-\d\d-\d\d"),
    (0.05, r"\d+"),
    (0.0, r"\d[\d,]*\.\d+"),
    (0.15, r"\d+(?:[.,]\d+)*"),
    (0.4, r"[\w-]+"),
    (0.6, r"\S+"),
]
_CONTEXT = 60  # So many characters on either side of the value are looked at.
_MOST_PLACES = 3


def places(text: str, part: str) -> list[tuple[int, int]]:
    """Where the part stands in the text, other than inside a word or a number."""
    found: list[tuple[int, int]] = []
    start = text.find(part) if part else -1
    while start >= 0 and len(found) < _MOST_PLACES:
        end = start + len(part)
        if not (_joined(text, start) or _joined(text, end)):
            found.append((start, end))
        start = text.find(part, end)
    return found


def _joined(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and pair.isascii() and (pair.isalpha() or pair.isdigit())


def around(text: str, start: int, end: int, hints: Hints) -> Iterator[Piece]:
    value, rest = text[start:end], text[end : end + _CONTEXT].partition("\n")[0]
    flags = "(?s)" * ("\n" in value)
    bodies = list(_bodies(value, rest))
    for cost, left in _lefts(text[max(start - _CONTEXT, 0) : start], hints):
        for more, body in bodies:
            if left or not body.startswith("(.+"):
                yield 1.0 + cost + more, flags + left + body


def _lefts(before: str, hints: Hints) -> Iterator[Piece]:
    yield 1.0, ""
    if not before:
        yield 0.3, "^"
        return
    lead = before.rstrip()
    space = r"\s*" if lead != before else ""
    if lead and not lead[-1].isalnum():
        # A lone mark, such as a colon, is what remains of a label that has its own element.
        alone = len(lead) == 1
        yield (-0.6 if alone else 0.6 + len(lead) / _CONTEXT), _escape(lead[-1]) + space
    start = len(lead)
    for count in range(3):
        word = _LAST_WORD.search(lead[:start].rstrip(" "))
        if word is None:
            return
        start = word.start()
        label = lead[start:]
        whole = not lead[:start].rstrip(" ")[-1:].isalnum()
        fitting = fit(label, hints)
        cost = 0.0 if label.rstrip("\"' ").endswith((":", "：", "=")) else 0.4 + 0.2 * count
        # What follows another label is that label's value.
        with_mark = lead[:start].rstrip(" ")[-1:] + label
        cost += 1.0 * bool(count and _AFTER_LABEL.search(with_mark))
        cost += 0.25 * (not whole) + (fitting or 2.0 * any(map(str.isdigit, label)))
        # A short word may also be the end of a longer one.
        edge = r"\b" * (label.isascii() and label.isalpha() and len(label) < 4)
        yield cost, edge + _escape(label) + space


def _bodies(value: str, rest: str) -> Iterator[Piece]:
    """Patterns for the value and what ends it. `rest` follows the value on its line."""
    shapes = [(cost, shape) for cost, shape in _SHAPES if re.fullmatch(shape, value)][:3]
    if not rest:
        yield 0.0, "(.+)"
    for cost, shape in shapes:
        yield 0.1 + cost, f"({shape})"
    mark = re.match(r"\s*[^\w\s]", rest)
    if mark:
        ending = _escape(mark[0] + " " * rest.startswith(f"{mark[0]} "))
        yield 0.35, f"(.+?){ending}"
        yield 0.6, f"(.+?)(?:{ending}|$)"
    if word := _FIRST_WORD.match(rest):
        ending = _escape(word[0])
        yield 0.5, f"(.+?){ending}"
        if value[0].isdigit():  # The word after a number is its unit.
            yield from ((c - 0.5 * (not mark), f"({shape}){ending}") for c, shape in shapes[:2])


def _escape(text: str) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", lambda found: "\\" + found[0], text)
