"""`runs` and `logs`."""

import json

import pytest

from crawlerhub.cli.commands import logs
from crawlerhub.protocol.messages import LogEntry
from tests.hub.driver import Clock, Driver, product


@pytest.fixture
def driver(project):
    with project.hub() as hub:
        yield Driver(hub, Clock())


def test_runs_lists_every_dataset_with_the_newest_first(cli, driver):
    driver.crawl({"/": product("a")}, defaults={"city": "A"})
    driver.crawl({}, defaults={"city": "A"}, params={"city": "B"})
    _, failed, finished = cli("runs", "shop").out.splitlines()
    assert failed.startswith("2    failed") and "city=B   no start URL could be read" in failed
    assert finished.startswith("1    finished")
    listed = json.loads(cli("runs", "shop", "--json").out)
    assert [(run["run"], run["changes"]["added"]) for run in listed] == [(2, 0), (1, 1)]
    assert "raise --limit" in cli("runs", "shop", "--limit", "1").err


def test_logs_shows_tracebacks_and_what_was_dropped_and_no_control_code(cli, driver):
    run = driver.start()
    assert "no warning or error" in cli("logs", "shop").err
    first = LogEntry(1, "ERROR", "mine", "It broke \x1b[2J\nTraceback", "http://shop.test/a")
    driver.hub.log(run, "w", [first, LogEntry(2, "WARNING", "mine", "Later", skipped=1200)])
    lines = cli("logs", "shop", "--run", run).out.splitlines()
    assert lines[0].endswith(r"ERROR w [mine] http://shop.test/a: It broke \x1b[2J")
    assert lines[1] == "    Traceback"
    assert "1,200 lines dropped" in lines[2]
    assert [json.loads(x)["number"] for x in cli("logs", "shop", "--json").out.splitlines()] == [
        1,
        1202,
    ]
    assert "no run 9" in cli("logs", "shop", "--run", 9, status=2).err


def test_follow_goes_on_through_a_rename_until_the_run_ends(cli, driver, monkeypatch):
    hub, run = driver.hub, driver.start()

    def end():
        hub.log(run, "w", [LogEntry(2, "ERROR", "mine", "two")])
        hub.control("store", "stop")

    steps = [
        lambda: hub.log(run, "w", [LogEntry(1, "ERROR", "mine", "one")]),
        lambda: hub.rename("shop", "store"),
        end,
    ]
    monkeypatch.setattr(logs.time, "sleep", lambda seconds: steps.pop(0)())
    result = cli("logs", "shop", "--follow")
    assert [line.split()[-1] for line in result.out.splitlines()] == ["one", "two"]
    assert "store: run 1 stopped" in result.err
