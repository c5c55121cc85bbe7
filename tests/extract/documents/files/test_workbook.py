"""The rows of workbooks."""

import zipfile
from datetime import date, datetime, time, timedelta
from io import BytesIO

import openpyxl
import pytest

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.data.csv_text import parse_csv
from crawlerhub.extract.documents.files.reader import file_type, read_file
from tests.extract.documents.files.sample_files import workbook_of
from tests.extract.helpers import items_of, page_of, run

TABLE = [["sku", "name", "price"], ["007", "Tea", 1.5]]
ROWS = [{"sku": "007", "name": "Tea", "price": 1.5}]


def read(body):
    return read_file("xlsx", page_of(body), None)


def saved(workbook):
    file = BytesIO()
    workbook.save(file)
    return file.getvalue()


def test_headings_and_empty_cells_are_as_in_csv():
    rows = [[" a ", "", "a", 2024], [], ["x ", "y", "", "z", "more"]]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    assert read(workbook_of(Sheet=rows)) == parse_csv(text)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (3.0, 3),
        (0, 0),
        (0.7 + 0.1, 0.8),
        (4006381333931, 4006381333931),
        (False, False),
        (date(2024, 3, 4), "2024-03-04"),
        (datetime(2024, 3, 4, 10, 30), "2024-03-04T10:30:00"),
        (time(10, 30), "10:30:00"),
        (timedelta(hours=26, seconds=5), "26:00:05"),
    ],
)
def test_a_cell_keeps_its_type_and_a_date_is_iso_text(cell, value):
    workbook = openpyxl.Workbook()
    workbook.active.append(["x"])
    workbook.active.append([cell])
    assert repr(read(saved(workbook))) == repr([{"x": value}])


@pytest.mark.parametrize(
    "above",
    [
        [[], []],
        [["Price list"]],
        [["Acme"], ["", "Prices"], [], ["Valid from March"], []],
        [["Prices"], ["Updated:", 2024], ["Supplier:", "Acme"]],
    ],
)
def test_titles_above_the_header_are_skipped(above):
    assert read(workbook_of(Sheet=above + TABLE)) == ROWS
    assert read(workbook_of(Sheet=above + TABLE[:1])) == []


@pytest.mark.parametrize(
    "rows",
    [
        [["", "price"], ["Tea", "low"], ["Mug", "high"]],
        [["name"], ["Tea"], ["Mug", "a note"], ["Jug"], ["Pot"]],
        [["name", "price"], ["Tea", 1, 2, 3, 4], ["Mug", 1, 2, 3, 4]],
        [["name", 2023, 2024], ["Tea", "none", "none"]],
    ],
)
def test_a_sparse_header_is_not_taken_for_a_title(rows):
    assert len(read(workbook_of(Sheet=rows))) == len(rows) - 1


def test_every_sheet_is_read_under_its_own_header():
    assert read(workbook_of(Cover=[["Prices"]], Empty=[], Teas=TABLE)) == ROWS
    assert read(workbook_of(Teas=TABLE, Mugs=[["size"], [2]])) == [
        ROWS[0] | {"_sheet": "Teas"},
        {"size": 2, "_sheet": "Mugs"},
    ]


def test_a_cell_merged_down_a_column_is_in_each_row():
    workbook = openpyxl.Workbook()
    for row in [[], [None, "kind", "name"], [None, "Tea", "Green"], [None, None, "Black"]]:
        workbook.active.append(row)
    workbook.active.merge_cells("B3:B4")
    assert [row["kind"] for row in read(saved(workbook))] == ["Tea", "Tea"]


def test_an_opendocument_spreadsheet_is_read():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(t)}</table:table-row>" for t in ("name", "Tea"))
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    assert file_type(page_of(file.getvalue())) == "xlsx"
    assert read(file.getvalue()) == [{"name": "Tea"}]


@pytest.mark.parametrize("corner", ["CZ20000", "XFD1048576"])
def test_a_sheet_with_too_many_cells_is_refused(corner):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active[corner] = "x"
    with pytest.raises(PageError, match="too large: a workbook of over 2,000,000 cells"):
        read(saved(workbook))


def test_a_workbook_that_unpacks_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 2**20)
    body = workbook_of(Sheet=[[f"{number}{'x' * 30_000}"] for number in range(40)])
    with pytest.raises(PageError, match="too large: over 1 MB when unpacked"):
        read(body)


@pytest.mark.slow
def test_a_rule_chooses_a_sheet():
    body = workbook_of(Old=[["name"], ["Mug"]], New=TABLE)
    where = {"expr": "row._sheet == 'New'"}
    page = {"fetch": {"type": "xlsx"}, "where": where, "fields": {"name": "name"}}
    assert items_of(run(page, body)) == [{"name": "Tea"}]


@pytest.mark.slow
def test_fields_may_name_the_columns_of_a_later_sheet():
    body = workbook_of(Cover=[["About"], ["Prices"]], Teas=TABLE)
    page = {"fetch": {"type": "xlsx"}, "where": "sku", "fields": {"name": "name"}}
    assert items_of(run(page, body)) == [{"name": "Tea"}]


@pytest.mark.slow
def test_the_names_of_a_rule_find_the_header_in_any_case():
    body = workbook_of(Teas=[["Acme", "Prices"], ["NAME", "Price"], ["Tea", 2]])
    page = {"fetch": {"type": "xlsx"}, "fields": {"name": "name", "price": "price"}}
    assert items_of(run(page, body)) == [{"name": "Tea", "price": 2}]


@pytest.mark.slow
def test_a_sheet_with_none_of_the_named_columns_gives_no_items():
    body = workbook_of(Cover=[["About"], ["Prices"]], Teas=TABLE)
    page = {"fetch": {"type": "xlsx"}, "fields": {"name": "name", "sheet": "_sheet"}}
    assert items_of(run(page, body)) == [{"name": "Tea", "sheet": "Teas"}]
