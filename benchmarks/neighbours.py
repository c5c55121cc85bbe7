"""What silent hosts, heavy pages and endless bodies do to a healthy task on the same worker.

The healthy task crawls one host that answers in 50 ms, four pages at a time.
"""

import argparse
import asyncio
import gzip
import json
import resource
import subprocess
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import measuring
import psutil

from crawlerhub.config import Config
from crawlerhub.connect import open_hub
from crawlerhub.rules import Bundle

Handler = Callable[[asyncio.StreamWriter], Awaitable[None]]
TITLE = {"fields": {"title": "h1"}}
HEAD = "HTTP/1.1 200 OK\r\nContent-Type: {}\r\n{}\r\n\r\n"


class Hosts:
    """Any number of hosts, each a port on loopback, served by one thread."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._servers: list[asyncio.Server] = []
        self._tasks: set[object] = set()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def add(self, handler: Handler) -> str:
        starting = asyncio.start_server(partial(self._serve, handler), "127.0.0.1", 0)
        self._servers.append(asyncio.run_coroutine_threadsafe(starting, self._loop).result())
        return f"http://127.0.0.1:{self._servers[-1].sockets[0].getsockname()[1]}"

    async def _serve(
        self, handler: Handler, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._tasks.add(asyncio.current_task())
        with closing(writer), suppress(OSError, asyncio.IncompleteReadError):
            while request := await reader.readuntil(b"\r\n\r\n"):
                robots = b"/robots.txt" in request and handler is not silent
                await (answer(b"") if robots else handler)(writer)


def answer(body: bytes, kind: str = "text/html", header: str = "") -> Handler:
    async def handle(writer: asyncio.StreamWriter) -> None:
        writer.write(HEAD.format(kind, f"{header}Content-Length: {len(body)}").encode() + body)
        await writer.drain()

    return handle


async def silent(_: asyncio.StreamWriter) -> None:
    await asyncio.sleep(3600)


async def endless(writer: asyncio.StreamWriter) -> None:
    writer.write(HEAD.format("text/html", "Connection: close").encode())
    while True:
        writer.write(b"<p>more</p>" * 20_000)
        await writer.drain()
        await asyncio.sleep(0.01)


class Bench:
    """A hub, one worker for all tasks, and the times at which the healthy task was answered."""

    def __init__(self, stack: ExitStack, options: argparse.Namespace) -> None:
        place = stack.enter_context(measuring.workspace(measuring.Site("", "")))
        place["env"]["CRAWLERHUB_RULES"] = str(Path(place["cwd"], "rules"))
        place["env"]["CRAWLERHUB_DB"] = options.db or f"sqlite:///{place['cwd']}/hub.db"
        Path(place["cwd"], "rules").mkdir()
        measuring.make_project(place)
        if not options.embedded:
            stack.enter_context(measuring.serving(place))
        self.hub = stack.enter_context(closing(open_hub(Config.read(place["env"].get))))
        self.hosts, self.hits, self.peak = Hosts(), [], 0
        command = [options.python, "-m", "scrapy", "crawl", "generic", "-L", "ERROR"]
        self.worker = stack.enter_context(subprocess.Popen(command, **place))
        stack.callback(self.worker.kill)
        self._healthy = self.hosts.add(self._answer_healthy)

    async def _answer_healthy(self, writer: asyncio.StreamWriter) -> None:
        await asyncio.sleep(0.05)
        self.hits.append(time.monotonic())
        await answer(b"<h1>Well</h1>")(writer)

    def start(self, task: str, urls: list[str], page: dict[str, Any] = TITLE, **fetch: Any) -> int:
        rule = {"start": urls, "fetch": {"delay": 0} | fetch, "pages": {"page": page}}
        self.hub.publish(Bundle(task, "rule.yaml", {"rule.yaml": json.dumps(rule)}))
        return self.hub.start(task)

    def watch(self, until: Callable[[], bool]) -> list[float]:
        """The times of the healthy task's pages, between those of the start and the end."""
        began, worker = time.monotonic(), psutil.Process(self.worker.pid)
        while not until():
            time.sleep(0.1)
            self.peak = max(self.peak, worker.memory_info().rss)
        return [began, *(hit for hit in self.hits if hit > began), time.monotonic()]

    def rate(self, seconds: float) -> float:
        end = time.monotonic() + seconds
        times = self.watch(lambda: time.monotonic() > end)
        return (len(times) - 2) / (times[-1] - times[0])

    def warm_up(self) -> None:
        self.start("healthy", [f"{self._healthy}/{{1..20000}}"], concurrency=4)
        self.watch(lambda: len(self.hits) > 40)

    def beside(self, name: str, run: int, task: str) -> None:
        """Wait for the run, and print what it has done to the healthy task and to the worker."""
        self.peak = 0
        times = self.watch(lambda: self.hub.run(run).ended is not None)
        pause = max(later - earlier for earlier, later in pairwise(times))
        status = self.hub.status(task)
        urls = {state: count for state, count in status.urls.items() if count}
        print(
            f"{name}: longest pause {pause:.2f} s, worker's peak {self.peak / 1e6:.0f} MB;"
            f" {status.items:,} items, URLs {urls}, in {times[-1] - times[0]:.0f} s",
            flush=True,
        )


