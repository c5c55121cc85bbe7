"""Turns a draft into a rule file, with selectors from the learner."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from cssselect import HTMLTranslator

from crawlerhub.errors import UsageError
from crawlerhub.extract.links.resources import image_attribute
from crawlerhub.learn.draft.model import Draft, Field, Follow, PageType
from crawlerhub.learn.draft.page import place_of
from crawlerhub.learn.search import dom, labels, pick
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.search.dom import Element
from crawlerhub.rules.base.selectors import language
from crawlerhub.rules.yaml.writer import block, flow, short

Spec = dict[str, Any]

_STEPS: dict[str, Spec] = {
    "number": {"as": "number"},
    "date": {"as": "date"},
    "link": {"attr": "href", "as": "url"},
    "html": {"html": True},
}


class Part(NamedTuple):
    """One line of a page type, and the elements that it matches."""

    kind: str  # each, where, field, follow or next
    name: str
    spec: Spec
    matches: list[Element]


@dataclass
class Composer:
    type: PageType

    def __post_init__(self) -> None:
        self.page, self.rows = self.type.page, self.type.rows

    def parts(self) -> list[Part]:
        each, last = self.type.each, self.type.next
        fields = [self.field(field) for field in self.type.fields]
        return [
            *([Part("each", "", {"css": each}, self.rows), *self._where(fields)] if each else []),
            *fields,
            *map(self.follow, self.type.follows),
            *([self._next(last)] if last is not None else []),
        ]

    def field(self, field: Field) -> Part:
        first, many = field.picks[0], len(field.picks) > 1
        row, path = place_of(first, self.rows)
        found = (
            pick.for_list([*field.picks], row) if many else pick.for_value(first, row, field.name)
        )
        found = self.page.general_first(found) if row is None else sorted(found, key=_is_vague)
        spec = _best(_along(path, found))
        matches = self._matches(spec, row is not None, None if many else 1)
        if self.rows and row is None:
            spec = self._from_the_top(first, found, many)
        steps = _STEPS.get(field.reading, {})
        if field.reading == "image":
            steps = {"attr": image_attribute(first), "as": "url"}
        elif field.reading.startswith("@"):
            steps = {"attr": field.reading[1:]}
        return Part("field", field.name, spec | steps | ({"many": True} if many else {}), matches)

    def follow(self, follow: Follow) -> Part:
        row, path = place_of(follow.picks[0], self.rows)
        if row is None:
            spec = _best(self.page.general_first(pick.for_list([*follow.picks])))
            return Part("follow", follow.to, spec, self.page.select(short(spec)))
        link = follow.picks[0]
        if len(follow.picks) > 1:
            spec = _best(_along(path, pick.for_list([*follow.picks], row)))
        else:
            # Every match is followed, not just the first, and a row may hold other links.
            found = [*pick.for_value(link, row), *pick.for_list([link], row)]
            found.sort(key=_is_vague)
            found = [one for one in found if self._finds_only(one, link, row)] or found
            spec = _best(_along(path, found))
        matches = self._matches(spec, True, None)
        return Part("follow", follow.to, {"each": self.type.each} | spec, matches)

    def _where(self, fields: list[Part]) -> list[Part]:
        """Rows that hold none of the fields, such as the headings in a table, give no item."""
        rows = {row.mem_id for row in self.rows}
        owners = {one.mem_id: row.mem_id for row in self.rows for one in dom.continuation(row)}
        owners |= {row: row for row in rows}

        def holding(elements: Iterable[Element]) -> set[int]:
            steps = (step.mem_id for one in elements for step in dom.lineage(one))
            return {owners[step] for step in steps if step in owners}

        held = [
            holding(part.matches if "attr" in part.spec else filter(dom.text_of, part.matches))
            for part in fields
        ]
        useful = set[int]().union(*held)
        for part, own in zip(fields, held, strict=True):
            if own and own == useful != rows:
                selector = dict([next(iter(part.spec.items()))])
                if holding(part.matches) != own:  # an element counts even with no text
                    selector["regex"] = r"\S"
                return [Part("where", part.name, selector, [])]
        return []

    def _next(self, link: Element) -> Part:
        """A selector that only places the link would find "previous" on the second page."""
        found = pick.for_value(link, name="next")
        by_text = [short(way) for _, way in labels.by_own_text(link, words("next"))]
        by_text = [spec for spec in by_text if self._finds_only(spec, link)]
        spec = _best([*(one for one in found if "next" in str(one).lower()), *by_text, *found])
        return Part("next", "", spec, self.page.select(short(spec)))

    def _finds_only(self, spec: Any, link: Element, row: Element | None = None) -> bool:
        addresses = {self.page.address(one) for one in self.page.select(spec, row)}
        return addresses == {self.page.address(link)}

    def _matches(self, spec: Spec, in_rows: bool, limit: int | None) -> list[Element]:
        scopes: list[Element | None] = [*self.rows] if in_rows else [None]
        return [one for row in scopes for one in self.page.select(short(spec), row)[:limit]]

    def _from_the_top(self, element: Element, found: list[Any], many: bool) -> Spec:
        """Within a row, only an XPath that starts at the root can reach the rest of the page."""
        specs = [_mapping(spec) for spec in found]
        paths = [spec["xpath"] for spec in specs if "xpath" in spec]
        for name in () if many else ("id", "class"):
            if literal := dom.quoted(element.attributes.get(name) or ""):
                paths.append(f"//{element.tag}[@{name}={literal}]")
        paths += [HTMLTranslator().css_to_xpath(s["css"], "//") for s in specs if "css" in s]
        for path in paths if many else [f"//{element.tag}", *paths]:
            matches = self.page.select(path)
            if many or (len(matches) == 1 and dom.same(matches[0], element)):
                return {"xpath": path}
        return _best([{"xpath": path} for path in paths[-1:]])


def _along(path: str, specs: list[Any]) -> list[Any]:
    """Selectors within a row's sibling, as selectors from the row. Only CSS can take that step."""
    if not path:
        return specs
    inner = ("" if spec == "." else spec for spec in specs if isinstance(spec, str))
    return [f"{path} {css}".strip() for css in inner if not css or language(css) == "css"]


