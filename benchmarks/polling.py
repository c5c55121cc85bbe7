"""A hub that polls: how soon a new article is an item, and whether idle polls leave a trace.

Usage: python benchmarks/polling.py [POLLS]
"""

import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path

from workloads import PageHandler

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.local import LocalHub

POLLS = 20_000
ARTICLES = 30
TASKS = 10  # one polls at most ten times a second
RULE = """
start: http://127.0.0.1:{port}/
schedule: every {interval}
fetch: {{delay: {delay}, concurrency: 10}}
pages:
  front: {{watch: ul, follow: {{css: ul a, to: article}}}}
  article: {{revisit: never, fields: {{title: h1}}}}
"""


class Site(ThreadingHTTPServer):
    polls = fetches = 0
    articles = 1


class Page(PageHandler):
    server: Site

    def do_GET(self) -> None:
        site = self.server
        site.polls += self.path == "/"
        site.fetches += self.path.startswith("/news/")
        links = "".join(f'<li><a href="/news/{n}">{n}</a>' for n in range(site.articles))
        body = f"<h1>{self.path}</h1><aside>{time.time()}</aside><ul>{links}</ul>"
        self.answer(body)


@contextmanager
def serving(tasks: int, interval: str, delay: float) -> Iterator[tuple[Site, LocalHub, int]]:
    """A site, and `crawlerhub serve` polling it. Also gives the hub's process id."""
    with Site(("127.0.0.1", 0), Page) as site, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        for number in range(tasks):
            rule = RULE.format(port=site.server_port, interval=interval, delay=delay)
            Path(folder, f"news{number}.yaml").write_text(rule)
        database = f"sqlite:///{folder}/.hub.db"
        environment = {**os.environ, "CRAWLERHUB_DB": database, "CRAWLERHUB_RULES": folder}
        for name in ("CRAWLERHUB_URL", "REDIS_URL"):
            environment.pop(name, None)
        command = [sys.executable, "-m", "crawlerhub", "serve", "--port=0", "-sLOG_LEVEL=WARNING"]
        with subprocess.Popen(command, cwd=folder, env=environment) as process:
            try:
                wait(lambda: site.fetches >= tasks or process.poll() is not None)
                with closing(open_local_hub(Config(db=database))) as hub:
                    yield site, hub, process.pid
            finally:
                process.terminate()
        site.shutdown()


def wait(condition: Callable[[], bool], timeout: float = 600) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("the hub has stopped polling")
        time.sleep(0.02)


def latency() -> None:
    seconds, pauses = [], random.Random(1)
    with serving(1, "1s", 0.25) as (site, hub, _):
        for _ in range(ARTICLES):
            time.sleep(pauses.random())
            site.articles += 1
            began = time.perf_counter()
            wait(lambda: hub.status("news0").items == site.articles)
            seconds.append(time.perf_counter() - began)
    median, worst = statistics.median(seconds), max(seconds)
    print(f"article to item, polled every second: median {median:.2f} s, worst {worst:.2f} s")
    print(f"{site.articles} articles, {site.fetches} fetches of them")


def memory(pid: int) -> tuple[float, float]:
    """Resident MB of a process and of its children."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    rows = [list(map(int, re.findall(r"\d+", line))) for line in table.splitlines()]
    own, children = (sum(row[2] for row in rows if row[side] == pid) / 1024 for side in (0, 1))
    return own, children


def flatness(polls: int) -> None:
    size = "SELECT page_count * page_size / 1024 FROM pragma_page_count, pragma_page_size"
    print(
        f"{'polls':>8} {'seconds':>8} {'DB, kB':>8} {'listed runs':>12} {'hub, MB':>8} worker, MB"
    )
    with serving(TASKS, "0.1s", 0) as (site, hub, pid):
        began = time.perf_counter()
        for mark in range(polls // 10, polls + 1, polls // 10):
            wait(lambda: site.polls >= mark)  # noqa: B023
            kilobytes = hub.context.database.read(lambda tx: tx.value(size))
            runs = sum(bool(run.ended) for task in hub.tasks() for run in hub.runs(task.task))
            own, worker = memory(pid)
            print(
                f"{mark:>8,} {time.perf_counter() - began:>8.0f} {kilobytes:>8,} {runs:>12}",
                f"{own:>8.1f} {worker:>10.1f}",
                flush=True,
            )


if __name__ == "__main__":
    latency()
    flatness(int(sys.argv[1]) if sys.argv[1:] else POLLS)
