"""Starts two hubs on PostgreSQL, Redis and remote workers, with a task that crawls the site."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from workloads import program

from crawlerhub.errors import UnavailableError
from crawlerhub.protocol.client import HttpHub
from fleet.processes import Hub, Postgres, Process, Worker, crawlerhub, listening, spare_port
from fleet.site import Site

TASK = "chains"
_TOKEN, _WORKER_TOKEN = "everything", "work"
# Nothing takes items from Redis here. A short list is soon full again after Redis is killed.
_WORKER_SETTINGS = ["-s", "LOG_LEVEL=WARNING", "-s", "CRAWLERHUB_REDIS_ITEMS=10000"]


@dataclass
class Fleet:
    site: Site
    postgres: Postgres
    redis: Process
    hubs: list[Hub]
    workers: list[Process]
    api: HttpHub

    @property
    def processes(self) -> list[Process]:
        return [*self.hubs, *self.workers, self.postgres, self.redis, self.site.process]

    def wait_for_all(self) -> None:
        """Each worker must ask for leases anew, which it does only once its reports are sent."""
        since = time.time()
        for hub in self.hubs:
            hub.wait_until(hub.is_serving)
        for worker in self.workers:
            worker.wait_until(partial(self._has_asked, worker, since))

    def _has_asked(self, worker: Process, since: float) -> bool:
        for hub in self.hubs:
            hub.check()
        try:
            return any(
                one.machine.partition("/")[0] == worker.name and one.seen > since
                for one in self.api.workers()
            )
        except UnavailableError:
            return False


@contextmanager
def running(site: Site, folder: Path, workers: int, lease_seconds: float) -> Iterator[Fleet]:
    """The fleet, once its workers wait for a run. No process outlives the block."""
    with ExitStack() as stack:

        def start(process: Process) -> Process:
            stack.callback(process.kill)
            process.start()
            return process

        start(site.process).wait_until(partial(listening, site.ports[0]))
        start(postgres := Postgres(folder))
        postgres.create_databases()
        port = spare_port()
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port)]
        redis = start(Process("redis", "Redis", [*command, "--save", ""], folder))
        redis.wait_until(partial(listening, port))
        shared = _inherited() | {"REDIS_URL": f"redis://127.0.0.1:{port}"}
        shared["CRAWLERHUB_WORKER_TOKEN"] = _WORKER_TOKEN

        rule = site.rule() | {"outputs": [{"sql": postgres.url("output")}]}
        (folder / "rules").mkdir()
        (folder / "rules" / f"{TASK}.json").write_text(json.dumps(rule))
        env = shared | {"CRAWLERHUB_DB": postgres.url("hub"), "CRAWLERHUB_TOKEN": _TOKEN}
        env["CRAWLERHUB_LEASE_SECONDS"] = str(lease_seconds)
        hubs, urls = [], []
        for name in ("hub-1", "hub-2"):
            port = spare_port()
            command = crawlerhub(name, "serve", "--port", str(port), "--workers", "0")
            hubs.append(start(Hub(name, "hub", command, folder, env=env)))
            urls.append(f"http://127.0.0.1:{port}")

        crew, env = [], shared | {"CRAWLERHUB_URL": ",".join(urls)}
        for number in range(1, workers + 1):
            name = f"worker-{number}"
            command = crawlerhub(name, "worker", *_WORKER_SETTINGS)
            crew.append(start(Worker(name, "worker", command, folder, env=env)))

        api = stack.enter_context(closing(HttpHub(env["CRAWLERHUB_URL"], _TOKEN)))
        fleet = Fleet(site, postgres, redis, hubs, crew, api)
        fleet.wait_for_all()
        yield fleet


def _inherited() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("CRAWLERHUB_", "SCRAPY_")) and not name.lower().endswith("_proxy")
    }
