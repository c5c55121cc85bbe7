import pytest

from crawlerhub.errors import UsageError
from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.learn.draft.compose import Composer, rule_text
from crawlerhub.learn.draft.model import Draft, PageType
from crawlerhub.probe import fetch_with_assets
from crawlerhub.rules import Bundle, Link, load
from crawlerhub.web.dashboard.picker import fetching
from crawlerhub.web.dashboard.picker.choices import Choices, click
from crawlerhub.web.dashboard.picker.frame import FramedPage
from tests.hub.driver import bundle
from tests.sites import Reply
from tests.web.dashboard.helpers import texts

START = "http://shop.test/list"
CARDS = "".join(
    f'<div class="line">{"".join(cards)}</div>'
    for cards in [
        [
            f'<div class="card"><img data-src="/{n}.png" src="x.gif"><h3><a href="/p/{n}">N{n}</a>'
            f'</h3><p class="cost">£{n}.50</p><i class="tag">a{n}</i><i class="tag">b</i>'
            f'<a href="/cart/{n}">Buy</a></div>'
            for n in numbers
        ]
        for numbers in ((1, 2), (3, 4))
    ]
)
LIST = f'<h1>Tools</h1>{CARDS}<div class="nav"><a href="?p=2">More</a></div>'


def page_of(url, html):
    return Page(url, html.encode(), "text/html", Link(url, "page"))


def draft_page(url, html, peer=None):
    return FramedPage(page_of(url, html), {}, peer and page_of(url, peer))


class Picking:
    def __init__(self, html=LIST, peer=None):
        first = PageType("list", draft_page(START, html, peer))
        self.draft = Draft(START, False, {"list": first}, "list")

    def click(self, css, *which):
        page = self.draft.current.page
        for index in which or [0]:
            click(self.draft, page.numbers(page.select(css))[index], alone=False)
        return Choices(self.draft)

    def add(self, css, *which, as_rows=False):
        choices = self.click(css, *which)
        choices.add_field(choices.name, next(iter(choices.readings)), as_rows)

    def follow(self, css):
        self.click(css).follow(lambda urls: draft_page(urls[0], "<h1>Detail</h1>"))

    @property
    def text(self):
        parts = {name: Composer(one).parts() for name, one in self.draft.types.items()}
        return rule_text(self.draft, parts)

    def extract(self, html=LIST):
        rule = load(Bundle("t", "t.yaml", {"t.yaml": self.text}))
        page = Page(START, html.encode(), "text/html", Link(START, "list"))
        return RuleExtractor(rule).extract(page)


def test_two_like_things_make_rows_with_fields_inside_and_outside_them():
    picking = Picking()
    picking.add("h1")
    picking.add("h3 a", 0, 3, as_rows=True)
    picking.add(".cost", 2)
    picking.add(".tag", 2, 3)
    picking.add("img")
    assert picking.text.splitlines()[2:6] == [
        *("  list:", "    each: .card", "    fields:", "      title: //h1")
    ]
    assert "      tag: {css: .tag, many: true}\n" in picking.text
    assert [list(item.data.values())[:5] for item in picking.extract().items] == [
        ["Tools", f"N{n}", n + 0.5, [f"a{n}", "b"], f"http://shop.test/{n}.png"]
        for n in (1, 2, 3, 4)
    ]


@pytest.mark.parametrize("value_first", [True, False])
def test_a_value_beside_a_followed_link_is_carried_from_its_own_row(value_first):
    picking = Picking()
    if value_first:
        picking.add(".cost", 1)
    picking.follow("h3 a")
    if not value_first:
        picking.draft.show("list")
        picking.add(".cost", 1)
    extraction = picking.extract()
    assert extraction.items == []
    assert [link.carry for link in extraction.links] == [{"cost": n + 0.5} for n in (1, 2, 3, 4)]


def test_next_is_still_next_on_a_page_that_also_leads_back():
    picking = Picking()
    picking.add("h1")
    picking.click(".nav a").mark_next()
    second = LIST.replace('<a href="?p=2">', '<a href="?p=1">Back</a><a href="?p=3">')
    assert [link.url for link in picking.extract(second).links] == [f"{START}?p=3"]


def test_a_selector_that_also_fits_another_page_of_the_type_is_preferred():
    html = '<p>Menu</p><main><div id="{0}"><p>{0}</p></div></main>'
    picking = Picking(html.format("anvil"), peer=html.format("bell"))
    picking.add("main p")
    assert picking.extract(html.format("chisel")).items[0].data["text"] == "chisel"


def test_a_row_of_headings_gives_no_item():
    html = "<table><tr><th>Code</th><tr><td><b>1</b><td>x<tr><td><b>2</b><td>y</table>"
    picking = Picking(html)
    picking.add("b", 0, 1, as_rows=True)
    assert [item.data["text"] for item in picking.extract(html).items] == [1, 2]


