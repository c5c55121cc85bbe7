import json


def test_status_with_no_hub_is_an_empty_list(cli):
    assert "No task has run yet" in cli("status").out
    assert json.loads(cli("status", "--json").out) == []


def test_a_run_is_started_paused_resumed_and_stopped(cli, task):
    assert "No worker is up" in cli("start", "t").err
    assert json.loads(cli("status", "t", "--json").out) == {
        "task": "t",
        "run": 1,
        "state": "running",
        "items": 0,
        "attention": [],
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
