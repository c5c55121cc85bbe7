"""Writes the formats that are text: JSON Lines, JSON, XML and CSV."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterable
from html import escape
from typing import Any, BinaryIO

from crawlerhub.export.table import Item, Options, as_table, to_json

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@－＝＋＠]")
_NOT_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_NAME = re.compile(r"[^\w.-]|[\x80-\xbf\u2190-\u2bff]")
_NUMERAL = re.compile(r"[-+][0-9]+([.,][0-9]+)*")


def write_lines(items: Iterable[Item], stream: BinaryIO, options: Options) -> int:
    count = 0
    for item in items:
        stream.write(to_json(item) + b"\n")
        count += 1
    return count


def write_array(items: Iterable[Item], stream: BinaryIO, options: Options) -> int:
    count = 0
    stream.write(b"[")
    for item in items:
        stream.write((b",\n" if count else b"\n") + to_json(item))
        count += 1
    stream.write(b"\n]\n")
    return count


def write_xml(items: Iterable[Item], stream: BinaryIO, options: Options) -> int:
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


def write_csv(items: Iterable[Item], stream: BinaryIO, options: Options) -> int:
    line = io.StringIO()
    writer = csv.writer(line)

    def write_row(row: list[Any]) -> None:
        writer.writerow([_csv_cell(value, options.raw) for value in row])
        stream.write(line.getvalue().encode(errors="replace"))
        line.seek(0)
        line.truncate()

    with as_table(items, options.columns) as table:
        if options.bom:
            stream.write(codecs.BOM_UTF8)
        write_row(table.header)
        for row in table.rows():
            write_row(row)
    return table.count


def _csv_cell(value: Any, raw: bool) -> Any:
    if isinstance(value, str) and not raw:
        return f"'{value}" if _FORMULA.match(value) and not _NUMERAL.fullmatch(value) else value
    return to_json(value).decode() if isinstance(value, bool | list | dict) else value
