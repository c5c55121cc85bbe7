"""The tasks in rules/, crawled by the real spider."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from crawlerhub.demo import serving
from crawlerhub.demo.catalogue import OFFERS, ORDERS, PRODUCTS
from tests.programs import need, need_folder
from tests.sites import Reply, page

pytestmark = pytest.mark.slow

RULES = Path(__file__).parents[2] / "rules"


@pytest.fixture
def crawl(project):
    """Runs a task from rules/ with no delay, and gives its items."""
    shutil.copytree(RULES, project.folder / "rules")

    def run(task, base, **keywords):
        project.rule("quick", {"extends": f"{task}.yaml", "fetch": {"delay": 0}})
        project.cli("run", "quick", "-a", f"base={base}", "-O", "items.jsonl", **keywords)
        return project.lines("items.jsonl")

    return run


@pytest.fixture
def shop():
    with serving() as base:
        yield base


def values(items, *names):
    return sorted(tuple(item[name] for name in names) for item in items)


def test_shop_gives_every_product_with_its_category(crawl, shop):
    names = ["sku", "name", "category", "price", "stock"]
    assert values(crawl("shop", shop), *names) == values(map(vars, PRODUCTS), *names)


def test_shop_api_follows_the_cursor(crawl, shop):
    names = ["sku", "name", "price", "stock"]
    assert values(crawl("shop_api", shop), *names) == values(map(vars, PRODUCTS), *names)


def test_shop_login_sees_the_orders(crawl, shop):
    items = crawl("shop_login", shop, env={"CRAWLERHUB_SECRET_SHOP_PASSWORD": "open-sesame"})
    assert values(items, "number", "date", "total") == [
        (order.number, order.date, order.quantity * order.product.price) for order in ORDERS
    ]


def test_shop_rendered_presses_more_until_the_list_is_whole(crawl, shop):
    need("chromium")
    items = crawl("shop_rendered", shop)
    assert values(items, "name", "price") == values(map(vars, OFFERS), "name", "price")


def test_shop_images_stores_each_products_picture(crawl, shop, project):
    items = crawl("shop_images", shop)
    assert len(items) == len(PRODUCTS)
    stored = {path.name: path.read_text() for path in project.folder.rglob("*.svg")}
    for item in items:
        assert f"<title>{item['name']}</title>" in stored[Path(item["picture"]).name]


def test_the_postgresql_manual_gives_an_item_a_page_each_fetched_once(crawl, site):
    pages = {
        f"/docs/{path.name}": path for path in need_folder("postgresql-doc-*/html").glob("*.html")
    }
    for target, path in pages.items():
        site[target] = Reply(path.read_bytes())
    items = crawl("postgresql_manual", f"{site.url}/docs")
    assert sorted(item["_url"] for item in items) == sorted(site.url + target for target in pages)
    assert Counter(hit.target for hit in site.hits()) == Counter(pages.keys())
    [abort] = [item for item in items if item["_url"].endswith("/sql-abort.html")]
    assert (abort["title"], abort["up"]) == ("ABORT", "SQL Commands")
    assert "abort the current transaction" in abort["text"]


def test_the_python_manual_is_followed_only_beneath_its_base(crawl, site):
    site["/3/index.html"] = page("Python", "library/abc.html#abc.ABC", "../2/index.html", "a.zip")
    site["/3/library/abc.html"] = (need_folder("python3*/html") / "library/abc.html").read_bytes()
    items = crawl("python_manual", f"{site.url}/3")
    assert values(items, "title") == [("Python",), ("abc — Abstract Base Classes",)]
    assert "abc.ABCMeta" in items[1]["defines"]
    assert all(hit.path.startswith("/3/") and ".html" in hit.path for hit in site.hits())
