import io
import json

import openpyxl

from tests.hub.driver import answer, done, product
from tests.web.dashboard.helpers import SMALL_SHOP, attribute, texts


def test_items_are_paged_and_searched(web, driver):
    driver.crawl({"/": done(items=[{"name": f"n{n}"} for n in range(60)])})
    first = web.get("/tasks/shop/items")
    second = web.get(attribute(first, "[rel=next]", "href"))
    assert texts(first, "td bdi") + texts(second, "td bdi") == [f"n{n}" for n in range(60)]
    assert texts(second, "[rel=next]") == []
    assert texts(web.get("/tasks/shop/items?q=N59"), "td bdi") == ["n59"]


def test_changes_show_the_values_before_and_after(web, driver):
    driver.crawl(SMALL_SHOP)
    dearer = product("Anvil", price=6, note="Größe XL")
    driver.crawl(SMALL_SHOP | {"/a": dearer, "/b": answer("failed", 404)})
    page = web.get("/tasks/shop/changes")
    assert texts(page, "td .badge") == ["changed", "removed"]
    assert texts(page, ".fields") == ["price 5 → 6"]
    assert texts(web.get("/tasks/shop/changes?run=1&q=bell"), "td .badge") == ["added"]
    assert texts(web.get("/tasks/shop/items/1"), ".changes tr") == [
        "Run 2 changed price 5 → 6",
        "Run 1 added",
    ]


def test_every_format_downloads_whole(web, driver):
    driver.crawl(SMALL_SHOP)
    csv, excel, array, lines = (
        web.get(f"/tasks/shop/items.{format}") for format in ("csv", "xlsx", "json", "jsonl")
    )
    assert csv.headers["content-disposition"].endswith("shop.csv")
    assert csv.text.splitlines()[1] == "Anvil,5,Größe XL,,"
    assert openpyxl.load_workbook(io.BytesIO(excel.content)).active["A3"].value == "Bell"
    assert array.json() == [json.loads(line) for line in lines.text.splitlines()]
    assert len(array.json()) == 2
