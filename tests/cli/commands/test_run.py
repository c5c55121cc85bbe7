import os
import pty
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from crawlerhub.rules import RuleFolder
from tests.programs import wait_for
from tests.sites import Reply, page
from tests.web.servers import served

PAGES = 40


@pytest.fixture
def gate(site):
    """The site's pages link to /held, which answers only once this event is set."""
    event = threading.Event()
    site["/"] = page("home", *(f"/p/{n}" for n in range(PAGES - 2)))
    site["/p/*"] = lambda hit: page(hit.path, "/held")
    site["/held"] = lambda hit: page("held") if event.wait(120) else ""
    yield event
    event.set()


def worker_pids(project, count):
    def pids():
        with project.hub() as hub:
            found = [worker.pid for worker in hub.workers()]
        return found if len(found) == count else None

    return wait_for(pids, f"{count} workers")


def exists(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_ctrl_c_stops_every_worker_and_the_same_command_resumes(project, task, site, gate):
    command = ["run", "t", "--workers", "2", "-O", "items.jsonl"]
    first = project.start("crawlerhub", *command)
    wait_for(lambda: site.hits("/held"))
    pids = worker_pids(project, 2)
    os.killpg(first.popen.pid, signal.SIGINT)
    stopped = first.wait()
    assert not any(map(exists, pids))
    assert "Traceback" not in stopped.err
    assert stopped.err.count("run 1 is unfinished") == 1

    gate.set()
    resumed = project.cli(*command)
    assert resumed.err.count("run 1 finished") == 1
    assert "\x1b" not in resumed.err
    assert len({item["_url"] for item in project.lines("items.jsonl")}) == PAGES
    assert len(site.hits()) == PAGES + 1  # only the held page is fetched again


def test_workers_leave_when_the_command_is_killed(project, task, site, gate):
    command = project.start("crawlerhub", "run", "t", "--workers", "2")
    wait_for(lambda: site.hits("/held"))
    [child] = set(worker_pids(project, 2)) - {command.popen.pid}
    command.stop(signal.SIGKILL)
    with project.hub() as hub:
        wait_for(lambda: child not in [worker.pid for worker in hub.workers()], "it to leave")


def test_a_terminal_gets_a_live_bar(project, task, gate):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "crawlerhub", "run", "t"]
    environment = project.env | {"TERM": "xterm", "COLUMNS": "120"}
    shown = b""
    with subprocess.Popen(command, cwd=project.folder, env=environment, stderr=terminal) as process:
        os.close(terminal)
        with suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(screen, 4096):
                shown += chunk
                if b"39 of 40 pages, 39 items" in shown:
                    gate.set()
    os.close(screen)
    assert gate.is_set()
    assert b"run 1 finished" in shown
    assert process.returncode == 0


def test_a_run_whose_start_url_fails_exits_with_1(project, task, site):
    site["/"] = Reply(status=403)
    result = project.cli("run", "t", status=1)
    assert "run 1 failed" in result.err
    assert f"1 x HTTP 403, e.g. {site.url}/" in result.err


def test_a_bad_call_is_one_message_and_starts_no_run(cli, project, task, site):
    project.rule("odd", {"start": site.url, "pages": {"p": {"extractor": "nonesuch"}}})
    for arguments, cause in [
        (["t", "-O", "items.txt"], "items.txt names no format"),
        (["t", "-a", "pth=/"], "path"),
        (["nope"], "odd, t"),
        (["odd", "--workers", "3"], "nonesuch"),
    ]:
        assert cli("run", *arguments, status=2).err.count(cause) == 1
    with project.hub() as hub:
        assert not any(status.run for status in hub.tasks())


def test_a_worker_takes_up_a_run_that_is_started_later(cli, project, task, site):
    site["/"] = page("home")
    worker = project.start("crawlerhub", "worker")
    worker_pids(project, 1)
    assert cli("start", "t").err == ""
    wait_for(lambda: project.items("t"), "an item")
    assert worker.stop().status == 0


def test_many_tasks_are_crawled_and_one_that_fails_stops_no_other(project, site):
    site["/"] = "<h1>Tea</h1>"
    for task, path in {"a": "/", "b": "/missing", "c": "/", "held": "/", "other": "/"}.items():
        rule = {"start": site.url + path, "fetch": {"delay": 0}, "tags": [task[1:] or "daily"]}
        project.rule(task, rule | {"pages": {"page": {"fields": {"title": "h1"}}}})
    with project.hub() as hub:
        hub.publish(RuleFolder(project.folder / "rules").read("held"))
        hub.start("held")
        hub.control("held", "pause")
    result = project.cli("run", "held", "--tag", "daily", "--workers", "2", status=1)
    assert "held is paused" in result.err and "1 of 3 tasks failed: b\n" in result.err
    with project.hub() as hub:
        assert {one.task: one.items for one in hub.tasks()} == {"a": 1, "b": 0, "c": 1, "held": 0}


def test_one_file_cannot_take_the_items_of_many_tasks(cli):
    assert "-O takes the items of one task" in cli("run", "a", "b", "-O", "x.csv", status=2).err


def test_ctrl_c_among_many_tasks_fails_none(project, site):
    site["/"] = Reply(delay=600)
    for task in "abc":
        project.rule(task, {"start": site.url, "pages": {"page": {}}})
    process = project.start("crawlerhub", "run", "--all")
    children = Path(f"/proc/{process.popen.pid}/task/{process.popen.pid}/children")
    wait_for(children.read_text, "the first child")
    time.sleep(0.05)  # It is still starting up.
    result = process.stop()
    assert (result.status, "failed" in result.err) == (0, False)
    assert "Stopped before 2 tasks had begun" in result.err


@pytest.mark.slow
def test_many_tasks_are_picked_on_the_hub_that_a_setting_names(cli, project):
    with project.hub() as hub, served(hub) as url:
        refusal = cli("run", "--tag", "news", "-s", f"CRAWLERHUB_URL={url}", status=2)
    assert "No task has the tag news" in refusal.err
