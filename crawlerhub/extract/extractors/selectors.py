"""The default extractor: `fields`, `each` and `where`."""

from collections.abc import Iterator
from typing import Any

from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.json_csv import DataNode
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.values.steps import Groups
from crawlerhub.extract.values.value import CompiledValue, Context, Rows, compile_fields
from crawlerhub.plugins import extractor
from crawlerhub.rules.schema.models import PageType


class Selectors:
    def __init__(self, spec: PageType, context: Context) -> None:
        self.fields = compile_fields(spec.fields, context.at("fields"))
        self.each = Rows(spec.each, context.at("each")) if spec.each else None
        self.where = CompiledValue(spec.where, context.at("where")) if spec.where else None
        self._rows_are_items = bool(spec.each and not spec.fields and not spec.follow)

    def rows(self, document: Document) -> list[Node]:
        """The rows from which the fields are read. Without `each`, the page is the only one."""
        if self.each is not None:
            rows = self.each(document)
        elif document.kind == "csv" and self._names_columns(document.root.content()):
            rows = [DataNode(row) for row in document.root.content()]
        else:
            return [document.root]
        document.rows = len(rows)
        return rows

    def read(self, row: Node, document: Document) -> dict[str, Any]:
        data = {name: value(row, document) for name, value in self.fields.items()}
        if isinstance(row, Groups) or (self._rows_are_items and isinstance(row, DataNode)):
            return {**row.value, **data} if isinstance(row.value, dict) else data
        return data

    def _names_columns(self, table: list[dict[str, Any]]) -> bool:
        names = {
            choice.query.text if choice.query else choice.spec.json_
            for value in self.fields.values()
            for choice in value.choices
        }
        return not table or not names.isdisjoint(table[0])


@extractor("selectors", prepare=Selectors)
def select(document: Document, selectors: Selectors) -> Iterator[dict[str, Any]]:
    for row in selectors.rows(document):
        wanted = selectors.where is None or selectors.where.holds(row, document)
        if wanted and (data := selectors.read(row, document)):
            yield data
