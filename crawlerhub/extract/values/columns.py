"""Compares the fields of a page type with the columns of a table."""

import re
from typing import Any

from crawlerhub.extract.documents.data.rows import Row, loose_name
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.selectors.query import Query
from crawlerhub.extract.values.value import CompiledValue

_NAME = re.compile(r"[\w -]+")  # Any other text may be a path or a function.
_TOTALS = {"total", "totals", "grand total", "合计", "总计", "合計", "總計"}


class TableFields:
    def __init__(self, fields: dict[str, CompiledValue], has_where: bool) -> None:
        read = {name: _columns_of(value) for name, value in fields.items()}
        self.columns = {column for columns in read.values() for column in columns}
        self._only_names = all(map(_NAME.fullmatch, self.columns))
        self._has_where = has_where
        # Each of these fields has no other way to a value than one of its columns.
        self._needed = {
            name: columns
            for name, columns in read.items()
            if len(columns) == len(fields[name].choices)
            and all(map(_NAME.fullmatch, columns))
            and fields[name].choices[-1].spec.default is None
        }

    def rows_named(self, table: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The rows that have a column of the fields. Those of a workbook's other sheets do not."""
        columns = self.columns - {"_sheet"} or self.columns
        named = [row for row in table if any(column in row for column in columns)]
        # The events of a calendar are all of one kind, whichever keys they have.
        return named if not named or (self._only_names and isinstance(named[0], Row)) else table

    def note_doubts(self, table: list[Any], document: Document) -> None:
        """Tell of the columns that the table lacks, and of a total that would become an item."""
        if not (rows := [row for row in table if isinstance(row, Row)]):
            return
        for name, columns in self._needed.items():
            if not any(column in row for row in rows for column in columns):
                document.note(f"{name}: no column is named `{columns[0]}`")
        first = next(filter(None, rows[-1].values()), None)
        if not self._has_where and isinstance(first, str) and loose_name(first) in _TOTALS:
            document.note("a table's last row looks like a total: `where` can leave it out")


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
