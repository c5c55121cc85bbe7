import pytest

from crawlerhub.extract.documents.html import parse_html
from crawlerhub.extract.values.labels import beside_label

MANY = 20_000


@pytest.mark.parametrize(
    ("page", "count"),
    [
        ("<table><tr>" + "<th>a" * MANY + "<tr>" + "<td>b" * MANY, MANY),
        ("<dl>" + "<dt>a" * MANY + "<dd>b" * MANY, MANY),
    ],
    ids=["headings", "terms"],
)
def test_a_label_that_is_repeated_gives_each_value_once(page, count):
    assert [cell.content() for cell in beside_label(parse_html(page), "a")] == ["b"] * count
