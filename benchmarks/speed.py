"""crawlerhub against hand-written spiders and peers: the same items, from nginx on loopback."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

import measuring
from measuring import Contender, Result, Site
from workloads import MANUALS, PER_LIST, nginx, write_shop

PRODUCTS = 10_000
OURS, XPATH, PLAIN = "crawlerhub", "crawlerhub, XPath rules", "Scrapy, hand-written"
HTTP, REDIS = "crawlerhub, HTTP hub", "crawlerhub, HTTP hub and Redis"
OURS_FITTED, PLAIN_FITTED = "crawlerhub, with components", "Scrapy, with components"
TUNED, BARE = "Scrapy, with our settings", "asyncio and lexbor alone"
# Each compares the first contender's figure with the second's.
RATIOS = [
    ("CPU", PLAIN, OURS),
    ("CPU", PLAIN_FITTED, OURS_FITTED),
    ("CPU", TUNED, OURS),
    ("CPU", "Scrapling", OURS),
    ("CPU", OURS, BARE),
    ("CPU", XPATH, OURS),
    ("CPU", OURS, "baseline"),
    ("Pages a second", REDIS, HTTP),
]


def contenders(peers: str | None, baseline: str | None) -> dict[str, Contender]:
    """Those that are compared run next to each other."""
    found = {
        XPATH: measuring.embedded_xpath,
        OURS: measuring.embedded,
        PLAIN: measuring.plain,
        OURS_FITTED: measuring.embedded_with_components,
        PLAIN_FITTED: measuring.plain_with_components,
        HTTP: measuring.through_http,
        REDIS: measuring.through_redis,
        TUNED: measuring.plain_tuned,
        "Scrapy on scrapy-redis": measuring.plain_on_redis,
        BARE: measuring.peer(sys.executable, "bare.py"),
    }
    if baseline:
        found["baseline"] = measuring.other_version(baseline)
    if peers:
        found["Scrapling"] = measuring.peer(peers, "with_scrapling.py")
        found["Crawlee"] = measuring.peer(peers, "with_crawlee.py")
    return found


def race(name: str, site: Site, field: dict[str, Contender], rounds: int) -> None:
    """Contenders take turns, so that a slow spell of the machine falls on all of them."""
    results: dict[str, list[Result]] = {label: [] for label in field}
    for _ in range(rounds):
        for label, contender in field.items():
            results[label].append(contender(site))
    # The pipeline changes the items, so those who have it are compared among themselves.
    fitted = results.keys() & {OURS_FITTED, PLAIN_FITTED}
    for group in fitted, results.keys() - fitted:
        outputs = {label: {(r.items, r.digest) for r in results[label]} for label in group}
        if len(set().union(*outputs.values())) > 1:
            sys.exit(f"{name}: the contenders' items differ: {outputs}")
    items = next(iter(results.values()))[0].items
    pages = items + items // PER_LIST * (site.rule == "shop")
    cpu = {label: median(r.cpu for r in runs) for label, runs in results.items()}
    speed = {label: pages / median(r.wall for r in runs) for label, runs in results.items()}
    print(f"\n{name}: {pages:,} pages, {items:,} equal items; medians of {rounds}")
    print(f"{'':32}{'CPU ms/page':>12}{'pages/s':>9}{'peak MB':>9}{'in hub':>8}")
    for label, runs in results.items():
        memory, share = median(r.memory for r in runs), median(r.helper_cpu / r.cpu for r in runs)
        print(
            f"{label:32}{1000 * cpu[label] / pages:12.2f}{speed[label]:9.0f}{memory:9.0f}"
            f"{f'{share:.0%}' if share else '':>8}"
        )
    for measure, first, second in RATIOS:
        if first in results and second in results:
            figures = cpu if measure == "CPU" else speed
            print(f"{figures[first] / figures[second]:6.2f}  {measure}: {first} / {second}")
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", help="the Python that has contenders/requirements.txt")
    parser.add_argument("--baseline", help="a Python that has another version of crawlerhub")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", action="append", help="a contender's name; may be repeated")
    parser.add_argument("--workload", action="append", choices=[*MANUALS, "Shop"])
    options = parser.parse_args()
    field = contenders(*(p and str(Path(p).absolute()) for p in (options.peers, options.baseline)))
    field = {label: field[label] for label in options.only or field}
    for name in options.workload or [*MANUALS, "Shop"]:
        with tempfile.TemporaryDirectory() as folder:
            root = MANUALS.get(name) or write_shop(Path(folder), PRODUCTS)
            with nginx(root) as base:
                race(
                    name, Site(base, "shop" if name == "Shop" else "manual"), field, options.rounds
                )


if __name__ == "__main__":
    main()
