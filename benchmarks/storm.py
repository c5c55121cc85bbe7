"""Crawls with two hubs, PostgreSQL, Redis, workers and an SQL output, while each of them fails.

It exits with 1 unless the hub and the output end up with exactly the site's items, in flat memory.
The seed fixes the faults and the progress at which each comes, but not what they interrupt.
"""

import argparse
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from fleet import checks, faults
from fleet.members import TASK, Fleet, running
from fleet.processes import BrokenError
from fleet.site import CHAIN, Site
from fleet.watch import Watch

from crawlerhub.errors import CrawlerhubError

TICK = 0.1  # seconds
CALM = "before any fault"


def crawl(fleet: Fleet, options: argparse.Namespace) -> list[str]:
    """Print the progress and the figures, and give what is wrong."""

    def tell(news: str) -> None:
        seconds, items = time.monotonic() - watch.began, watch.items.value
        counts = f"{items:9,} items, {watch.delivered.value:9,} delivered"
        print(f"{time.strftime('%T')} {seconds:5.0f} s {counts}; {news}", flush=True)

    kinds = faults.kinds(fleet, options.lease)
    storm = faults.Storm(faults.plan(kinds, options.faults, options.pages, options.seed), tell)
    with closing(Watch(fleet, options.patience)) as watch:
        run = fleet.api.start(TASK, None)
        while not watch.done:
            time.sleep(TICK)
            watch.look(storm.begun[-1].kind.name if storm.begun else CALM)
            storm.advance(watch.items.value)
        seconds = time.monotonic() - watch.began
        tell("the run has ended, and all is delivered")
    storm.end()
    fleet.wait_for_all()
    print_speed(fleet, watch, storm, seconds)
    print_costs(fleet, watch)
    print("\nReading every item, change and row of the output", flush=True)
    wrong = [*checks.results(fleet, run), *checks.clean_logs([*fleet.hubs, *fleet.workers])]
    if len(storm.begun) < options.faults:
        wrong.append(f"The run ended after only {len(storm.begun)} faults.")
    if options.pages < checks.PAGES_TO_JUDGE_MEMORY:
        print(f"Memory is judged only from {checks.PAGES_TO_JUDGE_MEMORY:,} pages on.")
    elif grown := list(checks.flat_memory(watch.memory)):
        wrong += grown
    else:
        print(f"No hub, worker or Redis has grown by more than {checks.MOST_GROWTH} MB.")
    return wrong


def print_speed(fleet: Fleet, watch: Watch, storm: faults.Storm, seconds: float) -> None:
    pages, hosts = fleet.site.pages, len(fleet.site.ports)
    print(f"\n{pages:,} pages on {hosts} hosts in {seconds:.0f} s: {pages / seconds:.0f} a second")
    print(f"{fleet.site.requests() - pages:,} more requests, for robots.txt and for pages again")
    print(f"\n{'':28}{'faults':>8}{'cut short':>12}{'longest standstill, s':>24}")
    counts = Counter(fault.kind.name for fault in storm.begun)
    for cause in [CALM, *sorted(counts)]:
        row = f"{cause:28}{counts[cause]:8}{storm.cut_short[cause]:12}"
        print(f"{row}{watch.standstills[cause]:24.1f}")
    print(f"{'of the output, by any cause':48}{watch.output_standstill:24.1f}")


def print_costs(fleet: Fleet, watch: Watch) -> None:
    pages = fleet.site.pages
    print(f"\n{'':12}{'lives':>6}{'CPU s':>8}{'MB early':>10}{'MB late':>10}{'MB peak':>10}")
    for process, samples in watch.memory.items():
        sizes = map(max, (samples[checks.EARLY], samples[checks.LATE], samples))
        row = f"{process.name:12}{process.lives:6}{process.cpu():8.0f}"
        print(row + "".join(f"{size:10.0f}" for size in sizes))
    costs = (f"{role} {1000 * spent / pages:.2f}" for role, spent in watch.cpu().items())
    print(f"\nCPU ms a page, with restarts: {', '.join(costs)}")
    sql = "SELECT pg_database_size('hub'), pg_database_size('output')"
    hub, output = (size / pages for size in fleet.postgres.row("hub", sql))
    print(f"Bytes a page: {hub:,.0f} in the hub's database, {output:,.0f} in the output's")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--pages", type=int, default=1_000_000, help=f"a multiple of {CHAIN}")
    add("--faults", type=int, default=100, help="8 give each kind once")
    add("--seed", type=int, default=1, help="of the faults")
    add("--hosts", type=int, default=50, help="each is a port on loopback")
    add("--workers", type=int, default=3, help="at least 2")
    add("--lease", type=float, default=30, help="seconds, which the long freezes outlast")
    add("--patience", type=float, default=180, help="seconds without progress until it gives up")
    add("--keep", action="store_true", help="the logs and databases, even if all is well")
    options = parser.parse_args()
    if options.pages < CHAIN or options.pages % CHAIN:
        parser.error(f"--pages must be a multiple of {CHAIN}")
    if options.workers < 2 or options.hosts < 1:
        parser.error("it needs at least 2 workers and 1 host")
    return options


def main() -> None:
    options = arguments()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="crawlerhub-storm-"))
    print(f"Seed {options.seed}. The logs are in {folder}", flush=True)
    site = Site(folder, options.pages, options.hosts)
    try:
        with running(site, folder, options.workers, options.lease) as fleet:
            wrong = crawl(fleet, options)
    except (BrokenError, CrawlerhubError) as error:
        wrong = [str(error)]
    except KeyboardInterrupt:
        wrong = ["The storm was interrupted."]
    if wrong:
        sys.exit("\n".join([*wrong, f"The logs and the databases are kept in {folder}"]))
    if not options.keep:
        shutil.rmtree(folder)
    print(f"The hub and the output each hold exactly the {options.pages:,} items.")


if __name__ == "__main__":
    main()
