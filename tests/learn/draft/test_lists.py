from dataclasses import replace

import pytest

from crawlerhub.learn.draft.fields import add_field
from tests.learn.draft.helpers import Picking, table

NAMES = ["Anvil", "Bell", "Chisel", "Drill", "Easel", "File"]


def each(template):
    return "".join(template.format(name=name, n=n) for n, name in enumerate(NAMES))


def grid(template, line):
    cards = [template.format(name=name, n=n) for n, name in enumerate(NAMES)]
    return "".join(line.format("".join(cards[at : at + 3])) for at in (0, 3))


CARD = "<div><b>{name}</b><i>{n}</i></div>"
COUNTED, CELLS = [(name, n) for n, name in enumerate(NAMES)], each("<tr><td>{name}<td>{n}")
FIRST, BELOW = "td:first-child", "tr + tr td:first-child"
FACTS = "<div><h2>T{n}</h2><ul><li><b>{name}</b> a<li><b>{n}</b> b</ul></div>"
# Each has a page, and the CSS of the names on it.
LAYOUTS = {
    "table": (table(*((n, name, "x") for name, n in COUNTED)), "td:nth-child(2)"),
    "heading of td": (table(("Name", "No"), *COUNTED), BELOW),
    "bold heading": (table(("<b>A</b>", "<b>B</b>"), *((name, "x") for name in NAMES)), BELOW),
    "heading of th": (f"<table><tr><th>A<th>B{CELLS}</table>", FIRST),
    "spanning row": (f"<table>{CELLS}<tr><td colspan=2>6 rows</table>", f"{FIRST}:not([colspan])"),
    "beside a table": (table(("A", "B"), ("C", "D")) + table(*COUNTED), f"table + table {FIRST}"),
    "rows of div": (each("<div><div>{n}</div><div>{name}</div></div>"), "div > div + div"),
    "beside a menu": (f"<ul><li>Home<li>Help</ul><ul>{each('<li>{name}')}</ul>", "ul + ul li"),
    "grid": (grid(CARD, "<div>{}</div>"), "b"),
    "rows with facts": (each(FACTS), "li:first-child b"),
}


@pytest.mark.parametrize("which", [(0, 1), (0, 3)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_members_give_their_rows_or_their_column_and_nothing_beside_it(layout, which):
    html, css = LAYOUTS[layout]
    rows, column = Picking(html), Picking(html)
    rows.add(css, *which, as_rows=True)
    assert rows.values() == [[name] for name in NAMES], rows.text
    column.add(css, *which)
    assert column.values() == [[NAMES]], column.text


def test_cells_of_several_columns_make_each_cell_of_a_grid_a_row():
    picking = Picking(f"<table>{grid('<td><b>{name}</b><i>{n}</i>', '<tr>{}')}</table>")
    picking.add("b", 0, 4, as_rows=True)
    assert picking.values() == [[name] for name in NAMES]


def test_a_heading_that_looks_like_any_row_is_left_out_on_request():
    picking = Picking(table(("Name", "Kind"), *((name, "tool") for name in NAMES)))
    picking.click("td", 2, 4)
    picking.draft.selection = replace(picking.draft.selection, has_heading=True)
    add_field(picking.draft, "name", "text", as_rows=True)
    assert picking.values() == [[name] for name in NAMES]


def test_a_row_that_lacks_only_the_picked_value_is_kept():
    row = "<li>{}<b>{}</b> <i>x</i> <u>y</u>"
    picking = Picking("".join(row.format("<s>New</s>" * (n != 1), n) for n in range(3)))
    picking.add("s", 0, 1, as_rows=True)
    picking.add("b")
    assert picking.values() == [["New", 0], [None, 1], ["New", 2]]


def test_a_blank_row_gives_no_item():
    picking = Picking("<table><tr><td><b>1</b><tr><td><b> </b><tr><td><b>2</b></table>")
    picking.add("b", 0, 2, as_rows=True)
    assert picking.values() == [[1], [2]]


def test_rows_are_named_so_that_they_are_found_on_the_other_pages_too():
    html = "<div id={0}><ul><li><b>{0} 1</b> x<li><b>{0} 2</b> y</ul></div><ul><li>Help</ul>"
    picking = Picking(html.format("tools"), html.format("toys"))
    picking.add("b", 0, 1, as_rows=True)
    assert picking.values(html.format("tins")) == [["tins 1"], ["tins 2"]], picking.text
