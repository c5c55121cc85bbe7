"""`rename` and `delete`, on an embedded hub and on a remote one with a folder of its own."""

import os
import pty
from contextlib import closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.rules import RuleFolder
from tests.hub.driver import Clock, Driver, bundle, product
from tests.web.servers import served

RULE = {"defaults": {"city": "A"}}
TEXT = bundle(**RULE).files["shop.yaml"]


def crawl(hub):
    for params in ({}, {"city": "B"}):
        Driver(hub, Clock()).crawl({"/": product("a")}, params=params, **RULE)


@pytest.fixture
def hub(project):
    project.rule("shop", TEXT)
    with project.hub() as hub:
        crawl(hub)
        yield hub


def tasks(hub, project):
    return [status.task for status in hub.tasks()], RuleFolder(project.folder / "rules").tasks()


def test_rename_moves_the_file_and_delete_takes_it(cli, project, hub):
    assert "store.yaml" in cli("rename", "shop", "store").out
    assert tasks(hub, project) == (["store"], ["store"])
    assert "--yes" in cli("delete", "store", status=2, stdin=b"y\n").err
    assert "no task 'Store'" in cli("delete", "Store", "--yes", status=2).err
    cli("delete", "store", "-a", "city=B", "--yes")
    assert [run.params for run in hub.runs("store")] == [{}]
    cli("delete", "store", "--default", "--yes")
    assert (hub.runs("store"), tasks(hub, project)) == ([], (["store"], ["store"]))
    cli("delete", "store", "--yes")
    assert tasks(hub, project) == ([], [])


@pytest.mark.slow
@pytest.mark.parametrize(("answer", "left"), [(b"\n", ["shop"]), (b"y\n", [])])
def test_on_a_terminal_delete_asks_first(project, hub, answer, left):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    result = project.cli("delete", "shop", stdin=terminal, status=len(left))
    os.close(keyboard)
    os.close(terminal)
    assert "Delete the task shop for good" in result.err
    assert tasks(hub, project) == (left, left)


def test_a_file_that_other_tasks_extend_stays_until_they_are_mended(cli, project, hub):
    project.write("rules/_between.yaml", "extends: shop")
    project.rule("child", "extends: _between")
    project.rule("broken", "pages: [")
    for command in (["rename", "shop", "store"], ["delete", "shop", "--yes"]):
        assert "built on shop.yaml: child." in cli(*command, status=2).err
    (project.folder / "rules/shop.yaml").rename(project.folder / "rules/store.yaml")
    project.write("rules/_between.yaml", "extends: store")
    cli("rename", "shop", "store")
    assert hub.status("store").items == 1


def test_a_task_whose_file_has_gone_is_renamed_and_deleted(cli, project, hub):
    (project.folder / "rules/shop.yaml").unlink()
    cli("rename", "shop", "store")
    assert tasks(hub, project) == (["store"], [])
    cli("delete", "store", "--yes")
    assert tasks(hub, project) == ([], [])


def test_a_file_that_never_ran_needs_no_database_and_overwrites_no_other(cli, project):
    project.rule("shop", "pages: [")
    project.rule("other", TEXT)
    for taken in ("other", "OTHER"):
        assert "other exists already" in cli("rename", "shop", taken, status=2).err
    cli("rename", "shop", "store")
    cli("delete", "store", "--yes")
    assert [path.name for path in project.folder.rglob("*.*") if path.suffix != ".cfg"] == [
        "other.yaml"
    ]


@pytest.mark.slow
def test_with_a_remote_hub_both_folders_follow(cli, project, monkeypatch):
    project.rule("shop", TEXT)
    theirs = RuleFolder(project.write("theirs/shop.yaml", TEXT).parent)
    with (
        closing(open_local_hub(Config(db=f"sqlite:///{project.folder}/theirs.db"))) as hub,
        served(hub, rules=str(theirs.root)) as url,
    ):
        crawl(hub)
        monkeypatch.setenv("CRAWLERHUB_URL", url)
        cli("rename", "shop", "store")
        assert (*tasks(hub, project), theirs.tasks()) == (["store"],) * 3

        # This is what a command leaves that is killed once the hub has answered.
        hub.rename("store", "mart", folder=theirs)
        project.rule("mine", "pages: [")
        assert "another task" in cli("rename", "mine", "mart", status=2).err
        cli("rename", "store", "mart")
        cli("delete", "mine", "--yes")
        cli("delete", "mart", "--yes")
        assert (*tasks(hub, project), theirs.tasks()) == ([],) * 3
