"""Tables with hidden parts, and huge ones."""

import pytest

from tests.extract.helpers import run, value_of

HEAD = "<tr><th>A<th>B"
ONE, TWO = {"A": "1", "B": "2"}, {"A": "3", "B": "4"}
TABLES = {
    "a sort key": (f"{HEAD}<i hidden>sort</i><tr><td><i hidden>001</i>1<td>2", [ONE]),
    "a cell with only hidden text": (f"{HEAD}<tr><td><i hidden>1</i><td>2", [ONE]),
    "a column": ("<tr><th hidden>Id<th>A<th>B<tr><td hidden>9<td>1<td>2", [ONE]),
    "cells with no heading": (f"{HEAD}<tr><td style=display:none>9<td>1<td>2", [ONE]),
    "a heading alone": ("<tr><th hidden>A<th>B<tr><td>1<td>2", [ONE]),
    "every heading": ("<tr><th hidden>A<th hidden>B<tr><td>1<td>2", [ONE]),
    "a cell in one row": (f"{HEAD}<tr><td hidden>1<td>2<tr><td>3<td>4", [ONE, TWO]),
    "an invisible cell": (f"{HEAD}<tr><td style=visibility:hidden>1<td>2", [ONE]),
    "a filler under a span": (
        f"{HEAD}<tr><td rowspan=2>1<td>2<tr><td hidden>1<td>4",
        [ONE, {"A": "1", "B": "4"}],
    ),
    "a row": (f"{HEAD}<tr><td>1<td>2<tr hidden><td colspan=2>More<tr><td>3<td>4", [ONE, TWO]),
    "a row that a span counts": (
        f"{HEAD}<tr><td rowspan=2>1<td>2<tr hidden><td>9<tr><td>3<td>4",
        [ONE, TWO],
    ),
    "a row above the header": (f"<tr hidden><td>x<td>y{HEAD}<tr><td>1<td>2", [ONE]),
    "a section": (f"{HEAD}<tr><td>1<td>2<tbody hidden><tr><td>3<td>4", [ONE]),
    "the header": (f"<thead hidden>{HEAD}<tbody><tr><td>1<td>2<tr><td>3<td>4", [ONE, TWO]),
    "every row": (f"<thead>{HEAD}<tbody hidden><tr><td>1<td>2", [ONE]),
}


@pytest.mark.parametrize(("rows", "objects"), TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("start", ["<table>", "<div hidden><table style=display:none>"])
@pytest.mark.parametrize("visible", [False, True])
def test_values_stay_under_their_headings_whatever_is_hidden(start, rows, objects, visible):
    spec = {"css": "table", "table": True, "visible": visible}
    assert value_of(spec, f"{start}{rows}</table>") == objects


@pytest.mark.parametrize(
    ("body", "type_"),
    [
        ("<table><tr>" + "<td colspan=1000>a" * 200, "text/html"),
        (
            "<table>" + "<td colspan=1000>a" * 90 + "<td rowspan=0>" + "<tr><td>" * 90,
            "text/html",
        ),
        ("a," * 5000 + "\n" + "1,2\n" * 5000, "text/csv"),
    ],
    ids=["wide", "a span far to the right", "short rows under a wide header"],
)
def test_a_small_page_that_would_make_a_huge_table_fails(body, type_):
    each = "@" if type_ == "text/csv" else {"css": "table", "table": True}
    assert run({"each": each}, body, type_).failure.startswith("too large: a table")
