import json

import pytest


def attention(cli, *which):
    listed = json.loads(cli("status", *which, "--attention", "--json").out)
    return {one["task"]: one["attention"] for one in listed}


@pytest.fixture
def known(cli, tagged):
    cli("start", "--all")
    cli("stop", "--all")


def test_status_with_no_hub_is_an_empty_list(cli):
    assert "No task has run yet" in cli("status").out
    assert json.loads(cli("status", "--json").out) == []


def test_a_broken_or_missing_rule_file_needs_attention_with_no_hub_serving(cli, project, known):
    assert cli("status", "--attention").out == "No task needs attention.\n"
    files = {task: project.folder / f"rules/{task}.yaml" for task in "ac"}
    texts = {task: file.read_text() for task, file in files.items()}
    files["a"].write_text("pages: [")
    files["c"].unlink()
    [[broken], [gone]] = attention(cli).values()
    assert "version 1 stays in use: a.yaml:1" in broken and "rule file has gone" in gone
    assert list(attention(cli, "--tag", "news")) == ["a"]
    assert cli("status", "--attention").out == f"a: {broken}\nc: {gone}\n"
    assert cli("status", "c").err == f"c needs attention: {gone}\n"
    assert "c: run" not in cli("start", "--all", status=2).out
    cli("stop", "--all")
    for task, file in files.items():
        file.write_text(texts[task])
    assert attention(cli) == {}


def test_a_pushed_task_needs_no_file(cli, project, tagged):
    cli("push", "a")
    (project.folder / "rules/a.yaml").unlink()
    assert attention(cli) == {}


def test_a_new_tag_counts_before_the_next_run(cli, project, known):
    file = project.folder / "rules/c.yaml"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"tags": "daily"}))
    assert [one["task"] for one in json.loads(cli("status", "--tag", "daily", "--json").out)] == [
        *("b", "c")
    ]
    assert len(json.loads(cli("history", "c", "--json").out)) == 1


@pytest.mark.parametrize(
    "command",
    ["status", "export", "changes", "urls", "logs", "retry", "accept", "start", "why", "add"],
)
def test_a_command_says_which_dataset_it_has_picked(cli, known, command):
    arguments = [command, "a", *["http://a.test/x"] * (command in ("why", "add"))]
    assert "Using" not in cli(*arguments).err
    cli("start", "a", "-a", "path=/b")
    assert "Using a with path=/b, the last used of its 2 datasets." in cli(*arguments).err
    assert "Using" not in cli(*arguments, "--default").err
    assert "Give one of them" in cli(*arguments, "--default", "-a", "path=/b", status=2).err


def test_default_picks_the_dataset_with_no_overrides(cli, known):
    cli("start", "a", "-a", "path=/b")
    assert cli("urls", "a", "--default").out.split()[2] == "http://a.test/"
    assert cli("urls", "a").out.split()[2] == "http://a.test/b"


def test_a_run_that_was_refused_needs_attention_until_one_starts(cli, project, known):
    file = project.folder / "rules/a.yaml"
    good = file.read_text()
    file.write_text(json.dumps(json.loads(good) | {"hooks": {"item": "absent"}}))
    broken = project.rule("new", "start: [")
    for task in ("a", "new", "typo"):
        cli("run", task, status=2)
    cli("run", "b", "-a", "typo=1", status=2)
    found = attention(cli)
    assert list(found) == ["a", "new"]
    assert "could not start" in found["a"][0] and "absent" in found["a"][0]
    assert "new needs attention: Its rule file is not loaded: new.yaml:1" in cli("status").err
    file.write_text(good)
    broken.unlink()
    cli("start", "a")
    cli("stop", "a")
    assert attention(cli) == {}


def test_files_are_looked_at_also_for_tasks_that_an_older_version_has_run(cli, project, known):
    with project.hub() as hub:
        hub.context.database.write(lambda tx: tx.run("UPDATE tasks SET folder = NULL"))
    (project.folder / "rules/c.yaml").unlink()
    assert list(attention(cli)) == ["c"]


def test_an_unknown_name_hides_no_other_and_an_empty_tag_is_refused(cli, known):
    result = cli("status", "a", "typo", status=2)
    assert result.out.splitlines()[1].startswith("a ") and "no task 'typo'" in result.err
    assert "--tag is empty" in cli("status", "--tag", "", status=2).err
