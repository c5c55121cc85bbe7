"""`crawlerhub serve` as its users run it."""

import json
import os
import signal
import threading

import psutil
import pytest

from crawlerhub.protocol.calls import all_items
from tests.cluster.servers import ended
from tests.crawl.helpers import rule, shop, titles
from tests.programs import wait_for
from tests.sites import page


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_commands_and_a_worker_without_rule_files_work_through_the_hub(project, served, sites):
    first, second = sites(), sites()
    expected = {"first": shop(first, 30), "second": shop(second, 20)}
    project.rule("first", rule(first.url))
    project.write("elsewhere/second.yaml", json.dumps(rule(second.url)))
    served.start(CRAWLERHUB_TOKEN="all", CRAWLERHUB_WORKER_TOKEN="work")
    worker = served.worker(CRAWLERHUB_TOKEN="work")
    remote = {"CRAWLERHUB_URL": served.url, "CRAWLERHUB_TOKEN": "all"}
    remote["CRAWLERHUB_DB"] = "sqlite:///unused.db"
    project.env |= remote

    project.cli("push", "second", env={"CRAWLERHUB_RULES": "elsewhere"})
    with project.hub() as hub:
        hub.start("first", None)
        project.cli("start", "second")
        assert [ended(hub, task).state for task in expected] == ["finished", "finished"]
        assert titles(all_items(hub, "first")) == expected["first"]
    exported = project.cli("export", "second").out.splitlines()
    assert titles(map(json.loads, exported)) == expected["second"]
    assert "Wrong token" in project.cli("status", env={"CRAWLERHUB_TOKEN": "x"}, status=2).err
    assert worker.running
    assert worker.stop().status == 0
    assert not (project.folder / "unused.db").exists()


def test_an_edit_reaches_a_running_worker_and_a_bad_one_changes_nothing(project, served, site):
    edited = threading.Event()
    site["/"] = page("one", "/held")
    site["/held"] = lambda hit: edited.wait(60) and page("two", "/last")
    site["/last"] = page("three")
    project.rule("shop", rule(site.url))
    project.rule("broken", "pages: [")
    hub = served.start(workers=1)
    assert [task.task for task in hub.tasks()] == ["shop"]
    assert [task.task for task in hub.tasks(attention=True)] == ["broken"]
    assert "broken is not loaded: broken.yaml:" in served.process.err
    hub.start("shop", None)
    wait_for(lambda: site.hits("/held"))

    project.rule("shop", "pages:\n  page:\n    feilds: {title: h1}\n")
    error = wait_for(lambda: hub.status("shop").error)
    assert error.startswith("shop.yaml:3: ")
    assert hub.status("shop").version == 1

    project.rule("shop", rule(site.url, pages={"page": {"fields": {"name": "h1"}, "follow": "a"}}))
    wait_for(lambda: hub.status("shop").version == 2)
    edited.set()
    assert ended(hub, "shop").state == "finished"
    assert hub.status("shop").error is None
    [first, _, last] = hub.items("shop")
    assert (first.version, last.version, last.data["name"]) == (1, 2, "three")


def test_add_starts_a_partial_run_only_while_serve_runs(project, served, site):
    shop(site, 5)
    project.rule("shop", rule(site.url))
    hub = served.start(workers=1)
    project.cli("add", "shop", f"{site.url}/p/3")
    assert ended(hub, "shop").partial
    assert [hit.path for hit in site.hits()] == ["/p/3"]

    [worker] = hub.workers()
    assert served.process.stop(signal.SIGTERM).status == 0
    assert not alive(worker.pid)
    project.cli("add", "shop", f"{site.url}/p/4")
    with project.hub() as local:
        assert len(local.runs("shop")) == 1


def test_a_dead_worker_is_replaced_and_none_outlives_a_killed_serve(served):
    hub = served.start(workers=1)
    [first] = wait_for(hub.workers)
    os.kill(first.pid, signal.SIGKILL)
    [second] = wait_for(lambda: [one for one in hub.workers() if one.pid != first.pid])
    served.kill()
    wait_for(lambda: not alive(second.pid), "the worker to stop")


@pytest.mark.parametrize(
    ("options", "env", "cause"),
    [
        (["--host", "0.0.0.0"], {}, "set CRAWLERHUB_TOKEN"),
        ([], {"CRAWLERHUB_WORKER_TOKEN": "work"}, "needs a different CRAWLERHUB_TOKEN"),
        ([], {}, "Address already in use. Choose another"),
    ],
)
def test_serve_refuses_a_bad_call_before_it_creates_anything(project, site, options, env, cause):
    assert cause in project.cli("serve", "--port", site.port, *options, env=env, status=2).err
    assert not (project.folder / ".crawlerhub").exists()
