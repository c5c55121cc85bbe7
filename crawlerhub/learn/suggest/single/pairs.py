"""Finds a page's labelled values: in tables, in definition lists, and after a label and a colon."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from operator import itemgetter

from crawlerhub.extract.values.labels import label_key
from crawlerhub.learn.search import css_selectors, dom, labels, regexes
from crawlerhub.learn.search.costs import words as hints_of
from crawlerhub.learn.suggest.single import words
from crawlerhub.learn.suggest.single.findings import Finding, Spec, declared
from crawlerhub.learn.suggest.single.outline import HEADINGS, Part, Text, size_of
from crawlerhub.learn.suggest.single.subject import Subject

_LONGEST_LABEL = 40
_LONGEST_VALUE = 300
_COLONS = ":", "："
_IN_ONE_TEXT = re.compile(r"\W?([^\W\d][^:：]{1,30}?)\s*(?::\s|：|#|№)\s*(\S.{0,100})")
_DIGIT = re.compile(r"\d")
_OF_LABEL = re.compile(r"\b(label|lbl|key|term)\b")


@dataclass
class Pair:
    """A label and its value."""

    label: str
    text: str
    part: Part  # This is the value's element, unless the value `is_bare`, when it holds it.
    is_bare: bool = False
    node: dom.Element | None = None  # This is a bare value's text node, if it has one to itself.
    is_marked: bool = True  # Markup or a colon says that this is a pair.

    @property
    def is_in_table(self) -> bool:
        return not self.is_bare and self.part.tag in ("td", "dd")

    @property
    def is_in_prose(self) -> bool:
        """Whether it is more likely a sentence or a heading with a colon in it."""
        is_wordy = self.label.count(" ") > 2 or size_of(self.text) > 60
        return (
            self.is_bare
            and not self.part.children
            and (is_wordy or self.part.block.tag in HEADINGS)
        )

    def findings(self, page: Subject, steps: Spec | None = None) -> Iterator[Finding]:
        """The ways to the value that go by its label, and so hold where a page has other rows."""
        steps = steps or {}
        wanted = page.read_text(self.text, steps)
        found = declared(page, self._ways(page, steps))
        return islice((one for one in found if one.value == wanted), 2)

    def _ways(self, page: Subject, steps: Spec) -> Iterator[Spec]:
        hints, root = hints_of(self.label), page.root.node
        ways: list[labels.Guess] = []
        if self.node is not None:
            ways += labels.after_label(self.node, root, hints)
        elif not self.is_bare:
            ways += labels.by_label(self.part.node, root, hints)
        for _, way in sorted(ways, key=itemgetter(0)):
            if self.label in (way.get("label") or way.get("xpath", "")):
                yield way | steps
        holder = self.part if self.is_bare else self.part.parent
        if holder is not None and not self.is_in_table and "${" not in self.label:
            value = steps.get("regex", "(.+)" if self.is_marked else r"([\w./-]*\w)")
            marks = re.search(rf"{re.escape(self.label)}\s*([:：#№.]*)", holder.text)
            lead = marks[0] if marks else self.label
            regex = regexes.escape(lead) + r"\s*"
            for _, css in css_selectors.names(holder.node, hints)[:2]:
                yield {"css": css} | steps | {"regex": regex + value}


def pairs_of(page: Subject) -> list[Pair]:
    """The pairs that belong to the page's subject, in page order."""
    found: dict[tuple[Part, str], Pair] = {}
    for pair in chain(_in_tables(page), _in_texts(page)):
        found.setdefault((pair.part, pair.label), pair)
    unique = found.values()
    times = Counter(pair.label for pair in unique)
    # The rows of a table of labels may hold links as teasers do, but teasers share their labels.
    own = [pair for pair in unique if times[pair.label] == 1 or not page.card_of(pair.part)]
    title = page.heading.text if page.heading else None
    own = [pair for pair in own if pair.label != title and not page.is_framing(pair.part)]
    return sorted(own, key=lambda pair: pair.part.index)


def _is_label(text: str) -> bool:
    is_words = any(map(str.isalpha, text)) and size_of(text) > 1 and text.count(" ") < 6
    return is_words and len(text) <= _LONGEST_LABEL and not re.search("[\n:：]", text)


