import pytest

from crawlerhub import probe
from crawlerhub.errors import CrawlerhubError, UsageError
from crawlerhub.extract import Page
from crawlerhub.web.dashboard.picker import fetching, steps
from crawlerhub.web.dashboard.picker.frame import framed
from crawlerhub.web.dashboard.picker.steps import Step
from tests.learn.draft.helpers import EMPTY, LIST, START, Picking, page_of
from tests.sites import Reply

PNG = Reply(b"\x89PNG", type="image/png")
SHELL = '<div id="root"></div><script src="/app.js"></script>'


@pytest.fixture
def answers(monkeypatch):
    """Pages by their URL, or by ("rendered", URL), in place of a child process's fetching."""
    pages = {}

    def fetch_pages(rule, links):
        names = [("rendered", k.url) if rule.fetch_for(k.page).render else k.url for k in links]
        return [
            Page(link.url, pages[name].encode(), "", link)
            if name in pages
            else CrawlerhubError(f"cannot fetch {link.url}")
            for link, name in zip(links, names, strict=True)
        ]

    monkeypatch.setattr(probe, "fetch_pages", fetch_pages)
    return pages


def urls(draft):
    return [page.url for page in draft.pages_of(draft.showing)]


def test_a_type_gets_its_samples_by_way_of_the_sitemap_and_the_types_above_it(answers):
    text = """
        start: {sitemap: 'http://shop.test/map.xml', to: list}
        pages: {list: {follow: {css: h3 a, to: tool}}, tool: {}}"""
    answers["http://shop.test/map.xml"] = f"<urlset><url><loc>{START}</loc></url></urlset>"
    answers |= {START: LIST} | {f"http://shop.test/p/{n}": "<h1>T</h1>" for n in (1, 2, 3)}
    draft = Picking(text=text).draft
    draft.set_pages("list", [])
    assert steps.take(draft, Step(action="show", name="tool")) == ""
    assert urls(draft) == ["http://shop.test/p/1", "http://shop.test/p/3"]


def test_a_type_that_no_link_leads_to_says_how_to_get_a_sample(answers):
    draft = Picking(text=f"{EMPTY}  tool: {{}}").draft
    assert "Add one by its URL" in steps.take(draft, Step(action="show", name="tool"))


@pytest.mark.parametrize("has_browser", [True, False])
def test_pages_behind_a_link_are_rendered_if_they_need_it_and_that_works(answers, has_browser):
    answers["http://shop.test/p/2"] = SHELL
    if has_browser:
        answers["rendered", "http://shop.test/p/2"] = "<h1>Drawn</h1>"
    picking = Picking()
    picking.click("h3 a", 1)
    steps.take(draft := picking.draft, Step(action="follow"))
    assert draft.rule.fetch_for(draft.showing).render is has_browser
    assert fetching.lacks_browser(draft, draft.shown) is not has_browser
    assert not draft.rule.fetch_for("list").render


def test_a_public_page_cannot_lead_the_picker_to_a_private_one(site):
    picking = Picking(f"<a href={site.url}>Inside</a>")
    picking.click("a")
    with pytest.raises(UsageError, match="another host"):
        steps.take(picking.draft, Step(action="follow"))
    assert site.log == []


def test_styles_and_images_come_through_the_guarded_fetch_without_the_rules_headers(site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /secret"
    site["/css/a.css"] = Reply("@import url(b.css) screen; p{margin:0}", type="text/css")
    site["/css/b.css"] = Reply('@import "a.css"; h1{color:red}', type="text/css")
    site["/ok.png"] = site["/secret.png"] = PNG
    html = '<link rel=stylesheet href=css/a.css><img src=ok.png><img src="/secret.png">'
    draft = Picking(text=f"{EMPTY}fetch: {{headers: {{X-Key: private}}}}").draft
    draft.set_pages("list", [page_of(html, f"{site.url}/")])
    frame = framed(draft.shown, fetching.assets(draft, draft.shown.page)).decode()
    assert "h1{color:red}" in frame
    assert frame.count("data:image/png;base64,iVBORw==") == 1
    assert sorted(hit.path for hit in site.hits()) == ["/css/a.css", "/css/b.css", "/ok.png"]
    assert not any("X-Key" in hit.headers for hit in site.log)


def test_a_public_page_gets_no_image_from_a_private_address(site, sites):
    """`site` plays the proxy, so that the page has a public name and still comes from loopback."""
    inside = sites()
    site["http://*"] = inside["/*"] = PNG
    html = f'<img src="/own.png"><img src="{inside.url}/a.png">'
    draft = Picking(html, text=f"{EMPTY}fetch: {{proxies: '{site.url}', robots: false}}").draft
    assert list(fetching.assets(draft, draft.shown.page)) == ["http://shop.test/own.png"]
    assert (len(site.log), inside.log) == (1, [])
