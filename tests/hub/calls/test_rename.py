"""A renamed task goes on where it was, however far the user has got by hand."""

import json
import sqlite3
from contextlib import closing

import pytest

from crawlerhub.errors import NotFoundError, UsageError
from crawlerhub.hub.calls import schedules
from crawlerhub.hub.services.rule_folder import RuleFolderImporter
from crawlerhub.hub.services.runner import after_crawl
from crawlerhub.rules import RuleFolder
from tests.hub.driver import bundle, done, product

SHOP = {"/": done("/a", "/b"), "/a": product("a"), "/b": product("b")}
OUTPUTS = [{"jsonl": "${task}.jsonl"}, {"sql": "sqlite:///${file}.db"}]
DELIVERING = {"outputs": OUTPUTS, "defaults": {"file": "of-${task}"}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A served hub renames the task's file in ./rules."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules").mkdir()
    return RuleFolder(tmp_path / "rules")


def write(folder, task="shop", **rule):
    (folder.root / f"{task}.yaml").write_text(bundle(task, **rule).files[f"{task}.yaml"])


def imported(hub, folder):
    """The tasks after a look at the folder, as a hub that starts serving takes."""
    RuleFolderImporter(hub, folder).poll()
    schedules.work(hub.context)
    return {status.task: status for status in hub.tasks()}


def test_runs_versions_and_leases_go_on_under_the_new_name(driver, hub):
    first = driver.crawl(SHOP)
    run = driver.start(fetch={"delay": 0, "retries": 1})
    [held] = driver.lease()
    hub.rename("shop", "store")
    assert driver.ask(limit=0).recalled == []
    assert driver.report((held, SHOP["/"])) == [True]
    assert driver.work(run, SHOP).stats.changes == {}
    assert [(one.id, one.task) for one in hub.runs("store")] == [
        (run, "store"),
        (first.id, "store"),
    ]
    assert hub.bundle("store", 1) == bundle("store")
    assert [status.task for status in hub.tasks()] == ["store"]


def test_the_renamed_file_is_no_edit_and_undoes_no_rollback(local_hub, folder):
    for retries in (1, 2):
        write(folder, schedule="0 3 * * *", fetch={"retries": retries})
        imported(local_hub, folder)
    local_hub.rollback("shop")
    before = imported(local_hub, folder)["shop"]
    (folder.root / "fixtures/shop").mkdir(parents=True)
    local_hub.rename("shop", "Shop", folder=folder)
    [after] = imported(local_hub, folder).values()
    assert (after.task, after.version, after.next_run) == ("Shop", 3, before.next_run)
    assert sorted(path.name for path in folder.root.rglob("*")) == ["Shop", "Shop.yaml", "fixtures"]


def deliver(local, task, site, folder):
    run = local.crawl(site, task=task, **DELIVERING)
    assert not any(output.error for output in after_crawl(local.hub, run.id, folder))


def test_outputs_keep_their_places_and_ids(local, local_hub, tmp_path):
    out = tmp_path / "out"
    deliver(local, "shop", SHOP, out)
    local_hub.rename("shop", "middle")
    local_hub.rename("middle", "store")
    deliver(local, "store", SHOP | {"/a": product("a", price=2)}, out)
    assert sorted(path.name for path in out.glob("[!.]*")) == ["of-shop.db", "shop.jsonl"]
    a, _, changed = map(json.loads, (out / "shop.jsonl").read_text().splitlines())
    assert (changed["change"], changed["id"], changed["task"]) == ("changed", a["id"], "store")
    with closing(sqlite3.connect(out / "of-shop.db")) as database:
        rows = database.execute("SELECT _dataset, name, price FROM shop ORDER BY name").fetchall()
    assert rows == [("shop", "a", 2), ("shop", "b", None)]

    deliver(local, "shop", SHOP, out)
    assert json.loads((out / "shop_2.jsonl").read_text().splitlines()[0])["id"] != a["id"]


def test_outputs_that_begin_after_a_rename_take_the_new_name(local, local_hub, tmp_path):
    local.crawl(SHOP)
    local_hub.rename("shop", "store")
    deliver(local, "store", SHOP, tmp_path)
    assert (tmp_path / "store.jsonl").exists()


@pytest.mark.parametrize("edited", [False, True])
def test_a_file_that_was_renamed_by_hand_and_imported_gets_the_history(
    local, local_hub, folder, edited
):
    write(folder, schedule="0 3 * * *")
    due = imported(local_hub, folder)["shop"].next_run
    local.work(local_hub.start("shop"), SHOP)
    (folder.root / "shop.yaml").rename(folder.root / "store.yaml")
    if edited:
        write(folder, "store", schedule="0 3 * * *", fetch={"retries": 1})
    assert imported(local_hub, folder).keys() == {"shop", "store"}
    local_hub.start("store")

    local_hub.rename("shop", "store", folder=folder)
    schedules.work(local_hub.context)
    [status] = local_hub.tasks()
    assert (status.task, status.items, status.next_run) == ("store", 2, due)
    assert imported(local_hub, folder)["store"].version == status.version == 1 + edited


def test_a_file_with_items_of_its_own_is_not_taken_over_until_they_are_deleted(
    local, local_hub, folder
):
    local.crawl(SHOP)
    write(folder, "store")
    local.crawl({"/": product("x")}, task="store")
    with pytest.raises(UsageError, match="crawlerhub delete store --default"):
        local_hub.rename("shop", "store", folder=folder)
    local_hub.delete("store", {}, folder=folder)
    local_hub.rename("shop", "store", folder=folder)
    assert local.names("store") == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("pushed", "exists already"),
        ("PUSHED", "pushed exists already"),
        ("shop", "has that name already"),
        ("../x", "cannot name a task"),
    ],
)
def test_a_name_that_is_taken_or_unfit_is_refused(local_hub, name, problem):
    local_hub.publish(bundle(), "push")
    local_hub.publish(bundle("pushed", start="http://other.test/"), "push")
    with pytest.raises(UsageError, match=problem):
        local_hub.rename("shop", name)
    assert [status.task for status in local_hub.tasks()] == ["pushed", "shop"]


def test_a_task_that_never_loaded_is_renamed_and_deleted(local_hub, folder):
    (folder.root / "my shop.yml").write_text("pages: [")
    imported(local_hub, folder)
    local_hub.rename("my shop", "shop", folder=folder)
    assert folder.file_of("shop") == "shop.yml"
    with pytest.raises(NotFoundError, match="has not loaded 'shop'"):
        local_hub.bundle("shop")
    local_hub.delete("shop", folder=folder)
    assert folder.tasks() == []
    with pytest.raises(NotFoundError, match="no task 'shop'"):
        local_hub.rename("shop", "store", folder=folder)


@pytest.mark.parametrize("name", [None, "store"])
def test_an_import_that_had_read_the_file_does_not_bring_the_task_back(local_hub, folder, name):
    write(folder)
    local_hub.publish(read := folder.read("shop"))
    if name:
        local_hub.rename("shop", name, folder=folder)
    else:
        local_hub.delete("shop", folder=folder)
    with pytest.raises(NotFoundError, match="shop has been"):
        local_hub.publish(read)
    write(folder)
    assert local_hub.publish(folder.read("shop")) == 1
