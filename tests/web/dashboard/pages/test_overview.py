import json

import pytest
from playwright.sync_api import expect

from crawlerhub.hub.services.rule_folder import RuleFolderImporter
from crawlerhub.protocol.messages import Report
from crawlerhub.rules import RuleFolder
from tests.hub.driver import answer, bundle, shop
from tests.web.dashboard.helpers import SMALL_SHOP, attribute, notice, texts

TROUBLED = [f"t{number}" for number in range(53, 60)]


@pytest.fixture
def many(driver):
    """Sixty tasks, of which the last seven have failed. Task number n has n % 7 + 1 items."""
    for number in range(60):
        task = f"t{number:02}"
        site = {"/": answer("failed", 500)} if task in TROUBLED else shop(number % 7 + 1)
        tags = ["odd" if number % 2 else "even"]
        driver.crawl(site, task=task, tags=tags, description=f"Shop in town {number}")


def names(page):
    return texts(page, ".tasks tbody th > a:first-child")


def imported(hub, rules):
    RuleFolderImporter(hub, RuleFolder(rules)).poll()


def test_it_shows_state_progress_health_and_workers(web, hub, driver, rules):
    driver.crawl(SMALL_SHOP)
    (rules / "typo.yaml").write_text("pagez: {}")
    imported(hub, rules)
    page = web.get("/")
    assert texts(page, "#task-shop td")[1:5] == [
        "Many URLs failed 1 of 4 URLs failed (most often: HTTP 404).",
        *("finished with failures", "4 of 4 URLs", "2"),
    ]
    assert texts(page, "#task-typo .badge") == ["unloaded"]
    assert texts(page, "#troubled") == ["2 of 2 need attention"]
    assert texts(page, "#workers tbody td")[:4] == ["a", "idle", "0", "4"]
    assert 'crawlerhub_attention{task="typo"} 1.0' in web.get("/metrics").text


def test_tasks_in_trouble_are_counted_and_come_first_on_any_screen(tab, address, many):
    for width in (1280, 390):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(address)
        expect(tab.locator("#troubled")).to_have_text("7 of 60 need attention")
        expect(tab.locator("#troubled")).to_be_in_viewport()
        expect(tab.locator("#task-t55 .health")).to_be_in_viewport()
        rows = tab.locator(".tasks tbody th > a:first-child").all_inner_texts()
        assert rows[:8] == [*TROUBLED, "t00"]
        assert tab.evaluate("document.documentElement.scrollWidth") == width


def test_tasks_are_searched_filtered_sorted_and_paged(web, many):
    assert names(web.get("/?q=TOWN+41")) == ["t41"]
    assert names(web.get("/?q=http+500&tag=even")) == ["t54", "t56", "t58"]
    assert names(web.get("/?show=attention")) == TROUBLED
    assert names(web.get("/?sort=items"))[:2] == ["t06", "t13"]
    first = web.get("/?sort=last")
    second = web.get(attribute(first, "[rel=next]", "href"))
    assert names(first) + names(second) == [f"t{number:02}" for number in range(59, -1, -1)]
    assert texts(web.get("/?q=absent&page=9"), ".empty h2") == ["No task fits"]


def test_ticked_tasks_or_all_that_are_listed_are_acted_on(tab, address, hub, many):
    def running():
        return [status.task for status in hub.tasks() if status.run.state == "running"]

    tab.goto(address)
    for task in ("t53", "t01"):
        tab.get_by_label(f"Tick {task}").check()
    tab.locator("#many").get_by_role("button", name="Start").click()
    expect(tab.locator("#notice")).to_have_text("Started 2 tasks.")
    assert running() == ["t01", "t53"]
    tab.get_by_label("Tick all on this page").check()
    tab.get_by_label("Act on").select_option("All 60, on every page")
    tab.locator("#many").get_by_role("button", name="Pause").click()
    expect(tab.locator("#notice")).to_have_text("Paused 2 tasks. 58 had nothing to pause.")
    assert running() == []


def test_acting_on_everything_keeps_to_the_search(web, hub, many):
    page = web.post("/control?tag=odd&show=attention", data={"action": "start", "everything": 1})
    assert notice(page) == "Started 4 tasks."
    assert web.post("/control", data={"action": "stop"}).status_code == 400


def test_a_task_whose_file_has_gone_says_so_and_offers_no_start(tab, address, hub, driver, rules):
    (rules / "shop.yaml").write_text(bundle().files["shop.yaml"])
    imported(hub, rules)
    driver.crawl(shop(2))
    (rules / "shop.yaml").rename(rules / "store.yaml")
    imported(hub, rules)
    tab.goto(address)
    expect(tab.locator("#task-shop .health")).to_have_text("Rule file has gone")
    expect(tab.get_by_role("button", name="Start shop")).to_have_count(0)
    expect(tab.get_by_role("button", name="Start store")).to_have_count(1)
    tab.get_by_role("link", name="Rename or delete").click()
    expect(tab.get_by_role("button", name="Rename")).to_be_visible()


def test_a_task_says_why_it_fetches_nothing(tab, address, driver):
    driver.start("slow", fetch={"delay": 30})
    driver.start()
    driver.ask(limit=0)
    tab.goto(address)
    expect(tab.locator("#task-shop .concern")).to_contain_text(
        "shares the host shop.test with slow"
    )


def test_a_description_and_a_failure_stay_text(web, driver):
    driver.crawl({"/": Report("", "failed", "<b id=x>")}, description="<b id=x>", tags="<b>")
    for address in ("/", "/tasks/shop", f"/?tag={json.dumps('<b id=x>')}"):
        assert texts(web.get(address), "#x") == []
    assert texts(web.get("/"), "#task-shop th small") == ["<b id=x>"]


def test_a_row_and_an_open_page_act_on_the_dataset_that_they_show(web, hub, driver):
    driver.crawl({"/": answer("failed", 500)}, defaults={"city": "A"})
    opened = web.get("/tasks/shop")
    driver.work(hub.start("shop", {"city": "B"}), shop(1))
    row = attribute(web.get("/"), "#task-shop form", "action")
    assert row == attribute(opened, "#task-head form", "action")
    web.post(row, data={"action": "start"})
    assert hub.status("shop", {}).run.state == "running"
    hub.control("shop", "pause", {})
    page = web.post("/control", data={"action": "start", "task": "shop"})
    assert notice(page) == "Started 0 tasks. 1 must be resumed first."
