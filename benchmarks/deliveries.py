"""The hub's memory and threads while it delivers. Fails at 300 MB, or past 32 more threads.

Usage: python benchmarks/deliveries.py [ITEMS] [TASKS] [TARGET_URL...]

It delivers 600 items of 1 MB to a webhook, a file, SQLite and each SQL or MongoDB URL that is
given, where it leaves a table of a new name. Then 1,000 tasks each deliver one item to a webhook
that takes a tenth of a second. It needs Linux.
"""

import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.server import ThreadingHTTPServer

import psutil
from large_items import LIMIT_MB, RULE, fill, peak_of
from measuring import Site, serving, workspace
from workloads import PageHandler

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.outputs import cursors
from crawlerhub.hub.outputs.pool import THREADS
from crawlerhub.protocol.messages import Ask, Report, WorkerId
from crawlerhub.rules import Bundle, Link


class Hook(PageHandler):
    largest = 0

    def do_POST(self) -> None:
        Hook.largest = max(Hook.largest, len(self.rfile.read(int(self.headers["Content-Length"]))))
        time.sleep(0.1 if self.path.startswith("/slow") else 0)
        self.answer("")


def publish(database: str, outputs: dict[str, dict]) -> None:
    with closing(open_local_hub(Config(db=database))) as hub:
        for task, output in outputs.items():
            text = f"{RULE}outputs: {json.dumps([output])}\n"
            hub.publish(Bundle(task, f"{task}.yaml", {f"{task}.yaml": text}))


def crawl_one_item(database: str, tasks: list[str]) -> None:
    with closing(open_local_hub(Config(db=database))) as hub:
        worker = WorkerId.here()
        for task in tasks:
            hub.add(task, [Link(f"http://{task}.test/", "")])
            [lease] = hub.lease(Ask(worker, 1, wait=10, run=hub.start(task))).leases
            hub.report(worker.id, [Report(lease.token, "done", items=[("a", {"name": "a"})])])


def deliver(place: dict, name: str, changes: int) -> tuple[float, int, float]:
    """The peak memory, the most threads and the seconds of a new hub, until it has delivered.

    Only outputs whose names begin with `name` count.
    """
    read = partial(cursors.statuses, task=None)
    config = Config(db=place["env"]["CRAWLERHUB_DB"])
    with closing(open_local_hub(config)) as reader, serving(place) as hub:
        began, threads, delivered = time.monotonic(), 0, -1
        while delivered < changes:
            time.sleep(0.1)
            threads = max(threads, psutil.Process(hub.pid).num_threads())
            statuses = reader.context.database.read(read)
            outputs = [one for _, one in statuses if one.name.startswith(name)]
            if failed := next((one for one in outputs if one.error or one.set_aside), None):
                sys.exit(f"Delivery has failed: {failed}")
            delivered = sum(one.delivered for one in outputs)
        return peak_of(hub.pid), threads, time.monotonic() - began


@contextmanager
def hub_place() -> Iterator[tuple[dict, str]]:
    with workspace(Site("", "")) as place:
        database = f"sqlite:///{place['cwd']}/hub.db"
        place["env"] |= {"CRAWLERHUB_DB": database, "CRAWLERHUB_RULES": place["cwd"]}
        yield place, database


def large_items(hook: str, size: int, urls: list[str]) -> bool:
    table, peaks = f"bench_{os.urandom(4).hex()}", []
    outputs = {
        "webhook": {"webhook": hook},
        "jsonl": {"jsonl": "shop.jsonl"},
        "sqlite": {"sql": "sqlite:///shop.db"},
    }
    for url in urls:
        keys = ("mongodb", "collection") if url.startswith("mongodb") else ("sql", "table")
        outputs[url.partition(":")[0]] = dict(zip(keys, (url, table), strict=True))
    with hub_place() as (place, database):
        fill(database, size)
        for name, output in outputs.items():
            publish(database, {"shop": output | {"name": name}})
            peak, _, seconds = deliver(place, name, size)
            peaks.append(peak)
            print(f"{size:,} items of 1 MB to {name}: {peak:.0f} MB, {seconds:.1f} s", flush=True)
    print(f"The largest POST: {Hook.largest / 1e6:.1f} MB")
    return max(peaks) < LIMIT_MB


def many_tasks(hook: str, size: int) -> bool:
    """Each output has a target and a name of its own, so that only the pool's size limits them."""
    with hub_place() as (place, database):
        idle = deliver(place, "", 0)[1]
        tasks = [f"shop{number}" for number in range(size)]
        publish(
            database, {task: {"webhook": f"{hook}/slow/{task}", "name": task} for task in tasks}
        )
        crawl_one_item(database, tasks)
        peak, threads, seconds = deliver(place, "shop", size)
    print(f"{size:,} tasks: {threads} threads, against {idle} idle, {peak:.0f} MB, {seconds:.1f} s")
    return threads - idle <= THREADS


def main() -> None:
    items = int(sys.argv[1]) if sys.argv[1:] else 600
    tasks = int(sys.argv[2]) if sys.argv[2:] else 1000
    ThreadingHTTPServer.request_queue_size = 128
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hook = f"http://127.0.0.1:{server.server_port}"
        passed = [large_items(hook, items, sys.argv[3:]), many_tasks(hook, tasks)]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
