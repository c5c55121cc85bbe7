from playwright.sync_api import expect

from crawlerhub.hub.calls import schedules
from crawlerhub.hub.queries.runs import Tick
from crawlerhub.web.dashboard import filters
from crawlerhub.web.dashboard.pages.charts import MOST_BARS, charts
from tests.hub.driver import bundle, link, product, shop, with_page
from tests.web.dashboard.helpers import SMALL_SHOP, attribute, notice, texts


def test_empty_pages_say_what_to_do_next(web, hub):
    assert texts(web.get("/"), ".empty a") == ["Make the first task"]
    hub.publish(bundle())
    for path, words in [
        ("", "Start a run"),
        ("/urls", "add a list"),
        ("/items", "preview the rules"),
        ("/changes", "Start a run"),
        ("/repair/proposal", "edit the rules"),
    ]:
        assert words in texts(web.get(f"/tasks/shop{path}"), ".empty p")[0]


def test_a_run_shows_its_charts_fill_rates_and_failures(web, driver):
    driver.crawl(SMALL_SHOP)
    page = web.get("/tasks/shop")
    assert [text.split(" peak")[0] for text in texts(page, "figcaption")] == [
        "Pages 3",
        "Items 2",
        "Errors 1",
    ]
    assert texts(page, ".fills tr") == ["name 100%", "price 50%", "note 100%"]
    assert texts(page, ".reason summary") == ["failed HTTP 404 1", "outside host is out of scope 1"]
    failures = web.get(attribute(page, ".reason li:last-child a", "href"))
    assert texts(failures, "td .url") == ["http://shop.test/gone"]


def test_a_default_does_not_count_as_filled(web, driver):
    fields = {"name": "h1", "price": {"css": "p", "default": 5}}
    driver.crawl(SMALL_SHOP, pages=with_page("item", fields=fields))
    assert "price 1 by default 0%" in texts(web.get("/tasks/shop"), ".fills tr")


def test_each_set_of_params_has_its_own_pages(web, hub, driver):
    hub.publish(bundle(params={"city": "a", "path": "/${city}"}))
    driver.work(hub.start("shop", {}), SMALL_SHOP)
    driver.clock.now += 1
    page = web.post("/tasks/shop/start", data={"name": ["city", "path"], "value": ["b", ""]})
    assert texts(page, ".menu a") == ["city=b", "default params"]
    web.post(attribute(page, "#task-head form", "action"), data={"action": "stop"})
    first = web.get(attribute(page, ".menu a:last-child", "href"))
    assert texts(first, ".tabs a")[2] == "Items 2"
    assert hub.status("shop", {"city": "b"}).run.state == "stopped"
    again = web.post(
        attribute(first, "form[action*=urls]", "action"), data={"action": "retry-failed"}
    )
    assert notice(again) == "1 URL pending again."


def test_a_chart_of_any_age_has_few_bars_and_loses_no_page():
    for age in (0, 59, 601, 5000, 90_000, 400 * 86_400):
        ticks = [Tick(1000 + age * n // 7, n, 0, 0) for n in range(8)]
        pages = charts(ticks, 1000.5, 1000.5 + age)[0]
        assert sum(pages.values) == 28
        assert len(pages.values) <= MOST_BARS


def test_numbers_do_not_round_to_all_or_nothing():
    assert [filters.percent(x) for x in (0, 0.001, 0.29, 0.999, 1)] == [
        *("0%", "<1%", "29%", "99%", "100%")
    ]
    assert [filters.duration(x) for x in (0.25, 59.7, 3725, 86_400)] == [
        *("0.2 s", "1 min", "1 h 2 min", "1 d")
    ]


def test_items_and_failures_are_charted_by_run(web, driver):
    for site in (shop(4), shop(6, failing=2), shop(5)):
        driver.crawl(site)
    page = web.get("/tasks/shop")
    assert texts(page, ".by-run .items title") == ["Run 1: 4", "Run 2: 6", "Run 3: 5"]
    assert texts(page, ".by-run .errors title") == ["Run 2: 2"]


def test_a_run_whose_products_all_failed_is_not_green(tab, address, driver):
    driver.crawl(shop(9, failing=9))
    tab.goto(f"{address}/tasks/shop")
    expect(tab.locator(".banner.bad")).to_contain_text("9 of 10 URLs failed (most often: HTTP 500)")
    expect(tab.locator(".badge.troubled")).to_have_text(["finished with failures"] * 2)
    expect(tab.locator(".badge.finished")).to_have_count(0)


def test_one_added_url_hides_no_failure_and_removing_them_clears_all(tab, address, driver, hub):
    driver.crawl(shop(20, failing=3))
    hub.add("shop", [link("/new")], start=True)
    driver.work(2, {"/new": product("new")})
    tab.goto(address)
    expect(tab.locator("#task-shop")).to_contain_text("Many URLs failed")
    expect(tab.locator("#task-shop .progress")).to_have_text("22 of 22 URLs")
    tab.goto(f"{address}/tasks/shop/urls?state=failed")
    expect(tab.locator(".filters [aria-current]")).to_have_text("Failed 3")
    tab.get_by_label("Tick all on this page").check()
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Remove", exact=True).click()
    expect(tab.locator(".filters [aria-current]")).to_have_text("Failed 0")
    tab.goto(f"{address}/tasks/shop")
    expect(tab.locator(".banner")).to_have_count(0)
    expect(tab.get_by_role("button", name="Retry failed")).to_have_count(0)


def test_a_stopped_run_counts_what_it_left(tab, address, driver):
    driver.start()
    driver.report((driver.lease()[0], shop(96)["/"]))
    tab.goto(f"{address}/tasks/shop")
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Stop").click()
    expect(tab.locator("#findings")).to_contain_text("stopped with 96 URLs not fetched")
    expect(tab.locator("#findings")).not_to_contain_text("Nothing has failed")


def test_the_schedule_is_paused_and_resumed_with_no_run(tab, address, driver, hub):
    driver.crawl(shop(2), schedule="@yearly")
    schedules.work(hub.context)
    tab.goto(f"{address}/tasks/shop")
    tab.get_by_role("button", name="Pause the schedule").click()
    expect(tab.locator("#task-head .badge")).to_have_text("paused")
    tab.get_by_role("button", name="Resume the schedule").click()
    expect(tab.locator("#task-head .badge")).to_have_text("finished")
    assert len(hub.runs("shop")) == 1


def test_a_retry_after_a_while_adds_no_idle_time(web, driver, hub):
    run = driver.crawl(shop(3, failing=1))
    driver.clock.now += 90
    hub.retry("shop")
    driver.work(run.id, shop(3))
    page = web.get("/tasks/shop")
    assert texts(page, "#run header p")[0].startswith("Finished after 0.0 s")
    assert texts(page, ".figures div b")[0].endswith("/s")


def test_an_edit_during_an_alarm_leaves_the_way_to_a_repair(web, driver, hub):
    pages = with_page("item", fields={"name": "h1", "price": "b"})
    driver.crawl(shop(30), pages=pages)
    driver.crawl(shop(30, price=None), pages=pages)
    driver.clock.now += 1
    hub.publish(bundle(pages=pages, description="Edited"))
    assert attribute(web.get("/tasks/shop"), ".banner.bad a", "href").startswith(
        "/tasks/shop/repair"
    )
