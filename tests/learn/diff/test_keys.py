import pytest

from tests.learn.diff.shop import PAGES, PRODUCT, crawl, with_product


@pytest.mark.parametrize("archive", ["sample", "all", "none"])
def test_a_key_that_collides_is_counted_over_all_items(driver, compare, archive):
    crawl(driver, archive=archive)
    [found] = compare(**with_product(key="kind")).keys
    assert str(found) == "48 items would become 3: 45 would go, since another has the same key."
    assert found.examples == {'["cups"]': 16, '["pans"]': 16, '["pots"]': 16}
    assert crawl(driver, "edited", **with_product(key="kind")) == 3


def test_a_key_that_is_read_in_another_way_is_counted_on_the_stored_pages(driver, compare):
    crawl(driver)
    found = compare(**with_product(fields=PRODUCT["fields"] | {"sku": "b"}))
    assert (found.keys[0].before, found.keys[0].merged > 25) == (30, True)
    assert "product: only a run can tell the new key of 18 more items." in found.remarks


def test_a_key_that_splits_items_is_counted(driver, compare):
    assert crawl(driver, archive="all", **with_product(key="kind")) == 3
    [found] = compare(**with_product(key=[])).keys
    assert (found.before, found.after, found.split, found.merged) == (3, 48, 45, 0)


def test_rows_of_one_page_collide_too(driver, compare):
    rows = {"each": "li", "fields": {"text": "a", "link": "a::attr(href)"}, "next": "a.next"}
    crawl(driver, pages=PAGES | {"list": rows})
    found = compare(pages=PAGES | {"list": rows | {"key": "text"}})
    assert (found.fields, found.keys[0].before, found.keys[0].after) == ([], 48, 1)


def test_another_key_that_tells_all_apart_changes_nothing(driver, compare):
    crawl(driver)
    assert not compare(**with_product(key=["kind", "price"])).differs


def test_items_whose_pages_drop_out_are_not_counted_twice(driver, compare):
    crawl(driver)
    found = compare(scope={"deny": "cups"}, **with_product(key="kind"))
    assert (found.keys[0].merged, sum(one.items for one in found.dropped)) == (30, 16)
