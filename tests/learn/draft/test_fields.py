import pytest

from crawlerhub.errors import UsageError
from crawlerhub.learn.draft import fields
from crawlerhub.learn.draft.choices import click
from tests.learn.draft.helpers import EMPTY, Picking, table


def test_two_like_things_make_rows_with_fields_inside_and_outside_them():
    picking = Picking()
    picking.add("h1")
    picking.add("h3 a", 0, 3, step=fields.add_rows, name="name")
    picking.add(".cost", 2)
    picking.add(".tag", 2, 3)
    picking.add("img")
    assert "    each: .card\n" in picking.text
    assert "      title: //h1\n" in picking.text
    assert "      tag: {css: .tag, many: true}\n" in picking.text
    assert picking.values() == [
        ["Tools", f"N{n}", n + 0.5, [f"a{n}", "b"], f"http://shop.test/{n}.png"]
        for n in (1, 2, 3, 4)
    ]


def test_a_selector_must_fit_the_other_pages_of_the_type():
    html = '<p>Menu</p><main><div id="{0}"><p>{0}</p></div></main>'
    picking = Picking(html.format("anvil"), html.format("bell"))
    picking.add("main p")
    assert picking.values(html.format("chisel")) == [["chisel"]]


@pytest.mark.parametrize(("piece", "wanted"), [(None, "9 May 2024"), ("", "Published: 9 May 2024")])
def test_a_value_is_found_by_its_own_label_where_its_neighbours_vary(piece, wanted):
    def article(before, day, after=""):
        return f"<h1>T</h1><p>{before} <span>Published: {day} 2024</span> {after}</p>"

    picking = Picking(
        article("<span>Source: Desk</span>", "1 March"),
        article("", "2 April", "<span>Updated: 5 April 2024</span>"),
        article("<span>By Ann</span> <span>Source: Wire</span>", "3 April"),
    )
    picking.add("span", 1, piece=piece, reading="text")
    assert picking.values(article("<span>Photo: Bo</span>", "9 May")) == [[wanted]], picking.text


@pytest.mark.parametrize("pages", [1, 2])
def test_a_label_is_no_part_of_its_value_and_names_the_field(pages):
    def book(isbn, before=""):
        return (
            f"<ul>{before}<li><strong>Pages</strong>: 31<li><strong>ISBN-13</strong>: {isbn}</ul>"
        )

    picking = Picking(*[book(9780316125581), book(9780000000002, "<li>New")][:pages])
    picking.add("li", 1, reading="number")
    [item] = picking.extract(book(9781111111113, "<li><strong>Series</strong>: 2")).items
    assert item.data["isbn_13"] == 9781111111113, picking.text


def test_a_title_with_a_colon_stays_whole():
    picking = Picking("<h1>Dune: Messiah</h1>", "<h1>Emma</h1>", "<h1>Alien: Covenant</h1>")
    assert picking.click("h1").piece is None


@pytest.mark.parametrize(
    ("template", "piece"),
    [("{0} Press<br>{1}", "June 29"), ("{1} (by {0})", "June 29"), ("{0} | {1} | new", "June 29")],
)
def test_a_chosen_part_of_a_text_is_taken_whatever_stands_beside_it(template, piece):
    def page(*values):
        return f"<h1>T</h1><div>{template.format(*values)}</div>"

    picking = Picking(page("Acme", "June 29"), page("Bo Books", "May 3"))
    picking.add("div", piece=piece, reading="text")
    assert picking.values(page("Cato and Sons", "April 11")) == [["April 11"]], picking.text


def test_a_part_that_is_not_in_the_text_is_refused():
    with pytest.raises(UsageError, match="no part of the selected text"):
        Picking().add("h1", piece="Toys")


def test_a_value_that_some_rows_lack_is_not_stood_in_for():
    rows = ["<b>A</b><span>New</span><span>£1</span>", "<b>B</b><span>£2</span>"] * 2
    picking = Picking("<ul><li>" + "<li>".join(rows) + "</ul>")
    picking.add("b", 0, 1, step=fields.add_rows)
    picking.add("span", 1)
    assert picking.values() == [["A", 1], ["B", 2]] * 2, picking.text


def test_dates_have_the_order_that_any_sample_shows_until_it_is_changed():
    first = table(("A", "03/01/2024"), ("B", "04/01/2024"))
    picking = Picking(first, table(("C", "25/01/2024"), ("D", "05/02/2024")))
    picking.add("td", 0, 2, step=fields.add_rows)
    assert next(iter(picking.click("td", 1).readings)) == "day first"
    picking.add("td", 1, name="day")
    assert picking.values() == [["A", "2024-01-03"], ["B", "2024-01-04"]]
    fields.convert(picking.draft, "day", "month first")
    assert picking.values() == [["A", "2024-03-01"], ["B", "2024-04-01"]]


def test_what_stands_beside_every_row_is_read_from_each_and_what_ends_the_list_is_not():
    entries = "".join(f"<dt><b>T{n}</b><dd><i>M{n}</i> <a href=/{n}>More</a>" for n in range(3))
    picking = Picking(f"<dl>{entries}</dd><p id=note>Fine print</dl>")
    picking.add("b", 0, 1, step=fields.add_rows)
    picking.add("i", 1, 2)
    picking.add("#note")
    picking.follow("a")
    carried = [(link.url[-1], *link.carry.values()) for link in picking.extract().links]
    assert carried == [(str(n), f"T{n}", f"M{n}", "Fine print") for n in range(3)], picking.text


def test_rows_reach_a_value_that_has_only_its_place_by_a_plain_path():
    picking = Picking("<div><p>Menu</p><p>Tools</p><p>Help</p></div>" + table(("A", 1), ("B", 2)))
    picking.add("td", 0, 2, step=fields.add_rows)
    picking.add("p", 1)
    assert picking.values() == [["A", "Tools"], ["B", "Tools"]]
    assert "count(" not in picking.text


def test_other_rows_take_the_place_of_the_present_ones():
    picking = Picking("<ul><li>Home<li>Help</ul>" + table(("A", 1), ("B", 2)))
    picking.add("li", 0, 1, step=fields.add_rows)
    picking.add("td", 0, 2, step=fields.add_rows)
    assert picking.values() == [["A"], ["B"]]


@pytest.mark.parametrize(
    ("name", "words"),
    [("title", "already"), ("url", "reserved"), ("_url", "begins"), ("a: b", "holds"), (" ", "")],
)
def test_a_bad_or_repeated_name_is_refused(name, words):
    picking = Picking()
    picking.add("h1")
    with pytest.raises(UsageError, match=words or "A name"):
        picking.add(".cost", name=name)


def test_the_name_of_an_unticked_field_is_free_for_a_better_one():
    picking = Picking(text=EMPTY.replace("{}", "{fields: {cost: h1}}"))
    picking.draft.tick("field", "cost", False)
    picking.add(".cost", name="cost")
    assert picking.values() == [[1.5]]


@pytest.mark.parametrize(
    ("page", "body", "words"),
    [
        ("{fetch: {type: json}}", "[1]", "is JSON"),
        ("{extractor: article}", "<h1>T</h1>", "come from the plug-in article"),
        ("{each: {regex: '<h1>(?P<t>.)'}}", "<h1>T</h1>", "rows are no elements"),
    ],
)
def test_what_clicks_cannot_add_to_says_why(page, body, words):
    picking = Picking(body, text=EMPTY.replace("{}", page))
    with pytest.raises(UsageError, match=words):
        click(picking.draft, 3)
        fields.add_field(picking.draft, "name", "text")
