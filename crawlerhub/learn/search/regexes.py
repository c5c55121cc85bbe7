"""Suggests regexes that cut a value out of a longer text."""

import re
from collections.abc import Iterator

from crawlerhub.learn.search.costs import Hints, fit

Piece = tuple[float, str]  # This is a cost and a part of a regex.

_LAST_WORD = re.compile(r"[\w-]+[^\w\n]*$")
_FIRST_WORD = re.compile(r"[^\w\n]*[^\W\d]+")
_AFTER_LABEL = re.compile(r"[:：]\s*\w")
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][a-zß-ÿ]{2,}")
# A separator shows the words before it to be a value, and so does the hyphen of a URL's slug.
_ENDS_A_VALUE = re.compile(r"([,;|·•)>»]|\s[-–—/]|[^\W\dA-Z]{3}[-_]|-\w+[-_/])$")
_SEPARATOR = re.compile(r"(, ?|; | [-–—|/·•>»] |/)$")
_PART = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+(?![.\d])|\d+|[^\W\d]+|.")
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
_MOST_PARTS = 10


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
    bodies = list(_bodies(value, rest, not start))
    lefts = [*_lefts(text[max(start - _CONTEXT, 0) : start], hints), *_counted(text[:start], rest)]
    for cost, left in lefts:
        for more, body in bodies:
            if left or not body.startswith("(.+"):
                yield 1.0 + cost + more, flags + left + body
    if end == len(text) and text[:start].endswith("\n") and not flags:
        yield 1.7, "(.+)$"


def shape(value: str) -> str | None:
    """A pattern for values that are written like this date, telephone number or measure."""
    parts = _PART.findall(value)
    numbers = sum(part[0].isdigit() for part in parts)
    words = sum(part[0].isalpha() for part in parts)
    if not 0 < numbers < len(parts) <= _MOST_PARTS or words > 1 or "\n" in value:
        return None
    # A word before a number is a month or a name, and one at the end is a unit.
    return "".join(
        (r"[\d,.]+" if numbers == 1 or not part.isdigit() else r"\d+")
        if part[0].isdigit()
        else r"[^\W\d]+"
        if part.isalpha() and number < len(parts)
        else escape(part)
        for number, part in enumerate(parts, 1)
    )


def _counted(before: str, rest: str) -> Iterator[Piece]:
    """Patterns that skip the lines, or the members of a list, before a value."""
    if before.endswith("\n"):
        lines = before.count("\n")
        yield (0.6, r"\n") if lines == 1 else (0.7 + 0.3 * lines, rf"^(?:.*\n){{{lines}}}")
    elif (found := _SEPARATOR.search(before)) and "\n" not in before:
        mark, count = escape(found[0]), before.count(found[0])
        if not rest:
            yield 1.1, f".*{mark}"
        if count > 1:
            yield 1.2 + 0.3 * count, f"^(?:.*?{mark}){{{count}}}"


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
        yield (-0.6 if alone else 0.6 + len(lead) / _CONTEXT), escape(lead[-1]) + space
    start = len(lead)
    for count in range(3):
        word = _LAST_WORD.search(lead[:start].rstrip(" "))
        if word is None or "\n" in lead[word.start() :]:
            return
        start = word.start()
        label = lead[start:]
        whole = not lead[:start].rstrip(" ")[-1:].isalnum()
        fitting = fit(label, hints)
        if label.rstrip("\"' ").endswith((":", "：", "=")):
            cost = 0.15 * count
        elif fitting:
            cost = 0.4 + 0.2 * count
        elif before.endswith("\n") or _ENDS_A_VALUE.search(label):
            return
        else:
            cost = 0.4 + 0.2 * count + _name_cost(label, whole) + 1.2 * label.endswith("/")
        # What follows another label is that label's value.
        with_mark = lead[:start].rstrip(" ")[-1:] + label
        cost += 1.0 * bool(count and _AFTER_LABEL.search(with_mark))
        cost += 0.25 * (not whole) + (fitting or 2.0 * any(map(str.isdigit, label)))
        # A short word may also be the end of a longer one.
        edge = r"\b" * (label.isascii() and label.isalpha() and len(label) < 4)
        yield cost, edge + escape(label) + space


def _name_cost(text: str, opens: bool) -> float:
    """The cost of quoting words that may be a name. Any word has a capital if it `opens` a text."""
    names = len(_CAPITALISED.findall(text))
    return 0.8 if opens and names == 1 and text[0].isupper() else 3.0 * bool(names)


def _bodies(value: str, rest: str, is_first: bool) -> Iterator[Piece]:
    """Patterns for the value and what ends it. `rest` follows the value on its line."""
    shapes = [(cost, one) for cost, one in _SHAPES if re.fullmatch(one, value)][:3]
    if not rest:
        yield 0.0, "(.+)"
    if all(cost > 0.3 for cost, _ in shapes) and (own := shape(value)):
        yield 0.45, f"({own})"
    for cost, one in shapes:
        yield 0.1 + cost, f"({one})"
    mark = re.match(r"\s*[^\w\s]", rest)
    if mark:
        written = mark[0] + " " * rest.startswith(f"{mark[0]} ")
        ending = escape(written)
        if mark[0] in ",;":  # The first member of a list may also be the only one.
            yield 0.25, rf"([^{mark[0]}\n]+)"
        elif is_first and mark[0][0] == " " and rest.count(written) == 1:
            yield 0.3, f"(.+){ending}"  # A title may itself hold the mark that ends it.
        yield 0.35, f"(.+?){ending}"
        yield 0.6, f"(.+?)(?:{ending}|$)"
    if word := _FIRST_WORD.match(rest):
        ending = escape(word[0])
        is_label = rest.startswith((":", "："), word.end())
        yield 0.5 + (0.0 if is_label else _name_cost(word[0], False)), f"(.+?){ending}"
        if value[0].isdigit():  # The word after a number is its unit.
            yield from ((c - 0.5 * (not mark), f"({one}){ending}") for c, one in shapes[:2])


def escape(text: str) -> str:
    """A regex for the text, with no more backslashes than it needs."""
    return re.sub(r"[\\.^$*+?()\[\]{}|]", lambda found: "\\" + found[0], text)
