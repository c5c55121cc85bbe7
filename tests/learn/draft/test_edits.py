import json

import pytest

from crawlerhub.errors import UsageError
from crawlerhub.learn.draft import fields
from tests.learn.draft.helpers import START, Picking

RULE = f"""\
# The tools.
start: {START}
schedule: every 6h  # not more often
expect: {{fill: {{name: 90%, cost: 50%}}}}
pages:
  list:
    follow:
      each: .card
      css: h3 a
      to: product
      carry:
        name: h3  # as listed
        cost: {{css: .cost, as: number}}
    next: .nav a
  product:
    key: name
    fields: {{text: p}}
"""


def test_a_rename_changes_nothing_but_the_places_that_name_the_field():
    picking = Picking(text=RULE)
    fields.rename(picking.draft, "name", "short name")
    assert picking.text == RULE.replace("name", "short_name")


def test_an_unticked_field_takes_what_names_it_along_and_returns_as_it_was():
    picking = Picking(text=RULE)
    picking.draft.tick("field", "name", False)
    assert "name" not in picking.text
    assert picking.carried()[0] == {"cost": 1.5}
    picking.draft.tick("field", "name")
    assert picking.text == RULE


def test_without_its_links_a_list_gives_what_they_carried():
    picking = Picking(text=RULE)
    picking.draft.tick("follow", "product", False)
    picking.add("img")
    assert picking.values()[0] == ["N1", 1.5, "http://shop.test/1.png"]
    rule = picking.draft.result()
    assert (list(rule.pages), rule.pages["list"].key) == (["list"], ["name"])
    assert "name: h3  # as listed" in picking.text


def test_removing_the_rows_removes_the_pages_behind_them_and_undo_brings_all_back():
    picking = Picking(text=RULE)
    before = picking.draft.state
    fields.remove_rows(picking.draft)
    picking.draft.remember(before)
    assert picking.text.endswith("pages:\n  list:\n    next: .nav a\n")
    picking.draft.undo()
    assert picking.text == RULE


def test_a_field_that_an_expression_needs_cannot_be_renamed():
    picking = Picking(text=RULE.replace("{text: p}", "{twice: {expr: cost * 2}}"))
    with pytest.raises(UsageError, match=r"`cost` in `cost \* 2` is unknown"):
        fields.rename(picking.draft, "cost", "price")


def test_what_a_rule_inherits_is_changed_in_its_own_file_and_params_stay_unfilled():
    base = "params: {row: .card}\npages: {list: {each: '${row}', fields: {a: h3, b: img}}}"
    picking = Picking(text=f"extends: _base\nstart: {START}\n", others={"_base.yaml": base})
    fields.rename(picking.draft, "a", "name")
    picking.draft.tick("field", "b", False)
    picking.add(".cost")
    picking.follow("h3 a")
    assert picking.carried()[1] == {"name": "N2", "cost": 2.5}
    assert "each: '${row}'" in picking.text
    assert picking.draft.result().bundle.files["_base.yaml"] == base


def test_a_json_rule_file_stays_json():
    rule = {"start": START, "pages": {"list": {"each": ".card", "fields": {"a": "h3"}}}}
    picking = Picking(text=json.dumps(rule, indent=2), main="t.json")
    fields.rename(picking.draft, "a", "name")
    picking.add(".cost")
    cost = {"css": ".cost", "as": "number"}
    assert json.loads(picking.text)["pages"]["list"]["fields"] == {"name": "h3", "cost": cost}


@pytest.mark.parametrize(
    ("rows", "body"),
    [("fetch: {type: json}", "%s"), ("each: {css: script, json: '@'}", "<script>[%s]</script>")],
)
def test_a_path_into_json_stays_a_path_when_it_is_given_a_type(rows, body):
    text = f"start: {START}\npages: {{list: {{{rows}, fields: {{n: a.b}}}}}}"
    picking = Picking(body % '{"a": {"b": "12"}}', text=text)
    fields.convert(picking.draft, "n", "number")
    assert picking.values() == [[12]]
