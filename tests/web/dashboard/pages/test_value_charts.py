import pytest

from crawlerhub.hub.queries.item_history import Reading
from crawlerhub.web.dashboard.pages.value_charts import value_chart


def chart_of(*values):
    readings = [Reading(at, {} if n is None else {"n": n}) for at, n in enumerate(values)]
    return value_chart("n", readings)


@pytest.mark.parametrize(
    ("values", "ticks"),
    [
        ([19.99, 24.5], "26 24 22 20 18"),
        ([-1500, 700], "1,000 0 -1,000 -2,000"),
        ([1, 2], "2 1"),
        ([19.99], "20.00 19.99 19.98"),
        ([0], "1 0 -1"),
        ([0.1, 0.3], "0.30 0.25 0.20 0.15 0.10"),
        ([-1.7e308, 1.7e308], "2e+308 1e+308 0 -1e+308 -2e+308"),
        ([0, 5e-324], "6e-324 4e-324 2e-324 0"),
        ([2**63, 2**63 + 1], "9.223372036854775809e+18 9.223372036854775808e+18"),
    ],
)
def test_the_axis_has_round_labels_around_all_values(values, ticks):
    chart = chart_of(*values)
    assert chart.ticks == ticks.split()
    assert all(0 <= point.y <= 100 for point in chart.points)


def test_a_value_holds_until_the_next_and_a_null_leaves_a_gap():
    chart = chart_of(0, 4, None, 2, 2)
    assert (chart.line, chart.gaps) == ("M0.0 100.0H25.0V0.0H50.0M75.0 50.0H100", True)
