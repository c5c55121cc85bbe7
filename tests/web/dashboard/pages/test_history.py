import errno
import json
from contextlib import closing
from pathlib import Path

import pytest

from crawlerhub.rules import RuleFolder
from tests.cluster.servers import Served, ended
from tests.hub.driver import bundle
from tests.programs import wait_for
from tests.web.dashboard.conftest import client_of
from tests.web.dashboard.helpers import attribute, notice, texts

GOOD = "extends: _base\nstart: http://shop.test/\npages: {item: {fields: {name: h1}}}\n"
BAD = GOOD.replace("h1", "h2")
BASE, LATER_BASE = "fetch: {retries: 1}\n", "fetch: {retries: 2}\n"


@pytest.fixture
def save(hub, rules):
    """Writes files, and imports the task as a serving hub would."""

    def write(shop=None, **others):
        for name, text in (others | ({"shop": shop} if shop else {})).items():
            (rules / f"{name}.yaml").write_text(text)
        return hub.publish(RuleFolder(rules).read("shop"))

    write(GOOD, _base=BASE)
    return write


def roll_back(web, version=1):
    return web.post("/tasks/shop/rollback", data={"version": version})


def banner(web, tab="history"):
    return " ".join(texts(web.get(f"/tasks/shop/{tab}"), "main > .banner"))


def test_history_shows_each_change_with_its_date(web, save):
    save(BAD)
    page = web.get("/tasks/shop/history")
    assert [line[0] + line[-5:-3] for line in texts(page, ".minus, .plus")] == ["-h1", "+h2"]
    assert texts(page, ".versions time") == ["2027-01-15 08:00 UTC"] * 2


def test_a_rollback_writes_the_file_and_so_outlasts_later_edits(web, hub, rules, save):
    save(BAD)
    said = f"Version 3 has the rules of version 1. So has {rules / 'shop.yaml'}."
    assert notice(roll_back(web)) == notice(roll_back(web)) == said
    assert [version.origin for version in hub.history("shop")] == ["rollback", "file", "file"]
    assert banner(web) == ""
    assert save(_base=LATER_BASE) == 4
    assert (hub.bundle("shop").files["shop.yaml"], banner(web)) == (GOOD, "")


def test_files_that_only_this_task_names_are_written_too(web, hub, rules, save):
    (rules / "lists").mkdir()
    (rules / "lists/urls.txt").write_text("http://shop.test/a\n")
    listed = save(GOOD.replace("http://shop.test/", "{file: lists/urls.txt}"))
    save(BAD, _base=LATER_BASE)
    (rules / "lists/urls.txt").unlink()
    (rules / "lists").rmdir()
    roll_back(web, listed)
    assert RuleFolder(rules).read("shop") == hub.bundle("shop") == hub.bundle("shop", listed)


def test_a_base_that_other_tasks_share_stays_and_its_return_is_told(web, hub, rules, save):
    save(BAD, _base=LATER_BASE, other=GOOD)
    assert notice(roll_back(web)).endswith("other tasks may need today's text: _base.yaml.")
    assert RuleFolder(rules).read("shop").files == {"shop.yaml": GOOD, "_base.yaml": LATER_BASE}
    save()
    assert hub.bundle("shop") == hub.bundle("shop", 1)
    assert "another text of _base.yaml" in banner(web)
    assert "differs from _base.yaml on disk" in banner(web, "rules")
    save(GOOD + "# touched\n")
    assert banner(web).startswith("The rollback is no longer in use.")


def test_a_file_that_history_lacks_is_never_overwritten(web, hub, rules, save):
    save(BAD.replace("extends: _base\n", ""), _base=LATER_BASE)
    roll_back(web)
    assert (rules / "_base.yaml").read_text() == LATER_BASE
    assert hub.bundle("shop") == hub.bundle("shop", 1)


@pytest.mark.parametrize("edit", [BAD + "# half done\n", "pagez: {}\n", "pages: [\n"])
def test_edits_that_the_hub_has_not_imported_stay_in_the_file(web, hub, rules, save, edit):
    save(BAD)
    (rules / "shop.yaml").write_text(edit)
    assert "It is in the hub alone." in notice(roll_back(web))
    assert (rules / "shop.yaml").read_text() == edit
    if edit.startswith(BAD):
        save()
    assert hub.bundle("shop") == hub.bundle("shop", 1)


def test_a_read_only_folder_does_not_stop_a_rollback(web, hub, rules, save, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    save(BAD)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", refuse)  # Permissions would not stop root.
        assert notice(roll_back(web)).endswith("shop.yaml: Read-only file system.")
    assert (save(), hub.bundle("shop")) == (3, hub.bundle("shop", 1))
    assert banner(web).startswith("The rollback is in the hub alone.")
    roll_back(web, 3)
    assert ((rules / "shop.yaml").read_text(), banner(web), save()) == (GOOD, "", 3)


def test_a_pushed_task_is_rolled_back_in_the_hub_and_gets_no_file(web, hub, rules):
    for delay in (1, 2):
        hub.publish(bundle(fetch={"delay": delay}), "push")
    assert notice(roll_back(web)).endswith("the task has no rule file here.")
    assert (hub.bundle("shop"), list(rules.iterdir())) == (hub.bundle("shop", 1), [])


def test_a_file_with_another_ending_since_is_written_under_its_new_name(web, rules, save):
    (rules / "shop.yaml").unlink()
    (rules / "shop.yml").write_text(BAD)
    save()
    roll_back(web)
    assert ((rules / "shop.yml").read_text(), RuleFolder(rules).tasks()) == (GOOD, ["shop"])


def test_a_rollback_reaches_a_remote_worker_and_an_output(project, site, postgres):
    site["/"] = "<h1>Right</h1><h2>Wrong</h2>"
    site["/hook"] = "ok"
    good = (
        GOOD.replace("http://shop.test", site.url) + f"outputs: [{{webhook: '{site.url}/hook'}}]\n"
    )
    file = project.rule("shop", good)
    project.rule("_base", "fetch: {delay: 0}\n")

    def run(changes):
        hub.start("shop")
        ended(hub, "shop")
        wait_for(lambda: len(site.hits("/hook")) == changes, "the output")

    with closing(Served(project)) as served, client_of(served.url) as web:
        hub = served.start(CRAWLERHUB_DB=postgres.new_database())
        served.worker()
        run(1)
        stamp = attribute(web.get("/tasks/shop/rules"), "[name=stamp]", "value")
        web.post("/tasks/shop/rules", data={"text": good.replace("h1", "h2"), "stamp": stamp})
        run(2)
        roll_back(web)
        file.write_text(file.read_text() + "# touched\n")
        wait_for(lambda: "# touched" in hub.bundle("shop").files["shop.yaml"], "the import")
        run(3)
    changes = [one for hit in site.hits("/hook") for one in json.loads(hit.body)["changes"]]
    assert [one["item"]["name"] for one in changes] == ["Right", "Wrong", "Right"]
    assert len({one["id"] for one in changes}) == 1
