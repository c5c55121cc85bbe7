"""Works out what can be done with the selected elements, and does it."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from crawlerhub.errors import UsageError
from crawlerhub.learn.draft import guesses
from crawlerhub.learn.draft.compose import Composer
from crawlerhub.learn.draft.model import Draft, Field, Follow, PageType
from crawlerhub.learn.draft.page import DraftPage, are_alike, place_of, row_of
from crawlerhub.learn.search import dom, pick
from crawlerhub.learn.search.dom import Element

_FIELD_NAME = re.compile(r"[^\W\d_][\w-]{0,59}")
_TRAIL = 4


def click(draft: Draft, number: int, alone: bool) -> None:
    """Select an element. One that is like those selected joins them, to make a list."""
    elements, old = draft.current.page.elements, draft.selection
    if number >= len(elements):
        raise UsageError("The page has changed. Reload it.")
    element = elements[number]
    others = tuple(one for one in old if not dom.same(one, element))
    if alone or not old:
        draft.selection = (element,)
    elif len(others) < len(old):
        draft.selection = others
    elif are_alike(old[0], element) and pick.for_list([*old, element]):
        draft.selection = (*old, element)
    else:
        draft.selection = (element,)


class Choices:
    def __init__(self, draft: Draft) -> None:
        if not draft.selection:
            raise UsageError("Click something on the page first.")
        self._draft, self._type = draft, draft.current
        self._page, self._rows = self._type.page, self._type.rows
        self.element = draft.selection[0]
        # Similar elements in several rows are one field of each row, not a list.
        holders = {id_ for one in draft.selection for id_ in self._holder(one)}
        self.picks = draft.selection[:1] if len(holders) > 1 else draft.selection
        self.is_list = len(self.picks) > 1
        self.can_be_rows = self.is_list and not self._rows

    def _holder(self, element: Element) -> list[int]:
        row, _ = place_of(element, self._rows)
        return [] if row is None else [row.mem_id]

    @cached_property
    def matches(self) -> list[Element]:
        try:
            return Composer(self._type).field(Field("", self.picks, "text")).matches
        except UsageError:
            return [*self.picks]

    @cached_property
    def links(self) -> tuple[Element, ...]:
        found = [self._page.link_at(one) for one in self.picks]
        links = tuple(link for link in found if link is not None)
        return links if len(links) == len(found) else ()

    @cached_property
    def addresses(self) -> list[str]:
        """The URLs of the selected links and of similar ones.

        The first is the one that was clicked.
        """
        try:
            like = Composer(self._type).follow(Follow(self.links, "")).matches if self.links else []
        except UsageError:
            return []
        return list(filter(None, dict.fromkeys(map(self._page.address, [*self.links, *like]))))

    @property
    def text(self) -> str:
        return dom.text_of(self.element) or self.element.attributes.get("alt") or ""

    @property
    def trail(self) -> list[tuple[int, str]]:
        """The element and those around it, the outermost first."""
        line = [one for one in dom.lineage(self.element)[:_TRAIL] if one.tag != "html"][::-1]
        names = [".".join(filter(None, dom.kind(one))) for one in line]
        return list(zip(self._page.numbers(line), names, strict=True))

    @property
    def readings(self) -> dict[str, str]:
        return guesses.readings(self._page, self.element)

    @property
    def name(self) -> str:
        taken = {field.name for one in self._draft.types.values() for field in one.fields}
        return guesses.field_name(self.element, taken)

    def add_field(self, name: str, reading: str, as_rows: bool) -> None:
        name = "_".join(name.split())
        if not _FIELD_NAME.fullmatch(name):
            raise UsageError("A name begins with a letter, and holds letters, digits, _ and -.")
        if any(field.name == name for field in self._type.fields):
            raise UsageError(f"This page has a field {name} already. Choose another name.")
        if reading not in self.readings:
            raise UsageError("This element cannot be read in that way.")
        new, picks = self._type, (self.links if reading == "link" else self.picks)
        if as_rows and self.can_be_rows:
            new, picks = replace(new, each=_rows_for(self._page, self.matches)), picks[:1]
        if not picks:
            raise UsageError("Not all of these are links.")
        fields = (*new.fields, Field(name, picks, reading))
        self._draft.change(_settled(replace(new, fields=fields)))

    def mark_next(self) -> None:
        if not self.links:
            raise UsageError("Click a link first.")
        self._draft.change(_settled(replace(self._type, next=self.links[0])))

    def follow(self, open_links: Callable[[list[str]], DraftPage]) -> None:
        if not self.addresses:
            raise UsageError("Click a link that a selector can single out.")
        page = open_links(self.addresses)
        behind = PageType(guesses.type_name(page.response.url, self._draft.types), page)
        follows = (*self._type.follows, Follow(self.links, behind.name))
        self._draft.change(_settled(replace(self._type, follows=follows)), behind)


def _rows_for(page: DraftPage, members: list[Element]) -> str:
    if not (found := pick.for_rows(members)):
        raise UsageError("These are not in rows that look alike. Take them as one list instead.")
    return str(page.general_first(found)[0])


def _settled(new: PageType) -> PageType:
    """Give a page type rows if a field lies beside one of its followed links.

    Such a value belongs to that link's row, not to the page as a whole.
    """
    for part in Composer(new).parts():
        if part.kind == "follow" and not new.each and len(part.matches) > 1:
            rows = pick.outermost(part.matches)
            if any(row_of(field.picks[0], rows) is not None for field in new.fields):
                return _settled(replace(new, each=_rows_for(new.page, part.matches)))
    return new
