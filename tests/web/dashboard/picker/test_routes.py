"""Opening and saving drafts, as the picker's script asks for it."""

import zlib
from dataclasses import replace

import pytest

from crawlerhub import probe
from crawlerhub.extract import Page
from crawlerhub.learn.suggest import site as suggesting
from crawlerhub.learn.suggest.proposal import Proposal
from crawlerhub.learn.suggest.writing import rule_text
from crawlerhub.protocol.messages import Snapshot
from crawlerhub.rules import Bundle, Link
from crawlerhub.web.dashboard.picker import steps
from tests.hub.driver import done
from tests.learn.draft.helpers import LIST, START, page_of
from tests.sites import Reply, redirect
from tests.web.dashboard.helpers import attribute, notice, texts

RULE = f"start: {START}\npages:\n  list:\n    each: .card\n    fields: {{name: h3}}\n"
API = "http://shop.test/api"
DATA = Page(API, b'[{"name": "<b>Anvil</b>"}]', "application/json", Link(API, "api"))
API_RULE = f"start: {API}\npages:\n  api:\n    each: '@'\n    fields: {{name: name}}\n"


@pytest.fixture
def begin(web, monkeypatch):
    def propose(proposal):
        monkeypatch.setattr(suggesting, "from_url", lambda *_: proposal)
        return web.post("/new", data={"url": START})

    return propose


def test_a_proposal_comes_with_its_doubts_and_the_offer_of_its_api(web, begin, monkeypatch):
    monkeypatch.setattr(probe, "fetch_pages", lambda *_: [DATA])
    page = begin(
        Proposal("list", RULE, ["Is <this> all?"], {"list": [page_of(LIST)]}, True, API_RULE)
    )
    assert texts(page, "#doubts li") == ["Is <this> all?"]
    assert texts(page, "#api button") == ["Read the JSON instead"]
    page = web.post(page.url.path, data={"action": "api"})
    assert "is JSON, so it has nothing to click" in texts(page, "#unclickable p")[0]
    assert texts(page, "#outcome dd") == ["<b>Anvil</b>"]
    assert texts(page, "#unclickable pre") == [DATA.body.decode()]
    page = web.post(page.url.path, data={"action": "undo"})
    assert texts(page, "#outcome h2")[0] == "4 items, 0 links"


def test_doubts_are_worded_for_the_picker_and_stay_out_of_the_saved_rule(web, begin, rules):
    doubts = ["The page has a list too, which --rows would read.", "Check `name`. " * 9]
    text = rule_text(Link(START, ""), {"list": {"fields": {"name": "h1"}}}, doubts)
    page = begin(Proposal("page", text, doubts, {"list": [page_of(LIST)]}))
    assert texts(page, "#doubts li")[0].endswith("click two like things in it.")
    web.post(f"{page.url.path}/save", data={"task": "shop"})
    assert (rules / "shop.yaml").read_text().startswith("start:")


def test_a_step_that_takes_too_long_is_refused_and_changes_nothing(web, begin, monkeypatch):
    draft = begin(Proposal("list", RULE, [], {"list": [page_of(LIST)]})).url.path
    monkeypatch.setattr(steps, "SECONDS", 0)
    refusal = web.post(draft, data={"action": "rename", "name": "name", "text": "tool"})
    assert (refusal.status_code, "This step takes over 0 s" in refusal.text) == (400, True)
    assert texts(web.get(draft), "#outcome th") == ["name"]


def test_a_row_with_links_to_two_types_counts_once(begin):
    row = {"each": ".card", "carry": {"name": "h3"}}
    links = [row | {"css": "h3 a", "to": "a"}, row | {"css": "i + a", "to": "b"}]
    kind = {"fields": {"title": "h1"}}
    text = rule_text(Link(START, ""), {"list": {"follow": links}, "a": kind, "b": kind}, [])
    page = begin(Proposal("list", text, [], {"list": [page_of(LIST)]}))
    assert texts(page, ".field .found small") == ["4 of 4"]


