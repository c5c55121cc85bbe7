import pytest

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.queries import item_history
from crawlerhub.hub.services import retention
from tests.hub.driver import answer, done, product

DAY = 86_400


def crawl_daily(local, *reports, **rule):
    """Gives the time at which each run began."""
    times = []
    for report in reports:
        local.clock.now += DAY
        times.append(local.crawl({"/": done("/a"), "/a": report}, **rule).started)
    return times


def test_a_removed_item_keeps_its_dated_history(local):
    prices = (product("Anvil", price=price) for price in (5, 6))
    times = crawl_daily(local, *prices, answer("failed", 404))
    history = local.hub.reader.item_changes(1, 1, 99)
    assert (history.item.data["price"], history.removal.run) == (6, 3)
    assert [change.at for change in history.changes] == times[::-1]
    with pytest.raises(NotFoundError):
        local.hub.reader.item_changes(1, 2, 99)


def test_readings_hold_numbers_only_and_reach_the_last_extraction(local):
    report = product("Anvil", sold=True, sku="7", offer={"price": 1.5}, stock=0)
    times = crawl_daily(local, report, report)
    numbers = {"offer.price": 1.5, "stock": 0}
    assert local.hub.reader.item_readings(1, 1) == ([(at, numbers) for at in times], False)


def test_readings_begin_with_the_value_that_the_oldest_kept_change_replaced(local):
    times = crawl_daily(local, *(product("Anvil", n=n) for n in (1, 1, 1, 2, 2)), retention="1h")
    retention.prune(local.hub.context, 1)
    assert [change.run for change in local.hub.reader.item_changes(1, 1, 99).changes] == [4]
    rows = local.hub.reader.item_readings(1, 1).rows
    assert rows == [(at, {"n": n}) for at, n in zip(times[2:], (1, 2, 2), strict=True)]


def test_readings_of_a_long_history_are_the_latest(local, monkeypatch):
    monkeypatch.setattr(item_history, "MOST_READINGS", 2)
    crawl_daily(local, *(product("Anvil", n=n) for n in range(4)))
    rows, cut = local.hub.reader.item_readings(1, 1)
    assert ({row.numbers["n"] for row in rows}, cut) == ({2, 3}, True)
