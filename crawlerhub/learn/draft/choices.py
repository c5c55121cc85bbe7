"""What is selected on the shown page, and what could be made of it."""

from dataclasses import replace
from functools import cached_property

from crawlerhub.errors import UsageError
from crawlerhub.learn.draft import lists, readings
from crawlerhub.learn.draft.column import Column, RowsOn
from crawlerhub.learn.draft.likeness import LABEL, place_of
from crawlerhub.learn.draft.model import Draft, Selection
from crawlerhub.learn.draft.outline import Group, Outline
from crawlerhub.learn.draft.sample import Sample
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.suggest import names
from crawlerhub.rules.base.templates import RESERVED

_TRAIL = 4
_BUTTONS = ("button", "a", "summary")
_LONGEST_BUTTON = 40


def _clickable(draft: Draft) -> Sample:
    sample, spec = draft.shown, draft.rule.pages[draft.showing]
    if sample is None or sample.obstacle:
        raise UsageError((sample and sample.obstacle) or "This page type has no sample page.")
    if spec.xslt or spec.extractor:
        source = "a stylesheet" if spec.xslt else f"the plug-in {spec.extractor}"
        raise UsageError(f"This type's items come from {source}, so clicks cannot add to them.")
    return sample


def click(draft: Draft, number: int, alone: bool = False) -> None:
    """Select an element. One that is like those selected joins them, to make a list."""
    elements, old = _clickable(draft).elements, draft.selection.numbers
    if number >= len(elements):
        raise UsageError("The page has changed. Reload it.")
    if number in old and not alone:
        draft.selection = Selection([other for other in old if other != number])
    elif old and not alone and lists.are_alike(elements[old[0]], elements[number]):
        draft.selection = replace(draft.selection, numbers=[*old, number], piece=None)
    else:
        draft.selection = Selection([number])


def choose_piece(draft: Draft, text: str) -> None:
    """Take this part of the selected text, or all of it if none is given."""
    whole, words = Choices(draft).text, " ".join(text.split())
    # A line break is as long as the space that stands for it.
    if (start := whole.replace("\n", " ").find(words)) < 0:
        raise UsageError(f"“{words[:80]}” is no part of the selected text.")
    draft.selection = replace(draft.selection, piece=whole[start : start + len(words)] or whole)


def is_button(element: Element) -> bool:
    attributes = element.attributes
    if element.tag == "input":
        return attributes.get("type") in ("button", "submit")
    return element.tag in _BUTTONS or attributes.get("role") == "button" or "onclick" in attributes


