"""How soon idle workers start on a new run, and how soon a pause reaches all of them."""

import argparse
import json
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from http.server import ThreadingHTTPServer
from statistics import median

import measuring
from workloads import PageHandler

from crawlerhub.protocol.client import HttpHub
from crawlerhub.rules import Bundle

WORKERS = 3
QUIET = 3.0  # seconds without a request, after which the workers count as idle


class Site(ThreadingHTTPServer):
    request_queue_size = 128
    hits: list[float]


class Page(PageHandler):
    server: Site

    def do_GET(self) -> None:
        self.server.hits.append(time.monotonic())
        time.sleep(0.2)
        self.answer("<h1>x</h1>")


def one_round(hub: HttpHub, site: Site) -> tuple[float, float]:
    """Seconds from `start` to the first request, and from `pause` to the last."""
    hits = site.hits = []
    started = time.monotonic()
    hub.start("slow")
    while sum(worker.leases > 0 for worker in hub.workers()) < WORKERS:
        time.sleep(0.1)
    paused = time.monotonic()
    hub.control("slow", "pause")
    while time.monotonic() - hits[-1] < QUIET:
        time.sleep(0.1)
    hub.control("slow", "stop")
    time.sleep(1)
    return hits[0] - started, max(hits[-1] - paused, 0)


def measure(site: Site, redis: bool, rounds: int) -> list[tuple[float, float]]:
    rule = {
        "start": f"http://127.0.0.1:{site.server_port}/{{1..2000}}",
        "fetch": {"delay": 0, "concurrency": 4 * WORKERS},
        "pages": {"page": {"fields": {"title": "h1"}}},
    }
    with ExitStack() as stack:
        place = stack.enter_context(measuring.workspace(measuring.Site("", "")))
        if redis:
            stack.enter_context(measuring.redis_server(place))
        stack.enter_context(measuring.serving(place))
        hub = stack.enter_context(closing(HttpHub(place["env"]["CRAWLERHUB_URL"])))
        hub.publish(Bundle("slow", "slow.json", {"slow.json": json.dumps(rule)}), "push")
        command = [sys.executable, "-m", "crawlerhub", "worker", "-s", "LOG_LEVEL=ERROR"]
        for _ in range(WORKERS):
            worker = stack.enter_context(subprocess.Popen(command, **place))
            stack.callback(worker.terminate)
        while len(hub.workers()) < WORKERS:
            time.sleep(0.1)
        return [one_round(hub, site) for _ in range(rounds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    site = Site(("127.0.0.1", 0), Page)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    print(f"{WORKERS} workers; seconds, as the median and the worst of {rounds}")
    print(f"{'':20}{'start to first request':>24}{'pause to last request':>24}")
    for label, redis in (("HTTP hub", False), ("HTTP hub and Redis", True)):
        columns = zip(*measure(site, redis, rounds), strict=True)
        cells = (f"{median(column):.2f}, {max(column):.2f}" for column in columns)
        print(f"{label:20}" + "".join(f"{cell:>24}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
