"""Writes items as JSON Lines, JSON, CSV, XML or Excel, with one in memory at a time."""

import csv
import io
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from crawlerhub.errors import StorageError, UsageError

Item = dict[str, Any]
Rows = Iterator[list[Any]]

EXCEL_ITEMS = 1_048_575  # The header takes one of a sheet's rows.
EXCEL_COLUMNS = 16_384
EXCEL_CHARACTERS = 32_767
EXCEL_EXACT = 10**15  # Excel rounds integers from this size on.

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@－＝＋＠]")
_NOT_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_NAME = re.compile(r"[^\w.-]|[\x80-\xbf\u2190-\u2bff]")
_NUMERAL = re.compile(r"[-+][0-9]+([.,][0-9]+)*")


def export(
    items: Iterable[Item], path: str | Path, columns: list[str], format: str | None = None
) -> int:
    """Replace the file with the items, or leave it as it was. Gives their number."""
    format = format_of(path, format)
    try:
        with replacing(Path(path).expanduser()) as stream:
            return write(items, stream, columns, format)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror or error}.") from error


def write(items: Iterable[Item], stream: BinaryIO, columns: list[str], format: str) -> int:
    """Write the items to a stream, which need not be seekable. Gives their number."""
    return FORMATS[format_of("", format)](items, stream, columns)


def format_of(path: str | Path, format: str | None = None) -> str:
    """The format that was named, or else the one that the file's ending names."""
    name = (format or Path(path).suffix[1:]).lower()
    if name in FORMATS:
        return name
    if format:
        raise UsageError(f"There is no format {format!r}. Use jsonl, json, csv, xml or xlsx.")
    raise UsageError(f"{path} names no format. End it in .jsonl, .json, .csv, .xml or .xlsx.")


def path_and_format(text: str) -> tuple[str, str]:
    """Split Scrapy's FILE or FILE:FORMAT into its parts. The path `-` is standard output."""
    named = re.fullmatch(r"(.+):(\w+)", text)
    path, format = named.groups() if named else (text, None)
    path = "-" if path == "stdout:" else path.removeprefix("file://")
    if "://" in path:
        raise UsageError(f"-O writes a local file. For {path}, use -o or FEEDS.")
    return path, format_of(path, format or ("jsonl" if path == "-" else None))


def to_json(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except TypeError:  # orjson refuses lone surrogates, and integers past 64 bits.
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content takes the file's place once all of it is on the disk."""
    # A pipe or a device cannot be replaced, so it is written to directly.
    if path.exists() and not path.is_file():
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".crawlerhub-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_lines(items: Iterable[Item], stream: BinaryIO, columns: list[str]) -> int:
    count = 0
    for item in items:
        stream.write(to_json(item) + b"\n")
        count += 1
    return count


def _write_array(items: Iterable[Item], stream: BinaryIO, columns: list[str]) -> int:
    count = 0
    stream.write(b"[")
    for item in items:
        stream.write((b",\n" if count else b"\n") + to_json(item))
        count += 1
    stream.write(b"\n]\n")
    return count


def _write_xml(items: Iterable[Item], stream: BinaryIO, columns: list[str]) -> int:
    count = 0
    stream.write(b'<?xml version="1.0" encoding="utf-8"?>\n<items>\n')
    for item in items:
        stream.write(_element("item", item).encode() + b"\n")
        count += 1
    stream.write(b"</items>\n")
    return count


def _element(name: str, value: Any) -> str:
    if isinstance(value, dict):
        content = "".join(_element(key, part) for key, part in value.items())
    elif isinstance(value, list):
        content = "".join(_element("value", part) for part in value)
    else:
        text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
        content = _NOT_XML.sub("\ufffd", escape(text, quote=False)).replace("\r", "&#13;")
    name = _NOT_NAME.sub("_", name)
    name = name if name[:1].isalpha() or name[:1] == "_" else f"_{name}"
    return f"<{name}>{content}</{name}>"


@contextmanager
def _table(items: Iterable[Item], columns: list[str]) -> Iterator[tuple[list[str], Rows, int]]:
    """The header, the rows and their number.

    Pipelines and plug-ins add keys that the rule does not name, so the items wait on disk until
    the last one has completed the header.
    """
    names = dict.fromkeys(columns)
    count = 0
    with tempfile.TemporaryFile() as spool:
        for item in items:
            names.update(item)
            spool.write(to_json(item) + b"\n")
            count += 1
        spool.seek(0)
        header = sorted(names, key=lambda name: name in ("_url", "_page"))
        rows = ([item.get(name) for name in header] for item in map(json.loads, spool))
        yield header, rows, count


def _write_csv(items: Iterable[Item], stream: BinaryIO, columns: list[str]) -> int:
    line = io.StringIO()
    writer = csv.writer(line)

    def write_row(row: list[Any]) -> None:
        writer.writerow(map(_csv_cell, row))
        stream.write(line.getvalue().encode(errors="replace"))
        line.seek(0)
        line.truncate()

    with _table(items, columns) as (header, rows, count):
        write_row(header)
        for row in rows:
            write_row(row)
    return count


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and not _NUMERAL.fullmatch(value) else value
    return to_json(value).decode() if isinstance(value, bool | list | dict) else value


def _write_excel(items: Iterable[Item], stream: BinaryIO, columns: list[str]) -> int:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    with _table(items, columns) as (header, rows, count), tempfile.TemporaryDirectory() as folder:
        _check_excel(count, EXCEL_ITEMS, "items in a sheet")
        _check_excel(len(header), EXCEL_COLUMNS, "columns")
        path = Path(folder, "items.xlsx")
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(path, options) as book:
                _fill_sheet(book, header, rows, count)
        except FileCreateError as error:
            raise error.args[0] from None
        with path.open("rb") as finished:
            shutil.copyfileobj(finished, stream)
    return count


def _fill_sheet(book: Any, header: list[str], rows: Rows, count: int) -> None:
    sheet = book.add_worksheet("items")
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    if header:
        sheet.set_column(0, len(header) - 1, 20)
        sheet.autofilter(0, 0, count, len(header) - 1)
    for column, name in enumerate(header):
        _excel_cell(sheet, 0, column, name, name)
    for number, row in enumerate(rows, 1):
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


FORMATS: dict[str, Callable[[Iterable[Item], BinaryIO, list[str]], int]] = {
    "jsonl": _write_lines,
    "jsonlines": _write_lines,
    "jl": _write_lines,
    "ndjson": _write_lines,
    "json": _write_array,
    "csv": _write_csv,
    "xml": _write_xml,
    "xlsx": _write_excel,
}