def _in_tables(page: Subject) -> Iterator[Pair]:
    across = [pair for part in page.parts if part.tag == "table" for pair in _across(part)]
    yield from across
    rows = {pair.part.parent for pair in across}
    for part in page.parts:
        cells = [] if part in rows else part.children
        if part.tag == "tr" and len(cells) != 2:
            cells = [cell for cell in cells if cell.size > 1 or cell.text.isalnum()]
        for label, value in pairwise(cells):
            if value.tag not in ("td", "dd") or not 0 < value.size <= _LONGEST_VALUE:
                continue
            if not 0 < label.size <= 3 * _LONGEST_LABEL or label.tag == "dd":
                continue
            has_colon = label.text.endswith(_COLONS)
            alternates = all(cell.tag == "th" for cell in cells[::2])
            is_pair = len(cells) == 2 or label.tag == "dt" or has_colon or alternates
            if is_pair and _is_label(text := label_key(label.text)):
                is_marked = label.tag != "td" or has_colon or not label.linked
                yield Pair(text, value.text, value, is_marked=is_marked)


def _across(table: Part) -> Iterator[Pair]:
    """The pairs of a table that has one row under its header, as that of a database's row has."""
    rows = [row.children for group in table.children for row in group.children if row.tag == "tr"]
    if len(rows) == 2 and len(rows[0]) == len(rows[1]) and all(one.tag == "th" for one in rows[0]):
        for label, value in zip(*rows, strict=True):
            if value.tag == "td" and value.size and _is_label(text := label_key(label.text)):
                yield Pair(text, value.text, value)


def _in_texts(page: Subject) -> Iterator[Pair]:
    for index, (text, part, _) in enumerate(page.texts):
        if len(text) > 140 or part.link:
            continue
        if found := _IN_ONE_TEXT.fullmatch(text):
            if _is_label(found[1]) and (rest := _rest_of_line(part, found[1])):
                yield Pair(found[1], rest, part, True)
        elif len(text) <= _LONGEST_LABEL:
            yield from _after_label(page.texts[index], page.texts[index + 1 : index + 3])
        # A product's code often shares a line with other values, and has no colon.
        if _DIGIT.search(text) and (found := words.SKU_IN_TEXT.search(text)):
            yield Pair(found["label"], found["code"], part, True, is_marked=False)


def _after_label(one: Text, later: list[Text]) -> Iterator[Pair]:
    """The pair that the text is the label of, if it is one."""
    has_colon = one.text.endswith(_COLONS) or any(t.text.startswith(_COLONS) for t in later[:1])
    following = next((text for text in later if text.text not in _COLONS), None)
    is_named = one.part.size <= _LONGEST_LABEL and bool(_OF_LABEL.search(one.part.names))
    is_marked = has_colon or (is_named and one.part.tag != "label")
    if not (is_marked or words.SKU.fullmatch(one.text) or words.BRAND.fullmatch(one.text)):
        return
    label = label_key(one.text)
    if following is None or not _is_label(label) or following.text.endswith(_COLONS):
        return
    yield from _beside(label, one, following, is_marked)


def _beside(label: str, one: Text, following: Text, is_marked: bool) -> Iterator[Pair]:
    """The pair whose label is one text, and whose value begins with the following one."""
    block = one.part.block
    shared = next(up for up in one.part.line() if up.holds(following.part))
    own = next(iter([*following.part.apart_from(one.part)][-1:]), None)
    rest = _rest_of_line(shared, label) if following.part.block is block else ""
    # A line may hold further labels, and then the value ends with its own node.
    is_longer = len(rest) > len(own.text if own else following.text) and not re.search(
        "[:：]", rest
    )
    if is_longer or (own is None and following.text.startswith(_COLONS) and rest):
        yield Pair(label, rest, shared, True, is_marked=is_marked)
    elif own is None:
        if len(following.text) <= _LONGEST_VALUE:
            yield Pair(label, following.text, shared, True, following.node, is_marked)
    elif block.tag not in ("dt", "th", "td") or block.holds(own):
        is_beside = len([*one.part.apart_from(own)]) <= 3
        if is_beside and own.size <= _LONGEST_VALUE and own.tag not in ("tr", *HEADINGS):
            yield Pair(label, own.text, own, is_marked=is_marked)


def _rest_of_line(block: Part, label: str) -> str:
    """The text that follows the label on its line."""
    found = (
        re.search(rf"{re.escape(label)}[ :：#№]*(.*)", block.text) if block.size < 5000 else None
    )
    return found[1] if found and len(found[1]) <= _LONGEST_VALUE else ""
