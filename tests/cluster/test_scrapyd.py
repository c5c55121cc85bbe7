"""A checkout deployed to a real scrapyd, as it is."""

import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import requests

from crawlerhub.protocol.calls import all_items
from tests.cluster.servers import ended
from tests.crawl.helpers import rule, shop, titles
from tests.programs import free_port, listening, wait_for
from tests.sites import page

ROOT = Path(__file__).parents[2]


class Scrapyd:
    def __init__(self, project):
        self._project, port = project, free_port()
        self.url = f"http://127.0.0.1:{port}/"
        (project.folder / "scrapy.cfg").unlink()
        project.write("scrapyd.conf", f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.1\n")
        project.start("scrapyd")
        wait_for(lambda: listening(port), "scrapyd to start")

    def deploy(self, rules):
        checkout = self._project.folder / "checkout"
        for name in ("crawlerhub", "rules"):
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / name, checkout / name, ignore=ignore)
        for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, checkout)
        config = (ROOT / "scrapy.cfg").read_text()
        (checkout / "scrapy.cfg").write_text(config.replace("http://127.0.0.1:6800/", self.url))
        for task, content in rules.items():
            (checkout / "rules" / f"{task}.yaml").write_text(json.dumps(content))
        command = [Path(sys.executable).with_name("scrapyd-deploy")]
        done = subprocess.run(command, cwd=checkout, env=self._project.env, capture_output=True)
        assert b'"spiders": 1' in done.stdout, done
        shutil.rmtree(checkout)

    def schedule(self, **arguments):
        return self._ask("POST", "schedule", spider="generic", **arguments)["jobid"]

    def cancel(self, job):
        assert self._ask("POST", "cancel", job=job)["prevstate"] == "running"

    def wait(self, job):
        """Gives the job's log."""
        wait_for(lambda: self._ask("GET", "status", job=job)["currstate"] == "finished", job, 120)
        return (self._project.folder / f"logs/crawlerhub/generic/{job}.log").read_text()

    def _ask(self, method, name, **values):
        with requests.Session() as session:
            session.trust_env = False
            values["project"] = "crawlerhub"
            answer = session.request(method, f"{self.url}{name}.json", params=values).json()
        assert answer["status"] == "ok", answer
        return answer


def test_jobs_run_with_their_own_hub_or_a_remote_one_and_cancel_loses_nothing(
    project, served, sites
):
    slow, quick = sites(), sites()
    expected, cancelled = shop(slow, 60), threading.Event()
    slow["/p/30"] = lambda hit: cancelled.wait(60) and page("30")
    scrapyd = Scrapyd(project)
    scrapyd.deploy({"packed": rule("${base}") | {"params": {"base": "http://unused.test"}}})

    job = scrapyd.schedule(task="packed", base=slow.url)
    wait_for(lambda: slow.hits("/p/30"))
    scrapyd.cancel(job)
    assert str(project.folder / ".crawlerhub" / "hub.db") in scrapyd.wait(job)
    cancelled.set()
    with project.hub() as hub:
        assert hub.status("packed").run.state == "running"
        assert hub.status("packed").urls["leased"] == 0
    scrapyd.wait(scrapyd.schedule(task="packed", base=slow.url))
    assert titles(project.items("packed")) == expected
    assert len(slow.hits()) == len(expected) + 1

    expected = shop(quick, 10)
    project.rule("remote", rule(quick.url))
    hub = served.start(CRAWLERHUB_DB="sqlite:///remote.db")
    setting = f"CRAWLERHUB_URL={served.url}"
    scrapyd.wait(scrapyd.schedule(task="remote", setting=setting))
    assert titles(all_items(hub, "remote")) == expected

    passive = scrapyd.schedule(setting=setting)
    second = hub.start("remote")
    run = ended(hub, "remote")
    assert (run.id, run.state) == (second, "finished")
    scrapyd.cancel(passive)
    assert "ERROR" not in scrapyd.wait(passive)
    assert hub.workers() == []
