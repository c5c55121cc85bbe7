"""How the URL library scales: the time to add a list, and a worker's memory with it pending.

Usage: python benchmarks/library.py [SIZE...]
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from http.server import ThreadingHTTPServer
from pathlib import Path

from workloads import PageHandler

SIZES = [10_000, 1_000_000]
PAGES = 5_000  # that the worker fetches before it is stopped
RULE = "fetch: {delay: 0, robots: false}\npages:\n  page:\n    fields: {title: h1}\n"


class Site(ThreadingHTTPServer):
    served = 0


class Page(PageHandler):
    server: Site

    def do_GET(self) -> None:
        body = f"<html><h1>{self.path}</h1></html>"
        self.server.served += 1
        self.answer(body)


def launch(folder: Path, *args: str) -> subprocess.Popen[bytes]:
    environment = {**os.environ, "CRAWLERHUB_DB": "sqlite:///hub.db", "CRAWLERHUB_RULES": "."}
    for name in ("CRAWLERHUB_URL", "REDIS_URL"):
        environment.pop(name, None)
    command = [sys.executable, "-m", "crawlerhub", *args]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=sys.stderr)


def finish(process: subprocess.Popen[bytes]) -> tuple[float, float]:
    """Wait for a process. Gives its CPU seconds and its peak memory in MB."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def measure(size: int, site: Site, folder: Path) -> tuple[float, float, float, float]:
    (folder / "list.yaml").write_text(RULE)
    with (folder / "urls.txt").open("w") as file:
        file.writelines(f"http://127.0.0.1:{site.server_port}/page/{n}\n" for n in range(size))
    began = time.perf_counter()
    adding = launch(folder, "add", "list", "--file", "urls.txt")
    cpu, adding_memory = finish(adding)
    seconds = time.perf_counter() - began
    if adding.returncode:
        sys.exit("add failed")

    site.served = 0
    worker = launch(folder, "run", "list", "-s", "LOG_LEVEL=WARNING")
    while site.served < min(PAGES, size // 2):
        if worker.poll() is not None:
            sys.exit("the worker ended early")
        time.sleep(0.05)
    os.kill(worker.pid, signal.SIGINT)
    return seconds, cpu, adding_memory, finish(worker)[1]


def main() -> None:
    results = {}
    with Site(("127.0.0.1", 0), Page) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        for size in [int(size) for size in sys.argv[1:]] or SIZES:
            with tempfile.TemporaryDirectory() as folder:
                results[size] = measure(size, site, Path(folder))
        site.shutdown()
    print(f"{'URLs':>10} {'add, s':>10} {'add, CPU s':>10} {'add, MB':>10} {'worker, MB':>10}")
    for size, figures in results.items():
        print(f"{size:>10,}", *(f"{figure:>10.1f}" for figure in figures))
    ratio = results[max(results)][-1] / results[min(results)][-1]
    print(f"worker memory, largest library over smallest: {ratio:.2f}")


if __name__ == "__main__":
    main()
