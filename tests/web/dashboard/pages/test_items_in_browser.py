"""Items, changes and URLs as people read them, in Chromium."""

from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import expect

from tests.hub.driver import SITE, answer, bundle, done, product

LONG = "这是一段很长的商品介绍，没有空格。" * 30


def test_a_late_change_shows_its_words_and_leads_to_its_removed_item(tab, address, driver):
    for report in (
        product("Anvil", text=f"{LONG}有货", note="a b"),
        product("Anvil", text=f"{LONG}<b>缺</b>货", note="a  b"),
        answer("failed", 404),
    ):
        driver.crawl({"/": done("/a"), "/a": report})
        driver.clock.now += 86_400
    tab.goto(f"{address}/tasks/shop/changes?run=2")
    expect(tab.locator("del")).to_have_text(["有"])
    expect(tab.locator("ins")).to_have_text(["<b>缺</b>", "␣"])
    tab.get_by_role("link", name="Item 1").click()
    expect(tab.locator(".banner")).to_contain_text("Run 3 removed this item on 2027-01-17")
    expect(tab.locator("#history time")).to_have_text(
        [f"2027-01-{day} 08:00 UTC" for day in (17, 16, 15)]
    )


def test_a_numeric_field_is_charted_and_fits_a_phone(tab, address, driver):
    for price in (10, -20, 30):
        driver.crawl({"/": product("Anvil", price=price, views=2**63 + price)})
        driver.clock.now += 86_400
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.goto(f"{address}/tasks/shop/items/1")
    chart = tab.locator("figure").first
    expect(chart.locator(".ticks span")).to_have_text(["40", "20", "0", "-20"])
    expect(chart.locator(".axis span")).to_have_text(["2027-01-15 08:00", "2027-01-17 08:00"])
    middle, low, high = (dot.bounding_box() for dot in chart.locator("circle").all())
    assert high["y"] < middle["y"] < low["y"]
    assert middle["x"] < low["x"] < high["x"]
    assert tab.evaluate("document.documentElement.scrollWidth") == 390


def test_a_chinese_url_is_read_searched_and_downloaded(tab, address, driver):
    path = quote("/商品/台灯")
    site = {"/": done(path, "/b"), path: product("Lamp", _url=SITE + path), "/b": product("Bell")}
    driver.crawl(site)
    tab.goto(f"{address}/tasks/shop/urls")
    tab.get_by_role("searchbox").fill("台灯")
    tab.keyboard.press("Enter")
    expect(tab.locator("a.url")).to_have_text([f"{SITE}/商品/台灯"])
    tab.locator("a.url").click()
    expect(tab.locator("h2 a")).to_have_text(f"{SITE}/商品/台灯")
    expect(tab.locator("h2 a")).to_have_attribute("href", SITE + path)

    tab.goto(f"{address}/tasks/shop/items?q=台灯")
    expect(tab.get_by_text("Download all items that match “台灯”")).to_be_visible()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="CSV", exact=True).click()
    lines = Path(download.value.path()).read_text("utf-8").splitlines()
    assert lines == ["\ufeffname,_url,_page", f"Lamp,{SITE}{path},"]
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.get_by_text("More", exact=True).click()
    expect(tab.get_by_role("link", name="Raw CSV")).to_be_in_viewport(ratio=1)


def test_rejected_lines_past_the_first_fifty_unfold(tab, address, hub):
    hub.publish(bundle())
    tab.goto(f"{address}/tasks/shop/urls/add")
    tab.locator("textarea").fill("\n".join(f"ftp://shop.test/{n}" for n in range(120)))
    tab.get_by_role("button", name="Add", exact=True).click()
    expect(tab.locator("td.url:visible")).to_have_count(50)
    tab.get_by_text("Show 70 more rejected lines").click()
    expect(tab.locator("td.url:visible")).to_have_count(120)
