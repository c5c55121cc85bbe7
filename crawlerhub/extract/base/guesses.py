"""What `as` had to guess on a page, and what a field's other values say of it.

`03/01/2024` can be read in two ways, and so can `1.250`. A field is written in one way throughout
a page, so `25/01/2024` in a later row settles the matter for the earlier ones.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Question(NamedTuple):
    guessed: str  # This is the remark for a value that nothing settles.
    unfit: str  # This is the remark for a value that cannot be read as the locale says.


DECIMAL_MARK = Question(
    "guessed whether a mark is decimal or groups thousands; set `locale`",
    "a number has another decimal mark than its `locale`",
)
ORDER = Question(
    "guessed the order of day and month; set `locale`, such as en-GB or en-US",
    "a date has its day and month in another order than its `locale`",
)

# The ways in which a value can be read, the likeliest first. Those in one set give one result.
Readings = tuple[frozenset[str], ...]


@dataclass(frozen=True, eq=False)
class Way:
    """One answer to a question, for one field."""

    name: str
    question: Question
    way: str


@dataclass(slots=True)
class _Column:
    """The values of one field, as far as they bear on one question."""

    possible: set[str] | None = None  # These ways fit every value so far.
    # For the values that could be read in several ways, these are an example and their number.
    undecided: dict[Readings, tuple[str, int]] = field(default_factory=dict)
    expected: str | None = None  # This is the locale's way.
    unfit: str | None = None  # This is a value that does not fit the locale.

    def narrow(self, ways: set[str]) -> None:
        self.possible = ways if self.possible is None else self.possible & ways


Settled = dict[tuple[str, Question], set[str]]


class Guesses:
    """The guesses of one reading of a page."""

    def __init__(self, settled: Settled | None = None) -> None:
        self.remarks: dict[str, tuple[str, int]] = {}  # Each has an example, and a count.
        self.settled = settled or {}  # An earlier reading of the page has found these ways.
        self.columns: dict[tuple[str, Question], _Column] = {}
        self.shown: set[Way] = set()  # Adding to these is quicker than `Doubts.shows`.
        self.saw_time = False  # A date may have been counted from the time of the fetch.

    def overturned(self) -> Settled:
        """After the whole page: the ways that fit each field, where a value was read otherwise."""
        if not self.columns:
            return {}
        self._add_shown()
        return {
            key: column.possible
            for key, column in self.columns.items()
            if column.possible
            and any(one[0].isdisjoint(column.possible) for one in column.undecided)
        }

    def notes(self) -> Iterator[tuple[str, str, int]]:
        """What is still a guess after the whole page, each with an example and a count."""
        yield from ((remark, *rest) for remark, rest in self.remarks.items())
        self._add_shown()
        for (name, question), column in self.columns.items():
            if column.unfit:
                yield f"{name}: {question.unfit}", column.unfit, 1
            for readings, (example, count) in column.undecided.items():
                left = [ways & column.possible if column.possible else ways for ways in readings]
                if sum(map(bool, left)) > 1 and not any(column.expected in ways for ways in left):
                    yield f"{name}: {question.guessed}", example, count

    def _add_shown(self) -> None:
        for shown in self.shown:
            if column := self.columns.get((shown.name, shown.question)):
                column.narrow({shown.way})


class Doubts(NamedTuple):
    """Where a parser says what it is unsure of in one text."""

    guesses: Guesses | None = None
    name: str = ""
    text: str = ""

    def guessed(self, remark: str) -> None:
        if self.guesses is not None:
            self._count(self.guesses.remarks, f"{self.name}: {remark}")

    def choose(self, question: Question, readings: Mapping[str, T], expected: str | None) -> T:
        """One of the text's readings, which are given by their ways, the likeliest first."""
        ways = tuple(sorted(readings, key=lambda way: way != expected))
        if self.guesses is None:
            return readings[ways[0]]
        column = self.shows(question, ways, expected)
        alike = (frozenset(w for w in ways if readings[w] == readings[way]) for way in ways)
        if len(distinct := tuple(dict.fromkeys(alike))) > 1:
            self._count(column.undecided, distinct)
        settled = self.guesses.settled.get((self.name, question), ways)
        return readings[next((way for way in ways if way in settled), ways[0])]

    def shows(self, question: Question, ways: Iterable[str], expected: str | None) -> _Column:
        """Record that the text can be read only in these ways."""
        columns = {} if self.guesses is None else self.guesses.columns
        column = columns.get(key := (self.name, question)) or columns.setdefault(key, _Column())
        column.narrow(fitting := set(ways))
        column.expected = expected
        if expected and expected not in fitting:
            column.unfit = column.unfit or self.text
        return column

    def _count(self, counts: dict[T, tuple[str, int]], what: T) -> None:
        example, count = counts.get(what, (self.text, 0))
        counts[what] = example, count + 1


UNHEARD = Doubts()  # This serves where there is no page, as for a param's default.
