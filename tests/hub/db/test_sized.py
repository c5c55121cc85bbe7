"""Lists of large rows come a few at a time, and lose none."""

import pytest

from crawlerhub.hub.db import sized
from crawlerhub.hub.db.rows import ItemRow
from crawlerhub.hub.queries import pages, search
from crawlerhub.protocol.calls import all_items, all_stored
from crawlerhub.protocol.messages import Snapshot
from tests.hub.driver import done, with_page

THIRD = sized.BATCH_BYTES // 3 + 1


def site(texts):
    return {"/": done(items=[{"name": f"p{n}", "text": text} for n, text in enumerate(texts)])}


@pytest.mark.parametrize(
    ("limit", "most_bytes", "count", "full"),
    [(9, 1, 1, True), (9, 300, 2, True), (1, 300, 1, True), (9, 9000, 3, False)],
)
def test_a_batch_ends_with_the_row_that_fills_it(local, limit, most_bytes, count, full):
    local.crawl(site(["é" * 100] * 3))
    sql, limits = "SELECT * FROM items ORDER BY id", {"limit": limit, "most_bytes": most_bytes}
    batch = local.hub.context.database.read(
        lambda tx: sized.read(tx, ItemRow, sql, large=["data", "held"], **limits)
    )
    assert (len(batch.rows), batch.full) == (count, full)


@pytest.mark.slow
def test_large_items_and_changes_come_in_short_lists_that_skip_none(driver):
    old = [letter * THIRD for letter in "abcdefgh"]
    rule = {"pages": with_page("list", key="name", fields={"name": "h1", "text": "p"})}
    first = driver.crawl(site(old), **rule)
    driver.crawl(site(["new"] * 4 + old[4:]), **rule)
    hub = driver.hub
    assert len(hub.items("shop")) == 7
    assert len(hub.items("shop", run=first.id)) == len(hub.changes("shop")) == 3
    assert [item["text"] for item in all_items(hub, "shop", run=first.id)] == old


def test_the_items_of_stored_pages_count_towards_a_batch(local, monkeypatch):
    monkeypatch.setattr(pages, "BATCH_BYTES", 1000)
    copy = Snapshot(b"", "text/html")
    products = {f"/{n}": done(items=[{"name": n * 1000}], snapshot=copy) for n in "abc"}
    local.crawl({"/": done(*products), **products}, archive="all")
    assert (len(local.hub.stored("shop")), len(list(all_stored(local.hub, "shop")))) == (1, 3)


def test_a_search_shows_fewer_large_items_and_says_where_to_go_on(local, monkeypatch):
    monkeypatch.setattr(search, "SCREEN_BYTES", 1)
    local.crawl(site(["a" * THIRD] * 4))
    first = local.hub.reader.search_items(1, "", "", 0)
    rest = local.hub.reader.search_items(1, "", "", first.after)
    assert (len(first.rows), len(rest.rows), rest.after) == (3, 1, None)