def test_where_nothing_is_found_the_rule_starts_empty_and_says_so(begin):
    page = begin(Proposal(None, None, [], {"page": [page_of("<p>Hello")]}))
    assert texts(page, "#doubts li")[0].startswith("Nothing was found")
    assert texts(page, "#rule-text") == [f"start: {START} pages: page:"]
    assert texts(page, "#save [disabled]") == ["Save and run", "Save"]


def test_a_feed_gets_its_proposal_with_no_page_to_click(web, site, rules):
    entries = "".join(f"<item><title>T{n}</title><link>/{n}</link></item>" for n in range(3))
    site["/"] = Reply(f"<rss version='2.0'><channel>{entries}</channel></rss>", type="text/xml")
    page = web.post("/new", data={"url": site.url})
    assert attribute(page, "#bar", "data-frame") in ("", None)
    web.post(page.url.path, data={"action": "rename", "name": "title", "text": "headline"})
    web.post(f"{page.url.path}/save", data={"task": "news"})
    assert "headline:" in (rules / "news.yaml").read_text()


def test_what_cannot_be_opened_is_explained_beside_the_form(web):
    response = web.post("/new", data={"url": "ftp://shop.test/"})
    assert response.status_code == 400
    assert "no URL to crawl" in texts(response, "[role=alert]")[0]


def test_a_task_behind_a_login_is_reopened_and_not_saved_over_a_later_edit(web, site, rules):
    form = "<form method=post><input name=user><input name=key type=password></form>"
    site["/login"] = lambda hit: redirect("/", 303, "in=1") if hit.method == "POST" else form
    site["/"] = lambda hit: "<h1>Inside</h1>" if hit.cookies else redirect("/login")
    file, text = (
        rules / "shop.yaml",
        f"""
        params: {{base: '{site.url}'}}
        start: ${{base}}/
        fetch: {{delay: 0}}
        login: {{url: '${{base}}/login', form: {{user: me, key: '1'}}, check: h1}}
        pages: {{home: {{fields: {{title: h1}}}}}}\n""",
    )
    file.write_text(text)
    page = web.post("/tasks/shop/picker")
    assert texts(page, "#outcome dd") == ["Inside"]
    draft = page.url.path
    for old, new in [("title", "name"), ("name", "heading")]:
        web.post(draft, data={"action": "rename", "name": old, "text": new})
        assert notice(web.post(f"{draft}/save")).startswith("Published version")
    assert file.read_text() == text.replace("title", "heading")

    file.write_text(f"{text}# later\n")
    page = web.post(f"{draft}/save")
    assert (page.status_code, file.read_text()) == (409, f"{text}# later\n")
    sent = {
        name: attribute(page, f"#outdated [name={name}]", "value") for name in ("stamp", "text")
    }
    editor = web.post(attribute(page, "#outdated", "action"), data=sent)
    assert "heading: h1" in texts(editor, "textarea")[0]
    assert texts(editor, ".patch .minus")[-1] == "-# later"


def test_a_task_that_has_run_is_reopened_on_its_stored_pages(web, hub, driver, monkeypatch):
    monkeypatch.delattr(probe, "fetch_pages")
    hub.publish(Bundle("shop", "shop.yaml", {"shop.yaml": RULE}))
    stored = Snapshot(zlib.compress(LIST.encode()), "text/html")
    driver.work(hub.start("shop"), {"/list": replace(done(), snapshot=stored)})
    page = web.post("/tasks/shop/picker")
    assert texts(page, "#outcome td") == ["N1", "N2", "N3", "N4"]
    web.post(page.url.path, data={"action": "rename", "name": "name", "text": "tool"})
    web.post(f"{page.url.path}/save")
    assert hub.bundle("shop").files == {"shop.yaml": RULE.replace("name", "tool")}
