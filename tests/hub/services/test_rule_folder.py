import pytest

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.services.rule_folder import RuleFolderImporter
from crawlerhub.rules import RuleFolder

RULE = "pages:\n  page:\n    fields: {title: %s}\n"


@pytest.fixture
def importer(local_hub, tmp_path):
    (tmp_path / "shop.yaml").write_text(RULE % "h1")
    importer = RuleFolderImporter(local_hub, RuleFolder(tmp_path))
    importer.poll()
    return importer


def settle(importer):
    for _ in range(8):
        importer.poll()


def test_a_file_that_is_put_back_right_after_a_delete_is_imported(importer, local_hub, tmp_path):
    local_hub.delete("shop", folder=RuleFolder(tmp_path))
    (tmp_path / "shop.yaml").write_text(RULE % "h1")
    settle(importer)
    assert local_hub.status("shop").version == 1


def test_a_file_that_is_still_being_saved_makes_no_version(importer, local_hub, tmp_path):
    for selector in ("h2 a", "h2 a span"):
        (tmp_path / "shop.yaml").write_text(RULE % selector)
        importer.poll()
    assert local_hub.status("shop").version == 1
    importer.poll()
    assert local_hub.status("shop").version == 2


def test_other_files_that_keep_changing_delay_no_edit(importer, local_hub, tmp_path):
    (tmp_path / "shop.yaml").write_text(RULE % "h2 a")
    for size in range(2):
        (tmp_path / "crawl.log").write_text("x" * size)
        importer.poll()
    assert local_hub.status("shop").version == 2


def test_a_named_file_counts_when_it_appears_and_when_it_changes(importer, local_hub, tmp_path):
    (tmp_path / "shop.yaml").write_text("extends: bases/page.yaml\n")
    settle(importer)
    assert "bases/page.yaml" in local_hub.status("shop").error
    (tmp_path / "bases").mkdir()
    for version, selector in enumerate(["h2", "h3 a"], 2):
        (tmp_path / "bases/page.yaml").write_text(RULE % selector)
        settle(importer)
        status = local_hub.status("shop")
        assert (status.version, status.error) == (version, None)


def test_a_restart_undoes_no_rollback(importer, local_hub, tmp_path):
    (tmp_path / "shop.yaml").write_text(RULE % "h2 a")
    settle(importer)
    rolled_back = local_hub.rollback("shop")
    settle(RuleFolderImporter(local_hub, RuleFolder(tmp_path)))
    assert local_hub.status("shop").version == rolled_back


def test_deleting_a_broken_file_keeps_the_task_and_ends_its_error(importer, local_hub, tmp_path):
    (tmp_path / "shop.yaml").write_text("pages: [")
    settle(importer)
    assert local_hub.status("shop").error.startswith("shop.yaml:")
    (tmp_path / "shop.yaml").unlink()
    settle(importer)
    assert local_hub.status("shop").error is None


def test_a_file_that_has_never_been_valid_says_why_until_it_is_deleted(
    importer, local_hub, tmp_path
):
    (tmp_path / "new.yaml").write_text("pages: [")
    settle(importer)
    with pytest.raises(NotFoundError, match=r"has not loaded 'new': new\.yaml:1"):
        local_hub.start("new")
    (tmp_path / "new.yaml").unlink()
    settle(RuleFolderImporter(local_hub, RuleFolder(tmp_path)))
    with pytest.raises(NotFoundError, match="has no task 'new'"):
        local_hub.status("new")


def test_an_edit_reads_only_the_tasks_that_are_made_of_the_file(
    importer, local_hub, tmp_path, monkeypatch
):
    (tmp_path / "_base.yaml").write_text(RULE % "h1")
    for task in ("one", "two"):
        (tmp_path / f"{task}.yaml").write_text("extends: _base\n")
    settle(importer)
    read, tasks = RuleFolder.read, set()
    monkeypatch.setattr(RuleFolder, "read", lambda *args: tasks.add(args[1]) or read(*args))
    (tmp_path / "_base.yaml").write_text(RULE % "h2")
    settle(importer)
    assert tasks == {"one", "two"}
    assert local_hub.status("two").version == 2
