from crawlerhub.hub.items.store import COLLISION
from tests.hub.driver import answer, done, link, product, with_page


def rows(*names, page="/", more=None, **values):
    links = [link(more, "list")] if more else []
    return done(*links, items=[{"name": name, **values, "_url": page} for name in names])


def test_a_second_run_reports_what_was_added_changed_and_removed(driver, hub):
    site = {f"/{name}": product(name, price=1) for name in "abcd"}
    first = driver.crawl(site | {"/": done("/a", "/b", "/c")})
    second = driver.crawl(site | {"/": done("/a", "/b", "/d"), "/b": product("b", price=2)})
    assert driver.changes(second) == [("added", "d"), ("changed", "b"), ("removed", "c")]
    [changed] = [change for change in hub.changes("shop") if change.change == "changed"]
    assert (changed.before["price"], changed.item["price"]) == (1, 2)
    assert second.items == 3
    earlier = [item.data for item in hub.items("shop", run=first.id)]
    assert earlier == [{"name": name, "price": 1} for name in "abc"]
    assert driver.names(run=second.id) == driver.names() == ["a", "b", "d"]


def test_items_are_paged_by_cursor_also_as_of_an_earlier_run(driver, hub):
    first = driver.crawl({"/": rows(*"abcdef", price=1)})
    driver.crawl({"/": done(items=[{"name": n, "price": 1 + (n == "d")} for n in "adeg"])})
    for run, expected in ((None, "adeg"), (first.id, "abcdef")):
        after, names = 0, ""
        while batch := hub.items("shop", after=after, limit=2, run=run):
            after, names = batch[-1].id, names + "".join(item.key for item in batch)
        assert names == expected


def test_a_row_that_moves_to_another_page_has_not_changed(driver):
    driver.crawl({"/": rows("a", "b", more="/2"), "/2": rows("c", page="/2")})
    run = driver.crawl({"/": rows("a", "c", more="/2"), "/2": rows("b", page="/2")})
    assert (driver.changes(run), run.stats.notes) == ([], {})


def test_a_row_that_moves_and_changes_is_one_change(driver):
    driver.crawl({"/": rows(more="/2"), "/2": rows("a", page="/2", price=1)})
    run = driver.crawl({"/": rows("a", more="/2", price=2), "/2": rows(page="/2")})
    assert (driver.changes(run), run.stats.notes) == ([("changed", "a")], {})


def test_a_colliding_key_is_counted_and_its_first_page_keeps_it(driver, hub):
    site = {"/a": product("same", price=1), "/b": product("same", price=2)}
    for order in (["/a", "/b"], ["/a", link("/b", priority=1)]):
        run = driver.crawl(site | {"/": done(*order)})
        assert run.stats.notes == {COLLISION: 1}
        assert [item.data["price"] for item in hub.items("shop")] == [1]
    assert driver.changes(run) == []


def test_an_emptied_value_waits_for_the_end_of_the_run(driver, hub):
    priced = product("b", price=2)
    driver.crawl({"/": done("/a", "/b"), "/a": product("a", price=1), "/b": priced})
    run = driver.start()
    driver.report((driver.lease()[0], done("/a", "/b")))
    a, b = driver.lease()
    driver.report((a, product("a", price=None)))
    assert hub.items("shop")[0].data["price"] == 1
    driver.report((b, priced))
    assert hub.items("shop")[0].data["price"] is None
    assert driver.changes(hub.run(run)) == [("changed", "a")]


TREE = {
    "/": done(link("/x", "list"), link("/y", "list")),
    "/x": done("/a"),
    "/y": done("/b", "/c"),
} | {f"/{name}": product(name) for name in "abc"}


def test_nothing_at_or_below_a_failed_page_is_removed(driver):
    driver.crawl(TREE)
    run = driver.crawl(
        TREE | {"/x": answer("retry", 500), "/y": done("/b"), "/b": answer("failed", 403)}
    )
    assert driver.changes(run) == [("removed", "c")]


def test_a_404_is_evidence_unless_the_site_is_down(driver):
    driver.crawl(TREE)
    assert driver.changes(driver.crawl({})) == []
    assert driver.changes(driver.crawl(TREE | {"/b": answer("failed", 410)})) == [("removed", "b")]


def test_capped_stopped_and_partial_runs_remove_nothing(driver, hub):
    driver.crawl(TREE)
    driver.crawl(TREE | {"/y": done()}, scope={"max_pages": 3})
    driver.start()
    driver.report((driver.lease()[0], done("/new")))
    hub.control("shop", "stop")
    hub.add("shop", [link("/z")], start=True)
    assert driver.work(hub.status("shop").run.id, {"/z": done()}).partial
    assert driver.names() == ["a", "b", "c"]


def test_an_item_that_is_never_revisited_is_never_removed(driver):
    pages = with_page("item", revisit="never")
    driver.crawl(TREE, pages=pages)
    assert driver.crawl({"/": done()}, pages=pages).items == 3


def test_a_removed_item_returns_with_its_page(driver):
    pages = with_page("item", revisit="7d")
    driver.crawl(TREE, pages=pages)
    driver.crawl(TREE | {"/x": done()}, pages=pages)
    assert driver.changes(driver.crawl(TREE, pages=pages)) == [("added", "a")]
