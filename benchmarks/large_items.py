"""The memory of reading and delivering items of 1 MB. Fails if a process takes 300 MB.

Usage: python benchmarks/large_items.py [ITEMS] [DATABASE_URL]

The default is 600 items in SQLite. The hub's figure is its peak so far, which needs Linux.
"""

import os
import re
import subprocess
import sys
import threading
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import requests
from measuring import Site, serving, workspace

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.export import FORMATS
from crawlerhub.protocol.messages import Ask, Report, Snapshot, WorkerId
from crawlerhub.rules import Bundle, Link

LIMIT_MB = 300
RULE = "archive: all\nfetch: {delay: 0}\npages: {item: {fields: {name: h1}}}\n"
COMMAND = [sys.executable, "-m", "crawlerhub"]
CLIENT = "from crawlerhub import Client\nfor _ in Client().%s('shop'): pass"
READERS = {
    **{f"export to {name}": [*COMMAND, "export", "shop", "--format", name] for name in FORMATS},
    "export --run": [*COMMAND, "export", "shop", "--run", "1"],
    "changes": [*COMMAND, "changes", "shop"],
    "urls": [*COMMAND, "urls", "shop"],
    "Client.items": [sys.executable, "-c", CLIENT % "items"],
    "Client.changes": [sys.executable, "-c", CLIENT % "changes"],
}
PATHS = [
    *(f"/api/v1/tasks/shop/{one}" for one in ("items", "items.jsonl", "changes", "urls")),
    "/api/v1/tasks/shop/pages?limit=100",
    *(f"/api/v1/tasks/shop/export?format={name}" for name in FORMATS),
    *(f"/tasks/shop/{one}" for one in ("items", "changes", "items.csv", "items.jsonl?q=a")),
]


class Webhook(BaseHTTPRequestHandler):
    largest = 0

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        Webhook.largest = max(Webhook.largest, len(body))
        self.send_response_only(204)
        self.end_headers()


def deliver(output: str, size: int, place: dict) -> float:
    """The peak of a new hub that fills one output."""
    Path(place["cwd"], "shop.yaml").write_text(f"{RULE}outputs: [{output}]\n")
    place["env"].pop("CRAWLERHUB_URL")
    with serving(place) as hub:
        while True:
            url = place["env"]["CRAWLERHUB_URL"] + "/api/v1/tasks/shop"
            for status in requests.get(url, timeout=600).json()["outputs"]:
                if status["error"]:
                    sys.exit(f"{output} failed: {status['error']}")
                if status["name"].startswith(output.split(":")[0]) and status["delivered"] == size:
                    return peak_of(hub.pid)
            time.sleep(0.5)


def fill(database: str, size: int) -> None:
    with closing(open_local_hub(Config(db=database))) as hub:
        hub.publish(Bundle("shop", "shop.yaml", {"shop.yaml": RULE}))
        for number in range(size):
            hub.add("shop", [Link(f"http://shop.test/{number}", "", {"note": "x" * 10**6})])
        hub.start("shop")
        worker, copy = WorkerId.here(), Snapshot(zlib.compress(b"<h1>a</h1>"), "text/html")
        for number in range(size):
            [lease] = hub.lease(Ask(worker, 1, wait=10)).leases
            # Each value fits in a cell of Excel.
            items = [(str(number), {f"text{n}": os.urandom(12_500).hex() for n in range(40)})]
            hub.report(worker.id, [Report(lease.token, "done", items=items, snapshot=copy)])


def peak_of_command(command: list[str], place: dict) -> float:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **place)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} failed.")
    return usage.ru_maxrss * 1024 / 1e6


def peak_of(pid: int) -> float:
    return (
        int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6
    )


def main() -> None:
    peaks, size = [], int(sys.argv[1]) if sys.argv[1:] else 600

    def show(name: str, **processes: float) -> None:
        peaks.extend(processes.values())
        figures = (f"{process} {peak:.0f} MB" for process, peak in processes.items())
        print(f"{name:<46}", ", ".join(figures), flush=True)

    with workspace(Site("", "")) as place:
        database = sys.argv[2] if sys.argv[2:] else f"sqlite:///{place['cwd']}/hub.db"
        place["env"] |= {"CRAWLERHUB_DB": database, "CRAWLERHUB_RULES": place["cwd"]}
        # A child starts with its parent's peak of memory, so the parent has to stay small.
        with ProcessPoolExecutor(1) as other:
            other.submit(fill, database, size).result()
        for name, command in READERS.items():
            show(name, reader=peak_of_command(command, place))
        with serving(place) as hub:
            for name, command in READERS.items():
                reader = peak_of_command(command, place)
                show(f"{name}, through the API", reader=reader, hub=peak_of(hub.pid))
            for path in PATHS:
                url = place["env"]["CRAWLERHUB_URL"] + path
                with requests.get(url, stream=True, timeout=600) as answer:
                    answer.raise_for_status()
                    for _ in answer.iter_content(2**20):
                        pass
                show(path, hub=peak_of(hub.pid))
        with HTTPServer(("127.0.0.1", 0), Webhook) as target:
            threading.Thread(target=target.serve_forever, daemon=True).start()
            webhook = f"webhook: 'http://127.0.0.1:{target.server_port}'"
            for output in (webhook, "jsonl: shop.jsonl", "sql: 'sqlite:///shop.db'"):
                show(f"delivery to {output.split(':')[0]}", hub=deliver(output, size, place))
            target.shutdown()
        print(f"The largest POST had {Webhook.largest / 1e6:.1f} MB.")
    sys.exit(max(peaks) >= LIMIT_MB)


if __name__ == "__main__":
    main()