def _is_vague(spec: Any) -> bool:
    """It holds for this row, but the next may have another such element first."""
    return spec in ("a", "div", "span")


def _best(specs: list[Any]) -> Spec:
    if not specs:
        raise UsageError("No selector singles this out. Try the element around it.")
    return _mapping(specs[0])


def _mapping(spec: Any) -> Spec:
    return spec if isinstance(spec, dict) else {language(spec): spec}


def carriers(parts: list[Part]) -> list[str]:
    """The links that take the page's fields along, so that both levels make one item."""
    has_rows = any(part.kind == "each" for part in parts)
    return [p.name for p in parts if p.kind == "follow" and has_rows == ("each" in p.spec)]


def rule_text(draft: Draft, parts: dict[str, list[Part]]) -> str:
    head = f"start: {flow(draft.start.replace('${', '$${'))}\n"
    head += "fetch:\n  render: true\n" * draft.render
    pages = (f"  {flow(name)}:\n{_page_type(own)}" for name, own in parts.items())
    return f"{head}pages:\n{''.join(pages)}"


def _page_type(parts: list[Part]) -> str:
    fields = {part.name: short(part.spec) for part in parts if part.kind == "field"}
    single = {part.kind: short(part.spec) for part in parts if part.kind != "field"}
    carrying = carriers(parts) if fields else []
    follows = [
        part.spec | {"to": part.name} | ({"carry": fields} if part.name in carrying else {})
        for part in parts
        if part.kind == "follow"
    ]
    own = {"each": single.get("each"), "where": single.get("where"), "fields": fields}
    gives_items = fields and not carrying
    text = block({key: own[key] for key in own if gives_items and own[key]}, 2, " " * 4)
    if len(follows) == 1:
        text += block({"follow": follows[0]}, 3, " " * 4)
    elif follows:
        text += "    follow:\n" + "".join(
            f"      - {block(f, 2, ' ' * 8).lstrip()}" for f in follows
        )
    return text + (f"    next: {flow(single['next'])}\n" if "next" in single else "")
