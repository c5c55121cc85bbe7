"""Describes a wanted value, and finds the steps that turn a text or a datum into it."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from crawlerhub.extract import CompiledValue, Document, Page, PageError
from crawlerhub.extract.documents.data.node import DataNode, parse_fragment
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.values.context import Context
from crawlerhub.learn.search import regexes
from crawlerhub.learn.search.budget import check_time
from crawlerhub.learn.search.costs import Hints
from crawlerhub.learn.search.labels import Guess
from crawlerhub.rules import Rule, is_empty
from crawlerhub.rules.schema.models import Value as Spec

_MOMENT = re.compile(r"(\d{4})-\d\d-\d\d(T\d\d:\d\d.*)?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_LONGEST_CONVERTED = 120  # `as` is tried only on texts of up to this many characters.
# Only so many characters of an element's text are sought, since `remove` may have left a gap
# further on.
_WHOLE_CLUE = 30
_CASES = ("lower", "upper", "title")


def document_of(page: Page, rule: Rule | None = None) -> Document:
    """The page as a document with no time limit, since learning reads it thousands of times."""
    if rule is None:
        return Document(page, seconds=math.inf)
    return Document(page, rule.fetch_for(page.link.page), rule.page_values, math.inf)


def models(spec: Any) -> list[str | Spec]:
    """Turn a value as it is written in a rule file into the fallbacks that extraction compiles."""
    specs = spec if isinstance(spec, list) else [spec]
    return [one if isinstance(one, str) else Spec.model_validate(one) for one in specs]


def bare(text: str) -> str:
    return "".join(text.split()).casefold()


def digits(text: str) -> str:
    return re.sub(r"\D+", "", text)


def equal(one: Any, other: Any) -> bool:
    if is_empty(one) or is_empty(other):
        return is_empty(one) and is_empty(other)
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def is_start(part: Any, whole: Any) -> bool:
    """Whether a list is the first members of another."""
    are_lists = isinstance(part, list) and isinstance(whole, list)
    return are_lists and bool(part) and whole[: len(part)] == part


@dataclass
class Goal:
    """What is known of a field besides its values."""

    hints: Hints = frozenset()
    kept: dict[str, Any] = field(default_factory=dict)  # Every guess must have these steps.
    old: dict[str, Any] = field(default_factory=dict)  # These steps are kept if they still work.
    rule: Rule | None = None
    unlike: frozenset[str] = frozenset()  # The field has not needed these steps so far.
    # These are values of the item's fields, which must not be taken for labels.
    values: frozenset[str] = frozenset()
    # These rows are no samples, but are likely to have a value too.
    peers: Sequence[tuple[Node, Document]] = ()
    is_sample: bool = False  # If true, a wanted list may be only the start of the right one.
    _compiled: dict[str, CompiledValue] = field(default_factory=dict)

    def read(self, spec: Any, scope: Node, document: Document, many: bool = False) -> Any:
        """What the extractor makes of a value as it would stand in a rule file."""
        check_time()
        try:
            return self._value(spec, many)(scope, document)
        except PageError:
            return None

    def holds(self, spec: Any, scope: Node, document: Document) -> bool:
        """Whether a row would pass with the value as its `where`."""
        try:
            return self._value(spec, False).holds(scope, document)
        except PageError:
            return False

    def _value(self, spec: Any, many: bool) -> CompiledValue:
        name = json.dumps([spec, many])
        if name not in self._compiled:
            self._compiled[name] = CompiledValue(models(spec), Context(self.rule), many=many)
        return self._compiled[name]

    def agrees(self, got: Any, wanted: Any) -> bool:
        """Whether a value is the wanted one. Markup is compared by its text alone."""
        if self.kept.get("html") and isinstance(got, str) and isinstance(wanted, str):
            return bare(parse_fragment(got).content()) == bare(parse_fragment(wanted).content())
        return equal(got, wanted) or (self.is_sample and is_start(wanted, got))


class Target:
    """One value, or one member of a list, to be found in one document."""

    def __init__(self, value: Any, goal: Goal, document: Document) -> None:
        self.goal, self.document = goal, document
        # These steps read a whole element, and not a piece of its text.
        self.whole = bool(goal.kept.keys() & {"html", "table", "fields", "remove"})
        if goal.kept.get("html") and isinstance(value, str):
            value = parse_fragment(value).content()
        self.value = value
        self.is_url = isinstance(value, str) and value.startswith(("http://", "https://"))
        self._is_number = isinstance(value, int | float) and not isinstance(value, bool)
        self._moment = _MOMENT.fullmatch(value) if isinstance(value, str) else None
        self._finish = {
            k: v for k, v in goal.kept.items() if k in ("clean", "as", "locale", "timezone")
        }
        self._clue = self._find_clue()

    def _find_clue(self) -> str:
        """A string that every text which gives the value must hold, or "" if there is none."""
        value = self.value
        while isinstance(value, dict | list) and value:
            value = max(value.values() if isinstance(value, dict) else value, key=_length)
        cleaners = self.goal.kept.get("clean", [])
        if any(
            cleaner not in ("lower", "upper", "title", "squeeze", "strip") for cleaner in cleaners
        ):
            return ""
        if self._is_number:
            return digits(str(value)).strip("0")
        if self._moment:
            return self._moment[1][2:]
        if not isinstance(value, str):
            return ""
        return bare(value.partition("\n")[0])[:_WHOLE_CLUE] if self.whole else bare(value)

    def may_be_in(self, text: str) -> bool:
        return not self._clue or self._clue in (digits(text) if self._is_number else bare(text))

    def readings(self, datum: Any) -> list[Guess]:
        """The steps that really give the value, cheapest first."""
        if self.whole:
            return [(0.0, {})] if isinstance(datum, str) and self.may_be_in(datum) else []
        node, right = DataNode(datum), []
        for cost, steps in self._guesses(datum):
            got = self.goal.read(steps | self._finish, node, self.document)
            if equal(got, self.value) or (isinstance(got, list) and self.value in got):
                right.append((cost, steps))
        return sorted(right, key=lambda guess: guess[0])

    def _guesses(self, datum: Any) -> Iterator[Guess]:
        is_text = isinstance(datum, str)
        if self.goal.old:
            yield -0.3, self.goal.old
        if equal(datum, self.value):
            yield 0.0, {}
            # A regex passes over the matches that it does not fit, so it can spare a position.
            if is_text and (shape := regexes.shape(datum)):
                yield 2.2, {"regex": f"^{shape}$"}
            if self._moment is None:
                return
        elif self._finish and (
            not is_text or len(datum) <= _LONGEST_CONVERTED + len(str(self.value))
        ):
            yield (_excess(datum) if is_text and self._is_number else 0.0), {}
        if not is_text:
            return
        if self._is_number:
            yield from self._as_number(datum)
        elif isinstance(self.value, bool):
            yield 0.3, {"as": "bool"}
        elif isinstance(self.value, str):
            yield from self._as_text(datum)

    def _as_number(self, text: str) -> Iterator[Guess]:
        numbers = list(_NUMBER.finditer(text))
        for cost, steps in ((0.0, {"as": "number"}), (0.3, {"as": "number", "locale": "de"})):
            if len(text) <= _LONGEST_CONVERTED:
                yield cost + _excess(text) + 1.0 * (len(numbers) > 1), steps
            found = (one for one in numbers if digits(one[0]).strip("0") == self._clue)
            for one, _ in zip(found, range(3), strict=False):
                for more, regex in regexes.around(text, *one.span(), self.goal.hints):
                    # Other pages may write it with a fraction or in groups.
                    regex = re.sub(r"\(\\d(\+|\[.*?\\d\+)\)", lambda _: r"([\d.,]+)", regex)
                    yield cost + more, {"regex": regex, **steps}

    def _as_text(self, text: str) -> Iterator[Guess]:
        value, hints = self.value, self.goal.hints
        if self.is_url:
            yield -0.01, {"as": "url"}
        if self._moment and len(text) <= _LONGEST_CONVERTED and len(digits(text)) > 3:
            type_ = "datetime" if self._moment[2] else "date"
            yield 0.3 + _excess(text), {"as": type_}
            yield 0.6 + _excess(text), {"as": type_, "locale": "en-GB"}
        if text != value and bare(text) == bare(value):
            yield 0.3, {"clean": "squeeze"}
            yield from ((0.8, {"clean": name}) for name in _CASES)
        elif len(text) > len(value):
            folded = text.lower() if "clean" in self._finish else text
            part = value.lower() if "clean" in self._finish else value
            for start, end in regexes.places(folded, part) if len(folded) == len(text) else ():
                for cost, regex in regexes.around(text, start, end, hints):
                    yield cost, {"regex": regex}


def _excess(text: str) -> float:
    """A cost for the text around a value.

    `as` takes the first number or date, and on other pages the extra text may hold an earlier one.
    """
    return len(text) / 80 + 1.5 * ("\n" in text)


def _length(value: Any) -> int:
    return len(value) if isinstance(value, str | list | dict) else 0
