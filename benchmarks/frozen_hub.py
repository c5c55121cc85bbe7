"""For how long a hub that freezes within a transaction holds up another hub on the same PostgreSQL.

One hub locks a task's dataset and stops itself with SIGSTOP. Meanwhile the other serves more
workers of that task than it has connections, and one worker of a second task.
"""

import argparse
import json
import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise

from fleet.processes import new_postgres

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.postgres import MOST_AT_ONCE
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.state import datasets
from crawlerhub.protocol.messages import Ask, Report, WorkerId
from crawlerhub.rules import Bundle

CASES = ("after a statement", "after executemany")
WORKERS = MOST_AT_ONCE + 6
PAGE_SECONDS = 0.5  # A worker takes this long for a page.
LONGEST_PAUSE = 15


def freeze(url: str, run: int, case: str) -> None:
    def work(tx: Tx) -> None:
        dataset = datasets.lock(tx, datasets.run_row(tx, run)["dataset"])["id"]
        if case == "after executemany":
            tx.many("UPDATE datasets SET used = used WHERE id = ?", [(dataset,)] * 2)
        os.kill(os.getpid(), signal.SIGSTOP)

    open_local_hub(Config(db=url)).write(work)


def start(hub: LocalHub, task: str) -> int:
    rule = {
        "start": f"http://{task}-{{1..50}}.test/{{1..200}}",
        "fetch": {"delay": 0, "robots": False},
        "pages": {"page": {"fields": {"title": "h1"}}},
    }
    hub.publish(Bundle(task, "rule.json", {"rule.json": json.dumps(rule)}), "push")
    return hub.start(task, None)


def work(hub: LocalHub, name: str, run: int, over: threading.Event) -> list[float]:
    """Lease and report as a worker would, but fetch nothing. Gives when each page was stored."""
    me, stored = WorkerId(name, "elsewhere", 1), []
    while not over.is_set():
        leases = hub.lease(Ask(me, 1, run)).leases
        time.sleep(PAGE_SECONDS)
        if leases and any(hub.report(name, [Report(one.token, "done") for one in leases])):
            stored.append(time.monotonic())
    return stored


def measure(hub: LocalHub, url: str, case: str, seconds: float) -> list[float]:
    """The longest time without a stored page, for the locked task and for the other."""
    locked, other = (start(hub, f"{name}-{CASES.index(case)}") for name in ("locked", "other"))
    frozen = multiprocessing.get_context("spawn").Process(target=freeze, args=(url, locked, case))
    over = threading.Event()
    with ThreadPoolExecutor(WORKERS + 1) as threads:
        crews = [
            [threads.submit(work, hub, f"{run}-{number}", run, over) for number in range(workers)]
            for run, workers in ((locked, WORKERS), (other, 1))
        ]
        frozen.start()
        try:
            if not os.WIFSTOPPED(os.waitpid(frozen.pid, os.WUNTRACED)[1]):
                raise SystemExit("The hub that was to freeze has ended.")
            began = time.monotonic()
            time.sleep(seconds)
        finally:
            ended = time.monotonic()
            over.set()
            frozen.kill()
            frozen.join()
    pauses = []
    for crew in crews:
        times = sorted(at for one in crew for at in one.result() if began < at < ended)
        pauses.append(max(later - at for at, later in pairwise([began, *times, ended])))
    return pauses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="for which the hub is frozen")
    seconds, worst = parser.parse_args().seconds, 0.0
    print(f"{'longest pause in s':20}{'the locked task':>18}{'another task':>15}")
    with new_postgres() as db, closing(open_local_hub(Config(db=db))) as hub:
        for case in CASES:
            locked, other = measure(hub, db, case, seconds)
            print(f"{case:20}{locked:18.1f}{other:15.1f}", flush=True)
            worst = max(worst, locked, other)
    if worst > LONGEST_PAUSE:
        raise SystemExit(f"A task paused for more than {LONGEST_PAUSE} s.")


if __name__ == "__main__":
    main()
