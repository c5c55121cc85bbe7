"""Several rules folders on one database: an edit through any hub stays."""

import os
import shutil
import socket

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import import_task
from crawlerhub.errors import RuleError
from crawlerhub.hub.calls import schedules
from crawlerhub.hub.services.rule_folder import RuleFolderImporter
from crawlerhub.hub.services.rule_imports import RuleImports
from crawlerhub.hub.state.files import file_moves
from crawlerhub.rules import Bundle, RuleFolder
from crawlerhub.rules.files.moves import for_delete

RULE = "schedule: '@yearly'\nstart: http://shop.test/\npages: {page: {fields: {title: %s}}}\n"


class Machine:
    """A serving hub's folder, and the name of its host."""

    def __init__(self, hub, path, host, monkeypatch):
        self.hub, self.host, self._monkeypatch = hub, host, monkeypatch
        path.mkdir(exist_ok=True)
        self.folder, self.file = RuleFolder(path), path / "shop.yaml"

    def enter(self):
        self._monkeypatch.setattr(socket, "gethostname", lambda: self.host)

    def start(self, selector=None):
        self.importer = RuleFolderImporter(self.hub, self.folder)
        return self.edit(selector) if selector else self.poll()

    def edit(self, selector):
        self.file.write_text(RULE % selector)
        return self.poll()

    def poll(self):
        self.enter()
        for _ in range(6):
            self.importer.poll()
        schedules.work(self.hub.context)
        return self


@pytest.fixture
def machine(local_hub, tmp_path, monkeypatch):
    return lambda name, host=None: Machine(local_hub, tmp_path / name, host or name, monkeypatch)


@pytest.fixture
def pair(machine):
    return machine("a").start("h1"), machine("b").start("h1")


def in_use(hub):
    [text] = hub.bundle("shop").files.values()
    return hub.status("shop").version, text.partition("title: ")[2][:2]


def pushed(selector):
    return Bundle("shop", "shop.yaml", {"shop.yaml": RULE % selector})


def test_an_older_folder_is_logged_and_shown_but_never_published(pair, local_hub, caplog):
    a, b = pair
    a.edit("h2")
    b.poll().start().file.touch()
    b.poll()
    assert in_use(local_hub) == (2, "h2")
    assert [str(b.folder.root) in line for line in caplog.messages] == [True, True]
    [sentence] = local_hub.status("shop").attention
    assert str(b.folder.root) in sentence
    b.edit("h2")
    assert (in_use(local_hub), local_hub.status("shop").attention) == ((2, "h2"), [])


@pytest.mark.parametrize("selector", ["h1", "h6"])
def test_a_new_hub_publishes_neither_a_replaced_version_nor_an_older_file(
    machine, local_hub, selector
):
    machine("a").start("h1").edit("h2")
    b = machine("b")
    b.file.write_text(RULE % selector)
    if selector == "h6":
        os.utime(b.file, (1e9, 1e9))
    b.start()
    assert in_use(local_hub) == (2, "h2")
    b.edit("h3")
    assert in_use(local_hub) == (3, "h3")


@pytest.mark.parametrize("through", ["push", "rollback"])
def test_a_version_that_no_file_has_outlasts_restarts(pair, local_hub, through):
    a, b = pair
    a.edit("h2").edit("h3")
    local_hub.publish(pushed("h4"), "push") if through == "push" else local_hub.rollback("shop")
    before = in_use(local_hub)
    b.start(), a.start()
    assert in_use(local_hub) == before


def test_a_revert_counts_in_either_folder_and_catching_up_does_not(pair, local_hub):
    a, b = pair
    a.edit("h2").edit("h3")
    b.edit("h2")
    assert in_use(local_hub) == (3, "h3")
    b.edit("h3").edit("h1")
    assert in_use(local_hub) == (4, "h1")
    a.file.write_text(RULE % "h2")
    a.start()
    assert in_use(local_hub) == (5, "h2")


def test_a_schedule_ends_only_when_no_served_folder_has_the_file(pair, machine, local_hub, clock):
    a, b = pair
    machine("empty").start()
    b.file.unlink()
    for _ in range(3):
        clock.now += 2
        a.poll(), b.start()
    a.importer.close()
    b.poll()
    assert local_hub.status("shop").next_run
    a.file.unlink()
    a.start()
    assert local_hub.status("shop").next_run is None


def test_a_hub_that_comes_back_with_the_file_resumes_the_schedule(pair, local_hub):
    a, b = pair
    a.importer.close()
    b.file.unlink()
    b.poll()
    assert local_hub.status("shop").next_run is None
    a.start(), b.poll()
    assert local_hub.status("shop").next_run


