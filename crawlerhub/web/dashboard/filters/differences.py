"""Finds where two values differ: at which keys and positions, and in which words.

The work grows no faster than the values' size. That of difflib grows with its square, or faster.
"""

import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import Any, Literal, NamedTuple

import regex
from jinja2 import Undefined

from crawlerhub.export import to_json
from crawlerhub.rules.urls.spelling import readable

SHORT = 60  # Values of up to this many characters are shown whole.
CONTEXT = 40  # This many unchanged characters are shown on each side of a change.
LONGEST = 300  # A longer run of changed text loses its middle.

_REACH = 10_000  # The end of a change is looked for within this many characters or members.
_AGREEMENT = 16  # A change ends where this many bytes of text agree again.
_LONGEST_WORD = 30
_STRIDE = 256
ABSENT = Undefined()

# In scripts that are written without spaces, each character counts as a word.
_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_EDGE = regex.compile(
    rf"(?V1)(?!(?<={_LETTER}){_LETTER}|(?<=\d)[.,]\d|(?<=\d[.,])\d"
    r"|[\p{M}\p{Emoji_Modifier}\u200d]|(?<=\u200d))"
)
_BLANK = r"\s\p{Cc}\p{Default_Ignorable_Code_Point}"
_UNSEEN, _SPELT_OUT = regex.compile(f"[{_BLANK}]"), regex.compile(rf"[{_BLANK}\p{{M}}]")
_SIGNS = {" ": "␣", "\n": "↵", "\t": "⇥"}


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


@dataclass
class Difference:
    path: str  # This leads into a nested value, as `[2].price` does.
    before: Any  # A side that lacks the key or the member is undefined.
    after: Any
    pieces: list[Piece] = field(default_factory=list)  # With none, the values are shown whole.
    cut: bool = False  # Some of the text that differs is not shown.


class Differences(NamedTuple):
    shown: list[Difference]
    more: bool  # Further keys or members differ.


def differences(before: Any, after: Any, most: int = 10) -> Differences:
    """Up to `most` places at which the values differ, each with up to `most` changes of words."""
    found = list(islice(_compare("", before, after, most), most + 1))
    return Differences(found[:most], len(found) > most)


def _compare(path: str, before: Any, after: Any, most: int) -> Iterator[Difference]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in after | before:
            pair = before.get(key, ABSENT), after.get(key, ABSENT)
            if pair[0] != pair[1]:
                yield from _compare(f"{path}.{key}", *pair, most)
        return
    old, new = _text(before), _text(after)
    longest = max(len(old), len(new))
    if _are_plainly_different(before, after, old, new):
        yield Difference(path, before, after, cut=longest > LONGEST)
    elif isinstance(before, list) and isinstance(after, list):
        for position, gone, come in _changed_members(before, after):
            yield from _compare(f"{path}[{position}]", gone, come, most)
    elif isinstance(before, str) and isinstance(after, str):
        # Two spellings of one URL differ only as they are written.
        texts = (before, after) if old == new else (old, new)
        yield Difference(path, before, after, *_pieces(*texts, most))
    else:
        # The quotes of JSON tell the text "5" from the number 5.
        old, new = to_json(before).decode(), to_json(after).decode()
        yield Difference(path, before, after, _replacement(old, new), longest > LONGEST)


def _are_plainly_different(before: Any, after: Any, old: str, new: str) -> bool:
    """Whether the eye finds the change between two values, given their texts."""
    if isinstance(before, Undefined) or isinstance(after, Undefined):
        return True
    if before is None or after is None:
        return old != new
    limit = LONGEST if _are_links(old, new) else SHORT
    return max(len(old), len(new)) <= limit and _look(old) != _look(new)


def _text(value: Any) -> str:
    if isinstance(value, Undefined):
        return ""
    text = value if isinstance(value, str) else to_json(value).decode()
    has_urls = _are_links(text) or not isinstance(value, str)
    return readable(text) if has_urls and len(text) <= _REACH else text


def _are_links(*texts: str) -> bool:
    return all(text.startswith(("http://", "https://")) and " " not in text for text in texts)


def _look(text: str) -> str:
    """What is left of a text for the eye."""
    return unicodedata.normalize("NFC", _UNSEEN.sub("", text))


