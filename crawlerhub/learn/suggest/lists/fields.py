"""Reads the columns of text in a list's rows."""

import re
from statistics import mean
from typing import Any, NamedTuple

from crawlerhub.extract import Document
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.learn.search import columns, css_selectors, dom, regexes
from crawlerhub.learn.search.candidates import in_order
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.search.matching import html_of
from crawlerhub.learn.search.targets import Goal
from crawlerhub.learn.suggest import names
from crawlerhub.learn.suggest.conversions import conversion_for
from crawlerhub.learn.suggest.lists import prices
from crawlerhub.learn.suggest.lists.boxes import Row
from crawlerhub.learn.suggest.lists.parts import Part, tops
from crawlerhub.learn.suggest.lists.texts import text_parts
from crawlerhub.learn.suggest.paging.words import MORE, plain
from crawlerhub.rules import is_empty

LINK = "link"
MOST_FIELDS = 16
TITLES = ("title", "name", "headline")
_MOST_CONSTANTS = 2
_LINE = 45
_RARE = 0.1  # A column in a smaller share of the rows is left out.
_ONWARD = re.compile(r"(?i)\b(read|details|continu)|[»›→]")


class Column(NamedTuple):
    name: str  # It is empty if the page does not say what the column is.
    spec: dict[str, Any]
    values: list[Any]  # These are read from the rows, before any conversion.
    part: Part
    is_labelled: bool = False  # The name is that of a label on the page.


