import json


def test_a_run_is_started_paused_resumed_and_stopped(cli, task):
    assert "No worker is up" in cli("start", "t").err
    assert json.loads(cli("status", "t", "--json").out) == {
        "task": "t",
        "run": 1,
        "state": "running",
        "items": 0,
        "attention": ["Run 1 has no worker. Start one with `crawlerhub worker`."],
        "urls": {"pending": 1, "leased": 0, "done": 0, "failed": 0, "skipped": 0},
    }
    for command, state in [("pause", "paused"), ("resume", "running"), ("stop", "stopped")]:
        assert cli(command, "t").out == f"t: run 1 is {state}.\n"
        assert cli("status").out.splitlines()[1].split()[:3] == ["t", "1", state]


def test_params_name_a_dataset_and_the_default_is_the_latest(cli, task):
    for path in ("/a", "/[bold]b"):
        cli("start", "t", "-a", f"path={path}")
        cli("stop", "t")
    assert cli("status", "t").out.startswith("t (path=/[bold]b): run 2 stopped")
    assert cli("status", "t", "-a", "path=/a").out.startswith("t (path=/a): run 1 stopped")


def test_answers_name_the_dataset_that_a_command_has_met(cli, task):
    cli("start", "t")
    assert cli("start", "t", "-a", "path=/a").out == "t (path=/a): run 2 is running.\n"
    assert cli("stop", "t").out == "t (path=/a): run 2 is stopped.\n"
    assert json.loads(cli("status", "t", "--json").out)["params"] == {"path": "/a"}
    refusal = cli("stop", "t", status=2).err
    assert "t (path=/a) has no unfinished run" in refusal
    assert refusal.endswith("has one: crawlerhub stop t -a path=/\n")
    assert cli("stop", "t", "-a", "path=/").out == "t: run 1 is stopped.\n"
    for command in ("export", "changes"):
        refusal = cli(command, "t", "--run", 1, "-a", "path=/a", status=2).err
        assert "Run 1 belongs to t, not to t (path=/a)." in refusal


def test_commands_use_the_hub_that_the_projects_settings_name(project, task):
    project.settings('CRAWLERHUB_DB = "sqlite:///elsewhere.db"')
    project.cli("start", "t")
    assert (project.folder / "elsewhere.db").exists()
    assert not (project.folder / ".crawlerhub").exists()


def test_many_tasks_are_picked_by_name_by_tag_or_all(cli, project, tagged):
    project.rule("broken", "pages: [")
    started = cli("start", "--tag", "NEWS")
    assert started.out == "a: run 1 is running.\nb: run 2 is running.\n"
    assert "the tags of broken cannot be read" in started.err
    assert cli("pause", "a", "b").out == "a: run 1 is paused.\nb: run 2 is paused.\n"
    everything = cli("start", "--all", status=2)
    assert "c: run 3 is running" in everything.out and "error: broken: " in everything.err
    assert cli("resume", "--all").out.endswith(
        "b: run 2 is running.\n1 task had nothing to resume.\n"
    )
    assert cli("stop", "c", "--tag", "news").out.count("is stopped") == 3


def test_a_selection_that_means_nothing_is_refused(cli, tagged):
    cli("start", "a")
    assert "Name a task, or give --tag or --all" in cli("stop", status=2).err
    assert "takes no names" in cli("stop", "a", "--all", status=2).err
    assert "No task has the tag sport" in cli("stop", "--tag", "sport", status=2).err
    assert "has no task 'typo'" in cli("stop", "a", "typo", status=2).err


def test_a_schedule_is_paused_with_no_run(cli, project):
    project.rule("s", {"start": "http://a.test/", "schedule": "@yearly", "pages": {"p": {}}})
    cli("push")
    assert cli("pause", "s").out == "s: its schedule is paused.\n"
    assert json.loads(cli("status", "s", "--json").out)["state"] == "paused"
    assert cli("resume", "s").out == "s: its schedule goes on.\n"
    assert json.loads(cli("runs", "s", "--json").out) == []
