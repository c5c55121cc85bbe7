from dataclasses import replace

import pytest

from crawlerhub.errors import UsageError
from crawlerhub.learn.draft.fields import add_column, add_rows
from tests.learn.draft.helpers import START, Picking, table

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
    rows.add(css, *which, step=add_rows)
    assert rows.values() == [[name] for name in NAMES], rows.text
    column.add(css, *which)
    assert column.values() == [[NAMES]], column.text


def test_cells_of_several_columns_make_each_cell_of_a_grid_a_row():
    picking = Picking(f"<table>{grid('<td><b>{name}</b><i>{n}</i>', '<tr>{}')}</table>")
    picking.add("b", 0, 4, step=add_rows)
    assert picking.values() == [[name] for name in NAMES]


def test_a_heading_that_looks_like_any_row_is_left_out_on_request():
    picking = Picking(table(("Name", "Kind"), *((name, "tool") for name in NAMES)))
    picking.click("td", 2, 4)
    picking.draft.selection = replace(picking.draft.selection, has_heading=True)
    add_rows(picking.draft, "name", "text")
    assert picking.values() == [[name] for name in NAMES]


def test_a_row_that_lacks_only_the_picked_value_is_kept():
    row = "<li>{}<b>{}</b> <i>x</i> <u>y</u>"
    picking = Picking("".join(row.format("<s>New</s>" * (n != 1), n) for n in range(3)))
    picking.add("s", 0, 1, step=add_rows)
    picking.add("b")
    assert picking.values() == [["New", 0], [None, 1], ["New", 2]]


def test_a_blank_row_gives_no_item():
    picking = Picking("<table><tr><td><b>1</b><tr><td><b> </b><tr><td><b>2</b></table>")
    picking.add("b", 0, 2, step=add_rows)
    assert picking.values() == [[1], [2]]


def test_rows_are_named_so_that_they_are_found_on_the_other_pages_too():
    html = "<div id={0}><ul><li><b>{0} 1</b> x<li><b>{0} 2</b> y</ul></div><ul><li>Help</ul>"
    picking = Picking(html.format("tools"), html.format("toys"))
    picking.add("b", 0, 1, step=add_rows)
    assert picking.values(html.format("tins")) == [["tins 1"], ["tins 2"]], picking.text


def with_rows(html, rows, fields):
    return Picking(html, text=f"start: {START}\npages: {{list: {{each: {rows}, {fields}}}}}")


@pytest.mark.parametrize("which", [(0, 1), (2, 5)])
def test_a_column_takes_the_place_of_the_rows_and_may_take_the_name_of_their_field(which):
    picking = with_rows(table(*COUNTED), "tr", "key: name, fields: {name: td}")
    picking.add(FIRST, *which, name="name", step=add_column)
    assert picking.values() == [[NAMES]]


def test_a_column_leaves_out_the_label_that_was_shown_as_left_out():
    picking = with_rows(each("<p><b>{name}</b> <i>Size 2: {n}</i>"), "p", "fields: {name: b}")
    picking.add("i", 0, 1, step=add_column)
    assert picking.values() == [[list(range(6))]]


def test_the_members_of_a_list_lose_the_label_that_they_share():
    html = each("<li><strong>ISBN-13</strong>: 97{n}")
    rows, column = Picking(html), Picking(html)
    rows.add("li", 0, 1, reading="number", step=add_rows)
    assert rows.values() == [[970 + n] for n in range(6)]
    column.add("li", 0, 1, reading="number")
    assert column.values() == [[[970 + n for n in range(6)]]]


def test_a_part_that_a_column_would_get_twice_from_a_text_is_refused():
    html = each("<p><b>{name}</b> <i>w={n} x</i>") + "<p><b>Set</b> <i>w=6 x w=7 x</i>"
    picking = with_rows(html, "p", "fields: {name: b}")
    with pytest.raises(UsageError, match="more than once"):
        picking.add("i", 0, 1, piece="0", step=add_column)


def test_an_item_for_each_keeps_the_fields_of_rows_that_are_right_already():
    picking = with_rows(table(*COUNTED), "tr", "fields: {name: td}")
    picking.add("td + td", 0, 1, step=add_rows)
    assert picking.values() == [list(row) for row in COUNTED]


@pytest.mark.parametrize("which", [(0, 1), (0, 3)])
def test_an_item_for_each_replaces_rows_that_only_group_the_picked_things(which):
    picking = with_rows(grid(CARD, "<section>{}</section>"), "section", "fields: {name: b}")
    picking.add("b", *which, name="name", step=add_rows)
    assert picking.values() == [[name] for name in NAMES]


def test_new_rows_do_not_share_the_key_of_their_page():
    text = f"start: {START}\npages: {{list: {{key: title, fields: {{title: h1}}}}}}"
    picking = Picking(f"<h1>Tools</h1>{table(*COUNTED)}", text=text)
    picking.add(FIRST, 0, 1, step=add_rows)
    assert len({item.key for item in picking.extract().items}) == len(NAMES)


def test_a_cell_is_named_for_its_heading_and_not_for_a_first_row_of_values():
    headed, bare = Picking(table(("Tool", "In stock"), *COUNTED)), Picking(table(*COUNTED))
    assert headed.click("td + td", 1, 2).name == "in_stock"
    headed.add(FIRST, 1, 2, step=add_rows)
    assert headed.click("td + td", 3).name == "in_stock"
    assert bare.click(FIRST, 1, 2).name == "text"
