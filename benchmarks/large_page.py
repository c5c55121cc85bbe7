"""One page of many rows that each carry 2 KB, with `run` and under `serve`. Fails if they differ.

Usage: python benchmarks/large_page.py [ROWS] [BYTES]

The default is 30,000 rows of 2,200 bytes. 3,000 rows of 100,000 are past a page's limit.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from subprocess import DEVNULL

from large_items import COMMAND, peak_of
from measuring import Site, serving, workspace
from workloads import nginx

RULE = """
start: %s/index.html
fetch: {delay: 0}
pages:
  index: {follow: {css: a, to: table, carry: {about: p}}}
  table: {each: li, key: name, fields: {name: b}}
"""


def outcome(place: dict) -> tuple[int, str, list[str]]:
    """The number of items, their digest, and why pages have failed."""
    count, digest = 0, hashlib.sha256()
    with subprocess.Popen([*COMMAND, "export", "t"], stdout=subprocess.PIPE, **place) as export:
        for line in export.stdout:
            count += 1
            digest.update(line)
    failed = subprocess.check_output(
        [*COMMAND, "urls", "t", "--state", "failed", "--json"], **place
    )
    reasons = [json.loads(line)["reason"] for line in failed.splitlines()]
    return count, digest.hexdigest()[:16], reasons


def crawl(base: str, served: bool) -> tuple[int, str, list[str]]:
    with workspace(Site("", "")) as place, ExitStack() as stack:
        place["env"]["CRAWLERHUB_RULES"] = place["cwd"]
        Path(place["cwd"], "t.yaml").write_text(RULE % base)
        hub = stack.enter_context(serving(place)) if served else None
        began = time.perf_counter()
        # A run whose page fails ends with an error, and the outcome tells why.
        worker = subprocess.Popen([*COMMAND, "run", "t"], stdout=DEVNULL, stderr=DEVNULL, **place)
        _, worker.returncode, usage = os.wait4(worker.pid, 0)
        seconds, peak = time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6
        figures = f"{seconds:.1f} s, worker {peak:.0f} MB"
        figures += f", hub {peak_of(hub.pid):.0f} MB" if hub else ""
        found = outcome(place)
    print("serve" if served else "run  ", figures, *found, flush=True)
    return found


def main() -> None:
    rows = int(sys.argv[1]) if sys.argv[1:] else 30_000
    carried = "x" * (int(sys.argv[2]) if sys.argv[2:] else 2200)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        (root / "index.html").write_text(f"<p>{carried}</p><a href='/table.html'>rows</a>")
        (root / "table.html").write_text("".join(f"<li><b>{n}</b></li>" for n in range(rows)))
        with nginx(root) as base:
            embedded, served = crawl(base, False), crawl(base, True)
    count, _, reasons = served
    sys.exit(embedded != served or not (count == rows or reasons))


if __name__ == "__main__":
    main()
