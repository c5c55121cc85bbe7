"""Matches the text of a search: loosely in SQL, and then exactly."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Any

from crawlerhub.hub.db.columns import dump
from crawlerhub.rules.urls.spelling import LEGACY_ENCODINGS, decoded

_ESCAPE = re.compile(r"%[89a-f][0-9a-f]", re.IGNORECASE)


class SearchText:
    """A text to find in any case. Beyond ASCII, it is also found however a URL spells it."""

    def __init__(self, text: str) -> None:
        self._text, self._plain = text, decoded(text).replace("\0", "\ufffd")

    def condition(self, column: str, stored: Callable[[str], str] = str) -> tuple[str, list[str]]:
        """SQL that is true of all rows that may hold the text, and its parameters.

        `stored` gives a text as the column has it. `is_in` makes the exact test.
        """
        like = f"lower({column}) LIKE ?"
        if self._plain.isascii():
            return like, [_pattern(stored(self._text))]
        texts = [*dict.fromkeys([stored(self._text), stored(self._plain), "xn--"])]
        escaped = f"{column} LIKE '%!%%' ESCAPE '!'"
        if spellings := self._spellings():
            escaped += f" AND ({' OR '.join([like] * len(spellings))})"
        sql = f"({' OR '.join([like] * len(texts))} OR {escaped})"
        return sql, [_pattern(text) for text in texts + spellings]

    def is_in(self, value: Any) -> bool:
        return not self._text or any(map(self._is_in_leaf, _leaves(value)))

    def _is_in_leaf(self, leaf: str) -> bool:
        if self._text.lower() in leaf.lower():
            return True
        plain = self._plain.lower()
        return not plain.isascii() and any(plain in one.lower() for one in _readings(leaf))

    def _spellings(self) -> list[str]:
        """How one character of the text may begin in a URL, if it has one that knows no case."""
        character = next((c for c in self._plain if not c.isascii() and c.lower() == c.upper()), "")
        encoded = (character.encode(name, "ignore") for name in ("utf-8", *LEGACY_ENCODINGS))
        starts = ("".join(f"%{b:x}" for b in takewhile(lambda b: b > 127, one)) for one in encoded)
        return [spelling for spelling in dict.fromkeys([character, *starts]) if spelling]


def _pattern(text: str) -> str:
    """A LIKE pattern, which is loose because SQL folds the case of ASCII only."""
    loose = "".join(c if c.isascii() or c.lower() == c.upper() else "_" for c in text)
    return "%" + re.sub(r"[%\\]", "_", loose).lower() + "%"


def _readings(leaf: str) -> Iterator[str]:
    yield (plain := decoded(leaf))
    if _ESCAPE.search(plain):
        yield from (decoded(leaf, encoding) for encoding in LEGACY_ENCODINGS)


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _leaves(part)
    elif value is not None:
        yield value if isinstance(value, str) else dump(value)
