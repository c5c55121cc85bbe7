"""How long each page of the dashboard takes on a large hub. Fails if one takes 300 ms.

Usage: python benchmarks/dashboard.py [SIZE [DATABASE_URL]]

The hub is filled by its own calls, with this script as the worker. A tenth more URLs stay pending,
so that the run is unfinished. A DATABASE_URL that has been filled before is used as it is.
"""

import statistics
import sys
import tempfile
import time
from contextlib import closing

import requests

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.local import LocalHub
from crawlerhub.protocol.messages import MAX_BATCH, Ask, Lease, Report, WorkerId
from crawlerhub.rules import Bundle, Link
from crawlerhub.web.app import create_app
from crawlerhub.web.server import listen, serving

LIMIT_MS = 300
TRIES = 7
SITE = "http://shop.test"
RULE = """\
fetch: {delay: 0, concurrency: 1000}
pages:
  product:
    fields: {name: h1, price: .price, text: .text}
"""


def report(lease: Lease) -> Report:
    url = lease.link.url
    number = int(url.rpartition("/")[2])
    if number % 100_000 == 99_999:
        return Report(lease.token, "failed", "HTTP 404", 404)
    text = f"A plain thing, well made, for daily use in the kitchen. Number {number}."
    item = {"name": f"Teapot {number}", "price": number % 97, "text": text, "_url": url}
    return Report(lease.token, "done", None, 200, items=[(url, item | {"_page": "product"})])


def fill(hub: LocalHub, size: int) -> None:
    hub.publish(Bundle("shop", "shop.yaml", {"shop.yaml": RULE}))
    numbers, worker = range(size * 11 // 10), WorkerId.here()
    for first in numbers[::MAX_BATCH]:
        batch = numbers[first : first + MAX_BATCH]
        hub.add("shop", [Link(f"{SITE}/product/{n}", "product") for n in batch], start=False)
    run = hub.start("shop")
    while hub.run(run).items < size:
        hub.report(worker.id, [report(lease) for lease in hub.lease(Ask(worker, 1000)).leases])


def addresses(size: int) -> list[str]:
    late = size - 100
    pages = [
        *("", "/heading", "/rules", "/history", "/repair", "/urls/add"),
        *("/urls", f"/urls?after={late}", f"/urls/story?url={SITE}/product/{late}"),
        *(f"/urls?state={state}" for state in ("pending", "leased", "done", "failed", "skipped")),
        *("/urls?q=product/7", "/urls?q=absent", "/urls?state=pending&q=absent"),
        *("/items", f"/items?after={late}", f"/items/{late}", "/items?page=absent"),
        *("/items?q=teapot+7", "/items?q=absent", "/items?q=чайник", "/items?q=price"),
        *("/changes", f"/changes?after={late}", "/changes?kind=removed", "/changes?q=absent"),
    ]
    return ["/", "/new", *(f"/tasks/shop{page}" for page in pages)]


def milliseconds(session: requests.Session, url: str) -> float:
    began = time.perf_counter()
    session.get(url).raise_for_status()
    return (time.perf_counter() - began) * 1000


def time_pages(hub: LocalHub, config: Config, pages: list[str]) -> float:
    """Print how long each page takes, and give the longest time."""
    slowest = 0.0
    print(f"{'median, ms':>10} {'worst, ms':>10}")
    with (
        listen("127.0.0.1", 0) as listener,
        serving(create_app(hub, config), listener) as base,
        requests.Session() as session,
    ):
        session.trust_env = False
        for address in pages:
            times = [milliseconds(session, base + address) for _ in range(TRIES)]
            print(f"{statistics.median(times):>10.0f} {max(times):>10.0f}  {address}")
            slowest = max(slowest, *times)
    return slowest


def measure(config: Config, size: int) -> float:
    with closing(open_local_hub(config)) as hub:
        if not hub.tasks():
            fill(hub, size)
        status = hub.status("shop")
        print(f"{sum(status.urls.values()):,} URLs, {status.items:,} items")
        return time_pages(hub, config, addresses(size))


def main() -> None:
    size = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    with tempfile.TemporaryDirectory() as folder:
        database = sys.argv[2] if sys.argv[2:] else f"sqlite:///{folder}/hub.db"
        slowest = measure(Config(rules=folder, db=database), size)
    print(f"slowest answer: {slowest:.0f} ms")
    sys.exit(slowest >= LIMIT_MS)


if __name__ == "__main__":
    main()
