"""Reads the sheets of an Excel or OpenDocument workbook as objects by header."""

import zipfile
from datetime import date, time, timedelta
from io import BytesIO
from statistics import median_high
from typing import TYPE_CHECKING, Any

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.data.csv_text import by_header
from crawlerhub.rules.base.templates import as_text

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # Newer and older formats start with these.

_TITLE_ROWS = 10  # This many rows may stand above the header.
_SAMPLE_ROWS = 30  # This many rows show how wide a table is.


def read_workbook(body: bytes) -> list[dict[str, Any]]:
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
                if rows := _objects(sheet):
                    tables[about.name] = rows
    except PasswordError:
        raise PageError("encrypted workbook: it needs a password") from None
    except (CalamineError, OSError) as error:
        if "Cell limit" in str(error):
            raise _too_many_cells() from None
        raise PageError(f"broken workbook: {error}") from None
    if len(tables) == 1:
        return tables.popitem()[1]
    return [row | {"_sheet": name} for name, rows in tables.items() for row in rows]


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


def _objects(sheet: "CalamineSheet") -> list[dict[str, Any]]:
    grid = [[_value(cell) for cell in row] for row in sheet.to_python()]
    rows = [row for row in grid if _filled(row)]
    if not rows:
        return []
    start = _header_at(rows)
    header = [as_text(cell) for cell in rows[start]]
    # A cell that is merged down a column belongs to each of its rows, as in an HTML table.
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if first >= top and 0 <= column - left < sheet.width:
            for row in grid[first - top + 1 : last - top + 1]:
                row[column - left] = grid[first - top][column - left]
    return by_header(header, rows[start + 1 :])


def _header_at(rows: list[list[Any]]) -> int:
    """The number of the first row that is no title or note."""
    counts = [_filled(row) for row in rows[: _TITLE_ROWS + _SAMPLE_ROWS]]
    only_titles = len(rows) <= _TITLE_ROWS and set(counts[:-1]) == {1}
    if only_titles and counts[-1] > 2 and _is_text(rows[-1]):
        return len(rows) - 1  # The table has no rows yet.
    for number, row in enumerate(rows[: _TITLE_ROWS + 1]):
        count = counts[number]
        width = median_high(counts[number + 1 :] or [0])
        lacks_only_corner = row[0] == "" and count == width - 1
        is_note = count == 2 < width and as_text(row[0]).endswith((":", "："))
        if not is_note and (count * 2 > width or lacks_only_corner):
            if _is_text(row):
                return number
            # This may be data, under a header that leaves most of its columns unnamed.
            wider = [above for above in range(number) if counts[above] > 1]
            return wider[-1] if wider else number
    return 0


def _is_text(row: list[Any]) -> bool:
    return all(isinstance(cell, str) for cell in row)


def _filled(row: list[Any]) -> int:
    return len(row) - row.count("")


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
