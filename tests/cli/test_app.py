import subprocess
import sys
from pathlib import Path

import pytest

READERS = ["status", "urls", "export", "changes", "history", "pause", "retry", "rollback"]


@pytest.mark.parametrize("command", READERS)
def test_a_command_that_needs_a_hub_creates_none(cli, project, command):
    assert "There is no hub at" in cli(command, "t", status=2).err
    assert [path.name for path in project.folder.iterdir()] == ["scrapy.cfg"]


@pytest.mark.parametrize("command", READERS)
def test_an_unknown_task_is_one_message_that_names_the_known(cli, task, command):
    cli("push")
    [message] = cli(command, "nope", status=2).err.splitlines()
    assert "nope" in message
    assert " t" in message


def test_a_param_needs_a_value(cli, task):
    assert "-a takes NAME=VALUE, not 'path'" in cli("start", "t", "-a", "path", status=2).err


def test_a_closed_pipe_is_quiet(cli, task, project, site):
    cli("add", "t", *(f"{site.url}/{n}" for n in range(500)))
    for arguments in (["urls", "t"], ["status", "t"]):  # more than a buffer, and less
        command = [sys.executable, "-m", "crawlerhub", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.close()
            assert process.stderr.read() == b""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.slow
def test_output_to_a_full_disk_is_one_message(cli):
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "crawlerhub", "status"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (1, "error: [Errno 28] No space left on device\n")


@pytest.mark.slow
def test_starting_up_imports_nothing_heavy():
    script = "import sys, crawlerhub.cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"scrapy", "pydantic", "fastapi", "lxml", "jinja2"}


@pytest.mark.slow
def test_ctrl_c_during_the_imports_ends_quietly(project):
    project.write("typer.py", "raise KeyboardInterrupt")  # python -m looks in its folder first
    assert project.cli("status", status=130).err == ""
