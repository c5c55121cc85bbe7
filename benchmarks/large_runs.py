"""How long another task pauses while one run is seeded, stopped, ended or deleted.

The large task goes through `crawlerhub serve`. Two neighbours lease and report as workers would,
each in a process of its own: one through that hub, and one straight on the database.
"""

import argparse
import json
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil
from fleet.processes import new_postgres
from measuring import ITEM
from workloads import free_port, server

from crawlerhub.config import Config
from crawlerhub.connect import open_hub
from crawlerhub.protocol.calls import ManagedHub
from crawlerhub.protocol.messages import Ask, Report, WorkerId
from crawlerhub.rules import Bundle, Link

LONGEST_PAUSE = 2
ITEMS_A_PAGE = 100


def start(hub: ManagedHub, task: str, urls: str) -> int:
    rule = {
        "start": urls,
        "fetch": {"delay": 0, "concurrency": 32, "robots": False},
        "pages": {"page": {"fields": dict.fromkeys(ITEM, "p")}},
    }
    hub.publish(Bundle(task, "rule.json", {"rule.json": json.dumps(rule)}), "push")
    return hub.start(task, None)


class Neighbour:
    """Crawls a task without end, and notes its longest wait from one stored page to the next."""

    def __init__(self, name: str, config: Config) -> None:
        spawn = multiprocessing.get_context("spawn")
        self._longest, self._pages = spawn.Value("d", 0), spawn.Value("i", 0)
        process = spawn.Process(target=self._crawl, args=(name, config), daemon=True)
        process.start()
        self.process = process

    def _crawl(self, name: str, config: Config) -> None:
        hub, me = open_hub(config), WorkerId.here()
        run, last = start(hub, name, f"http://{name}.test/0"), time.monotonic()
        while True:
            for lease in hub.lease(Ask(me, 1, run, wait=1)).leases:
                link = Link(f"http://{name}.test/{self._pages.value + 1}", "page")
                hub.report(me.id, [Report(lease.token, "done", links=[link])])
                self._longest.value = max(self._longest.value, time.monotonic() - last)
                self._pages.value += 1
                time.sleep(0.02)
                last = time.monotonic()

    def longest_pause(self) -> float:
        """Since this was last asked. It waits for a page, so that a pause under way counts."""
        pages = self._pages.value
        while self._pages.value == pages:
            if not self.process.is_alive():
                sys.exit("A neighbour has died.")
            time.sleep(0.01)
        longest, self._longest.value = self._longest.value, 0
        return longest


def crawl_but_last(hub: ManagedHub, run: int, pages: int) -> tuple[str, Report]:
    """Give each page new items. The last report is left to the caller, as it ends the run."""
    me = WorkerId.here()
    while True:
        reports = [
            Report(x.token, "done", items=[(f"{x.token}-{n}", ITEM) for n in range(ITEMS_A_PAGE)])
            for x in hub.lease(Ask(me, 10, run, wait=1)).leases
        ]
        pages -= len(reports)
        last = None if pages else reports.pop()
        hub.report(me.id, reports)
        if last:
            return me.id, last


def end(hub: ManagedHub, run: int, worker: str, last: Report) -> None:
    hub.report(worker, [last])
    while hub.run(run).ended is None:
        time.sleep(0.2)


def measure(db: str, folder: str, urls: int, items: int) -> list[float]:
    port, pauses = free_port(), []
    remote = Config(url=f"http://127.0.0.1:{port}")
    command = [sys.executable, "-m", "crawlerhub", "serve", "--port", str(port), "--workers", "0"]
    Path(folder, "rules").mkdir()
    env = {name: value for name, value in os.environ.items() if "CRAWLERHUB" not in name}
    with ExitStack() as stack:
        serve = stack.enter_context(
            server(command, port, cwd=folder, env=env | {"CRAWLERHUB_DB": db})
        )
        hub = stack.enter_context(closing(open_hub(remote)))
        neighbours = [Neighbour("remote", remote), Neighbour("direct", Config(db=db))]
        for neighbour in neighbours:
            stack.callback(neighbour.process.kill)

        @contextmanager
        def watched(what: str) -> Iterator[None]:
            for neighbour in neighbours:
                neighbour.longest_pause()
            began = time.monotonic()
            yield
            took, waits = time.monotonic() - began, [one.longest_pause() for one in neighbours]
            memory = psutil.Process(serve.pid).memory_info().rss / 1e6
            print(
                f"  {what:34}{took:8.0f}{waits[0]:10.2f}{waits[1]:10.2f}{memory:8.0f}", flush=True
            )
            pauses.extend(waits)

        with watched(f"Start {urls:,} URLs"):
            run = start(hub, "many", f"http://h{{1..1000}}.test/{{1..{urls // 1000}}}")
        assert hub.run(run).urls["pending"] == urls
        with watched("Stop that run"):
            hub.control("many", "stop")
        pages = items // ITEMS_A_PAGE
        run = start(hub, "shop", f"http://shop.test/{{1..{pages}}}")
        end(hub, run, *crawl_but_last(hub, run, pages))
        last = crawl_but_last(hub, run := hub.start("shop", None), pages)
        with watched(f"End a run that removes {items:,}"):
            end(hub, run, *last)
        assert hub.run(run).stats.changes == {"added": items, "removed": items}
        with watched("Delete that task"):
            hub.delete("shop")
    return pauses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--urls", type=int, default=5_000_000)
    parser.add_argument("--items", type=int, default=1_000_000)
    parser.add_argument("--only", choices=["SQLite", "PostgreSQL"])
    given, pauses = parser.parse_args(), []
    print(f"{'':36}{'takes':>8}{'longest pause in s':>20}{'hub':>8}")
    for name in [given.only] if given.only else ["SQLite", "PostgreSQL"]:
        print(f"{name:36}{'s':>8}{'by HTTP':>10}{'direct':>10}{'MB':>8}", flush=True)
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            db = f"sqlite:///{folder}/hub.db"
            if name == "PostgreSQL":
                db = stack.enter_context(new_postgres())
            pauses += measure(db, folder, given.urls, given.items)
    if max(pauses) > LONGEST_PAUSE:
        sys.exit(f"A neighbour has paused for more than {LONGEST_PAUSE} s.")


if __name__ == "__main__":
    main()
