"""Deleting takes all that belongs to a task or a dataset, and nothing else."""

import sqlite3
from contextlib import closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.errors import NotFoundError
from crawlerhub.hub.calls import delete
from crawlerhub.hub.services.runner import after_crawl
from crawlerhub.hub.state import leftovers
from crawlerhub.protocol.messages import LogEntry
from tests.hub.driver import answer, bundle, done, link, product

SHOP = {"/": done("/a", "/b", "/c"), "/a": product("a"), "/b": product("b")}
SHARED = {"crawlerhub_schema", "file_moves", "hosts", "servers", "workers", "sqlite_sequence"}
# These remember what other hubs' rules folders may still hold of a deleted task.
SHARED |= {"removed_tasks", "rule_copies", "rule_folders"}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """A served hub deletes the task's file in ./rules."""
    monkeypatch.chdir(tmp_path)


def row_counts(hub):
    """Of every table, so that one which a migration adds is not forgotten."""
    sql = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
    if hub.inline:
        sql = "SELECT name FROM sqlite_master WHERE type = 'table'"

    def read(tx):
        tables = set(tx.column(sql)) - SHARED
        return {table: tx.value(f"SELECT COUNT(*) FROM {table}") for table in tables}

    return hub.context.database.read(read)


def test_a_deleted_task_leaves_no_row_and_another_keeps_all_of_its_own(driver, hub, local_hub):
    driver.crawl(SHOP, task="other")
    before = row_counts(local_hub)
    run = driver.crawl(SHOP, outputs=[{"jsonl": "out.jsonl"}], schedule="every 1h")
    hub.log(run.id, "a", [LogEntry(1, "ERROR", "test", "lost")])
    hub.add("shop", [link("http://added.test/x")], start=False)
    hub.start("shop")
    driver.lease()

    hub.delete("shop")
    assert row_counts(local_hub) == before
    assert [status.task for status in hub.tasks()] == ["other"]
    assert driver.names("other") == ["a", "b"]
    with pytest.raises(NotFoundError, match="no task 'shop'"):
        hub.delete("shop")


def test_every_table_with_a_dataset_or_a_run_is_swept(tmp_path):
    open_local_hub(Config(db=f"sqlite:///{tmp_path}/hub.db")).close()
    with closing(sqlite3.connect(tmp_path / "hub.db")) as database:
        found = database.execute(
            "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND c.name IN ('task', 'dataset', 'run')"
        )
        owned = {table for [table] in found} - SHARED
    swept = {table for owners in leftovers.OWNERS for table in (owners.table, *owners.tables)}
    at_once = {"unloaded", "versions", "schedules", "datasets", "runs", "outputs"}
    assert owned - swept == at_once | {"start_batches"}


def test_one_dataset_goes_and_the_task_stays(driver, hub):
    for params in ({}, {"city": "B"}, {"city": "C"}):
        driver.crawl(SHOP, defaults={"city": "A"}, params=params)
    hub.delete("shop", {"city": "C"})
    hub.delete("shop", {})
    assert [run.params for run in hub.runs("shop")] == [{"city": "B"}]
    assert driver.names() == ["a", "b"]
    with pytest.raises(NotFoundError, match="never run with city=C"):
        hub.delete("shop", {"city": "C"})


def test_a_worker_drops_its_leases_and_the_host_is_free_for_other_tasks(driver, hub):
    limits = {"fetch": {"delay": 0, "concurrency": 1}}
    run = driver.start(**limits)
    [held] = driver.lease()
    other = driver.start("other", **limits)
    hub.delete("shop")
    grant = driver.ask()
    assert (grant.recalled, [lease.run for lease in grant.leases]) == ([held.token], [other])
    assert (hub.workers()[0].leases, driver.ask(run=run).state) == (1, "finished")
    assert driver.report((held, answer("failed", 404))) == [False]


def test_a_task_of_the_same_name_begins_afresh_with_new_ids(driver, hub):
    old = driver.crawl(SHOP)
    dataset = hub.job(old.id).dataset
    hub.delete("shop")
    new = driver.crawl({"/x": product("x")}, start="http://shop.test/x")
    assert (new.id > old.id, hub.job(new.id).dataset > dataset) == (True, True)
    assert (hub.status("shop").version, driver.names()) == (1, ["x"])


def test_a_large_task_goes_in_bounded_batches_that_any_later_crawl_resumes(
    local, local_hub, monkeypatch, tmp_path
):
    other = local.crawl(SHOP, task="other")
    before = row_counts(local_hub)
    local.crawl({"/": done(items=[{"name": str(number)} for number in range(100)])})
    monkeypatch.setattr(leftovers, "ROWS", 30)
    local_hub.write(lambda tx: delete.task(tx, "shop", []))
    for _ in range(4):
        rows = sum(row_counts(local_hub).values())
        leftovers.sweep_once(local_hub.context)
        assert 0 < rows - sum(row_counts(local_hub).values()) <= 30
    assert row_counts(local_hub) != before
    local_hub.publish(bundle())
    assert local.names() == []
    after_crawl(local_hub, other.id, tmp_path)
    assert row_counts(local_hub) == before | {"tasks": 2, "versions": 2}
