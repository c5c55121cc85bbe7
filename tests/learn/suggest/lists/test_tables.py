"""The fields that are suggested for a table."""

import pytest

from tests.learn.suggest.helpers import TEAS, framed, rows, suggested

ROW = "<tr><td>{name}</td><td>1,{n}00.50</td><td>2{n}/01/2024</td></tr>"


@pytest.mark.parametrize(
    "header",
    [
        "<thead><tr><th>Tea<th>Price (€)<th>Picked on</thead>",
        "<tr><th>Tea<th>Price (€)<th>Picked on",
        "<tr><td>Tea<td>Price (€)<td>Picked on",
        "<tr><td colspan=3>List<tr><td><b>Tea</b><td><b>Price (€)</b><td><b>Picked on</b>",
    ],
)
def test_headings_name_the_columns_and_are_no_item(header):
    found = suggested(framed(f"<table>{header}{rows(ROW)}</table>"))
    assert found.kind == "table"
    assert found.column("tea") == TEAS
    assert found.items[0] == {"tea": "Assam", "price": 1100.5, "picked_on": "2024-01-21"}


def test_a_table_with_no_header_keeps_its_first_row():
    found = suggested(framed(f"<table>{rows(ROW)}</table>"))
    assert [next(iter(item.values())) for item in found.items] == TEAS


def test_the_order_of_day_and_month_holds_on_a_page_that_does_not_show_it():
    table = f"<table><tr><th>Tea<th>Price<th>Day{rows(ROW)}</table>"
    later = suggested(framed(table)).on(framed(table.replace("<td>2", "<td>0")))
    assert later.column("day")[2] == "2024-01-03"


def test_columns_that_are_empty_or_the_same_on_this_page_are_kept():
    row = "<tr><td>{n}<td>{name}<td>India<td>"
    found = suggested(framed(f"<table><tr><th>ID<th>Tea<th>Country<th>Note{rows(row)}</table>"))
    assert found.items[0] == {"id": 1, "tea": "Assam", "country": "India", "note": ""}
    assert found.type["key"] == "id"


def test_a_hidden_column_moves_no_heading():
    row = "<tr><td hidden>x{n}<td>{name}<td>{n}.5"
    found = suggested(framed(f"<table><tr><th hidden>Key<th>Tea<th>Price{rows(row)}</table>"))
    assert found.items[0] == {"tea": "Assam", "price": 1.5}


def test_codes_stay_text():
    row = "<tr><td>{name}<td>1234{n}<td>{n}"
    found = suggested(framed(f"<table><tr><th>Tea<th>Shelf<th>Zip{rows(row)}</table>"))
    assert found.items[0] == {"tea": "Assam", "shelf": "12341", "zip": "1"}


def test_icons_are_read_and_a_heading_cannot_take_the_name_of_the_link():
    def row(n, name):
        icon = f'<img alt="{n % 2 == 0}" src="{n % 2}.svg">'
        return f'<tr><td><a href="/tea/{n}">{name}</a><td>{icon}<td>{n} g'

    found = suggested(framed(f"<table><tr><th>Link<th>Organic<th>Weight{rows(row)}</table>"))
    assert found.items[1] == {
        "link_2": "Bancha",
        "organic": True,
        "weight": "2 g",
        "link": "http://shop.test/tea/2",
    }


def test_a_cell_that_covers_several_rows_is_in_each():
    def row(n, name):
        return f"<tr>{f'<td rowspan=4>Land {n}' * (n % 4 == 1)}<td>{name}<td>{n}.5"

    found = suggested(framed(f"<table><tr><th>Land<th>Tea<th>Unit price{rows(row)}</table>"))
    assert len(found.items) == len(TEAS)
    assert found.items[5] == {"land": "Land 5", "tea": "Genmaicha", "unit_price": 6.5}


def test_a_repeated_header_and_a_pager_in_the_table_give_no_items():
    header = "<tr><th>Tea<th>Price<th>Day"
    pager = '<tr><td colspan="3">Page 1 of 1'
    found = suggested(
        framed(f"<table>{header}{rows(ROW, TEAS[:4])}{header}{rows(ROW, TEAS[4:])}{pager}</table>")
    )
    assert found.column("tea") == TEAS


def test_headings_in_any_script_are_names():
    row = "<tr><td>{name}<td>{n}.5"
    found = suggested(framed(f"<table><tr><th>名称<th>মূল্য{rows(row)}</table>"))
    assert found.items[0] == {"名称": "Assam", "মূল্য": 1.5}


def test_the_details_of_one_thing_are_one_item_unless_rows_are_asked_for():
    body = framed(f"<table>{rows('<tr><th>{name} grade<td>Grade number {n}')}</table>")
    assert [item["assam_grade"] for item in suggested(body).items] == ["Grade number 1"]
    assert len(suggested(body, rows=True).items) == len(TEAS)


def test_a_pager_in_the_table_is_told_by_its_shape_so_the_last_page_keeps_its_last_row():
    table = f"<table><tr><td>Tea<td>Price<td>Day{rows(ROW)}"
    found = suggested(framed(f'{table}<tr><td colspan="3">Page 1 of 2</table>'))
    assert found.column("tea") == found.on(framed(f"{table}</table>")).column("tea") == TEAS


def test_a_row_of_totals_is_no_item():
    total = "<tr><td>Total<td>9,000.00<td>-"
    assert (
        suggested(framed(f"<table><tr><th>Tea<th>Price<th>Day{rows(ROW)}{total}</table>")).column(
            "tea"
        )
        == TEAS
    )


def test_a_cell_that_covers_two_columns_moves_no_later_one():
    row = "<tr><td>{name}<td>{n}.5<td>{n}.6<td>90{n}"
    body = rows(row).replace("<td>3.5<td>3.6", "<td colspan=2>closed")
    found = suggested(framed(f"<table><tr><th>Tea<th>Open<th>Close<th>Volume{body}</table>"))
    assert found.column("volume") == list(range(901, 909))


def test_a_header_of_two_rows_names_each_column():
    header = "<tr><th rowspan=2>Tea<th colspan=2>2024<tr><th>Q1<th>Q2"
    found = suggested(framed(f"<table>{header}{rows('<tr><td>{name}<td>{n}<td>1{n}')}</table>"))
    assert found.items[0] == {"tea": "Assam", "q1_2024": 1, "q2_2024": 11}


def test_tables_within_the_cells_are_no_rows():
    lines = "<table><tr><td>{name}<td>2<td>$5<tr><td>Mug {n}<td>1<td>$7</table>"
    row = f"<tr><td>A{{n}}<td>{lines}<td>$10{{n}}"
    found = suggested(framed(f"<table><tr><th>Order<th>Lines<th>Sum{rows(row)}</table>"))
    assert found.column("sum") == list(range(101, 109))


def test_numbers_that_only_the_language_settles_come_with_a_doubt():
    body = f"<table><tr><th>Ort<th>Breite{rows('<tr><td>{name}<td>5{n}.520')}</table>"
    assert suggested(framed(body, "de")).doubts == [
        "`breite` is read as de writes it. Check its first values."
    ]
