"""What a second run over an unchanged site costs, where the site gives no ETag and no date."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, build_opener

import measuring
from measuring import Result, Site
from speed import PRODUCTS
from workloads import MANUALS, nginx, write_shop

NO_VALIDATORS = 'etag off; add_header Last-Modified "";'


def crawl(site: Site, place: dict) -> tuple[Result, bytes]:
    """A run with no pipeline or feed, and the hub's items after it, whose export is not timed."""
    measuring.make_project(place)
    (items := Path(place["cwd"], "items.jsonl")).write_text("")
    base = ["-a", f"base={site.base}"]
    command = [*measuring.SCRAPY, "crawl", "generic", "-a", f"task={site.rule}", *base]
    result = measuring.measure(command, place)
    export = [sys.executable, "-m", "crawlerhub", "export", site.rule, *base, "-o", items.name]
    subprocess.run(export, check=True, capture_output=True, **place)
    return result, items.read_bytes()


def compare(name: str, site: Site, rounds: int) -> None:
    with build_opener(ProxyHandler({})).open(f"{site.base}/index.html") as response:
        if "ETag" in response.headers or "Last-Modified" in response.headers:
            sys.exit("nginx sends validators.")
    times = []
    for _ in range(rounds):
        with measuring.workspace(site) as place:
            (first, before), (second, after) = crawl(site, place), crawl(site, place)
        if not before or before != after:
            sys.exit(f"{name}: the hub's items differ after the second run, or there are none.")
        times.append((first.cpu, second.cpu, second.cpu / first.cpu))
    figures = (f"{median(column):14.2f}" for column in zip(*times, strict=True))
    print(f"{name:12}{len(after.splitlines()):8,}", *figures, sep="", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--workload", action="append", choices=[*MANUALS, "Shop"])
    options = parser.parse_args()
    print(f"CPU of the whole process; medians of {options.rounds}")
    print(f"{'':12}{'items':>8}{'first run, s':>14}{'second, s':>14}{'ratio':>14}")
    for name in options.workload or [*MANUALS, "Shop"]:
        with tempfile.TemporaryDirectory() as folder:
            root = MANUALS.get(name) or write_shop(Path(folder), PRODUCTS)
            with nginx(root, NO_VALIDATORS) as base:
                compare(name, Site(base, "shop" if name == "Shop" else "manual"), options.rounds)


if __name__ == "__main__":
    main()
