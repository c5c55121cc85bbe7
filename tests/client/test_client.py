import asyncio
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from crawlerhub import Client
from crawlerhub.client import waiting
from crawlerhub.errors import (
    CrawlerhubError,
    NotFoundError,
    RuleError,
    UnavailableError,
    UsageError,
)
from crawlerhub.protocol.messages import Ask, WorkerId
from tests.programs import free_port, wait_for
from tests.sites import page

pytestmark = pytest.mark.slow


def titles(items):
    return sorted(item["title"] for item in items)


def with_key(rule):
    return rule | {"fetch": rule["fetch"] | {"headers": {"X-Key": "${secret.KEY}"}}}


def test_it_runs_again_and_inside_an_event_loop(rule, site, project):
    async def run():
        return hub.run("t")

    hub = Client()
    first = hub.run("t")
    assert (first["state"], first["items"]) == ("finished", 2)
    site["/a"] = page("b")
    second = asyncio.run(run())
    assert second == hub.status("t") == json.loads(project.cli("status", "t", "--json").out)
    assert hub.tasks() == [second]
    assert titles(hub.items("t")) == ["b", "home"]
    assert titles(hub.items("t", run=first["run"])) == ["a", "home"]
    [change] = hub.changes("t")
    assert (change["change"], titles([change["item"], change["before"]])) == ("changed", ["a", "b"])


def test_clients_in_threads_keep_the_settings_and_secrets_of_their_folders(
    rule, site, project, monkeypatch
):
    hubs, before = [], (dict(os.environ), list(sys.path))
    for name in "ab":
        project.write(f"{name}/rules/t.json", json.dumps(with_key(rule)))
        project.write(f"{name}/.env", f"CRAWLERHUB_SECRET_KEY=key-{name}")
        project.write(f"{name}/scrapy.cfg", "[settings]\ndefault = mine")
        project.write(
            f"{name}/mine.py", f"USER_AGENT = '{name}'\nCRAWLERHUB_DB = 'sqlite:///my.db'"
        )
        monkeypatch.chdir(project.folder / name)
        hubs.append(Client())
    with ThreadPoolExecutor() as threads:
        assert [status["run"] for status in threads.map(lambda hub: hub.run("t"), hubs)] == [1, 1]
    sent = {(hit.headers["User-Agent"], hit.headers["X-Key"]) for hit in site.hits()}
    assert sent == {("a", "key-a"), ("b", "key-b")}
    assert len(list(project.folder.glob("?/my.db"))) == 2
    assert (dict(os.environ), sys.path) == before


def test_it_adds_starts_and_stops_in_the_database_that_is_named(project):
    params = {"n": 1, "on": False, "day": "", "towns": ["x"]}
    project.write(
        "elsewhere/t.json", json.dumps({"params": params, "pages": {"p": {"follow": "a"}}})
    )
    os.environ["CRAWLERHUB_URL"] = f"http://127.0.0.1:{free_port()}"
    hub = Client(rules=project.folder / "elsewhere", db=project.folder / "my.db")
    assert hub.tasks() == []
    assert not (project.folder / "my.db").exists()
    given = {"n": 2, "on": True, "day": date(2024, 3, 1), "towns": ["Oslo", "Bodø"]}
    added = hub.add("t", iter(["http://a.test/", "a.test"]), given)
    assert (added["new"], [one["url"] for one in added["rejected"]]) == (1, ["a.test"])
    assert hub.add("t", "http://a.test/") == {"new": 0, "known": 1, "rejected": []}
    started = hub.start("t", given)
    assert started["params"] == {"n": "2", "on": "true", "day": "2024-03-01", "towns": "Oslo,Bodø"}
    assert (started["state"], hub.stop("t")["state"]) == ("running", "stopped")
    for bad in (None, ["a,b"]):
        with pytest.raises(UsageError, match="`towns`"):
            hub.run("t", {"towns": bad})


def test_preview_gives_what_try_prints(rule, site, project):
    hub = Client()
    assert hub.preview("t", f"{site.url}/") == {
        "items": [{"title": "home", "_url": f"{site.url}/", "_page": "page"}],
        "links": [{"url": f"{site.url}/a", "to": "page"}],
    }
    project.rule("t", {"pages": {"page": {"fields": {"n": {"css": "b", "required": True}}}}})
    with pytest.raises(CrawlerhubError, match=r"The page failed: .*required"):
        hub.preview("t", project.write("saved.html", page("saved")))


def test_errors_keep_their_class_and_their_cause(rule, project):
    hub = Client()
    project.rule("broken", "pages:\n  p:\n    feilds: {}\n")
    with pytest.raises(RuleError, match="feilds") as raised:
        hub.run("broken")
    assert raised.value.line == 3
    project.rule("t", with_key(rule))
    with pytest.raises(UsageError, match="set the variable CRAWLERHUB_SECRET_KEY"):
        hub.run("t")
    with pytest.raises(NotFoundError, match="absent"):
        hub.items("absent")
    with pytest.raises(UnavailableError, match="does not answer"):
        Client(url=f"http://127.0.0.1:{free_port()}").run("t")
    with pytest.raises(UsageError, match="not both"):
        Client(url="http://a.test", db="a.db")
    project.settings("1 / 0")
    with pytest.raises(CrawlerhubError, match=r"(?s)ZeroDivisionError.*mine\.py"):
        Client()


def test_a_remote_hubs_workers_fetch_the_run(rule, site, project, served):
    project.rule("t", with_key(rule))
    served.start(workers=1, CRAWLERHUB_TOKEN="t" * 32, CRAWLERHUB_SECRET_KEY="theirs")
    hub = Client(url=served.url, token="t" * 32, rules="nowhere")
    assert [hub.run("t")["run"], hub.run("t", {"path": "/a"})["items"]] == [1, 1]
    assert titles(hub.items("t")) == ["a"]
    assert titles(hub.items("t", {})) == ["a", "home"]
    assert {hit.headers["X-Key"] for hit in site.hits()} == {"theirs"}
    assert titles(hub.preview("t", project.write("saved.html", page("saved")))["items"]) == [
        "saved"
    ]
    with pytest.raises(UsageError, match="token"):
        Client(url=served.url).tasks()


def test_it_fetches_a_remote_run_that_no_worker_takes_up(rule, served, monkeypatch):
    remote = served.start()
    hub = Client(url=served.url)
    assert hub.run("t")["state"] == "finished"
    monkeypatch.setattr(waiting, "PATIENCE", 0)
    remote.lease(Ask(WorkerId.here(), 0))
    wait_for(remote.workers, "the idle worker to be listed")
    assert hub.run("t")["state"] == "finished"


def test_importing_the_package_loads_no_dependency():
    program = "import sys, crawlerhub; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in loaded if name.startswith("crawlerhub")] == ["crawlerhub"]