def test_hubs_that_mount_one_folder_make_one_version_of_each_edit(machine, local_hub):
    a, b = machine("shared", "a").start("h1"), machine("shared", "b").start()
    a.edit("h2"), b.poll().edit("h1"), a.poll()
    local_hub.rollback("shop")
    a.start(), b.start()
    assert (in_use(local_hub), local_hub.status("shop").attention) == ((4, "h2"), [])
    a.file.unlink()
    a.poll(), b.poll()
    assert local_hub.status("shop").next_run is None


@pytest.mark.parametrize("name", [None, "store"])
@pytest.mark.parametrize("through", ["a", "b", "empty"])
def test_a_removed_task_comes_back_from_no_other_folder(pair, machine, local_hub, name, through):
    (a, b), hub = pair, machine(through)
    a.edit("h2")
    hub.enter()
    if name:
        local_hub.rename("shop", name, folder=hub.folder)
    else:
        local_hub.delete("shop", folder=hub.folder)
    a.poll(), b.poll(), a.start(), b.start(), machine("new").start("h1")
    scheduled = [(one.task, bool(one.next_run)) for one in local_hub.tasks()]
    assert scheduled == ([(name, True)] if name else [])
    assert not name or [*local_hub.bundle(name).files.values()] == [RULE % "h2"]
    other = a if through == "b" else b
    other.enter()
    with pytest.raises(RuleError, match="renamed to store" if name else "deleted"):
        import_task(local_hub, Config(rules=str(other.folder.root)), "shop")
    other.edit("h3")
    assert in_use(local_hub) == (1, "h3")


def test_a_command_with_an_older_file_warns_and_uses_the_hub_s_rules(machine, local_hub, caplog):
    a, desk = machine("a").start("h1"), machine("desk")
    desk.file.write_text(RULE % "h1")
    config = Config(rules=str(desk.folder.root))
    import_task(local_hub, config, "shop")
    a.edit("h2")
    import_task(local_hub, config, "shop")
    assert in_use(local_hub) == (2, "h2")
    assert "crawlerhub push shop" in caplog.text


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_the_only_folder_of_one_machine_always_counts(machine, local_hub):
    desk = machine("desk")
    config = Config(rules=str(desk.folder.root))
    for selector in ("h1", "h2", "h3"):
        local_hub.publish(pushed(selector), "push")
    for version, selector in enumerate(["h2", "h1", "h3"], 4):
        desk.file.write_text(RULE % selector)
        os.utime(desk.file, (1e9, 1e9))
        import_task(local_hub, config, "shop")
        assert in_use(local_hub) == (version, selector)
    desk.file.unlink()
    local_hub.delete("shop", folder=desk.folder)
    desk.file.write_text(RULE % "h3")
    import_task(local_hub, config, "shop")
    assert in_use(local_hub) == (1, "h3")


@pytest.mark.parametrize("change", ["host", "path", "disk"])
def test_a_folder_is_known_again_after_a_move(machine, local_hub, tmp_path, change):
    old = machine("rules", "old").start("h1").edit("h2")
    (old.folder.root / "other.yaml").write_text(RULE % "h1")
    old.poll().importer.close()
    if change == "path":
        old.folder.root.rename(tmp_path / "moved")
    elif change == "disk":
        shutil.copytree(old.folder.root, tmp_path / "moved")
        shutil.rmtree(old.folder.root)
    new = machine("rules", "new") if change == "host" else machine("moved", "old")
    (new.folder.root / "other.yaml").unlink()
    new.start("h1")
    assert in_use(local_hub) == (3, "h1")
    assert local_hub.status("other").next_run is None


@pytest.mark.slow
@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_the_same_path_on_another_machine_is_another_folder(machine, local_hub, tmp_path):
    (tmp_path / "of b").mkdir()
    a = machine("rules", "a").start("h1").edit("h2")
    moves = for_delete(a.folder, "shop")
    local_hub.write(lambda tx: file_moves.record(tx, "other", moves))
    a.folder.root.rename(tmp_path / "of a")
    (tmp_path / "of b").rename(a.folder.root)
    b = machine("rules", "b").start()
    assert local_hub.status("shop").next_run
    b.edit("h1")
    assert in_use(local_hub) == (2, "h2")
    b.edit("h2")
    file_moves.finish(local_hub.context)
    assert b.file.exists()


def test_of_two_saves_over_one_version_the_second_changes_nothing(pair, local_hub):
    first, second = (RuleImports(local_hub, one.folder) for one in pair)
    assert first.save(pushed("h2"), "editor", 1, None) == 2
    assert second.save(pushed("h3"), "editor", 1, pytest.fail) is None
    assert in_use(local_hub) == (2, "h2")


def test_an_error_stays_shown_while_its_folder_has_it(pair, local_hub):
    a, b = pair
    b.edit("[")
    a.edit("h2"), b.poll()
    assert local_hub.status("shop").error
    b.edit("h1")
    assert (in_use(local_hub), local_hub.status("shop").error) == ((2, "h2"), None)
