"""Writes items as one Excel sheet."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

from crawlerhub.errors import UsageError
from crawlerhub.export.table import Item, Options, Table, as_table, to_json

EXCEL_ITEMS = 1_048_575  # The header takes one of a sheet's rows.
EXCEL_COLUMNS = 16_384
EXCEL_CHARACTERS = 32_767
EXCEL_EXACT = 10**15  # Excel rounds integers from this size on.


def write_excel(items: Iterable[Item], stream: BinaryIO, options: Options) -> int:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    with as_table(items, options.columns) as table, tempfile.TemporaryDirectory() as folder:
        _check_excel(table.count, EXCEL_ITEMS, "items in a sheet")
        _check_excel(len(table.header), EXCEL_COLUMNS, "columns")
        path = Path(folder, "items.xlsx")
        settings = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(path, settings) as book:
                _fill_sheet(book, table)
        except FileCreateError as error:
            raise error.args[0] from None
        with path.open("rb") as finished:
            shutil.copyfileobj(finished, stream)
    return table.count


def _fill_sheet(book: Any, table: Table) -> None:
    header = table.header
    sheet = book.add_worksheet("items")
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    if header:
        sheet.set_column(0, len(header) - 1, 20)
        sheet.autofilter(0, 0, table.count, len(header) - 1)
    for column, name in enumerate(header):
        _excel_cell(sheet, 0, column, name, name)
    for number, row in enumerate(table.rows(), 1):
        for column, value in enumerate(row):
            if value is not None:
                _excel_cell(sheet, number, column, value, header[column])


def _excel_cell(sheet: Any, row: int, column: int, value: Any, name: str) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, float) or (isinstance(value, int) and abs(value) < EXCEL_EXACT):
        sheet.write_number(row, column, value)
    else:
        text = value if isinstance(value, str) else to_json(value).decode()
        text = text.encode(errors="replace").decode()
        units = len(text.encode("utf-16-le")) // 2  # Excel counts UTF-16 code units.
        _check_excel(units, EXCEL_CHARACTERS, f"characters in a cell ({name!r} of item {row})")
        sheet.write_string(row, column, text)


def _check_excel(found: int, limit: int, what: str) -> None:
    if found > limit:
        raise UsageError(
            f"Excel holds at most {limit:,} {what}, and here are {found:,}. "
            "Export to .csv or .jsonl instead."
        )
