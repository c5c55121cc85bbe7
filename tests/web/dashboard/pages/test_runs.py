from crawlerhub.hub.queries.runs import Tick
from crawlerhub.web.dashboard import filters
from crawlerhub.web.dashboard.pages.charts import MOST_BARS, charts
from tests.hub.driver import bundle, with_page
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


def test_the_overview_shows_state_progress_health_and_workers(web, driver, rules):
    driver.crawl(SMALL_SHOP)
    (rules / "typo.yaml").write_text("pagez: {}")
    page = web.get("/")
    assert texts(page, "#task-shop td")[:5] == ["finished", "4 of 4 URLs", "", "2", "1 URL failed"]
    assert texts(page, "#task-typo .badge") == ["unloaded"]
    assert texts(page, "#workers tbody td")[:4] == ["a", "idle", "0", "4"]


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
