"""Text that remembers where its elements begin and end, for reading numbers and dates.

`24<sup>95</sup>` has the text `2495`, which only its edges tell from the number 2495.
"""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

EDGE = "\x01"  # An inline element begins or ends.
RAISED = "\x02"  # A superscript or a subscript begins.
WALL = "\x03"  # No number goes on past this, as at the edge of a cell or of a price struck out.
MARKS = EDGE + RAISED + WALL

_WITHOUT_MARKS = dict.fromkeys(map(ord, MARKS))
_RUN = re.compile(f"[ {MARKS}]*[{MARKS}][ {MARKS}]*")
_LONGEST_ALIGNED = 500  # Aligning two texts takes time in the square of their length.


class EdgedText(str):
    """The plain text. `marked` is the same text with a mark at each edge."""

    marked: str

    @classmethod
    def of(cls, marked: str) -> "EdgedText":
        """From squeezed lines, in which marks may still have spaces on both sides."""
        lines = (_RUN.sub(_tidy, line).strip(" " + EDGE + WALL) for line in marked.split("\n"))
        return cls._as_marked("\n".join(line for line in lines if line.strip(RAISED)))

    @classmethod
    def _as_marked(cls, marked: str) -> "EdgedText":
        text = cls(unmarked(marked))
        text.marked = marked
        return text

    def pass_on(self, result: Any) -> Any:
        """What a regex or a cleaner has made of this text, with the edges that it has kept."""
        if isinstance(result, list):
            return [self.pass_on(one) for one in result]
        if not isinstance(result, str):
            return result
        if (start := self.find(result)) >= 0:
            kept = [(start, 0, len(result))]
        elif max(len(self), len(result)) <= _LONGEST_ALIGNED:
            kept = [*SequenceMatcher(None, self, result, autojunk=False).get_matching_blocks()]
        else:
            return result
        pieces = list(result)
        for count, mark in enumerate(re.finditer(f"[{MARKS}]", self.marked)):
            place = mark.start() - count
            for old, new, size in kept:
                if old <= place < old + size:
                    pieces[new + place - old] = mark[0] + pieces[new + place - old]
        return self._as_marked("".join(pieces))


class ElementText(EdgedText):
    """An element's text, whose edges are looked for only if it is converted."""

    find_edges: Callable[[], str]

    @classmethod
    def of_element(cls, text: str, find_edges: Callable[[], str]) -> "ElementText":
        made = cls(text)
        made.find_edges = find_edges
        return made

    @cached_property
    def marked(self) -> str:  # type: ignore[override]
        text = self.find_edges()
        return text.marked if isinstance(text, EdgedText) else text


ElementText.__name__ = "str"  # JMESPath's functions go by the name of a value's type.


def unmarked(text: str) -> str:
    return text.translate(_WITHOUT_MARKS)


def _tidy(run: re.Match[str]) -> str:
    """At most one space, and then one mark, the strongest."""
    marks = run[0]
    mark = RAISED if marks.rfind(RAISED) > marks.rfind(WALL) else WALL if WALL in marks else EDGE
    return f" {mark}" if " " in marks else mark