def _changed_members(old: list[Any], new: list[Any]) -> Iterator[tuple[int, Any, Any]]:
    """Each position at which a member was replaced, added or removed, with both its values."""
    tail = _shared(old[::-1], new[::-1])
    old, new, at = old[: len(old) - tail], new[: len(new) - tail], 0
    while old or new:
        same = _shared(old, new)
        old, new, at = old[same:], new[same:], at + same
        marks = (enumerate(map(to_json, side[:_REACH])) for side in (old, new))
        gone, come = _meeting(*marks) or (len(old), len(new))
        for offset, pair in enumerate(zip_longest(old[:gone], new[:come], fillvalue=ABSENT)):
            if pair[0] != pair[1]:
                yield at + offset, *pair
        old, new, at = old[gone:], new[come:], at + come


def _pieces(old: str, new: str, most: int) -> tuple[list[Piece], bool]:
    """The changed words amid their context, and whether some are left out."""
    pieces: list[Piece] = []
    cut, tail = False, _shared(old[::-1], new[::-1])
    for _ in range(most):
        if old == new:
            break
        same = _shared(old, new)
        same = _nearest_edge(old, new, same, from_end=False)
        pieces.append(Piece("same", _shortened(old[:same], CONTEXT if pieces else 0, CONTEXT)))
        old, new = old[same:], new[same:]
        gone, come = _end_of_change(old, new, min(tail, len(old), len(new)))
        pieces += _replacement(old[:gone], new[:come])
        cut = cut or max(gone, come) > LONGEST
        old, new = old[gone:], new[come:]
    rest = new[: _shared(old, new)]
    pieces.append(Piece("same", _shortened(rest, CONTEXT, 0)))
    return [piece for piece in pieces if piece.text], cut or old != new


def _end_of_change(old: str, new: str, shared_end: int) -> tuple[int, int]:
    """How many characters of each text belong to the change with which they begin."""
    tail = _nearest_edge(old, new, shared_end, from_end=True)
    ends = len(old) - tail, len(new) - tail

    def marks(text: str, end: int) -> Iterator[tuple[int, bytes]]:
        for edge in _EDGE.finditer(text[: min(end, _REACH)]):
            ahead = text[edge.start() : edge.start() + _AGREEMENT]
            yield edge.start(), ahead.encode(errors="replace")[:_AGREEMENT]

    return _meeting(marks(old, ends[0]), marks(new, ends[1])) or ends


def _replacement(old: str, new: str) -> list[Piece]:
    """Removed and added text. If they look alike, what cannot be seen in them is spelt out."""
    texts = [_shortened(text, LONGEST * 2 // 3, LONGEST // 3) for text in (old, new)]
    if _look(texts[0]) == _look(texts[1]):
        texts = [_SPELT_OUT.sub(_sign, text) for text in texts]
    return [Piece("removed", texts[0]), Piece("added", texts[1])]


def _sign(found: Any) -> str:
    return _SIGNS.get(found[0]) or f"<U+{ord(found[0]):04X}>"


def _shortened(text: str, head: int, tail: int) -> str:
    """About `head` characters from the start and `tail` from the end, in whole words."""
    if len(text) <= head + tail:
        return text
    head = _nearest_edge(text, text, head, from_end=False)
    tail = _nearest_edge(text, text, tail, from_end=True)
    return f"{text[:head]}…{text[len(text) - tail :]}"


def _nearest_edge(old: str, new: str, shared: int, from_end: bool) -> int:
    """The length of a shared start or end, less what it has of a word that goes on to differ."""
    for length in range(shared, max(shared - _LONGEST_WORD, -1), -1):
        if all(
            _EDGE.match(text, len(text) - length if from_end else length) for text in (old, new)
        ):
            return length
    return shared if shared >= _LONGEST_WORD else 0


def _shared(old: Sequence[Any], new: Sequence[Any]) -> int:
    """The length of the start that two sequences share."""
    at, end = 0, min(len(old), len(new))
    while at + _STRIDE <= end and old[at : at + _STRIDE] == new[at : at + _STRIDE]:
        at += _STRIDE
    while at < end and old[at] == new[at]:
        at += 1
    return at


def _meeting(*sides: Iterable[tuple[int, Hashable]]) -> tuple[int, int] | None:
    """The nearest positions at which two series of positions and marks have the same mark.

    Their starts are no answer, since a change that is empty on both sides would never be passed.
    """
    seen: tuple[dict[Hashable, int], dict[Hashable, int]] = {}, {}
    for steps in zip_longest(*sides):
        for marks, step in zip(seen, steps, strict=True):
            if step is not None:
                position, mark = step
                marks.setdefault(mark, position)
                if mark in seen[0] and mark in seen[1] and seen[0][mark] + seen[1][mark]:
                    return seen[0][mark], seen[1][mark]
    return None
