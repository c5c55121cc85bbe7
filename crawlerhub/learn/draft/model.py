"""A rule in the making: what has been pointed at on each page, and the steps to undo."""

from dataclasses import dataclass, field, replace

from crawlerhub.learn.draft.page import DraftPage
from crawlerhub.learn.search.dom import Element

_UNDOS = 50


@dataclass(frozen=True)
class Field:
    name: str
    picks: tuple[Element, ...]  # several make a list
    reading: str


@dataclass(frozen=True)
class Follow:
    picks: tuple[Element, ...]
    to: str


@dataclass(frozen=True)
class PageType:
    name: str
    page: DraftPage
    each: str | None = None
    fields: tuple[Field, ...] = ()
    follows: tuple[Follow, ...] = ()
    next: Element | None = None

    @property
    def rows(self) -> list[Element]:
        return self.page.select(self.each) if self.each else []


@dataclass
class Draft:
    start: str
    render: bool
    types: dict[str, PageType]  # a type comes after the one that links to it
    showing: str
    selection: tuple[Element, ...] = ()
    undos: list[tuple[dict[str, PageType], str]] = field(default_factory=list)

    @property
    def current(self) -> PageType:
        return self.types[self.showing]

    def change(self, new: PageType, *added: PageType) -> None:
        """Replace the type that is shown. Types to which no link leads any more go too."""
        self.undos = [*self.undos[-_UNDOS:], (self.types, self.showing)]
        types = self.types | {one.name: one for one in (new, *added)}
        reached, self.types = {next(iter(types))}, {}
        for name, one in types.items():
            if name in reached:
                self.types[name] = one
                reached |= {follow.to for follow in one.follows}
        self.show(added[0].name if added else new.name)

    def drop(self, part: str, name: str) -> None:
        old = self.current
        without = {
            "each": replace(old, each=None),
            "next": replace(old, next=None),
            "field": replace(old, fields=tuple(one for one in old.fields if one.name != name)),
            "follow": replace(old, follows=tuple(one for one in old.follows if one.to != name)),
        }
        self.change(without.get(part, old))

    def show(self, name: str) -> None:
        if name in self.types:
            self.showing, self.selection = name, ()

    def undo(self) -> None:
        if self.undos:
            self.types, showing = self.undos.pop()
            self.show(showing)
