"""Proposes the page type of a list or a table: its rows, fields and key."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from crawlerhub.extract import Document
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.learn.search import columns, in_data
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.matching import Matcher, html_of
from crawlerhub.learn.search.targets import Goal
from crawlerhub.learn.suggest import names
from crawlerhub.learn.suggest.conversions import conversion_for
from crawlerhub.learn.suggest.keys import key_of
from crawlerhub.learn.suggest.lists import tables
from crawlerhub.learn.suggest.lists.boxes import Row, boxes_of, likeness
from crawlerhub.learn.suggest.lists.cells import MOST_COLUMNS, headed_columns
from crawlerhub.learn.suggest.lists.fields import LINK, Columns
from crawlerhub.learn.suggest.lists.groups import completed, ranked_groups
from crawlerhub.learn.suggest.lists.links import image_of, link_of
from crawlerhub.learn.suggest.lists.naming import named
from crawlerhub.learn.suggest.lists.rating import Group, content_size
from crawlerhub.learn.suggest.proposal import Suggestion
from crawlerhub.rules.yaml.writer import short

_MOST_ROWS = 60  # So many rows of each page are lined up.
_LEAST_SCORE, _SLIGHT = 5, 80
_RIVAL = 0.6  # Another list with this share of the main one's score is worth a word.


@dataclass
class FoundList:
    """The main list of one page."""

    document: Document
    rows: list[Row]
    is_content: bool = False  # It is no menu, and no table of one thing's details.
    is_slight: bool = False  # It is so little of the page that the page may be about more.
    rival: Row | None = None
    share: float = 0.0  # It holds this share of the page's text.

    @property
    def elements(self) -> list[Element]:
        return [row[0].element for row in self.rows]


def find_list(document: Document, like: FoundList | None = None) -> FoundList | None:
    """The page's main list; or the one that is like the list of another page."""
    boxes = boxes_of(html_of(document).node)
    groups = ranked_groups(boxes)
    if like is None:
        if not groups:
            return None
        rows = tables.data_rows(completed(groups[0], boxes))
        share = sum(box.size for row in rows for box in row) / content_size(boxes)
        is_slight = groups[0].score < _SLIGHT and share < 0.3
        rival = _rival(groups, rows)
        return FoundList(document, rows, _is_content(groups[0], rows), is_slight, rival, share)
    model = like.rows[0][0]
    for group in groups[:20]:
        rows = tables.data_rows(completed(group, boxes))
        if rows[0][0].path == model.path and likeness(rows[0][0].shape, model.shape) > 0.3:
            return FoundList(document, rows)
    # A last page may have a single row, which is in no group.
    alone = [
        box for box in boxes if box.path == model.path and likeness(box.shape, model.shape) > 0.6
    ]
    return FoundList(document, [alone[-1:]]) if alone and len(like.rows[0]) == 1 else None


def _is_content(group: Group, rows: list[Row]) -> bool:
    around = rows[0][0].furniture
    is_marked = around is None or around.tag in ("nav", "header", "footer")
    if group.is_aside and group.columns < (3 if is_marked else 1.8):
        return False
    return group.score >= _LEAST_SCORE and not tables.are_labelled_values(rows)


def _rival(groups: list[Group], rows: list[Row]) -> Row | None:
    """The first row of another list that may be the one that is wanted."""
    taken = {id(one) for row in rows for box in row for one in box.within()}
    for group in groups[1:10]:
        inside = (id(one) for row in group.rows for one in row[0].within())
        if group.score > _RIVAL * groups[0].score and taken.isdisjoint(inside):
            return group.rows[0]
    return None


