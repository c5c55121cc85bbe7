"""The default extractor: `let`, `fields`, `each` and `where`."""

import re
from collections.abc import Iterator
from typing import Any

from crawlerhub.extract.documents.data.node import DataNode
from crawlerhub.extract.documents.data.rows import Row
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.selectors.query import Query
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.formulas import PLACE_NAMES
from crawlerhub.extract.values.records import MISSING, Record, Visible, for_all
from crawlerhub.extract.values.steps import Groups
from crawlerhub.extract.values.value import CompiledValue, Rows, compile_fields
from crawlerhub.plugins import extractor
from crawlerhub.rules.schema.models import PageType

_TABLES = ("csv", "xlsx", "ical")  # Fields that name their columns give an item for each row.
_NAME = re.compile(r"[\w -]+")  # Any other text may be a path or a function.


class Selectors:
    def __init__(self, spec: PageType, context: Context) -> None:
        self._needs = context.needs
        self._let = compile_fields(spec.let, context.at("let"))
        self.fields = compile_fields(spec.fields, context.within(spec.each).at("fields"))
        self.each = Rows(spec.each, context.at("each")) if spec.each else None
        self.where = CompiledValue(spec.where, context.at("where")) if spec.where else None
        self._rows_are_items = bool(spec.each and not spec.fields and not spec.follow)
        self._columns_of = {name: _columns_of(value) for name, value in self.fields.items()}
        self._named = {column for columns in self._columns_of.values() for column in columns}
        # If the page is a table, its header should have these.
        self.columns = self._named if spec.each in (None, "@", "[*]", "[]") else set()

    def begin(self, document: Document) -> None:
        """Prepare the document for expressions, which see the values of `let` from here on."""
        reading = document.reading
        if not PLACE_NAMES.isdisjoint(self._needs.variables):
            reading.places = reading.places or {}
            if isinstance(document.root, DataNode):
                reading.track(document.root.value)
        if self._let:
            let = Record(self._let, document.root, document, None)
            reading.visible = Visible(let, len(self._let))

    def records(self, document: Document) -> list[Record]:
        """The fields of each row, which its item and the page's links share."""
        reading = document.reading
        if reading.rows is None:
            reading.rows = [self.record(row, document) for row in self.rows(document)]
        return reading.rows  # type: ignore[no-any-return]

    def record(self, row: Node, document: Document) -> Record:
        groups = row.value if isinstance(row, Groups) else None
        return Record(self.fields, row, document, document.reading.visible, groups)

    def accepts(self, record: Record, document: Document, gauge: str = "items") -> bool:
        """Whether the row passes `where`. If that is false, it counts as left out of the gauge."""
        if record.verdict is MISSING:
            with record.in_view():
                record.verdict = self.where is None or self.where.judge(record.node, document)
        return document.admits(record.verdict, gauge)

    def items(self, document: Document) -> list[dict[str, Any]]:
        """The data of each row that passes `where`."""
        if not self._needs.records:
            where, fields, rows = self.where, self.fields.items(), self.rows(document)
            if where:
                rows = [row for row in rows if document.admits(where.judge(row, document), "items")]
            return [
                self.data(row, {n: value(row, document) for n, value in fields}) for row in rows
            ]

        def read(record: Record) -> dict[str, Any]:
            return self.data(record.node, record.all()) if self.accepts(record, document) else {}

        return for_all(read, self.records(document))

    def rows(self, document: Document) -> list[Node]:
        """The rows from which the fields are read. Without `each`, the page is the only one."""
        if self.each is not None:
            rows = self.each(document)
        elif document.kind in _TABLES and self._names_columns(document.root.content()):
            rows = [DataNode(row) for row in document.root.content()]
        else:
            if document.kind in _TABLES:
                self._note_missing(document.root.content(), document)
            return [document.root]
        document.rows = len(rows)
        if rows and isinstance(rows[0], DataNode) and isinstance(rows[0].value, Row):
            self._note_missing([row.content() for row in rows], document)
        return rows

    def data(self, row: Node, data: dict[str, Any]) -> dict[str, Any]:
        """A row's fields, after what it brings by itself: named groups, or a whole object."""
        if isinstance(row, Groups) or (self._rows_are_items and isinstance(row, DataNode)):
            return {**row.value, **data} if isinstance(row.value, dict) else data
        return data

    def _names_columns(self, table: list[dict[str, Any]]) -> bool:
        by_row = "row" in self._needs.variables
        return not table or by_row or any(name in row for row in table for name in self._named)

    def _note_missing(self, table: list[Any], document: Document) -> None:
        """Tell of the fields that name only columns which the table lacks."""
        rows = [row for row in table if isinstance(row, Row)]
        for name, columns in self._columns_of.items() if rows else ():
            choices = self.fields[name].choices
            has_other_way = len(columns) < len(choices) or choices[-1].spec.default is not None
            if has_other_way or not all(map(_NAME.fullmatch, columns)):
                continue
            if not any(column in row for row in rows for column in columns):
                document.note(f"{name}: no column is named `{columns[0]}`")


def _columns_of(value: CompiledValue) -> list[str]:
    """The columns that a value and its fallbacks would read from a row of a table."""
    columns = []
    for choice in value.choices:
        if choice.spec.request or (choice.query and choice.query.for_markup):
            continue
        if choice.query:
            columns.append(choice.query.key)
        elif choice.spec.json_ and not (choice.selects or choice.spec.regex):
            columns.append(Query(choice.spec.json_, "json").key)
    return [column for column in columns if column != "@"]


@extractor("selectors", prepare=Selectors)
def select(document: Document, selectors: Selectors) -> Iterator[dict[str, Any]]:
    return filter(None, selectors.items(document))
