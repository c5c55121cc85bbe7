import csv
import io
import json
import os
import threading
import tracemalloc
from xml.etree import ElementTree

import openpyxl
import pytest

from crawlerhub.errors import StorageError, UsageError
from crawlerhub.export import excel, export, write

COLUMNS = ["name", "price", "_url", "_page"]
ITEMS = [
    {"name": 'Tea, "green"\n茶', "price": -1.5, "_url": "http://a.test/1", "_page": "p"},
    {"name": None, "price": 2, "tags": ["a", "é"], "new": True, "_url": "u", "_page": "p"},
]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"]


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def read_excel(source):
    return [list(row) for row in openpyxl.load_workbook(source).active.rows]


@pytest.mark.parametrize("items", [[], ITEMS, [{"big": 10**30, "broken": "\ud83d"}]])
def test_json_formats_keep_every_value(tmp_path, items):
    assert export(iter(items), tmp_path / "a.JSON", COLUMNS) == len(items)
    assert export(iter(items), tmp_path / "a.jsonl", COLUMNS) == len(items)
    assert json.loads((tmp_path / "a.JSON").read_bytes()) == items
    assert [json.loads(line) for line in (tmp_path / "a.jsonl").read_bytes().splitlines()] == items


def test_csv_has_the_rules_columns_and_keys_that_appear_late(tmp_path):
    export(iter(ITEMS), tmp_path / "a.csv", COLUMNS)
    assert read_csv(tmp_path / "a.csv") == [
        ["name", "price", "tags", "new", "_url", "_page"],
        ['Tea, "green"\n茶', "-1.5", "", "", "http://a.test/1", "p"],
        ["", "2", '["a","é"]', "true", "u", "p"],
    ]


def test_csv_of_no_items_has_a_header(tmp_path):
    export([], tmp_path / "a.csv", COLUMNS)
    assert read_csv(tmp_path / "a.csv") == [COLUMNS]


def test_csv_defuses_formulas_but_not_numbers(tmp_path):
    values = [*FORMULAS, -3, "-3.5", "a=b"]
    export([{"=key": value} for value in values], tmp_path / "a.csv", [])
    cells = [row[0] for row in read_csv(tmp_path / "a.csv")]
    assert cells == ["'=key", *(f"'{text}" for text in FORMULAS), "-3", "-3.5", "a=b"]


def test_raw_csv_keeps_formulas(tmp_path):
    export([{"=key": value} for value in FORMULAS], tmp_path / "a.csv", [], raw=True)
    assert [row[0] for row in read_csv(tmp_path / "a.csv")] == ["=key", *FORMULAS]


def test_csv_starts_with_a_byte_order_mark_on_request(tmp_path):
    export(ITEMS, tmp_path / "plain.csv", COLUMNS)
    export(ITEMS, tmp_path / "marked.csv", COLUMNS, bom=True)
    plain = (tmp_path / "plain.csv").read_bytes()
    assert (tmp_path / "marked.csv").read_bytes() == b"\xef\xbb\xbf" + plain


@pytest.mark.parametrize("option", ["bom", "raw"])
def test_options_of_csv_are_refused_for_other_formats(tmp_path, option):
    with pytest.raises(UsageError, match=f"`{option}` is an option of CSV, and not of json"):
        export(ITEMS, tmp_path / "a.json", COLUMNS, **{option: True})
    assert not list(tmp_path.iterdir())


def test_excel_keeps_types_and_has_no_formulas_or_links(tmp_path):
    values = ["=1+1", "{=A1}", "007", "http://a.test/", "<r>&</r>", -3, 1.5, True, 10**17 + 1, [1]]
    export([{"v": value} for value in values], tmp_path / "a.xlsx", [])
    cells = [row[0] for row in read_excel(tmp_path / "a.xlsx")]
    assert [cell.value for cell in cells] == ["v", *values[:-2], "100000000000000001", "[1]"]
    assert "".join(cell.data_type for cell in cells) == "ssssssnnbss"
    assert not any(cell.hyperlink for cell in cells)


def test_excel_refuses_a_long_cell_and_keeps_the_old_file(tmp_path):
    path = tmp_path / "a.xlsx"
    export([{"text": "x" * 32_767}], path, [])
    with pytest.raises(UsageError, match=r"32,767 characters in a cell \('text' of item 2\)"):
        export([{"text": "x"}, {"text": "x" * 32_768}], path, [])
    assert len(read_excel(path)[1][0].value) == 32_767


def test_excel_refuses_more_items_than_a_sheet_holds(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "EXCEL_ITEMS", 1)
    with pytest.raises(UsageError, match="at most 1 items in a sheet, and here are 2"):
        export(ITEMS, tmp_path / "a.xlsx", COLUMNS)


def test_a_stream_need_not_be_seekable():
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as stream:
        write(ITEMS, stream, COLUMNS, "xlsx")
    with os.fdopen(reading, "rb") as stream:
        assert read_excel(io.BytesIO(stream.read()))[2][1].value == 2


def test_an_export_that_breaks_off_leaves_the_old_file_alone(tmp_path):
    def breaking():
        yield ITEMS[0]
        raise KeyboardInterrupt

    path = tmp_path / "a.jsonl"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        export(breaking(), path, COLUMNS)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_replaced_file_keeps_its_mode_and_the_links_to_it(tmp_path):
    path, link = tmp_path / "a.json", tmp_path / "latest.json"
    path.touch(0o600)
    link.symlink_to(path)
    export(ITEMS, link, COLUMNS)
    assert json.loads(path.read_bytes()) == ITEMS
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_named_pipe_is_written_to_and_not_replaced(tmp_path):
    path = tmp_path / "a.json"
    os.mkfifo(path)
    writer = threading.Thread(target=export, args=[ITEMS, path, COLUMNS])
    writer.start()
    assert json.loads(path.read_bytes()) == ITEMS
    writer.join()
    assert path.is_fifo()


def test_bad_targets_are_named(tmp_path):
    with pytest.raises(UsageError, match=r"a\.txt names no format"):
        export([], tmp_path / "a.txt", [])
    (tmp_path / "a.csv").mkdir()
    with pytest.raises(StorageError, match=r"Cannot write .*a\.csv: Is a directory"):
        export([], tmp_path / "a.csv", [])


@pytest.mark.parametrize("format", ["jsonl", "json", "csv", "xml", "xlsx"])
def test_items_are_not_held_in_memory(tmp_path, format):
    export([], tmp_path / "warm", [], format)
    tracemalloc.start()
    try:
        export(({"text": f"{n:20000}"} for n in range(300)), tmp_path / "a", [], format)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 300 * 20_000 / 3


def test_xml_is_well_formed_whatever_the_names_and_the_text(tmp_path):
    item = {"标题": "<a> & \x00\r", "1st price": 1.5, "tags": [{"n": True}], "": None}
    assert export([item], tmp_path / "a.xml", []) == 1
    [read] = ElementTree.parse(tmp_path / "a.xml").getroot()
    assert [(part.tag, "".join(part.itertext())) for part in read] == [
        ("标题", "<a> & \ufffd\r"),
        ("_1st_price", "1.5"),
        ("tags", "true"),
        ("_", ""),
    ]
    assert read.findtext("tags/value/n") == "true"
