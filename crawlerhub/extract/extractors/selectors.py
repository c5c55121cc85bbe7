"""The default extractor: `let`, `fields`, `each` and `where`."""

from collections.abc import Iterator
from typing import Any

from crawlerhub.extract.documents.data.node import DataNode
from crawlerhub.extract.documents.data.rows import Row
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.values.columns import TableFields
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.formulas import PLACE_NAMES
from crawlerhub.extract.values.records import MISSING, Record, Visible, for_all
from crawlerhub.extract.values.steps import Groups
from crawlerhub.extract.values.value import CompiledValue, Rows, compile_fields
from crawlerhub.plugins import extractor
from crawlerhub.rules.schema.models import PageType

_TABLES = ("csv", "xlsx", "ical")  # Fields that name their columns give an item for each row.


class Selectors:
    def __init__(self, spec: PageType, context: Context) -> None:
        self._needs = context.needs
        self._let = compile_fields(spec.let, context.at("let"))
        self.fields = compile_fields(spec.fields, context.within(spec.each).at("fields"))
        self.each = Rows(spec.each, context.at("each")) if spec.each else None
        self.where = CompiledValue(spec.where, context.at("where")) if spec.where else None
        self._rows_are_items = bool(spec.each and not spec.fields and not spec.follow)
        self._table = TableFields(self.fields, has_where=self.where is not None)
        # If the page is a table, its header should have these.
        self.columns = self._table.columns if spec.each in (None, "@", "[*]", "[]") else set()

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
            if rows and isinstance(rows[0], DataNode) and isinstance(rows[0].value, Row):
                self._table.note_doubts([row.content() for row in rows], document)
        elif document.kind in _TABLES:
            table = document.root.content()
            named = table if "row" in self._needs.variables else self._table.rows_named(table)
            self._table.note_doubts(named or table, document)
            if table and not named:
                return [document.root]
            rows = list(map(DataNode, named))
        else:
            return [document.root]
        document.rows = len(rows)
        return rows

    def data(self, row: Node, data: dict[str, Any]) -> dict[str, Any]:
        """A row's fields, after what it brings by itself: named groups, or a whole object."""
        if isinstance(row, Groups) or (self._rows_are_items and isinstance(row, DataNode)):
            return {**row.value, **data} if isinstance(row.value, dict) else data
        return data


@extractor("selectors", prepare=Selectors)
def select(document: Document, selectors: Selectors) -> Iterator[dict[str, Any]]:
    return filter(None, selectors.items(document))
