"""Writes items as Parquet, giving each column a type that holds all of its values.

A file has one schema, so every item is seen before the first is written.
"""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from datetime import date, datetime
from decimal import Decimal
from typing import Any, BinaryIO, NamedTuple, TypeVar

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from crawlerhub.errors import UsageError
from crawlerhub.export.shapes import MOST_KEYS, MOST_LEVELS, Kind, Shape
from crawlerhub.export.table import Item, Options, as_table, to_json

logger = logging.getLogger(__name__)

T = TypeVar("T")

MOST_COLUMNS = 2_000  # The writer keeps buffers for each, and an index entry in every row group.
BATCH_BYTES = 2**20  # This much JSON is held as Python objects, which are many times as large.
GROUP_BYTES = 8 * 2**20  # This much is held in Arrow's form, and makes one row group.
_CELL_BYTES = 4  # A key that an object lacks takes room in Arrow too.


class _Column(NamedTuple):
    type: Any
    convert: Callable[[Any], Any] | None = None  # It makes a value, never null, fit the type.


# A column gets the first type that holds every kind of value in it.
_SCALARS: list[tuple[set[Kind], _Column]] = [
    (set(), _Column(pa.string())),
    ({"bool"}, _Column(pa.bool_())),
    ({"int", "long"}, _Column(pa.int64())),
    ({"int", "float"}, _Column(pa.float64())),
    ({"int", "long", "huge"}, _Column(pa.decimal128(38), Decimal)),
    ({"date"}, _Column(pa.date32(), date.fromisoformat)),
    ({"local time"}, _Column(pa.timestamp("us"), datetime.fromisoformat)),
    ({"zoned time"}, _Column(pa.timestamp("us", "UTC"), datetime.fromisoformat)),
    ({"text", "date", "local time", "zoned time"}, _Column(pa.string())),
]
_WORDS: dict[Kind, str] = {
    "bool": "true or false",
    "int": "numbers",
    "float": "numbers",
    "long": "integers that a float would round",
    "huge": "integers that a float would round",
    "date": "dates",
    "local time": "times without a zone",
    "zoned time": "times with a zone",
    "text": "text",
    "broken text": "text that is not valid Unicode",
    "list": "lists",
    "object": "objects",
    "other": f"values past 38 digits, {MOST_KEYS} keys or {MOST_LEVELS} levels",
}


def write_parquet(items: Iterable[Item], stream: BinaryIO, options: Options) -> int:
    root = Shape(fields=deepcopy(dict(options.columns)))
    with as_table(_noted(items, root), options.columns) as table:
        row = _struct({name: _column(root.fields[name], name) for name in table.header})
        widths = list(_widths(row.type))
        _check_width(sum(widths))
        cells = max(widths) * _CELL_BYTES
        batches = _grouped(
            table.lines, lambda line: len(line) + line.count(b"{") * cells, BATCH_BYTES
        )
        rows = (_each(row.convert, map(json.loads, batch)) for batch in batches)
        arrays = (pa.array(some, row.type) for some in rows)
        with ParquetWriter(stream, pa.schema(row.type), compression="zstd") as writer:
            for group in _grouped(arrays, lambda array: array.nbytes, GROUP_BYTES):
                writer.write_table(pa.Table.from_struct_array(pa.chunked_array(group)))
    return table.count


def _noted(items: Iterable[Item], root: Shape) -> Iterator[Item]:
    for item in items:
        for name, value in item.items():
            root.part(name).note(value)
        _check_width(len(root.fields))
        yield item


def _check_width(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise UsageError(
            f"A Parquet export has at most {MOST_COLUMNS:,} columns, nested ones included, and "
            "these items have more. Export to .jsonl instead."
        )


def _widths(type_: Any) -> Iterator[int]:
    """The number of fields of each struct in a type."""
    if pa.types.is_struct(type_):
        yield type_.num_fields
    for number in range(type_.num_fields):
        yield from _widths(type_.field(number).type)


def _grouped(parts: Iterable[T], size_of: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    group, size = [], 0
    for part in parts:
        group.append(part)
        size += size_of(part)
        if size >= limit:
            yield group
            group, size = [], 0
    if group:
        yield group


def _column(shape: Shape, name: str) -> _Column:
    """The type that the rule and the values agree on, or else that of the values, or else text."""
    # Only where the rule declares text is text a match for what it declares.
    typed = bool(shape.declared) and "text" not in shape.declared
    column = _holding(shape.declared | shape.seen, shape, name)
    if column is None or (typed and column.type == pa.string()):
        column = _holding(shape.seen, shape, name)
    if shape.seen and (column is None or (typed and column.type == pa.string())):
        kinds = ", ".join(sorted({_WORDS[kind] for kind in shape.seen}))
        logger.warning("The column %.80r is written as text, because it holds: %s.", name, kinds)
    return column or _Column(pa.string(), _text)


def _holding(kinds: set[Kind], shape: Shape, name: str) -> _Column | None:
    if kinds == {"list"}:
        type_, convert = _column(shape.element, f"{name}[]")
        return _Column(pa.list_(type_), convert and (lambda values: _each(convert, values)))
    if kinds == {"object"} and shape.fields:  # Parquet has no struct without fields.
        return _struct({key: _column(one, f"{name}.{key}") for key, one in shape.fields.items()})
    return next((column for held, column in _SCALARS if kinds <= held), None)


def _struct(columns: dict[str, _Column]) -> _Column:
    converted = {name: column.convert for name, column in columns.items() if column.convert}

    def convert(values: Item) -> tuple[Any, ...]:
        for name, function in converted.items():
            if values.get(name) is not None:
                values[name] = function(values[name])
        return tuple(map(values.get, columns))

    return _Column(pa.struct([(_text(name), one.type) for name, one in columns.items()]), convert)


def _each(convert: Callable[[Any], Any] | None, values: Iterable[Any]) -> list[Any]:
    return [value if value is None or convert is None else convert(value) for value in values]


def _text(value: Any) -> str:
    encoded = value.encode(errors="backslashreplace") if isinstance(value, str) else to_json(value)
    return encoded.decode()
