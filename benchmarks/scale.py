"""How crawlerhub starts, scales, hides latency, and how many reports one hub takes."""

import argparse
import asyncio
import json
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

import measuring
import psutil
import requests
from aiohttp import web
from measuring import ITEM, Site
from workloads import PER_LIST, free_port, list_page, nginx, product_page, server, write_shop

from crawlerhub.config import Config
from crawlerhub.connect import open_hub
from crawlerhub.protocol.calls import ManagedHub
from crawlerhub.protocol.messages import MAX_BATCH, Ask, Report, WorkerId
from crawlerhub.rules import Bundle, Link

LATENCY, CONCURRENCY, SLOW_PRODUCTS = 0.1, 32, 3000
HOSTS = 10_000


@contextmanager
def shop(products: int) -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as folder, nginx(write_shop(Path(folder), products)) as base:
        yield Site(base, "shop")


def start() -> None:
    """A crawl of one page, with a new database each time."""
    with tempfile.TemporaryDirectory() as folder, nginx(Path(folder)) as base:
        Path(folder, "index.html").write_text("<title>One</title><h1>Page</h1>")
        site = Site(base, "manual")
        pairs = [(measuring.embedded(site).wall, measuring.plain(site).wall) for _ in range(11)]
    ours, plain = map(median, zip(*pairs, strict=True))
    print(f"One page: {ours:.2f} s, plain Scrapy {plain:.2f} s, ratio {ours / plain:.2f}")


def pages() -> None:
    """The two sizes take turns, so that a slow spell of the machine falls on both."""
    sizes, costs = (10_000, 100_000), []
    with shop(sizes[0]) as small, shop(sizes[1]) as large:
        pairs = [(measuring.embedded(small), measuring.embedded(large)) for _ in range(3)]
    for products, runs in zip(sizes, zip(*pairs, strict=True), strict=True):
        cpu, memory = median(r.cpu for r in runs), median(r.memory for r in runs)
        costs.append(1000 * cpu / (products + products // PER_LIST))
        print(f"{products:,} products: {costs[-1]:.2f} CPU ms a page, {memory:.0f} MB")
    print(f"Ratio {costs[1] / costs[0]:.2f}")


def publish(hub: ManagedHub) -> None:
    rule = {
        "fetch": {"delay": 0, "concurrency": CONCURRENCY},
        "pages": {"p": {"fields": {"a": "a"}}},
    }
    hub.publish(Bundle("list", "list.json", {"list.json": json.dumps(rule)}), "push")


def fill(hub: ManagedHub, urls: int, hosts: int) -> int:
    """A run with URLs that nobody will fetch."""
    publish(hub)
    for first in range(0, urls, MAX_BATCH):
        numbers = range(first, min(first + MAX_BATCH, urls))
        hub.add("list", [Link(f"http://h{n % hosts}.test/{n}", "p") for n in numbers])
    return hub.start("list", None)


def pretend(hub: ManagedHub, count: int) -> float:
    """Lease and report pages as a worker would. Gives the CPU seconds spent in leasing."""
    me, spent = WorkerId.here(), 0.0
    while count > 0:
        began = time.process_time()
        leases = hub.lease(Ask(me, min(count, 100), wait=0 if hub.inline else 1)).leases
        spent += time.process_time() - began
        hub.report(me.id, [Report(x.token, "done", items=[(x.token, ITEM)]) for x in leases])
        count -= len(leases)
    hub.lease(Ask(me, 0, leaving=True))
    return spent


def leasing() -> None:
    costs = []
    for urls in (50_000, 5_000_000):
        with tempfile.TemporaryDirectory() as folder:
            config = Config(db=f"sqlite:///{folder}/hub.db")
            with closing(open_hub(config)) as hub:
                fill(hub, urls, HOSTS)
                costs.append(1e6 * pretend(hub, 20_000) / 20_000)
            size = Path(folder, "hub.db").stat().st_size / urls
        print(f"{urls:,} URLs on {HOSTS:,} hosts: {costs[-1]:.0f} µs a lease, {size:.0f} B a URL")
    print(f"Ratio {costs[1] / costs[0]:.2f}")


def _remote_worker(url: str, count: int) -> None:
    with closing(open_hub(Config(url=url))) as hub:
        pretend(hub, count)


def reports() -> None:
    """Pages a CPU second: that one HTTP hub leases and stores, and that one worker produces."""
    count, workers = 20_000, 3
    with shop(10_000) as site:
        result = measuring.through_http(site)
        with measuring.workspace(site) as place, measuring.serving(place) as process:
            url = place["env"]["CRAWLERHUB_URL"]
            with closing(open_hub(Config(url=url))) as hub:
                fill(hub, count * workers, workers)
            before, began = sum(psutil.Process(process.pid).cpu_times()[:2]), time.perf_counter()
            with multiprocessing.Pool(workers) as pool:
                pool.starmap(_remote_worker, [(url, count)] * workers)
            wall = time.perf_counter() - began
            cpu = sum(psutil.Process(process.pid).cpu_times()[:2]) - before
            size = sum(file.stat().st_size for file in Path(place["cwd"]).rglob("hub.db*"))
    total, worker = count * workers, 10_200 / (result.cpu - result.helper_cpu)
    print(f"One worker produces {worker:.0f} pages a CPU second.")
    print(
        f"One hub takes {total / cpu:.0f} a CPU second ({total / wall:.0f} a second by the clock)"
    )
    print(f"Ratio {total / cpu / worker:.1f}; {size / total:.0f} B stored a page")


def slow_site(port: int) -> None:
    """Serves the shop late, and tells the pages a second between its first and last product."""
    times: list[float] = []
    product = product_page(0)

    async def answer(request: web.Request) -> web.Response:
        name = request.path.removesuffix(".html")
        if name == "/rate":
            rate = len(times) / (times[-1] - times[0] + LATENCY)
            times.clear()
            return web.json_response(rate)
        await asyncio.sleep(LATENCY)
        if times or name.startswith("/product/"):
            times.append(time.perf_counter())
        if name.startswith("/product/"):
            body = product.replace("</h1>", f"{name}</h1>")
        else:
            body = list_page(int(name.partition("-")[2] or 0), SLOW_PRODUCTS)
        return web.Response(text=body, content_type="text/html")

    application = web.Application()
    application.router.add_get("/{path:(?!robots).*}", answer)
    web.run_app(application, host="127.0.0.1", port=port, print=None)


def latency() -> None:
    port, ideal = free_port(), CONCURRENCY / LATENCY
    site = Site(f"http://127.0.0.1:{port}", "shop")
    command = [sys.executable, "-c", f"import scale; scale.slow_site({port})"]
    with server(command, port, cwd=measuring.HERE):
        for label, crawl in (("In-process", measuring.embedded), ("HTTP", measuring.through_http)):
            crawl(site)
            rate = requests.get(f"{site.base}/rate", timeout=10).json()
            print(f"{label}: {rate:.0f} pages/s at {LATENCY} s, {rate / ideal:.0%} of {ideal:.0f}")


def main() -> None:
    parts = {part.__name__: part for part in (start, pages, leasing, latency, reports)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts)
    for name in parser.parse_args().only or parts:
        parts[name]()


if __name__ == "__main__":
    main()
