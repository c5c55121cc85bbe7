"""The dashboard as people use it, in Chromium."""

import csv
from contextlib import closing

from playwright.sync_api import expect

from crawlerhub import demo
from crawlerhub.demo.catalogue import PRODUCTS
from tests.cluster.servers import Served, ended
from tests.hub.driver import bundle, done
from tests.programs import wait_for
from tests.sites import Reply
from tests.web.dashboard.helpers import SMALL_SHOP, button, framed

HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>\"'><b id=injected>"


def test_a_paginated_task_of_two_levels_is_made_from_its_proposal_and_runs(tab, project):
    with demo.serving() as shop, closing(Served(project)) as served:
        served.start(workers=1)
        tab.goto(served.url)
        tab.get_by_role("link", name="Make the first task").click()
        tab.get_by_label("Start URL").fill(f"{shop}/category/kitchen")
        button(tab, "Open the page").click()

        page = framed(tab, "list")
        tab.get_by_label("Keep Next page").uncheck()
        expect(tab.locator("#outcome h2").first).to_have_text("0 items, 6 links")
        page.get_by_text("Next").click()
        button(tab, "This is “next”").click()
        expect(tab.get_by_label("Keep Next page")).to_be_checked()
        page.locator(".price").nth(1).click()
        expect(page.locator("[data-crawlerhub-mark=like]")).to_have_count(5)
        tab.get_by_label("Name", exact=True).fill("listed")
        button(tab, "Add field").click()
        button(tab, "Save and run").click()
        expect(tab.locator("#task-head .badge")).to_have_text("finished")
        tab.get_by_role("link", name="Items").click()
        with tab.expect_download() as download:
            tab.get_by_role("link", name="CSV").click()

    with download.value.path().open(newline="", encoding="utf-8-sig") as file:
        rows = [(r["name"], float(r["listed"]), r["material"]) for r in csv.DictReader(file)]
    kitchen = [(p.name, p.price, p.material) for p in PRODUCTS if p.category == "Kitchen"]
    assert sorted(rows) == sorted(kitchen)
    lines = (project.folder / "rules/site.yaml").read_text().splitlines()
    assert "        listed: {css: .price, as: number}" in lines


def test_a_hostile_site_stays_text_and_is_picked_by_keyboard(tab, project, site, sites):
    other, dialogs, requests = sites(), [], []
    title = HOSTILE.replace("<", "&lt;")
    site["/"] = f"""<h1>{title}</h1><p class=home>javascript:alert(3)</p>
        <script>document.body.innerHTML = "ran"</script><body onload="alert(4)">
        <style>h1 {{background: url({other.url}/a), image-set("{other.url}/b" 1x)}}</style>
        <iframe src="{other.url}/c"></iframe><link rel=prefetch href="{other.url}/d">
        <a href='/gone?q="><b id=injected>'>link</a><p>{"No script draws this text. " * 20}</p>"""
    site["/gone"] = Reply("", 404)
    tab.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
    tab.on("response", lambda response: requests.append(response.url))
    with closing(Served(project)) as served:
        hub = served.start(workers=1)
        tab.goto(f"{served.url}/new")
        tab.keyboard.type(f"{site.url}/\n")
        tab.locator("#window[data-ready]").focus()
        expect(tab.frame_locator("iframe").locator("h1")).to_have_text(HOSTILE)
        for name in ("heading", "address"):
            tab.keyboard.press("ArrowDown")
            tab.keyboard.press("Enter")
            expect(tab.get_by_label("Name", exact=True)).to_be_focused()
            tab.keyboard.type(f"{name}\n")
            expect(tab.get_by_label(f"Rename {name}")).to_be_visible()
        expect(tab.locator("#outcome dd").nth(-2)).to_have_text(HOSTILE)
        button(tab, "Save and run").click()
        tab.wait_for_url("**/tasks/site")
        ended(hub, "site")
        for path in ("items", "items/1", "changes", "rules"):
            tab.goto(f"{served.url}/tasks/site/{path}")
            expect(tab.locator("main")).to_contain_text(HOSTILE)
            expect(tab.locator("#injected, main img, a[href^=javascript]")).to_have_count(0)
    assert dialogs == []
    assert other.log == []
    assert all(url.startswith(served.url) for url in requests)


def test_pause_and_resume_show_live_and_leave_the_focus_and_typing_alone(tab, address, driver, hub):
    hub.publish(bundle(params={"city": "a"}))
    hub.start("shop")
    tab.goto(f"{address}/tasks/shop")
    state = tab.locator("#task-head .badge")
    button(tab, "Pause").press("Enter")
    expect(state).to_have_text("paused")
    assert driver.lease() == []
    expect(button(tab, "Resume")).to_be_focused()
    tab.keyboard.press("Enter")
    expect(state).to_have_text("running")

    tab.get_by_text("Start a run with other params").click()
    tab.get_by_role("textbox").fill("half typed")
    driver.work(1, SMALL_SHOP)
    expect(state).to_have_text("finished with failures")
    expect(tab.get_by_role("textbox")).to_be_focused()
    expect(tab.get_by_role("textbox")).to_have_value("half typed")

    tab.goto(address)
    tab.get_by_role("link", name="shop").focus()
    driver.start("another")
    expect(tab.locator("#task-another")).to_be_visible()
    expect(tab.get_by_role("link", name="shop")).to_be_focused()


def test_the_url_library_is_filtered_searched_and_changed(tab, address, driver, monkeypatch):
    many = [f"/p/{n}" for n in range(400)]
    driver.crawl(SMALL_SHOP, fetch={"delay": 0, "concurrency": 99})
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.goto(f"{address}/tasks/shop/urls")
    rows = tab.locator("td .url")
    tab.get_by_role("link", name="Failed 1").click()
    expect(rows).to_have_text(["http://shop.test/gone"])
    expect(button(tab, "Retry")).to_be_disabled()
    tab.get_by_label("Tick all on this page").check()
    button(tab, "Retry").click()
    expect(tab.locator("#notice")).to_have_text("1 URL pending again.")
    driver.work(1, {"/gone": done()})

    tab.get_by_role("link", name="Add URLs").click()
    tab.get_by_label("Paste them").fill("\n".join(f"http://shop.test{path}" for path in many))
    button(tab, "Add").click()
    expect(tab.locator("#notice")).to_have_text("400 URLs added, 0 known, 0 rejected.")
    monkeypatch.setattr("crawlerhub.hub.queries.search.SECONDS", 0)
    tab.wait_for_load_state()
    tab.keyboard.press("/")
    tab.keyboard.type("P/399\n")
    expect(rows).to_have_text(["http://shop.test/p/399"])
    rows.click()
    button(tab, "Remove").click()
    wait_for(lambda: tab.title() and driver.urls()["/p/399"].state == "skipped", "the removal")


def test_the_editor_marks_the_line_of_an_error_while_typing(tab, address, hub, rules):
    (rules / "new.yaml").write_text("pages:\n  page:\n    feilds: {}")
    tab.goto(f"{address}/tasks/new/rules")
    expect(tab.locator(".lines .wrong")).to_have_text("feilds: {}")
    expect(tab.locator("#verdict")).to_contain_text("Line 3")
    tab.get_by_label("Rule file").fill("pages:")
    tab.keyboard.type("\npage:\nfields: {title: h1}")
    expect(tab.locator("#verdict")).to_have_text("No errors")
    button(tab, "Publish").click()
    expect(tab.locator("#notice")).to_contain_text("Published version 1")
    assert (rules / "new.yaml").read_text() == "pages:\n  page:\n    fields: {title: h1}"
