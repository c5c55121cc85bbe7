"""Reads the sheets of an Excel or OpenDocument workbook as objects by header."""

import zipfile
from collections.abc import Collection
from datetime import date, time, timedelta
from io import BytesIO
from typing import TYPE_CHECKING, Any

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.data.rows import Row, by_header
from crawlerhub.extract.documents.data.titles import filled, header_at
from crawlerhub.rules.base.templates import as_text

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # Newer and older formats start with these.


def read_workbook(body: bytes, columns: Collection[str]) -> list[Row]:
    """The rows of every sheet. Where several sheets have rows, `_sheet` names each row's own."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

    if body.startswith(ZIP):
        _check_archive(body)
    tables, cells = {}, 0
    try:
        with CalamineWorkbook.from_filelike(BytesIO(body)) as workbook:
            for about in workbook.sheets_metadata:
                if about.typ != SheetTypeEnum.WorkSheet:
                    continue
                sheet = workbook.get_sheet_by_name(about.name)
                cells += sheet.height * sheet.width
                if cells > limits.WORKBOOK_CELLS:
                    raise _too_many_cells()
                if rows := _objects(sheet, columns):
                    tables[about.name] = rows
    except PasswordError:
        raise PageError("encrypted workbook: it needs a password") from None
    except (CalamineError, OSError) as error:
        if "Cell limit" in str(error):
            raise _too_many_cells() from None
        raise PageError(f"broken workbook: {error}") from None
    return _joined(tables)


def _joined(tables: dict[str, list[Row]]) -> list[Row]:
    for name, rows in tables.items() if len(tables) > 1 else ():
        for row in rows:
            row["_sheet"] = name
    return [row for rows in tables.values() for row in rows]


def _too_many_cells() -> PageError:
    return PageError(f"too large: a workbook of over {limits.WORKBOOK_CELLS:,} cells")


def _check_archive(body: bytes) -> None:
    try:
        with zipfile.ZipFile(BytesIO(body)) as archive:
            size = sum(part.file_size for part in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise PageError("broken workbook: it is cut short or damaged", retry=True) from None
    if size > limits.WORKBOOK_BYTES:
        raise PageError(f"too large: over {limits.WORKBOOK_BYTES >> 20} MB when unpacked")


def _objects(sheet: "CalamineSheet", columns: Collection[str]) -> list[Row]:
    grid = [[_value(cell) for cell in row] for row in sheet.to_python()]
    rows = [row for row in grid if filled(row)]
    if not rows:
        return []
    start = header_at(rows, columns)
    header = [as_text(cell) for cell in rows[start]]
    # A cell that is merged down a column belongs to each of its rows, as in an HTML table.
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if first >= top and 0 <= column - left < sheet.width:
            for row in grid[first - top + 1 : last - top + 1]:
                row[column - left] = grid[first - top][column - left]
    return by_header(header, rows[start + 1 :])


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits, which hides the rounding errors of its formulas.
        return int(cell) if cell.is_integer() else float(f"{cell:.15g}")
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return cell
