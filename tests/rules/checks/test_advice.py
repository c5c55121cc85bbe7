import pytest

from crawlerhub.rules.checks.warnings import warnings
from tests.extract.helpers import run
from tests.rules.helpers import error, rule


@pytest.mark.parametrize(
    ("page", "told"),
    [
        ("{fields: {a: 'stock / `100`'}}", ["not valid JMESPath", "{expr: 'stock / 100'}"]),
        ("{fields: {a: {json: 'a * b'}}}", ["not valid JMESPath", "{expr: 'a * b'}"]),
        ("{each: 'rows[?a = 1]'}", ["not valid JMESPath"]),
        ("{each: 'rows[*].lenght(@)'}", ["not valid JMESPath", "no function lenght()"]),
        ("{each: 'data.rows[0'}", ["not valid CSS", "not valid JMESPath either"]),
        ("{where: 'price > 5'}", ["{expr: 'price > 5'}"]),
        ("{where: 'today >= 2024 and x'}", ["{expr: 'today >= 2024 and x'}"]),
        ("{fetch: {type: csv}, fields: {a: 'Price (EUR)'}}", ["""'"Price (EUR)"'"""]),
    ],
)
def test_a_bad_selector_is_blamed_on_its_own_language(page, told):
    problem = error(f"pages: {{p: {page}}}").problem
    assert all(part in problem for part in told), problem


@pytest.mark.parametrize(
    ("page", "warned"),
    [
        ("{where: today > x}", True),
        ("{where: \"today > '2024-01-01'\"}", True),
        ("{fields: {price: .new, cost: .old}, where: price > cost}", True),
        ("{next: {css: a, while: today > x}}", True),
        ("{fields: {price: price, cost: cost}, where: price > cost}", False),
        ("{fields: {title: h1}, where: head > title}", False),
    ],
)
def test_a_condition_that_loads_as_a_selector_is_warned_of(page, warned):
    assert any("{expr: " in one for one in warnings(rule(f"pages: {{p: {page}}}"))) == warned


def test_a_comparison_that_only_json_could_take_fails_on_html_with_the_way_out():
    page = {"where": "today > '2024-01-01'", "fields": {"name": "h1"}}
    assert """{expr: "today > '2024-01-01'"}""" in run(page, "<h1>Tea</h1>").failure
