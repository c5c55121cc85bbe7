import pytest

from crawlerhub.rules.checks.warnings import warnings
from tests.rules.helpers import error, rule


@pytest.mark.parametrize(
    ("page", "key"),
    [
        ("fields:\n      a:\n        value:", "value"),
        ("fields: {a: {value: null}}", "value"),
        ("fields: {a: {value: , default: 1}}", "value"),
        ("fields: {a: {css: , attr: href}}", "css"),
        ("fields: {a: {label: ''}}", "label"),
        ("fields: {a: [b, {jsonld: , json: name}]}", "jsonld"),
        ("follow: {css: a, carry: {b: {expr: }}}", "expr"),
    ],
)
def test_an_empty_selector_is_refused_with_its_line(page, key):
    found = error(f"pages:\n  p:\n    {page}\n")
    assert found.problem.startswith(f"`{key}` is empty, so ")
    assert found.line == 3 + page.count("\n")


@pytest.mark.parametrize(
    ("page", "key"),
    [
        ("fields: {a: {css: b, attr: }}", "attr"),
        ("fields: {a: {css: b, regex: ''}}", "regex"),
        ("fields: {a: {css: b, fields: {}}}", "fields"),
        ("fields: {a: {css: b, fields: {c: {css: d, as: }}}}", "as"),
        ("each:", "each"),
        ("where:", "where"),
        ("follow: {css: a, to: }", "to"),
        ("next: {css: a, while: }", "while"),
    ],
)
def test_another_empty_key_loads_with_a_warning(page, key):
    [warning] = warnings(rule(f"pages:\n  p:\n    {page}\n"))
    assert f":3: `{key}` is empty, so " in warning


@pytest.mark.parametrize(
    "page",
    [
        "fields: {a: {value: ''}, b: {value: false}, c: {value: 0}, d: {value: []}}",
        "fields: {a: {css: b, xpath: , default: , attr: null}}",
        "fields: {a: {css: null, json: b}}",
        "fields: {a: {css: b, regex: '${optional}'}}",
        "fields: {value: b, each: c}",
        "fields: {}",
        "where: null",
        "next:",
    ],
)
def test_an_empty_key_that_means_what_it_says_loads(page):
    assert not list(
        warnings(rule(f"params: {{optional: ''}}\nschedule:\npages:\n  p:\n    {page}\n"))
    )
