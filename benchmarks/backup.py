"""Backs up a large hub while it is idle and during a real crawl, then restores it."""

import argparse
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path

import measuring
from scale import fill, shop

from crawlerhub.config import Config
from crawlerhub.connect import open_hub
from crawlerhub.protocol.messages import Ask, Report, WorkerId

CRAWLERHUB = [sys.executable, "-m", "crawlerhub"]
# An item is stored twice, since it is also a change. With its URL it then takes about this much.
ITEM, BYTES_AN_ITEM = {"text": "some words " * 160}, 4400
# A child's peak memory begins at its parent's, so a small process starts each command.
MEASURED = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def grow(config: Config, megabytes: int) -> None:
    with closing(open_hub(config)) as hub:
        run, me = fill(hub, megabytes * 10**6 // BYTES_AN_ITEM, hosts=20), WorkerId.here()
        while (grant := hub.lease(Ask(me, 1000, run=run))).state == "running":
            hub.report(
                me.id, [Report(x.token, "done", items=[(x.token, ITEM)]) for x in grant.leases]
            )
        hub.lease(Ask(me, 0, leaving=True))


def command(place: dict, *arguments: str) -> tuple[float, float]:
    """Its seconds, and its peak memory in MB."""
    began = time.perf_counter()
    out = subprocess.check_output(
        [sys.executable, "-c", MEASURED, *CRAWLERHUB, *arguments], **place
    )
    peak = int(out.splitlines()[-1]) * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - began, peak


@contextmanager
def crawling(place: dict, config: Config, base: str) -> Iterator[list[float]]:
    """Gives the times at which the crawl was seen to have stored more items."""
    steps: list[float] = []
    over = threading.Event()

    def watch() -> None:
        with closing(open_hub(config)) as hub:
            last = 0
            while not over.wait(0.05):
                if (items := sum(one.items for one in hub.tasks() if one.task == "shop")) > last:
                    last = items
                    steps.append(time.perf_counter())

    run = [*CRAWLERHUB, "run", "shop", "-a", f"base={base}"]
    watcher = threading.Thread(target=watch)
    with subprocess.Popen(run, stderr=subprocess.DEVNULL, **place) as crawl:
        watcher.start()
        try:
            while not steps and crawl.poll() is None:
                time.sleep(0.05)
            yield steps
            if crawl.poll() is not None:
                sys.exit("The crawl ended before the backup did: give it more --products.")
        finally:
            over.set()
            watcher.join()
            crawl.send_signal(signal.SIGINT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=300, help="of the database")
    parser.add_argument("--products", type=int, default=30_000, help="of the shop that is crawled")
    parser.add_argument("--db", help="an empty PostgreSQL database, in place of SQLite")
    options = parser.parse_args()
    with shop(options.products) as site, measuring.workspace(site) as place:
        config = Config(db=options.db or f"sqlite:///{place['cwd']}/hub.db")
        place["env"]["CRAWLERHUB_DB"] = config.db
        grow(config, options.megabytes)
        idle, _ = command(place, "backup", "hub.backup")
        with crawling(place, config, site.base) as steps:
            began = time.perf_counter()
            busy, peak = command(place, "backup", "hub.backup")
            times = [began, *(step for step in steps if step > began), time.perf_counter()]
        size = Path(place["cwd"], "hub.backup").stat().st_size / 1e6
        pause = max(later - earlier for earlier, later in pairwise(times))
        print(f"Backup of {size:.0f} MB during a crawl: {busy:.1f} s, peak {peak:.0f} MB")
        print(f"Ratio to an idle hub {busy / idle:.2f}; the crawl's longest pause {pause:.2f} s")
        seconds, peak = command(place, "restore", "hub.backup", "--yes")
        print(f"Restore: {seconds:.1f} s, peak {peak:.0f} MB")


if __name__ == "__main__":
    main()
