"""Chooses a format, and writes items in it to a file or a stream."""

import re
from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO, NamedTuple

from crawlerhub.errors import StorageError, UsageError
from crawlerhub.export import excel, plain
from crawlerhub.export.files import replacing
from crawlerhub.export.shapes import Shape
from crawlerhub.export.table import Item, Options

# The columns' names alone, or with the types that `columns_of` finds in a rule.
Columns = list[str] | Mapping[str, Shape]


class Format(NamedTuple):
    write: Callable[[Iterable[Item], BinaryIO, Options], int]
    media_type: str
    binary: bool = False
    has_columns: bool = False


def _write_parquet(items: Iterable[Item], stream: BinaryIO, options: Options) -> int:
    from crawlerhub.export.parquet import write_parquet

    return write_parquet(items, stream, options)


_EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMATS = {
    "jsonl": Format(plain.write_lines, "application/jsonl"),
    "json": Format(plain.write_array, "application/json"),
    "csv": Format(plain.write_csv, "text/csv", has_columns=True),
    "xml": Format(plain.write_xml, "application/xml"),
    "xlsx": Format(excel.write_excel, _EXCEL, binary=True, has_columns=True),
    "parquet": Format(
        _write_parquet, "application/vnd.apache.parquet", binary=True, has_columns=True
    ),
}
_ALIASES = {"jsonlines": "jsonl", "jl": "jsonl", "ndjson": "jsonl"}


def export(
    items: Iterable[Item],
    path: str | Path,
    columns: Columns,
    format: str | None = None,
    *,
    bom: bool = False,
    raw: bool = False,
) -> int:
    """Replace the file with the items, or leave it as it was. Gives their number."""
    format = format_of(path, format)
    try:
        with replacing(Path(path).expanduser()) as stream:
            return write(items, stream, columns, format, bom=bom, raw=raw)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror or error}.") from error


def write(
    items: Iterable[Item],
    stream: BinaryIO,
    columns: Columns,
    format: str,
    *,
    bom: bool = False,
    raw: bool = False,
) -> int:
    """Write the items to a stream, which need not be seekable. Gives their number.

    For CSV, `bom` puts a byte order mark first, and `raw` leaves out the guard against formulas.
    """
    format = format_of("", format)
    if (bom or raw) and format != "csv":
        raise UsageError(f"`{'bom' if bom else 'raw'}` is an option of CSV, and not of {format}.")
    shapes = columns if isinstance(columns, Mapping) else {name: Shape() for name in columns}
    return FORMATS[format].write(items, stream, Options(shapes, bom, raw))


def format_of(path: str | Path, format: str | None = None) -> str:
    """The format that was named, or else the one that the file's ending names."""
    name = (format or Path(path).suffix[1:]).lower()
    name = _ALIASES.get(name, name)
    if name == "parquet" and not find_spec("pyarrow"):
        raise UsageError("Parquet needs pyarrow: pip install 'crawlerhub[parquet]'")
    if name in FORMATS:
        return name
    *others, last = FORMATS
    if format:
        raise UsageError(f"There is no format {format!r}. Use {', '.join(others)} or {last}.")
    raise UsageError(f"{path} names no format. End it in .{', .'.join(others)} or .{last}.")


def path_and_format(text: str) -> tuple[str, str]:
    """Split Scrapy's FILE or FILE:FORMAT into its parts. The path `-` is standard output."""
    named = re.fullmatch(r"(.+):(\w+)", text)
    path, format = named.groups() if named else (text, None)
    path = "-" if path == "stdout:" else path.removeprefix("file://")
    if "://" in path:
        raise UsageError(f"-O writes a local file. For {path}, use -o or FEEDS.")
    return path, format_of(path, format or ("jsonl" if path == "-" else None))
