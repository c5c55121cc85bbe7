from contextlib import closing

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