def test_a_row_whose_cell_is_blank_gives_no_item():
    html = "<table><tr><td><b>1</b><tr><td><b> </b><tr><td><b>2</b></table>"
    picking = Picking(html)
    picking.add("b", 0, 2, as_rows=True)
    assert [item.data["text"] for item in picking.extract(html).items] == [1, 2]


def test_what_stands_beside_every_row_is_read_from_each_and_what_ends_the_list_is_not():
    entries = "".join(f"<dt><b>T{n}</b><dd><i>M{n}</i> <a href=/{n}>More</a>" for n in range(3))
    html = f"<dl>{entries}</dd><p id=note>Fine print</dl>"
    picking = Picking(html)
    picking.add("b", 0, 1, as_rows=True)
    picking.add("i", 1, 2)
    picking.add("#note")
    picking.follow("a")
    carried = [(link.url[-1], *link.carry.values()) for link in picking.extract(html).links]
    assert carried == [(str(n), f"T{n}", f"M{n}", "Fine print") for n in range(3)], picking.text


def test_dropping_a_link_drops_the_page_behind_it_and_undo_brings_both_back():
    picking = Picking()
    picking.follow("h3 a")
    picking.add("h1")
    whole, behind = picking.text, picking.draft.showing
    picking.draft.show("list")
    picking.draft.drop("follow", behind)
    assert list(picking.draft.types) == ["list"]
    picking.draft.undo()
    assert picking.text == whole


def test_a_bad_or_repeated_name_is_refused():
    picking = Picking()
    picking.add("h1")
    for name in ("title", "_url", "a: b", ""):
        with pytest.raises(UsageError):
            picking.click(".cost", 0).add_field(name, "text", False)
        picking.draft.show("list")


def test_the_frame_holds_nothing_that_runs_or_fetches():
    html = """<base href="//o.test"><meta http-equiv=refresh content="0;//o.test">
        <link rel=preconnect href="//o.test"><script src="//o.test"></script>
        <style>@import "//o.test?a;o.test"; p {background: URL( '//(1)o.test')} /*</ST*/</style>
        <body background="//o.test" onload="o.test"><iframe src="//o.test"></iframe>
        <a href="//o.test" ping="//o.test" style="background:url(//o.test)" title='"><b>'>&lt;i></a>
        <img src="//o.test" srcset="//o.test 2x" name=body><video poster="//o.test"></video>
        <form action="//o.test"><svg><use xlink:href="//o.test"/><image href="//o.test"/></svg>
        <noscript><img src="//o.test"></noscript><xmp><script></xmp><p data-crawlerhub=0>kept"""
    frame = draft_page(START, html).frame.decode()
    for gone in ("o.test", "<script", "<b>", "<i>", "</ST", "name="):
        assert gone not in frame
    assert frame.count('data-crawlerhub="0"') == 1
    assert "kept" in frame


def test_styles_and_images_come_through_the_guarded_fetch(site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /secret"
    site["/"] = '<link rel=stylesheet href=css/a.css><img src=ok.png><img src="/secret.png">'
    site["/css/a.css"] = Reply("@import url(b.css) screen; p{margin:0}", type="text/css")
    site["/css/b.css"] = Reply('@import "a.css"; h1{color:red}', type="text/css")
    site["/ok.png"] = site["/secret.png"] = Reply(b"\x89PNG", type="image/png")
    frame = fetching.open_start(site.url, render=False)[1].frame.decode()
    assert "h1{color:red}" in frame
    assert frame.count("data:image/png;base64,iVBORw==") == 1
    assert sorted(hit.path for hit in site.hits()) == ["/", "/css/a.css", "/css/b.css", "/ok.png"]


def test_a_public_page_cannot_lead_the_picker_to_a_private_one(site):
    site["/"] = "<h1>Inside</h1>"
    with pytest.raises(UsageError, match="another host"):
        fetching.open_links(START, [site.url], render=False)
    assert site.log == []


def test_a_public_page_gets_no_image_from_a_private_address(site, sites):
    """`site` plays the proxy, so that the page has a public name and still comes from loopback."""
    inside = sites()
    site["http://shop.test/list"] = f'<img src="/own.png"><img src="{inside.url}/a.png">'
    site["http://*"] = inside["/*"] = Reply(b"\x89PNG", type="image/png")
    fetch = {"proxies": site.url, "robots": False, "delay": 0}
    rule = load(bundle(scope={"hosts": "*"}, fetch=fetch))
    assert list(fetch_with_assets(rule, Link(START, "list"))[1]) == ["http://shop.test/own.png"]
    assert (len(site.log), inside.log) == (2, [])


def test_what_cannot_be_opened_is_explained_beside_the_form(web, site):
    site["/data"] = Reply("[1]", type="application/json")
    for url, words in [("ftp://shop.test/", "no URL to crawl"), (f"{site.url}/data", "is JSON")]:
        response = web.post("/new", data={"url": url})
        assert response.status_code == 400
        assert words in texts(response, "[role=alert]")[0]
