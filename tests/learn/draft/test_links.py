import pytest

from crawlerhub.learn.draft import links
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
    picking.add("b", 0, 1, as_rows=True, name="name")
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