@contextmanager
def bench(options: argparse.Namespace) -> Iterator[Bench]:
    with ExitStack() as stack:
        yield Bench(stack, options)


def silent_hosts(options: argparse.Namespace) -> None:
    count, seconds = (1000, 5) if options.small else (3000, 20)
    with bench(options) as b:
        b.warm_up()
        well = answer(b"<h1>Well</h1>")
        alone = b.rate(seconds)
        b.hub.control("healthy", "pause")
        b.start("wide", [b.hosts.add(well if n % 5 else silent) for n in range(count)])
        b.rate(seconds)
        b.hub.control("healthy", "resume")
        late, steady = b.rate(seconds), b.rate(2 * seconds)
    print(f"{count:,} hosts, a fifth of them silent: of its rate alone, the healthy task keeps")
    print(f"  {late / alone:.0%} as it joins the full worker, and {steady / alone:.0%} afterwards")


def heavy_pages(options: argparse.Namespace) -> None:
    entries = 10_000 if options.small else 100_000
    entry = "<item><title>No. {0}</title><guid>{0}</guid><description>{1}</description></item>"
    feed = "".join(entry.format(number, "word " * 61) for number in range(entries))
    rows = {"each": "item", "key": "id", "fields": {"id": "guid", "title": "title"}}
    nested = (b"<div>" * 4_500 + b"x" + b"</div>" * 4_500) * 40
    with bench(options) as b:
        b.warm_up()
        for name, body in [("too deep", b"<div>" * 400_000), ("4,500 levels deep", nested)]:
            url, pages = b.hosts.add(answer(b"<h1>Deep</h1>" + body)), 2 if options.small else 6
            run = b.start("deep", [f"{url}/{{1..{pages}}}"], concurrency=6)
            b.beside(f"{pages} pages of 2 MB, {name}", run, "deep")
        url = b.hosts.add(answer(f"<rss><channel>{feed}</channel></rss>".encode(), "text/xml"))
        b.beside(f"A feed of {len(feed) / 1e6:.0f} MB", b.start("feed", [url], rows), "feed")
        b.beside("That feed again", b.hub.start("feed"), "feed")


def endless_bodies(options: argparse.Namespace) -> None:
    large = answer(b"<h1>Large</h1><!--" + b"x" * 40_000_000 + b"-->")
    bomb = answer(gzip.compress(b" " * 60_000_000), header="Content-Encoding: gzip\r\n")
    with bench(options) as b:
        b.warm_up()
        for count in [12] if options.small else [40, 128]:
            for name, handler in [("an endless body", endless), ("60 MB in gzip", bomb)]:
                urls = [b.hosts.add(one) for one in [large, *[handler] * count]]
                task = f"{name.split()[-1]}{count}"
                run = b.start(task, urls, retries=0, timeout=300)
                b.beside(f"A page of 40 MB among {count} hosts that send {name}", run, task)


def main() -> None:
    cases = {"silent": silent_hosts, "heavy": heavy_pages, "endless": endless_bodies}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=cases, help="may be repeated")
    parser.add_argument("--small", action="store_true", help="a quick run at a small size")
    parser.add_argument("--embedded", action="store_true", help="the hub is part of the worker")
    parser.add_argument("--db", help="the URL of an empty PostgreSQL database, with one --only")
    parser.add_argument("--python", default=sys.executable, help="the Python of the worker")
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_000), most_files))
    for name in options.only or cases:
        cases[name](options)


if __name__ == "__main__":
    main()
