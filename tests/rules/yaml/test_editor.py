import pytest

from crawlerhub.rules.yaml.editor import spliced
from crawlerhub.rules.yaml.reader import parse

FIELDS = """\
page:
  each: li
  fields:  # what is sold
    # The heading.
    name:
      css: h2  # not h1
    price: b  # in euros
  next: a
"""
LINKS = "page:\n  follow:\n    - a.one  # first\n    # second\n    - css: a.two\n      to: page\n"


def edited(text, change, file="t.yaml"):
    old, new = parse(text, file).data(), parse(text, file).data()
    change(new["page"] if new["page"] else new)
    result = spliced(text, old, new, file.endswith(".json"))
    assert parse(result, file).data() == new
    return result


def test_a_renamed_key_keeps_its_place_and_the_comments_within_its_value():
    def rename(page):
        page["fields"]["title"] = page["fields"].pop("name")

    assert edited(FIELDS, rename) == FIELDS.replace("name:", "title:")


def test_a_mapping_that_moves_takes_its_comments_along():
    def carry(page):
        page["follow"] = {"each": page.pop("each"), "carry": page.pop("fields")}

    assert edited(FIELDS, carry).splitlines() == [
        *("page:", "  follow:", "    each: li", "    carry:  # what is sold"),
        *("      # The heading.", "      name:", "        css: h2  # not h1"),
        *("      price: b  # in euros", "  next: a"),
    ]


@pytest.mark.parametrize("empty", ["page:\n", "page: {}\n"])
def test_an_empty_value_grows_into_lines(empty):
    text = edited(empty, lambda data: data.update(page={"fields": {"a": {"css": "b"}}}))
    assert text == "page:\n  fields:\n    a: {css: b}\n"


def test_a_list_gains_and_loses_members_around_its_comments():
    longer = edited(LINKS, lambda page: page["follow"].append({"css": "i", "carry": {"a": "b"}}))
    assert longer == LINKS + "    - css: i\n      carry:\n        a: b\n"
    assert edited(longer, lambda page: page["follow"].pop()) == LINKS
    assert edited(LINKS, lambda page: page["follow"].pop(0)) == LINKS.replace("- a.one  ", "")


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("page:\n  a: 1\n  b: 2\n\n  # kept\n  c: 3\n", "page:\n\n  # kept\n  c: 3\n"),
        ("page: {a: 1, b: 2, c: 3}\n", "page: {c: 3}\n"),
    ],
)
def test_several_keys_go_at_once(text, left):
    assert edited(text, lambda page: [page.pop("a"), page.pop("b")]) == left


def test_json_that_has_a_line_for_each_key_keeps_that_layout():
    text = edited('{\n\t"page": {\n\t\t"a": 1\n\t}\n}', lambda page: page.update(b=2), "t.json")
    assert text == '{\n\t"page": {\n\t\t"a": 1,\n\t\t"b": 2\n\t}\n}'
