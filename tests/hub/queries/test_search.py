from contextlib import closing
from urllib.parse import quote

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.queries import items, search, urls
from tests.hub.driver import Clock, Driver, done, link, product

NAMES = ["Größe", "ПРИВЕТ мир", '50% "off"', "back\\slash", "a_b", "axb", "two\nlines"]


@pytest.fixture
def read(database_url):
    """300 items, then a second run that has just begun."""
    paths = [f"/p/{n}" for n in range(300)]
    site = {path: product(f"{NAMES[n % 7]} {n}", price=n + 0.5) for n, path in enumerate(paths)}
    with closing(open_local_hub(Config(db=database_url))) as hub:
        driver = Driver(hub, Clock())
        hub.context.clock = driver.clock
        driver.crawl({"/": done(*paths, "/missing"), **site}, fetch={"delay": 0, "concurrency": 99})
        driver.start()
        driver.lease()
        hub.add("shop", [link("/new")])
        yield lambda query, *given: hub.context.database.read(lambda tx: query(tx, 1, *given))


def every(read, query, *given):
    rows, after = [], 0
    while after is not None:
        result = read(query, *given, after)
        rows, after = rows + result.rows, result.after
    return rows


@pytest.mark.parametrize("seconds", [60, 0])
def test_searches_find_each_match_once_however_often_they_stop(read, monkeypatch, seconds):
    monkeypatch.setattr(search, "SECONDS", seconds)
    assert read(items.search, "", "nowhere", 0).cut_short == (not seconds)
    found = every(read, items.search, "", "")
    assert len({item.id for item in found}) == len(found) == 300
    for text in ("GRÖ", "привет", '% "', "k\\s", "a_b", "o\nl", "e 29"):
        expected = [item for item in found if text.lower() in item.data["name"].lower()]
        assert every(read, items.search, "item", text) == expected != []
        assert len(every(read, items.search_changes, "added", text)) == len(expected)
    assert len(every(read, items.search, "", "299.5")) == 1
    assert every(read, items.search, "", "price") == []
    counts = {s: len(every(read, urls.search, s, "")) for s in (None, "leased", "done", "failed")}
    assert counts == {None: 303, "leased": 1, "done": 300, "failed": 1}
    assert [url.url for url in every(read, urls.search, "pending", "")] == ["http://shop.test/new"]
    assert [url.url for url in every(read, urls.search, None, "http 404")] == [
        "http://shop.test/missing"
    ]


def test_urls_are_found_by_any_spelling_in_the_library_the_items_and_the_changes(local):
    known = {
        "utf-8": "http://shop.test/" + quote("北京 大学"),
        "lower": "http://shop.test/" + quote("北京烤鸭").lower(),
        "gbk": f"http://shop.test/{quote('搜索')}?q={quote('北京大学', encoding='gbk')}",
        "sjis": "http://shop.test/?q=%83A%83j%83%81",
        "cased": "http://shop.test/" + quote("Привет"),
        "host": "http://xn--fsqu00a.shop.test/",
        "ascii": "http://shop.test/a%2Fb",
    }
    found = [{"name": name, "links": [url]} for name, url in known.items()]
    found.append({"name": "text", "links": ["北京"]})
    local.crawl({"/": done(items=found)})
    local.hub.add("shop", [link(url) for url in known.values()], start=False)

    def read(query, *given):
        return local.hub.context.database.read(lambda tx: query(tx, 1, *given))

    for text, expected in {
        "北京": "utf-8 lower gbk text",
        quote("北京"): "utf-8 lower gbk text",
        "test/北京%20大": "utf-8",
        "北京 大学": "utf-8",
        "搜索?q=北京": "gbk",
        quote("大学", encoding="gbk"): "gbk",
        "アニメ": "sjis",
        "пРИВ": "cased",
        "例子.shop": "host",
        "xn--fsqu00a": "host",
        "%2F": "ascii",
        "上海": "",
        "中%00": "",
    }.items():
        names = expected.split()
        assert [one.data["name"] for one in every(read, items.search, "", text)] == names, text
        assert [one.key for one in every(read, items.search_changes, "", text)] == names, text
        addresses = [known[name] for name in names if name in known]
        assert [one.url for one in every(read, urls.search, None, text)] == addresses, text
