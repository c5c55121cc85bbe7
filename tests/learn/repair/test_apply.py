import json
import textwrap

import pytest

from crawlerhub.errors import CrawlerhubError
from crawlerhub.learn.repair.apply import apply_findings
from crawlerhub.learn.repair.findings import Finding
from crawlerhub.rules import Bundle, load

HEAD = "# My shop\npages:\n  page:\n    fields:\n"
TAIL = "\n      # Last\n      name:   h1   # spaced\n"
NEW = {"css": "#now", "as": "number"}


def edited(files, new=NEW, main="shop.yaml", old=None):
    finding = Finding("page.price", ("pages", "page", "fields", "price"), old, new, "")
    return apply_findings(Bundle("shop", main, files), [finding])


def indented(text):
    return textwrap.indent(text, " " * 6)


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        ("price: .p  # net", ".q", "price: .q  # net"),
        ("price: '.p'", NEW, "price: {css: '#now', as: number}"),
        ("price: { as: number,  css: .p }", NEW, "price: { as: number,  css: '#now' }"),
        ("price: {label: Price, as: number}", NEW, "price: {css: '#now', as: number}"),
        ("price: {css: .p, regex: 'x', as: number}", NEW, "price: {css: '#now', as: number}"),
        ("price: {regex: 'x', css: .p, as: number}", NEW, "price: {css: '#now', as: number}"),
        ("price: {css: .p}", NEW, "price: {css: '#now', as: number}"),
        (
            "price:\n  # why\n  xpath: //b  # bold\n  regex: x\n  as: number",
            NEW,
            "price:\n  # why\n  css: '#now'  # bold\n  as: number",
        ),
        ("price:\n  css: .p  # here", NEW, "price:\n  css: '#now'  # here\n  as: number"),
        ("price:\n  # why\n  css: .p  # here", ".q", "price:\n  # why\n  .q  # here"),
        ("price:\n- .p\n- .r", ".q", "price:\n  .q"),
        ("price: >-\n  .p", ".q", "price: .q"),
    ],
)
def test_only_what_differs_is_rewritten(before, new, after):
    bundle = edited({"shop.yaml": HEAD + indented(before) + TAIL}, new)
    assert bundle.files["shop.yaml"] == HEAD + indented(after) + TAIL


def test_a_step_that_stays_keeps_its_template():
    text = "params: {unit: kg}\n" + HEAD + indented("price: {css: .p, regex: '(.+) ${unit}'}\n")
    old = {"css": ".p", "regex": "(.+) kg"}
    bundle = edited({"shop.yaml": text}, old | {"css": ".q"}, old=old)
    assert bundle.files["shop.yaml"] == text.replace(".p", ".q")


@pytest.mark.parametrize(
    "own", ["extends: _base  # shared\n", "extends: _base\npages:\n  page:\n    fields: {n: h1}\n"]
)
def test_an_inherited_field_is_overridden_and_its_base_left_alone(own):
    base = HEAD + indented("price: {label: Price, as: number}\n")
    bundle = edited({"shop.yaml": own, "_base.yaml": base})
    assert bundle.files["_base.yaml"] == base
    assert bundle.files["shop.yaml"].startswith(own[:-2])
    price = load(bundle).pages["page"].fields["price"]
    assert (price.css, price.label, price.as_) == ("#now", None, "number")


def test_a_json_rule_stays_json():
    text = json.dumps({"pages": {"page": {"fields": {"名": "h1", "price": ".p"}}}}, indent="\t")
    bundle = edited({"shop.json": text}, main="shop.json")
    assert bundle.files["shop.json"] == text.replace('".p"', json.dumps(NEW))


def test_an_alias_is_replaced_but_an_anchor_that_others_use_is_refused():
    text = HEAD + indented("cost: &c {css: .p}\nprice: *c\n")
    assert edited({"shop.yaml": text}, ".q").files["shop.yaml"] == text.replace("*c", ".q")
    with pytest.raises(CrawlerhubError, match="by hand"):
        edited({"shop.yaml": HEAD + indented("price: &c {css: .p}\ncost: *c\n")})
