"""Finds a page's labelled values: in tables, in definition lists, and after a label and a colon."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from crawlerhub.extract.values.labels import label_key
from crawlerhub.learn.search import dom, labels
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.suggest.single import words as vocabulary
from crawlerhub.learn.suggest.single.findings import Finding, Spec, declared, shown_in
from crawlerhub.learn.suggest.single.outline import HEADINGS, Part, Text
from crawlerhub.learn.suggest.single.subject import Subject

_LONGEST_LABEL = 40
_LONGEST_VALUE = 300
_IN_ONE_TEXT = re.compile(r"\W?([^\W\d][^:：]{1,30}?)\s*(?::\s|：|#|№)\s*(\S.{0,100})")
_CODE_IN_TEXT = re.compile(r"\W?([^\W\d][^\d:：]{1,24}?)[\s:]+((?=\S*\d)\S{3,30})")
_OF_LABEL = re.compile(r"\b(label|lbl|key|term)\b")
_OF_FRAME = re.compile(r"\b(footer|nav|navigation|menu|comments?|cookies?|modal|login)\b")
_CONTROLS = frozenset({"option", "button", "select", "textarea"})


@dataclass
class Pair:
    """A label and its value."""

    label: str
    text: str
    part: Part  # It is the value's element, or else holds the value among other text.
    bare: Text | None = None  # This is the value's text node, if it has no element of its own.
    is_marked: bool = True  # Markup or a colon says that this is a pair.

    @property
    def is_in_table(self) -> bool:
        return self.bare is None and self.part.tag in ("td", "dd")

    @property
    def is_in_prose(self) -> bool:
        """Whether it is more likely a sentence with a colon, or a heading."""
        is_plain = self.bare is not None and self.bare.text.lstrip(":： ") != self.text
        is_wordy = self.label.count(" ") > 2 or self.text.count(" ") > 6
        return (is_plain and is_wordy) or (is_plain and self.part.block.tag in HEADINGS)

    def findings(self, page: Subject, steps: Spec | None = None) -> Iterator[Finding]:
        steps, hints = steps or {}, words(self.label)
        if self.bare is None:
            ways = sorted(labels.by_label(self.part.node, page.root.node, hints), key=_cost)
            own = list(shown_in(page, self.part.node, steps))
        else:
            ways = sorted(labels.after_label(self.bare.node, page.root.node, hints), key=_cost)
            own = list(self._cut_out(page, steps))
        # The label is tried first, since it keeps its meaning where a page has other rows.
        wanted = own[0].value if own else None
        for finding in declared(page, (way | steps for _, way in ways[:2])):
            if finding.value == wanted:
                yield finding
                break
        yield from own

    def _cut_out(self, page: Subject, steps: Spec) -> Iterator[Finding]:
        label = re.sub(r"[.^$*+?()\[\]{}|\\]", r"\\\g<0>", self.label)
        rest = self.part.text.partition(self.text)[2].partition("\n")[0]
        body = steps.get("regex") or ("(.+)" if not rest else r"(\S+)" * (" " not in self.text))
        steps = steps | {"regex": rf"{label}\W*{body}"}
        if body and "${" not in label:
            yield from shown_in(page, self.part.node, steps)


def _cost(guess: labels.Guess) -> float:
    return guess[0]


def pairs_of(page: Subject) -> list[Pair]:
    """The pairs that belong to the page's subject, in page order."""
    found = [*_in_tables(page), *_in_texts(page)]
    unique = {(pair.part, pair.label): pair for pair in reversed(found)}.values()
    own = [pair for pair in unique if _is_own(pair, page)]
    return sorted(own, key=lambda pair: pair.part.index)


def _is_own(pair: Pair, page: Subject) -> bool:
    for up in pair.part.apart_from(page.heading):
        if up.tag in ("nav", "footer", *_CONTROLS) or _OF_FRAME.search(up.names):
            return False
    # The rows of a table of labels may hold links too, but a teaser holds more than one pair.
    card = page.card_of(pair.part)
    return card is None or card.size <= 2 * (len(pair.label) + pair.part.size) + 4


def _is_label(text: str) -> bool:
    is_words = any(map(str.isalpha, text)) and "\n" not in text and text.count(" ") < 6
    return is_words and len(text) <= _LONGEST_LABEL


def _in_tables(page: Subject) -> Iterator[Pair]:
    for part in page.parts:
        cells = part.children
        if part.tag == "tr" and len(cells) != 2:
            cells = [cell for cell in cells if cell.size > 1 or cell.text.isalnum()]
        for label, value in pairwise(cells):
            if value.tag not in ("td", "dd") or not 0 < value.size <= _LONGEST_VALUE:
                continue
            if not 0 < label.size <= 3 * _LONGEST_LABEL or label.tag == "dd":
                continue
            is_marked = label.tag != "td" or label.text.endswith((":", "："))
            is_pair = len(cells) == 2 or (is_marked and (label.tag != "th" or _alternates(cells)))
            if is_pair and _is_label(text := label_key(label.text)):
                yield Pair(text, value.text, value, is_marked=is_marked or not label.linked)


def _alternates(cells: list[Part]) -> bool:
    return all(cell.tag == "th" for cell in cells[::2])


def _in_texts(page: Subject) -> Iterator[Pair]:
    for one, following in zip(page.texts, [*page.texts[1:], None], strict=False):
        text, part = one.text, one.part
        if len(text) > 140:
            continue
        if len(text) <= _LONGEST_LABEL and following and (pair := _before_value(one, following)):
            yield pair
        elif found := _IN_ONE_TEXT.fullmatch(text):
            if _is_label(found[1]) and not part.link:
                yield Pair(found[1], found[2], part, one)
        elif (found := _CODE_IN_TEXT.fullmatch(text)) and vocabulary.SKU.fullmatch(found[1]):
            yield Pair(label_key(found[1]), found[2], part, one, is_marked=False)


def _before_value(one: Text, following: Text) -> Pair | None:
    """The pair that the text is the label of, if it is one."""
    is_marked = one.text.endswith((":", "：")) or following.text.startswith((":", "："))
    is_marked = is_marked or (one.part.tag != "label" and bool(_OF_LABEL.search(one.part.names)))
    known = vocabulary.SKU, vocabulary.BRAND
    if not (is_marked or any(label.fullmatch(one.text) for label in known)):
        return None
    label = label_key(one.text)
    if not _is_label(label) or one.part.link:
        return None
    if following.part.holds(one.part):
        text = following.text.lstrip(":： ")
        is_short = 0 < len(text) <= _LONGEST_VALUE
        return Pair(label, text, following.part, following, is_marked) if is_short else None
    value = [*following.part.apart_from(one.part)][-1:]
    if not value or value[0].size > _LONGEST_VALUE or value[0].text.endswith((":", "：")):
        return None
    shared = value[0].parent
    is_beside = shared is not None and len(list(one.part.apart_from(shared))) <= 3
    if not is_beside or value[0].tag == "tr" or dom.before(value[0].node) is None:
        return None
    return Pair(label, value[0].text, value[0], is_marked=is_marked)