class Choices:
    def __init__(self, draft: Draft, ignores_rows: bool = False) -> None:
        """With `ignores_rows`, the selection is seen as it would be if the type had no rows."""
        if not draft.selection.numbers:
            raise UsageError("Click something on the page first.")
        self.draft, self.outline, self.sample = draft, Outline(draft), _clickable(draft)
        self.samples = draft.samples
        self.selected = [self.sample.elements[number] for number in draft.selection.numbers]
        self.element = self.selected[0]
        self.in_rows = [] if ignores_rows else self.outline.in_rows(self.element, self.sample)
        self.rows_on: RowsOn | None = self.in_rows[0].rows if self.in_rows else None
        rows = self.rows_on(self.sample) if self.rows_on else []
        places = [place_of(one, rows) for one in self.selected]
        # Like elements in several rows are one field of each row, and no list.
        self.is_spread = len({place[0].mem_id for place in places if place}) > 1
        self.picks = self.selected[:1] if self.is_spread else self.selected
        self.is_list = len(self.picks) > 1

    @cached_property
    def listing(self) -> lists.Listing:
        return lists.listing(self.picks, self.draft.selection.has_heading)

    @cached_property
    def column(self) -> Column:
        """For a list, these are its members on the shown page."""
        if self.is_list:
            rows, members = self.listing.rows, self.listing.members
            first = next((m for m in members if dom.same(m, self.element)), members[0])
            return Column(first, self.samples[:1], lambda _: rows)
        return Column(self.element, self.samples, self.rows_on)

    @cached_property
    def matches(self) -> list[Element]:
        if not self.is_list:
            return self.column.on_first_sample()
        if self.rows_on and (place := place_of(self.element, self.rows_on(self.sample))):
            return [one for one in self.listing.members if place_of(one, [place[1]])]
        return self.listing.members

    @property
    def text(self) -> str:
        return dom.text_of(self.element)

    @cached_property
    def piece(self) -> str | None:
        """The part of the text that is wanted, or None for all of it."""
        chosen = self.draft.selection.piece
        if chosen is None and dom.same(self.column.element, self.element):
            return readings.likely_piece(self.column, self.sample.document)
        return None if chosen == self.text else chosen

    @property
    def pieces(self) -> list[str]:
        return readings.pieces(self.element)

    @cached_property
    def readings(self) -> dict[str, readings.Reading]:
        return readings.readings(self.column, self.piece, self.draft.rule.spec.locale)

    @property
    def elsewhere(self) -> list[str | None]:
        """What the value would be on each of the other sample pages."""
        is_single = not (self.is_list or self.in_rows) and self.text
        return self.column.texts(self.piece)[1:] if is_single else []

    @property
    def name(self) -> str:
        taken = set(self.draft.rule.columns) | set(self.outline.names)
        label = LABEL.match(self.text) if self.piece else None
        name = names.slug(label[1] if label else lists.heading_over(self.element, self._rows))
        if name and name not in RESERVED:
            return names.unused(name, taken)
        kind = str(next(iter(self.readings.values())).steps.get("as", "text"))
        default = {"datetime": "date", "url": "link"}.get(kind, kind)
        return names.field_name(self.column.elements, taken, default)

    @property
    def _rows(self) -> list[Element]:
        if self.rows_on:
            return self.rows_on(self.sample)
        return self.listing.rows if self.is_list else []

    @property
    def trail(self) -> list[tuple[int, str]]:
        """The element and those around it, the outermost first."""
        line = [one for one in dom.lineage(self.element)[:_TRAIL] if one.tag != "html"][::-1]
        kinds = [".".join(filter(None, dom.kind(one))) for one in line]
        return list(zip(self.sample.numbers(line), kinds, strict=True))

    @cached_property
    def links(self) -> list[Element]:
        """The selected elements' links, if each has one."""
        found = [self.sample.link_at(one) for one in self.picks]
        links = [link for link in found if link is not None]
        is_even = all(lists.are_alike(links[0], link) for link in links)
        return links if len(links) == len(found) and is_even else []

    @cached_property
    def link_column(self) -> Column | None:
        """The link in each row, if the type has rows and the selected link stands in one."""
        has_rows = self.in_rows and self.links and self.in_rows[0].holds(self.links[0], self.sample)
        return Column(self.links[0], self.samples, self.rows_on) if has_rows else None

    @cached_property
    def link_listing(self) -> lists.Listing:
        return lists.listing(self.links, self.draft.selection.has_heading)

    @cached_property
    def addresses(self) -> list[str]:
        """The URLs of the selected links and of those like them, the clicked one first."""
        if not self.links:
            return []
        column = None if self.is_list else self.link_column
        like = column.on_first_sample() if column else self.link_listing.members
        return list(filter(None, dict.fromkeys(map(self.sample.address, [*self.links, *like]))))

    @cached_property
    def followed(self) -> Group | None:
        """The rule's link that leads to the same page as the selected one."""
        for group in self.outline.links if self.addresses else ():
            if self.addresses[0] in map(self.sample.address, group.links(self.sample)):
                return group
        return None

    @cached_property
    def button(self) -> Element | None:
        """What a browser would click for more rows. A script can make a button of any text."""
        if self.is_list or self.in_rows:
            return None
        around = (one for one in dom.lineage(self.element)[:_TRAIL] if is_button(one))
        is_short = self.outline.has_rows and 0 < len(self.text) <= _LONGEST_BUTTON
        return next(around, self.element if is_short else None)
