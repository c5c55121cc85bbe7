"""A page type as the picker lists it: its rows, fields and links, and where each is read."""

from functools import cached_property
from typing import Any, NamedTuple

from crawlerhub.learn.draft import edits
from crawlerhub.learn.draft.likeness import place_of
from crawlerhub.learn.draft.model import Draft
from crawlerhub.learn.draft.sample import Sample, is_rooted, keys_of
from crawlerhub.learn.search import pick
from crawlerhub.learn.search.dom import Element
from crawlerhub.rules.schema.models import Follow, Next
from crawlerhub.rules.schema.types import as_list
from crawlerhub.rules.yaml.writer import short


class Group(NamedTuple):
    """Values that are read together: a page type's fields, or those that one link carries."""

    follow: int | None  # This is the link's place in `follow`.
    each: Any
    fields: dict[str, Any]
    link: str | Follow | None = None
    to: str | None = None

    def scopes(self, sample: Sample) -> list[Element]:
        return sample.select(self.each) if self.each else sample.elements[:1]

    def links(self, sample: Sample) -> list[Element]:
        return [link for scope in self.scopes(sample) for link in sample.select(self.link, scope)]

    def rows(self, sample: Sample) -> list[Element]:
        """Its rows. Links that have none stand in rows all the same, if they are several."""
        if self.each:
            return sample.select(self.each)
        links = list({sample.address(link): link for link in self.links(sample)}.values())
        return pick.outermost(links) if len(links) > 1 else []

    def holds(self, element: Element, sample: Sample) -> bool:
        return place_of(element, self.rows(sample)) is not None


class Part(NamedTuple):
    kind: str  # each, field, follow or next
    name: str  # A link is named for the type that it leads to.
    written: Any
    elements: list[Element]  # These are its matches on the shown page.


class Outline:
    def __init__(self, draft: Draft) -> None:
        self._draft, self.name = draft, draft.showing
        self.spec = spec = draft.rule.pages[self.name]
        self.own = Group(None, spec.each, spec.fields)
        self.links = [self._group(number, link) for number, link in enumerate(spec.follow)]
        self.groups = [self.own, *self.links]

    def _group(self, number: int, link: str | Follow) -> Group:
        keys = link if isinstance(link, Follow) else Follow()
        return Group(number, keys.each, keys.carry, link, keys.to or self.name)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for group in self.groups for name in group.fields))

    @property
    def has_rows(self) -> bool:
        return any(group.each for group in self.groups)

    def in_rows(self, element: Element, sample: Sample) -> list[Group]:
        """The groups that a value joins if it stands in their rows."""
        down = [g for g in self.links if g.to != self.name and g.holds(element, sample)]
        if self.own.holds(element, sample) and (self.own.fields or not down):
            return [self.own]
        return [group for group in down if group.each] or down

    @property
    def on_page(self) -> list[Group]:
        """The groups that a value joins if it stands in no row."""
        down = [group for group in self.links if group.to != self.name]
        return [self.own] if self.own.fields or self.own.each or not down else down

    @cached_property
    def parts(self) -> list[Part]:
        page, sample = edits.page_of(self._draft.data(), self.name), self._draft.shown
        written = [page, *map(keys_of, edits.follows_of(page))]
        found: list[Part] = []

        def add(kind: str, name: str, spec: Any, elements: list[Element]) -> None:
            if all(part[:3] != (kind, name, spec) for part in found):
                found.append(Part(kind, name, spec, elements))

        for group, keys in zip(self.groups, written, strict=True):
            scopes = group.scopes(sample) if sample else []
            if group.each:
                add("each", "", keys["each"], scopes)
            for name, spec in group.fields.items():
                own = keys["fields" if group.link is None else "carry"][name]
                if not any(part[:2] == ("field", name) for part in found):
                    add("field", name, own, _read_from(sample, spec, scopes))
        for to in dict.fromkeys(group.to or "" for group in self.links):
            pairs = [pair for pair in zip(self.links, written[1:], strict=True) if pair[0].to == to]
            specs = [_link_alone(keys) for _, keys in pairs]
            links = [link for group, _ in pairs if sample for link in group.links(sample)]
            add("follow", to, specs if len(specs) > 1 else specs[0], links)
        if self.spec.next is not None:
            ways = [(isinstance(w, Next) and w.click) or w for w in as_list(self.spec.next)]
            add("next", "", page["next"], sample.select(ways)[:1] if sample else [])
        return found


def _read_from(sample: Sample | None, spec: Any, scopes: list[Element]) -> list[Element]:
    most = None if any(keys_of(one).get("many") for one in as_list(spec)) else 1
    if all(is_rooted(keys_of(one)) for one in as_list(spec)):
        scopes = scopes[:1]
    return [one for scope in scopes if sample for one in sample.select(spec, scope)[:most]]


def _link_alone(keys: dict[str, Any]) -> Any:
    return short({key: part for key, part in keys.items() if key not in ("each", "carry", "to")})
