import pytest

from crawlerhub.learn.draft import fields, links
from tests.learn.draft.helpers import EMPTY, LIST, START, Picking, table

TABLE = table(
    *((f"<a href=/p/{n}>N{n}</a>", n + 0.5, f"<a href=/cart/{n}>Buy</a>") for n in (1, 2, 3, 4))
)


@pytest.mark.parametrize("which", [(1,), (0, 2)])
@pytest.mark.parametrize("value_first", [True, False])
@pytest.mark.parametrize(
    ("html", "link", "value"),
    [(LIST, "h3 a", ".cost"), (TABLE, "td:first-child a", "td:nth-child(2)")],
    ids=["cards", "table"],
)
def test_a_value_beside_a_followed_link_is_carried_from_its_row(
    html, link, value, value_first, which
):
    picking = Picking(html)
    if value_first:
        picking.add(value, 1, name="cost")
    picking.follow(link, *which)
    if not value_first:
        picking.add(value, 1, name="cost")
    assert picking.values() == []
    found = [(link.url, link.carry) for link in picking.extract().links]
    assert found == [(f"http://shop.test/p/{n}", {"cost": n + 0.5}) for n in (1, 2, 3, 4)]


def test_a_row_may_be_its_own_link():
    picking = Picking("".join(f"<a href=/p/{n}><b>N{n}</b> <i>x</i></a>" for n in (1, 2)))
    picking.add("b", 0, 1, step=fields.add_rows, name="name")
    picking.follow("i")
    assert picking.carried() == [{"name": "N1"}, {"name": "N2"}]


def test_a_link_that_is_followed_already_is_not_followed_twice():
    picking = Picking()
    picking.follow("h3 a")
    text = picking.text
    picking.follow("h3 a", 2)
    assert picking.text == text


def test_a_written_field_whose_name_cannot_be_carried_is_renamed_with_a_notice():
    page = "{each: .card, key: url, fields: {url: 'a::attr(href)'}}"
    picking = Picking(text=EMPTY.replace("{}", page))
    assert "url is now list_url" in picking.follow("h3 a")
    assert picking.carried()[0] == {"list_url": "/p/1"}
    assert picking.draft.result().pages["page"].key == ["list_url"]


@pytest.mark.parametrize(
    "pager",
    ["{back}<a href=?p={next}>More</a>", "{back}<b>{now}</b><a href=?p={next}>{next}</a>"],
)
def test_next_is_still_next_on_a_page_that_also_leads_back(pager):
    def page(n):
        back = "".join(f"<a href=?p={k}>{k}</a>" for k in range(1, n))
        return f"<h1>T</h1><p>{pager.format(back=back, now=n, next=n + 1)}</p>"

    picking = Picking(page(1), page(2))
    picking.click("a")
    links.mark_next(picking.draft)
    assert [link.url for link in picking.extract(page(3)).links] == [f"{START}?p=4"], picking.text


def test_a_button_that_loads_more_is_not_named_by_its_place_and_brings_rendering():
    def page(count):
        return "<div><button>Top</button></div>" + "<div><b>A</b></div>" * count + more

    more = "<div><button><i>More</i></button></div>"
    picking = Picking(page(2))
    picking.click("i")
    links.mark_more(picking.draft)
    rule = picking.draft.result()
    [button] = Picking(page(5)).draft.shown.select(rule.pages["list"].next.click)
    assert (button.text(), rule.fetch_for("list").render) == ("More", True)


def test_rows_that_share_a_link_each_keep_their_values():
    html = table(*((f"N{n}", f"<a href=/maker/{n % 2}>M{n % 2}</a>") for n in range(4)))
    picking = Picking(html, text=EMPTY.replace("{}", "{each: tr, fields: {name: td}}"))
    picking.follow("a")
    rule, found = picking.draft.result(), picking.extract().links
    assert [link.carry for link in found] == [{"name": f"N{n}"} for n in range(4)]
    assert len(set(map(rule.key, found))) == 4


def test_pages_that_are_linked_from_one_item_do_not_share_its_key():
    picking = Picking(text=EMPTY.replace("{}", "{key: title, fields: {title: h1}}"))
    picking.follow("h3 a", 0, 1)
    assert picking.carried() == [{"title": "Tools"}] * 4
    assert not picking.draft.result().pages["page"].key


def test_of_links_that_look_alike_the_one_with_the_same_text_is_found_on_another_page():
    data, further = "<p><a href=/a>Data</a>", "<p><a href=?p=2>Next page</a>"
    picking = Picking(f"<p>Tools{further}", f"{data}<p>Toys<p>Tins{further}")
    assert picking.click("a").elsewhere == ["Next page"]
