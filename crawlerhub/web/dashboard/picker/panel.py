"""What the picker's page shows of a draft: its parts, how well they hold, and a preview."""

from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

from crawlerhub.extract import Page
from crawlerhub.learn.draft import fields
from crawlerhub.learn.draft.choices import Choices, is_button
from crawlerhub.learn.draft.model import Draft
from crawlerhub.learn.draft.outline import Outline, Part
from crawlerhub.learn.draft.readings import Reading
from crawlerhub.learn.search import dom
from crawlerhub.rules import Link, is_empty
from crawlerhub.rules.yaml.writer import flow
from crawlerhub.web.dashboard import rule_files
from crawlerhub.web.dashboard.picker import fetching
from crawlerhub.web.dashboard.preview import Preview
from crawlerhub.web.dashboard.view import View

_SOURCE_SHOWN = 5000
_TEXT_KINDS = ("json", "xml", "csv")


class Line(NamedTuple):
    """A part in the panel's list."""

    part: Part
    written: str
    is_ticked: bool
    conversions: dict[str, Reading]
    values: list[Any]  # A field has these, in all the rows or pages of the samples.

    @property
    def filled(self) -> list[Any]:
        return [value for value in self.values if not is_empty(value)]


class Panel:
    def __init__(self, view: View, draft: Draft) -> None:
        self._draft, self.outline, self.sample = draft, Outline(draft), draft.shown
        self.rule = draft.result()
        self.text = self.rule.bundle.files[self.rule.bundle.main]
        self._extractor = rule_files.compiled(view, self.rule.bundle, draft.params)
        self.choices = Choices(draft) if draft.selection.numbers else None

    @cached_property
    def _pages(self) -> list[Page]:
        """The shown type's samples, with the values that the rule would now carry to them."""
        draft = self._draft
        links: dict[tuple[str, str], Link] = {}

        def carrying(page: Page) -> Page:
            link = links.get((page.link.url, page.link.page), page.link)
            carry = {k: v for k, v in (link.carry or {}).items() if k in self.rule.carried}
            return replace(page, link=page.link._replace(carry=carry or None))

        for name in self.rule.pages if self.rule.carried else ():
            if name == draft.showing:
                break
            for page in draft.pages_of(name):
                found = self._extractor.extract(carrying(page)).links
                links = {(link.url, link.page): link for link in reversed(found)} | links
        is_saved = draft.showing in self.rule.pages
        return [carrying(page) for page in draft.pages_of(draft.showing) if is_saved]

    @cached_property
    def preview(self) -> Preview | None:
        pages = zip(self._draft.page_names(self._draft.showing), self._pages, strict=False)
        shown = [page for name, page in pages if name == self._draft.shown_name]
        return Preview.of(self._extractor, shown[0]) if shown else None

    @cached_property
    def lines(self) -> list[Line]:
        shown = [self.preview] if self.preview else []
        pages = (page for page in self._pages if all(page is not one.page for one in shown))
        others = [self._extractor.extract(page) for page in pages]
        items = [data for one in shown for data in one.items]
        items += [item.data for one in others for item in one.items]
        links = [one.links for one in shown] + [one.links for one in others]
        # A row with links to two types carries its values twice, and counts once.
        carried: dict[str, list[dict[str, Any]]] = {}
        for link in chain.from_iterable(links):
            carried.setdefault(link.page, []).append(link.carry or {})

        def line(part: Part) -> Line:
            is_field, name = part.kind == "field", part.name
            holding = ([one for one in some if name in one] for some in (items, *carried.values()))
            records = next(filter(None, holding), [])
            return Line(
                part,
                flow(part.written),
                self._draft.is_ticked(part.kind, name),
                fields.conversions_of(self._draft, part.written) if is_field else {},
                [record[name] for record in records if is_field],
            )

        return [line(part) for part in self.outline.parts]

    @property
    def carriers(self) -> list[str]:
        """The types whose items the shown type's fields join."""
        groups = (group for group in self.outline.links if group.fields and group.to)
        return [*{g.to: 0 for g in groups if g.to and self._draft.is_ticked("follow", g.to)}]

    @property
    def marks(self) -> list[dict[str, Any]]:
        """The elements to highlight in the frame. A later mark wins over an earlier one."""
        parts = (line.part for line in self.lines if line.is_ticked)
        marks = [(part.kind, part.name or part.kind, part.elements) for part in parts]
        if self.choices:
            marks += [("like", "", self.choices.matches), ("picked", "", self.choices.selected)]
        return [
            {"kind": kind, "label": label, "numbers": self.sample.numbers(elements)}
            for kind, label, elements in marks
            if self.sample
        ]

    @property
    def source(self) -> str:
        """The start of a page that is text but no HTML."""
        document = self.sample and self.sample.document
        return document.source[:_SOURCE_SHOWN] if document and document.kind in _TEXT_KINDS else ""

    @property
    def lacks_browser(self) -> bool:
        """A page whose rows or all of whose fields are found needs none, whatever it looks like."""
        has_rows = any(line.part.kind == "each" and line.part.elements for line in self.lines)
        found = [line.filled for line in self.lines if line.part.kind == "field" and line.is_ticked]
        if self.sample is None or has_rows or (len(found) > 1 and all(found)):
            return False
        return fetching.lacks_browser(self._draft, self.sample)

    @property
    def button_after_rows(self) -> str | None:
        """The text of a button that may load more rows, while the type has no next page."""
        rows = [row for part in self.outline.parts if part.kind == "each" for row in part.elements]
        if not rows or self.outline.spec.next is not None or self.sample is None:
            return None
        after = (one for step in dom.lineage(rows[-1])[:3] for one in islice(dom.after(step), 1))
        inside = (one for near in after for one in islice(near.traverse(), 3))
        buttons = (o for o in inside if o.is_element_node and is_button(o) and dom.text_of(o))
        return next((dom.text_of(one) for one in buttons if not self.sample.address(one)), None)

    @property
    def gives_items(self) -> bool:
        pages = self.rule.pages.values()
        return any(page.fields or page.each or page.xslt or page.extractor for page in pages)
