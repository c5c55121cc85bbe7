"""How far one task scales on PostgreSQL, however many hubs and workers there are.

Its leases and reports take turns at its dataset's lock, so the time for which they hold that lock
for each page is a ceiling. With a database on another machine, each round trip adds its latency.
"""

import argparse
import json
import time
from contextlib import closing
from dataclasses import dataclass
from unittest.mock import patch

from fleet.processes import new_postgres
from measuring import ITEM

from crawlerhub.config import Config
from crawlerhub.connect import open_hub
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.state import datasets
from crawlerhub.protocol.calls import ManagedHub
from crawlerhub.protocol.messages import Ask, Lease, Report, WorkerId
from crawlerhub.rules import Bundle, Link

START_URLS = 2000
CASES = [(10, 10), (1, 100), (10, 100), (1000, 100), (10, 1000)]  # hosts, and leases asked for


@dataclass
class Held:
    """What transactions have spent from getting a dataset's lock to the end of their commit."""

    seconds: float = 0
    round_trips: int = 0

    def lock(self, tx: Tx, dataset: int, take=datasets.lock):
        row = take(tx, dataset)
        if "execute" not in vars(tx):
            began = time.perf_counter()
            tx.execute, tx.many = self._counting(tx.execute), self._counting(tx.many)
            tx.on_commit.insert(0, lambda: self._release(began))
        return row

    def _counting(self, send):
        def counted(sql, values):
            self.round_trips += bool(values) or "?" not in sql  # An empty batch is not sent.
            return send(sql, values)

        return counted

    def _release(self, began: float) -> None:
        self.seconds += time.perf_counter() - began
        self.round_trips += 2  # One has read the locked row, and one is the commit.


def page(lease: Lease) -> Report:
    """It has an item of 1 KB, a link to a new page and one to a known page."""
    url = lease.link.url
    links = [Link(f"{url}x", "page"), Link(url.rstrip("x"), "page")]
    return Report(lease.token, "done", items=[(url, ITEM)], links=links)


def measure(hub: ManagedHub, hosts: int, batch: int, pages: int) -> tuple[int, Held]:
    """Lease and report as a worker would, but fetch nothing. Gives the pages that it took."""
    task, me, held, done = f"task-{hosts}-{batch}", WorkerId.here(), Held(), 0
    rule = {
        "start": f"http://{task}-{{1..{hosts}}}.test/{{1..{START_URLS // hosts}}}",
        "fetch": {"delay": 0, "concurrency": 32, "robots": False},
        "pages": {"page": {"fields": {"title": "h1"}}},
    }
    hub.publish(Bundle(task, "rule.json", {"rule.json": json.dumps(rule)}), "push")
    run = hub.start(task, None)
    with patch.object(datasets, "lock", held.lock):
        while done < pages:
            leases = hub.lease(Ask(me, batch, run)).leases
            done += sum(hub.report(me.id, [page(lease) for lease in leases]))
    hub.control(task, "stop")
    return done, held


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=20_000, help="for each case")
    pages = parser.parse_args().pages
    print(f"{'':22}{'under the lock, for each page':>30}{'ceiling in pages a second':>32}")
    print(f"{'hosts':>6}{'asked at once':>16}{'ms':>14}{'round trips':>16}", end="")
    print(f"{'here':>12}{'at 0.2 ms a trip':>20}")
    with new_postgres() as db, closing(open_hub(Config(db=db))) as hub:
        for hosts, batch in CASES:
            done, held = measure(hub, hosts, batch, pages)
            cost, trips = 1000 * held.seconds / done, held.round_trips / done
            print(f"{hosts:6}{batch:16}{cost:14.2f}{trips:16.2f}", end="")
            print(f"{1000 / cost:12,.0f}{1000 / (cost + 0.2 * trips):20,.0f}", flush=True)


if __name__ == "__main__":
    main()
