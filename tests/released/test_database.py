"""A released database opens whole, and its runs, outputs and alarms go on where they were."""

import re
from collections import Counter

from tests.released.hubs import connect, exported, json_lines, status
from tests.released.world import product_url


def test_opening_it_keeps_every_row(data, project, database_url):
    dump = (data / "dump.sql").read_text("utf-8")
    counts = Counter(re.findall(r'(?m)^INSERT INTO "?(\w+)', dump))
    del counts["crawlerhub_schema"]  # a migration raises its number
    del counts["sqlite_sequence"]  # new tables add their counters
    with connect(database_url) as database:
        queries = {}
        for table in counts:
            columns = database.execute(f"SELECT * FROM {table}").description
            queries[table] = f"SELECT {', '.join(column[0] for column in columns)} FROM {table}"

    def rows():
        with connect(database_url) as database:
            return {table: Counter(database.execute(sql)) for table, sql in queries.items()}

    before = rows()
    assert {table: found.total() for table, found in before.items()} == counts
    shop = status(project, "shop")
    assert (shop["state"], shop["items"]) == ("running", 13)
    assert rows() == before


def test_the_unfinished_run_resumes_and_fetches_only_what_was_left(data, project, world):
    before = status(project, "shop")
    urls = json_lines(project.cli("urls", "shop", "--json").out)
    left = [url for url in urls if url["state"] in ("pending", "leased")]
    assert {url["state"] for url in left} == {"pending", "leased"}

    project.crawl("shop")

    assert sorted(hit.target for hit in world.shop_hits()) == sorted(url["url"] for url in left)
    assert exported(project) == world.shop_items()
    after = status(project, "shop")
    assert (after["run"], after["state"]) == (before["run"], "finished")


def test_the_output_goes_on_from_its_cursor(data, project, world):
    earlier = json_lines((data / "delivered.jsonl").read_bytes())
    earlier = [change for change in earlier if not change["params"]]
    [output] = status(project, "shop")["outputs"]
    assert output["delivered"] == len(earlier) > 0
    assert output["waiting"] > 0

    project.crawl("shop")

    changes = earlier + world.delivered
    assert [change["seq"] for change in changes] == list(range(1, len(changes) + 1))
    # A receiver that keeps a copy by `id` ends with the hub's items.
    latest = {change["id"]: change for change in changes}.values()
    copy = [change["item"] for change in latest if change["change"] != "removed"]
    assert sorted(copy, key=lambda item: item["sku"]) == world.shop_items()


def test_pages_that_the_release_read_are_unchanged_in_the_next_run(data, project, world):
    project.crawl("shop")
    delivered, fetched = len(world.delivered), len(world.shop_hits())

    project.crawl("shop")

    products = [hit for hit in world.shop_hits()[fetched:] if "/product/" in hit.path]
    assert product_url(3) in (hit.target for hit in products)  # read before the worker was killed
    assert [hit.target for hit in products if not hit.headers["If-None-Match"]] == []
    assert len(world.delivered) == delivered


def test_the_alarm_stands_until_the_values_are_back(data, project, world):
    def authors():
        return [item["author"] for item in json_lines(project.cli("export", "news").out)]

    project.crawl("news")
    assert len(status(project, "news")["drift"]) == 1
    assert authors() == [f"Writer {number}" for number in range(4)]

    world.week = 1
    project.crawl("news")
    assert not status(project, "news").get("drift")
    assert authors() == [f"Writer {number}" for number in range(4)]


def test_its_stored_pages_repair_the_rule(data, project, world):
    assert "+ .byline" in project.cli("repair", "news").out
    assert world.proxy.log == []


def test_its_runs_learn_when_the_last_complete_run_started(data, project):
    with project.hub() as hub:
        runs = [run for run in hub.runs("shop") if not run.params]
        complete = next(run for run in runs if run.state == "finished" and not run.partial)
        clocks = [hub.job(run.id).last_run for run in (runs[0], runs[-1])]
        hub.control("shop", "stop", {})
        clocks.append(hub.job(hub.start("shop", {})).last_run)
    assert clocks == [complete.started, None, complete.started]