def suggest_list(found: list[FoundList]) -> Suggestion | None:
    """The page type for one list on several pages."""
    first = found[0]
    if tables.has_spans(first.rows):
        return _spanned_table(first)
    each = columns.for_rows(first.elements, [other.elements for other in found[1:]])
    if each is None:
        return None
    sample = [(row, one.document) for one in found for row in columns.spread(one.rows, _MOST_ROWS)]
    table = Columns([row for row, _ in sample], [document for _, document in sample])
    headings = tables.headings(first.rows)
    link, image = link_of(table), image_of(table)
    texts = headed_columns(headings, table) if headings else named(table.texts(), link)
    if not texts:
        return None
    specs = {column.name: table.typed(column) for column in texts}
    values = {column.name: column.values for column in texts}
    specs = _dates_named(specs)
    if link:
        specs[LINK], values[LINK] = link.spec, link.values
    page: dict[str, Any] = (
        {"each": each} | _where(each, specs, found) | _key(values, first.document.url)
    )
    page["fields"] = {name: short(spec) for name, spec in specs.items()}
    if image:
        page["fields"].setdefault("image", image)
    return Suggestion("table" if headings else "list", page, _doubts(first, each))


def _key(values: dict[str, list[Any]], url: str) -> dict[str, str]:
    """A link that names the page to come back to changes when its row moves to another page."""
    path, link = urlsplit(url).path, next(filter(None, values.get(LINK, ())), "")
    leads_back = len(path) > 1 and path in unquote(urlsplit(link).query)
    return key_of(values) if leads_back else key_of(values, LINK)


def _dates_named(specs: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Fields that nothing has named take the name of their type."""
    renamed: dict[str, dict[str, Any]] = {}
    for name, spec in specs.items():
        if re.fullmatch(r"text(_\d+)?", name):
            kind = {"datetime": "date"}.get(spec.get("as", ""), spec.get("as", "text"))
            name = names.unused(kind, [*renamed, *(one for one in specs if one[:4] != "text")])
        renamed[name] = spec
    return renamed


def _where(each: str, specs: dict[str, dict[str, Any]], found: list[FoundList]) -> dict[str, Any]:
    """A condition that leaves out what `each` selects besides the rows."""
    goal, places = Goal(), []
    for one in found:
        root = html_of(one.document)
        wanted = {element.mem_id for element in one.elements}
        places += [
            (HtmlNode(element, root.tree), one.document, element.mem_id in wanted)
            for element in Matcher()(each, root.node)
        ]
    if all(is_row for *_, is_row in places):
        return {}
    for spec in specs.values():
        if all(goal.holds(spec, node, page) == is_row for node, page, is_row in places):
            return {"where": short(spec)}
    # A row of totals has the parts of any other, and differs only by its first word.
    texts = {
        is_row: {node.content() for node, _, own in places if own == is_row}
        for is_row in (True, False)
    }
    starts = {re.split(r"[^\w]|\d", text)[0] for text in texts[False]}
    if (
        len(starts) == 1
        and (word := starts.pop())
        and not any(t.startswith(word) for t in texts[True])
    ):
        return {"where": {"xpath": ".", "regex": f"^(?!{word})."}}
    return {}


def _spanned_table(found: FoundList) -> Suggestion | None:
    """`table: true` puts a cell in every row that it covers."""
    table, root = tables.table_of(found.elements[0]), html_of(found.document)
    selects = columns.for_column([(root.node, table)])
    each = (selects or {}) | {"table": True}
    rows = Goal().read(each, root, found.document) if selects else None
    if not rows:
        return None
    fields: dict[str, Any] = {}
    for number, heading in enumerate(list(rows[0])[:MOST_COLUMNS], 1):
        texts = [row[heading] for row in rows if row.get(heading)]
        spec = {"json": in_data.jmespath((heading,))} | conversion_for(texts, found.document)
        fields[names.unused(names.slug(heading) or f"column_{number}", fields)] = short(spec)
    return Suggestion("table", {"each": each, "fields": fields})


def _doubts(found: FoundList, each: str) -> list[str]:
    doubts = []
    root = html_of(found.document)
    selected = {element.mem_id for element in Matcher()(each, root.node)}
    if missed := sum(element.mem_id not in selected for element in found.elements):
        doubts.append(f"`each` misses {missed} of the rows that look alike.")
    if found.rival:
        text = " ".join(found.rival[0].text.split())[:60]
        doubts.append(f"The page has another list, which begins with {text!r}.")
    return doubts