class Columns:
    """The columns of some rows, which may come from several pages."""

    def __init__(self, rows: list[Row], documents: list[Document]) -> None:
        """Each row has its document at the same place."""
        self.rows, self.documents, self._goal = rows, documents, Goal()
        self.tops = tops(rows)
        self._nodes = [
            HtmlNode(row[0].element, html_of(document).tree)
            for row, document in zip(rows, documents, strict=True)
        ]

    def read(self, spec: dict[str, Any]) -> list[Any]:
        places = zip(self._nodes, self.documents, strict=True)
        return [self._goal.read(spec, node, document) for node, document in places]

    def select(self, part: Part, name: str = "") -> dict[str, Any] | None:
        cells = [
            (row[0].element, part.boxes[number][0].element if number in part.boxes else None)
            for number, row in enumerate(self.rows)
        ]
        if not part.many:
            return columns.for_column(cells, words(name))
        found = [[box.element for box in part.boxes.get(n, ())] for n in range(len(self.rows))]
        spec = columns.for_lists(list(zip((row for row, _ in cells), found, strict=True)))
        return spec and spec | {"many": True}

    def texts(self) -> list[Column]:
        """The columns of text in page order, but for labels and rare ones."""
        found: list[Column] = []
        parts = [part for top in self.tops for part in text_parts(top)]
        fullest = sorted(parts, key=lambda part: -len(part.boxes))[: 3 * MOST_FIELDS]
        for before, part in zip([None, *parts], parts, strict=False):
            if part not in fullest:
                continue
            label = _label_of(before) if before and not part.many else ""
            label = label or _lead_in(part)
            if prices.is_price_block(part) and not label:
                found += [one for one in self._prices(part) if not _repeats(one, found)]
            elif self._is_worth_reading(part) and (column := self.text(part, label)):
                found += [one for one in self._lines(column) if not _repeats(one, found)]
        found += self._beside()
        constant = [column for column in found if is_constant(column.values)]
        constant.sort(key=lambda column: (is_control(column.part), not names.is_known(column.name)))
        varying = [column for column in found if not is_constant(column.values)]
        varying.sort(key=lambda column: -sum(map(bool, column.values)))
        kept = set(map(id, [*varying, *constant[:_MOST_CONSTANTS]][:MOST_FIELDS]))
        return [column for column in found if id(column) in kept] if varying else []

    def text(self, part: Part, label: str = "") -> Column | None:
        elements = [box.element for box in part.all]
        name = names.slug(label) or names.field_name(elements, (), "")
        if (spec := self.select(part, name)) is None:
            return None
        if removed := [_css_within(child, part) for child in part.apart]:
            spec["remove"] = ", ".join(dict.fromkeys(removed))
        spec |= self._fuller(part, spec)
        values = self.read(spec)
        if not part.many and (prefix := _shared_label(values)):
            name, label = names.slug(prefix) or name, prefix
            flags = "(?s)" * any("\n" in value for value in values if value)
            spec["regex"] = rf"{flags}{prefix[-1]}\s*(.+)"
            values = self.read(spec)
        return (
            Column(name, spec, values, part, bool(label))
            if any(map(_says_something, values))
            else None
        )

    def typed(self, column: Column) -> dict[str, Any]:
        if "as" in column.spec:
            return column.spec
        texts = [one for value in column.values for one in members(value)]
        return in_order(column.spec | conversion_for(texts, self.documents[0], column.name))

    def _fuller(self, part: Part, spec: dict[str, Any]) -> dict[str, Any]:
        """The step to an attribute that has the whole of a shortened text, or a time's own date."""
        values = [box.text for box in part.all]
        is_cut = any(text.endswith(("…", "...")) for text in values)
        name = "datetime" if part.first.tag == "time" else "title" if is_cut else None
        fuller = [box.element.attrs.get(name) or "" for box in part.all] if name else [""]
        starts = (text.rstrip(" .…") for text in values)
        is_same = name == "datetime" or all(map(str.startswith, fuller, starts))
        return {"attr": name} if all(fuller) and is_same and "remove" not in spec else {}

    def _prices(self, part: Part) -> list[Column]:
        """The price that a block shows, and its former one and currency if they stand apart."""
        if (selects := self.select(part, "price")) is None:
            return []
        name = names.field_name([box.element for box in part.all], (), "")
        specs = [(name, selects | {"remove": prices.left_out(part)})]
        if "css" in selects:
            found = prices.struck_tags(part)[:1]
            specs += [("old_price", {"css": f"{selects['css']} {tag}"}) for tag in found]
        if (sign := prices.currency_of(part)) and (found_by := self.select(sign, "currency")):
            specs.append(("currency", found_by))
        return [Column(name, spec, self.read(spec), part) for name, spec in specs]

    def _beside(self) -> list[Column]:
        """The bare texts before and after rows that are links, each on a line of its own."""
        found: list[Column] = []
        for axis in ("preceding", "following") if self.tops[0].first.tag == "a" else ():
            spec = {"xpath": f"./{axis}-sibling::node()[1][self::text()]", "regex": r"\S.*\S"}
            values = self.read(spec)
            is_new = not (found and found[0].values[1:] == values[:-1])
            if sum(map(_says_something, values)) >= 0.7 * len(values):
                found = [*found[: int(is_new)], Column("", spec, values, self.tops[0])]
        return found

    def _is_worth_reading(self, part: Part) -> bool:
        """Not if it is rare or a label. A text that all rows share may differ on later pages."""
        filled = [boxes for boxes in part.boxes.values() if any(box.size for box in boxes)]
        if len(filled) < max(_RARE * len(self.rows), min(2, len(self.rows) // 3)):
            return False
        texts = {" ".join(box.text for box in boxes) for boxes in filled}
        if len(texts) > 1:
            return True
        text, is_one_page = texts.pop(), self.documents[0] is self.documents[-1]
        if _label_of(part) or (len(text) < 4 and text.isalpha() and text.islower()):
            return False
        is_idle = part.first.tag == "button" or MORE.search(plain(text)) or _ONWARD.search(text)
        return not is_control(part) or (is_one_page and not is_idle)

    def _lines(self, column: Column) -> list[Column]:
        """A column for each line, where `<br>` parts every row's text into the same few."""
        counts = {
            value.count("\n") + 1 for value in column.values if isinstance(value, str) and value
        }
        has_breaks = any(child.tag == "br" for child in column.part.first.children)
        if len(counts) != 1 or not 1 < (count := counts.pop()) <= 6 or not has_breaks:
            return [column]
        lines = [line for value in column.values if value for line in value.split("\n")]
        if min(mean(map(len, lines[start::count])) for start in range(count)) > _LINE:
            return [column]  # It is a running text, which the page wraps.
        found = []
        for line in range(count):
            spec = column.spec | {"regex": "^" + r".*\n" * line + "(.+)"}
            if prefix := _shared_label(self.read(spec)):
                spec["regex"] = regexes.escape(prefix) + r"\s*(.+)"
            if len(set(values := self.read(spec))) > 1:
                found.append(Column(names.slug(prefix), spec, values, column.part, True))
        return found


def is_heading(part: Part) -> bool:
    line = dom.lineage(part.first.element)[:3]
    around = [one.tag for one in line] + [child.tag for child in part.first.children]
    return any(re.fullmatch("h[1-6]", tag or "") for tag in around)


def is_constant(values: list[Any]) -> bool:
    return len(values) > 2 and all(value == values[0] for value in values)


def is_control(part: Part) -> bool:
    return any(one.tag in ("a", "button", "label") for one in dom.lineage(part.first.element)[:2])


def _css_within(child: Part, parent: Part) -> str:
    """CSS for a child that is left out of its parent's text."""
    cells = [(box.parent.element, box.element) for box in child.all if box.parent]
    spec = None if child.many else columns.for_column(cells)
    return str(
        (spec or {}).get("css") or css_selectors.names(child.first.element, frozenset())[0][1]
    )


def _label_of(part: Part) -> str:
    """The part's text, if it is the same label in every row."""
    texts = {box.text for box in part.all if box.size}
    text = texts.pop() if len(texts) == 1 else ""
    return (
        text if columns.LABEL.fullmatch(text) or (text and part.first.tag in ("dt", "th")) else ""
    )


def _lead_in(part: Part) -> str:
    """The label that stands in its parent's own text, as in `Tags: <a>`."""
    parent = part.parent
    texts = {box.own.strip(" ,") for box in parent.all} if parent and parent.apart == [part] else ()
    text = next(iter(texts)) if len(texts) == 1 else ""
    return text if columns.LABEL.fullmatch(text) else "author" if text.lower() == "by" else ""


def _shared_label(values: list[Any]) -> str:
    texts = [value for value in values if value]
    found = columns.LABEL.match(texts[0]) if len(set(texts)) > 1 else None
    label = found[0] if found else ""
    is_shared = all(text.startswith(label) and not text.startswith(f"{label}//") for text in texts)
    return label if is_shared else ""


def members(value: Any) -> list[str]:
    return [one for one in (value if isinstance(value, list) else [value]) if one]


def _says_something(value: Any) -> bool:
    return any(sign.isalnum() for text in members(value) for sign in text)


def _repeats(column: Column, others: list[Column]) -> bool:
    """Whether another column has its values, as where a page has one copy for phones."""
    return any(
        all(
            is_empty(own) or own == their
            for own, their in zip(column.values, other.values, strict=True)
        )
        for other in others
    )
