from crawlerhub.rules import Link
from tests.extract.helpers import ORIGIN, URL, extractor_for, page_of, run

ROWS = {"each": "li", "fields": {"name": "."}}


def keys(page, body):
    return [item.key for item in run(page, body).items]


def test_an_item_is_carried_values_then_fields_then_its_place():
    link = Link(URL, "page", {"city": "Oslo", "name": "old"})
    extractor = extractor_for({"fields": {"z": "h1", "name": "h1"}})
    [item] = extractor.extract(page_of("<h1>new", link=link)).items
    assert list(item.data.items()) == [
        *{"city": "Oslo", "name": "new", "z": "new", "_url": URL, "_page": "page"}.items()
    ]


def test_a_page_keeps_its_key_when_it_changes_or_is_reached_by_a_redirect():
    extractor = extractor_for({"fields": {"name": "h1"}})
    moved = page_of("<h1>b", link=Link(f"{ORIGIN}/old", "page"))
    moved.url = f"{URL}?utm_source=x"
    assert extractor.extract(moved).items[0].key == extractor.extract(page_of("<h1>a")).items[0].key


def test_rows_keep_their_keys_when_they_move_and_equal_rows_stay_apart():
    before, after = keys(ROWS, "<li>a<li>b<li>a"), keys(ROWS, "<li>c<li>a<li>a<li>b")
    assert len(set(before)) == 3
    assert set(before) < set(after)


def test_equal_keys_stay_equal_and_empty_ones_are_counted_and_kept_apart():
    page = {"each": "li", "key": "id", "fields": {"id": "b", "name": "i"}}
    extraction = run(page, "<li><b>1</b><i>a</i><li><b>1</b><i>b</i><li><i>c</i><li><i>d</i>")
    first, second, third, fourth = (item.key for item in extraction.items)
    assert first == second != third != fourth
    assert extraction.notes == {"id: the key is empty, so the default key is used": 2}


def test_downloads_are_marked_and_absolute():
    [item] = run(
        {"fields": {"f": {"css": "a", "attr": "href", "download": True}}}, "<a href=x>"
    ).items
    assert (item.downloads, item.data["f"]) == ((("f",),), f"{ORIGIN}/cat/x")


def test_the_digest_follows_the_text_and_watch_follows_its_value():
    bodies = ["<b>1</b><a href=/1>x</a>", "<b>1</b><a href=/2>x</a>", "<b>1</b><a href=/1>y</a>"]
    bodies += ["<b>2</b>", "z"]
    a, b, c, d, e = (run({"watch": "b", "follow": "a"}, body) for body in bodies)
    assert a.digest == b.digest != c.digest != ""
    assert a.watched == c.watched != d.watched
    assert e.watched is None
