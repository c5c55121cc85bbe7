"""A program that takes a short list for the last still gets every entry."""

from crawlerhub.hub.db.sized import BATCH_BYTES
from tests.hub.driver import Clock, Driver, done


def test_a_list_of_large_entries_is_filled_up_to_its_limit(api, hub):
    items = [{"name": name, "text": "x" * BATCH_BYTES} for name in "abcd"]
    Driver(hub, Clock()).crawl({"/": done(items=items)})
    for route in ("items", "changes"):
        for query, keys in {"": "abcd", "?limit=3": "abc", "?after=9&run=1": ""}.items():
            assert [one["key"] for one in api.get(f"tasks/shop/{route}{query}").json()] == [*keys]
    assert api.get("tasks/shop/items.jsonl").text.count("\n") == 4
