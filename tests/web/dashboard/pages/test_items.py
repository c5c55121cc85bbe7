import io
import json
import sys

import openpyxl
from pyarrow import parquet

from crawlerhub.hub.queries import search
from tests.hub.driver import PAGES, answer, done, link, product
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
        "Run 2 2027-01-15 08:00 UTC changed price 5 → 6",
        "Run 1 2027-01-15 08:00 UTC added",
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


def test_a_download_has_every_match_of_the_search_and_the_page_type(web, driver, monkeypatch):
    monkeypatch.setattr(search, "SECONDS", 0)
    lamps = [{"name": f"{'台灯' if n % 3 else 'desk'} {n}"} for n in range(300)]
    site = {"/": done("/a", link("/b", "offer")), "/a": done(items=lamps), "/b": product("台灯")}
    driver.crawl(site, pages=PAGES | {"offer": {"fields": {"name": "h1"}}})
    for query, label, count in [
        ({}, "Download all items", 301),
        ({"page": "offer"}, "Download all offer items", 1),
        ({"q": "台灯"}, "Download all items that match “ 台灯 ”", 201),
        ({"q": "台灯", "page": "item"}, "Download all item items that match “ 台灯 ”", 200),
        ({"q": "nowhere"}, "Download all items that match “ nowhere ”", 0),
    ]:
        page = web.get("/tasks/shop/items", params=query | {"after": 100})
        assert texts(page, ".downloads > span") == [label]
        lines = web.get(attribute(page, ".downloads [href*=jsonl]", "href")).text.splitlines()
        assert len(set(lines)) == len(lines) == count


def test_csv_is_safe_for_excel_unless_it_is_raw(web, driver):
    driver.crawl({"/": product("=中文")})
    page = web.get("/tasks/shop/items")
    safe, raw = (
        web.get(attribute(page, css, "href"))
        for css in ("[href*=csv]:not([href*=raw])", "[href*=raw]")
    )
    assert safe.content.decode() == "\ufeffname,_url,_page\r\n'=中文,,\r\n"
    assert raw.content.decode() == "name,_url,_page\r\n=中文,,\r\n"


def test_parquet_downloads_or_names_its_extra(web, driver, monkeypatch):
    driver.crawl(SMALL_SHOP)
    address = attribute(web.get("/tasks/shop/items?q=anvil"), "[href*=parquet]", "href")
    assert parquet.read_table(io.BytesIO(web.get(address).content))["price"].to_pylist() == [5]
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "crawlerhub[parquet]" in texts(web.get(address), "[role=alert]")[0]


def test_a_long_history_is_paged_and_any_numeric_field_can_be_charted(web, driver):
    for run in range(52):
        driver.crawl({"/": product("Anvil", **dict.fromkeys("abcdefg", 1), price=run)})
    first = web.get("/tasks/shop/items/1")
    second = web.get(attribute(first, "[rel=next]", "href"))
    runs = texts(first, ".changes td:first-child") + texts(second, ".changes td:first-child")
    assert runs == [f"Run {run}" for run in range(52, 0, -1)]
    assert texts(first, "figcaption strong") == ["price", *"abcde"]
    assert texts(web.get(attribute(first, "#charts a", "href")), "figcaption strong")[0] == "f"
    assert texts(web.get("/tasks/shop/changes"), ".menu a")[-1] == "Older runs…"


def test_a_change_that_is_cut_leads_to_all_of_it(web, driver):
    for size in (1, 2):
        driver.crawl({"/": product("Anvil", sizes={f"size {n}": size for n in range(30)})})
    page = web.get("/tasks/shop/changes")
    assert len(texts(page, "ins")) == 10
    assert len(texts(web.get(attribute(page, "dd small a", "href")), "ins")) == 30
    assert web.get("/tasks/shop/changes/99").status_code == 404


def test_a_change_links_to_its_item_in_its_own_dataset(web, driver):
    driver.crawl({"/": product("Anvil")}, defaults={"city": "Oslo"})
    driver.crawl({"/": product("Bell")}, defaults={"city": "Oslo"}, params={"city": "Rome"})
    item = web.get(attribute(web.get("/tasks/shop/changes?run=1"), "td a", "href"))
    assert texts(item, ".whole dd") == ["Anvil"]
