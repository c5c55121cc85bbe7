"""What a selector means within a row."""

import pytest

from tests.extract.helpers import items_of, run


@pytest.mark.parametrize(
    ("selector", "values"),
    [
        ("::text", ["own", "inner"]),
        ("*::text", ["own", "inner"]),
        ("li ::text", ["own", "inner"]),
        ("li::text", ["own"]),
        ("::attr(id)", ["row", "part"]),
    ],
)
def test_a_bare_pseudo_element_starts_with_the_row_itself(selector, values):
    page = {"each": "li", "fields": {"first": selector, "all": {"css": selector, "many": True}}}
    body = "<li id=row>own<b id=part>inner</b></li>"
    assert items_of(run(page, body)) == [{"first": values[0], "all": values}]
