"""The time and memory of `crawlerhub export` to Parquet. Fails if it takes 300 MB.

Usage: python benchmarks/export.py [SIZE]

The hub is filled by its own calls, with this script as the worker, in a process of its own.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.protocol.messages import Ask, Report, WorkerId
from crawlerhub.rules import Bundle

LIMIT_MB = 300
ROWS = 1000  # on each page
RULE = """\
start: http://shop.test/list/{1..%d}
fetch: {delay: 0, concurrency: 1000}
timezone: Europe/Oslo
pages:
  list:
    each: .product
    fields:
      id: {css: .id, as: int}
      name: h2
      text: .text
      price: {css: .price, as: number}
      in_stock: {css: .stock, as: bool}
      released: {css: .released, as: date}
      updated: {css: time, as: datetime}
      sizes: {css: .size, as: int, many: true}
      seller: {css: .seller, fields: {name: b, rating: {css: i, as: number}}}
"""


def item(number: int, url: str) -> dict:
    return {
        "id": number,
        "name": f"Teapot {number}",
        "text": f"A plain thing, well made, for daily use. Batch {os.urandom(16).hex()}.",
        "price": number % 9700 / 100,
        "in_stock": number % 7 > 0,
        "released": f"2024-03-{number % 28 + 1:02}",
        "updated": f"2025-01-15T10:{number % 60:02}:00+01:00",
        "sizes": list(range(number % 4)),
        "seller": {"name": f"Shop {number % 500}", "rating": number % 50 / 10},
        "_url": url,
        "_page": "list",
    }


def fill(config: Config, size: int) -> None:
    with closing(open_local_hub(config)) as hub:
        hub.publish(Bundle("shop", "shop.yaml", {"shop.yaml": RULE % -(-size // ROWS)}))
        hub.start("shop")
        worker = WorkerId.here()
        for first in range(0, size, ROWS):
            [lease] = hub.lease(Ask(worker, 1, wait=10)).leases
            items = [(str(n), item(n, lease.link.url)) for n in range(size)[first : first + ROWS]]
            hub.report(worker.id, [Report(lease.token, "done", None, 200, items=items)])


def measure(config: Config, path: Path) -> float:
    command = [sys.executable, "-m", "crawlerhub", "export", "shop", "-o", path]
    env = os.environ | {"CRAWLERHUB_DB": config.db, "CRAWLERHUB_URL": ""}
    began = time.perf_counter()
    process = subprocess.Popen(command, cwd=path.parent, env=env)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit("The export failed.")
    memory = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    times = f"{time.perf_counter() - began:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU"
    print(f"{times}, {memory:.0f} MB of memory, a file of {path.stat().st_size / 1e6:.0f} MB")
    return memory


def main() -> None:
    size = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    with tempfile.TemporaryDirectory() as folder:
        config, path = Config(db=f"sqlite:///{folder}/hub.db"), Path(folder, "items.parquet")
        # A child starts with its parent's peak of memory, so the parent has to stay small.
        with ProcessPoolExecutor(1) as other:
            other.submit(fill, config, size).result()
        memory = measure(config, path)

        from pyarrow.parquet import ParquetFile

        with ParquetFile(path) as file:
            print(file.schema_arrow)
            sys.exit(memory >= LIMIT_MB or file.metadata.num_rows != size)


if __name__ == "__main__":
    main()
