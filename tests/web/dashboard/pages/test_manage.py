"""The Manage and Log pages, in a real browser where a script or a dialog has a part."""

import pytest
from playwright.sync_api import expect

from crawlerhub.protocol.messages import LogEntry
from tests.hub.driver import bundle
from tests.web.dashboard.helpers import SMALL_SHOP, notice, texts

RULE = {"defaults": {"city": "A"}}


@pytest.fixture
def shop(driver, rules):
    (rules / "shop.yaml").write_text(bundle(**RULE).files["shop.yaml"])
    for params in ({}, {"city": "B"}):
        driver.crawl(SMALL_SHOP, params=params, **RULE)


def test_a_task_is_renamed_and_deleted_only_after_confirmation(tab, address, hub, rules, shop):
    tab.goto(f"{address}/tasks/shop/manage")
    tab.get_by_label("New name").fill("store")
    tab.get_by_role("button", name="Rename").click()
    expect(tab.locator("h1")).to_have_text("store")
    assert [path.name for path in rules.iterdir()] == ["store.yaml"]

    button = tab.get_by_label("Delete the dataset with city=B")
    tab.once("dialog", lambda dialog: dialog.dismiss())
    button.click()
    assert len(hub.runs("store")) == 2
    tab.once("dialog", lambda dialog: dialog.accept())
    button.click()
    expect(button).to_have_count(0)
    assert [run.params for run in hub.runs("store")] == [{}]

    for typed, shown in [("shop", "Nothing was deleted"), ("store", "Deleted store.")]:
        tab.get_by_label("to confirm").fill(typed)
        tab.get_by_role("button", name="Delete the task").click()
        expect(tab.get_by_text(shown)).to_be_visible()
    assert (hub.tasks(), list(rules.iterdir())) == ([], [])


def test_a_refused_name_is_explained_beside_the_form(web, rules, shop):
    (rules / "Other.yaml").write_text("pages: [")
    response = web.post("/tasks/shop/rename", data={"name": "other"})
    assert response.status_code == 400
    assert "Other exists already" in texts(response, "[role=alert]")[0]


def test_a_task_that_never_loaded_is_managed_too(web, rules):
    (rules / "bad.yaml").write_text("pages: [")
    assert texts(web.get("/tasks/bad/manage"), "h2") == ["Rename", "Delete the task"]
    assert notice(web.post("/tasks/bad/rename", data={"name": "worse"})) == "Renamed bad to worse."
    assert notice(web.post("/tasks/worse/delete", data={"confirm": "worse"})) == "Deleted worse."
    assert web.get("/tasks/worse/manage").status_code == 404


def test_the_log_of_a_running_run_grows_and_shows_markup_as_text(tab, address, hub, driver):
    run = driver.start()
    tab.goto(f"{address}/tasks/shop/logs")
    expect(tab.get_by_text("Nothing logged")).to_be_visible()
    entry = LogEntry(1, "ERROR", "mine", "<b>bold</b>\nTraceback", "javascript:x", skipped=7)
    hub.log(run, "w", [entry])
    expect(tab.locator(".log .mono")).to_have_text("<b>bold</b>")
    expect(tab.locator(".log pre")).to_have_text("Traceback")
    expect(tab.get_by_text("7 lines dropped")).to_be_visible()
    assert tab.locator(".log a").get_attribute("href").startswith("/tasks/shop/urls/")


def test_the_log_of_an_earlier_run_is_shown_under_its_own_dataset(web, hub, driver, shop):
    hub.log(1, "w", [LogEntry(1, "WARNING", "mine", "early")])
    response = web.get("/tasks/shop/logs?run=1")
    assert texts(response, ".log .mono") == ["early"]
    assert texts(response, "#task-head summary") == ["default params"]
    assert web.get(f"/tasks/shop/logs?run={driver.start('other')}").status_code == 404
