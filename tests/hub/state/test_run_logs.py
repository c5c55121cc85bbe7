"""The hub keeps each run's warnings and errors, within bounds and for as long as the run."""

from dataclasses import replace

import pytest

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.services.runner import after_crawl
from crawlerhub.protocol.messages import LogEntry
from crawlerhub.protocol.messages.logs import LONGEST_LINE, PART_BYTES, PART_LINES
from tests.hub.driver import product


def entries(first, last, text=""):
    return [LogEntry(n, "WARNING", "test", f"{n}{text}") for n in range(first, last + 1)]


def test_lines_of_all_workers_are_kept_once_each_with_their_own_run(driver, hub):
    run, other = driver.start(), driver.start("other")
    hub.log(run, "a", entries(1, 2))
    hub.log(run, "b", [LogEntry(1, "ERROR", "test", "nul\0", "http://shop.test/", skipped=2)])
    hub.log(run, "a", entries(1, 3))
    hub.log(other + 1, "a", entries(1, 1))
    lines = [(line.number, line.worker, line.message) for line in hub.logs("shop")]
    assert lines == [(1, "a", "1"), (2, "a", "2"), (5, "b", "nul\ufffd"), (6, "a", "3")]
    assert [line.number for line in hub.logs("shop", run=run, after=5)] == [6]
    assert hub.logs("other") == []
    with pytest.raises(NotFoundError, match="belongs to shop"):
        hub.logs("other", run=run)


def test_a_long_log_keeps_its_first_and_newest_lines(local, local_hub):
    run = local.start()
    for first in range(1, 3000, 300):
        local_hub.log(run, "a", entries(first, first + 299))
    numbers = [line.number for line in local_hub.logs("shop")]
    assert numbers == [*range(1, PART_LINES + 1), *range(3001 - PART_LINES, 3001)]


def test_a_log_of_long_lines_is_bounded_in_bytes(local, local_hub):
    local_hub.log(local.start(), "a", entries(1, 200, "é" * 20_000))
    lines = local_hub.logs("shop")
    assert (lines[0].number, lines[-1].number) == (1, 200)
    assert sum(len(line.message.encode()) for line in lines) <= 2 * (PART_BYTES + LONGEST_LINE)


def test_a_log_goes_with_its_run(local, local_hub, clock, tmp_path):
    for price in range(5):
        clock.now += 86_400
        run = local.crawl({"/": product("a", price=price)}, retention="1h")
        local_hub.log(run.id, "a", [replace(entries(1, 1)[0], message=str(price))])
    after_crawl(local_hub, run.id, tmp_path)
    sql = "SELECT message FROM log_lines ORDER BY message"
    assert local_hub.context.database.read(lambda tx: tx.column(sql)) == ["2", "3", "4"]
