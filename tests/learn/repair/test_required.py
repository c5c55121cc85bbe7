import pytest

from crawlerhub.learn.repair.required import Required, without
from crawlerhub.rules import Bundle

FIELDS = Required("item", "sku", ("pages", "item", "fields"))
CARRY = Required("item", "sku", ("pages", "item", "follow", 0, "carry"), "item")
HEAD = "start: http://shop.test/  # kept\npages:\n  item:\n"


@pytest.mark.parametrize(
    ("value", "drop", "before", "after"),
    [
        (FIELDS, "required", "fields: {sku: {css: b, required: true}}", "fields: {sku: {css: b}}"),
        (
            FIELDS,
            "required",
            "fields: {sku: [i, {css: b, required: true}]}",
            "fields: {sku: [i, {css: b}]}",
        ),
        (FIELDS, "field", "fields: {a: a, sku: {css: b, required: true}}", "fields: {a: a}"),
        (
            CARRY,
            "field",
            "follow:\n      css: a\n      carry:\n        sku: {css: b, required: true}",
            "follow:\n      css: a\n      carry: {}",
        ),
    ],
)
def test_only_the_required_value_is_edited(value, drop, before, after):
    bundle = Bundle("shop", "shop.yaml", {"shop.yaml": f"{HEAD}    {before}\n"})
    assert without(bundle, [value], drop).files["shop.yaml"] == f"{HEAD}    {after}\n"


@pytest.mark.parametrize(
    ("drop", "written"), [("required", "required: null"), ("field", "sku: null")]
)
def test_an_inherited_field_is_overridden_and_its_base_is_left_alone(drop, written):
    base = HEAD + "    fields: {a: a, sku: {css: b, required: true}}\n"
    bundle = Bundle("shop", "shop.yaml", {"shop.yaml": "extends: _base\n", "_base.yaml": base})
    files = without(bundle, [FIELDS], drop).files
    assert (written in files["shop.yaml"], files["_base.yaml"]) == (True, base)
