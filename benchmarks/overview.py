"""How long the list of tasks takes with many tasks. Fails if a page takes 300 ms.

Usage: python benchmarks/overview.py [TASKS [DATABASE_URL]]

Each task has a rule file, a schedule and three runs of 20 pages, with this script as the worker.
One in 50 is in trouble, and one in 10 is running.
"""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

from dashboard import LIMIT_MS, time_pages

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.calls import schedules
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.services.rule_folder import RuleFolderImporter
from crawlerhub.protocol.messages import Ask, Lease, Report, WorkerId
from crawlerhub.rules import Link, RuleFolder

RULE = """\
description: Prices and stock of shop number {number}
tags: [{tag}, daily]
start: http://shop{number}.test/
schedule: '@yearly'
fetch: {{delay: 0, concurrency: 100, retries: 0}}
pages:
  list:
    follow: {{css: a, to: product}}
  product:
    fields: {{name: h1, price: .price}}
"""
TROUBLES = ["down", "errors", "drift", "typo", "gone"]
PAGES = [
    *("/", "/?show=attention", "/?show=running", "/?sort=items&page=3", "/?q=shop+7", "/?tag=news"),
    *("/tasks/shop-0049", "/api/v1/tasks?attention=true"),
]
WORKER = WorkerId.here()


def report(lease: Lease, trouble: str | None) -> Report:
    url, is_list = lease.link.url, lease.link.page == "list"
    if trouble == "down" or (trouble == "errors" and not is_list):
        return Report(lease.token, "failed", "HTTP 500", 500)
    if is_list:
        links = [Link(f"{url}product/{number}", "product") for number in range(19)]
        return Report(lease.token, "done", None, 200, links=links)
    item = {"name": url, "price": None if trouble == "drift" else 5, "_page": "product"}
    return Report(lease.token, "done", None, 200, items=[(url, item)])


def crawl(hub: LocalHub, task: str, trouble: str | None = None) -> None:
    run = hub.start(task)
    while (grant := hub.lease(Ask(WORKER, 100, run))).state == "running":
        hub.report(WORKER.id, [report(lease, trouble) for lease in grant.leases])


def fill(hub: LocalHub, folder: Path, size: int) -> None:
    files = [folder / f"shop-{number:04}.yaml" for number in range(size)]
    for number, file in enumerate(files):
        file.write_text(RULE.format(number=number, tag=["news", "books", "tools"][number % 3]))
    RuleFolderImporter(hub, RuleFolder(folder)).poll()
    schedules.work(hub.context)
    for number, file in enumerate(files):
        trouble = TROUBLES[number // 50 % len(TROUBLES)] if number % 50 == 49 else None
        for last in (None, None, trouble):
            crawl(hub, file.stem, last)
        if trouble == "typo":
            file.write_text(file.read_text().replace("fields", "feilds"))
        elif trouble == "gone":
            file.unlink()
    RuleFolderImporter(hub, RuleFolder(folder)).poll()
    hub.control_many("start", [file.stem for file in files[::10]])
    hub.lease(Ask(WorkerId.here(), 0))


def main() -> None:
    size = int(sys.argv[1]) if sys.argv[1:] else 1000
    with tempfile.TemporaryDirectory() as folder:
        database = sys.argv[2] if sys.argv[2:] else f"sqlite:///{folder}/hub.db"
        config = Config(rules=folder, db=database, lease_seconds=3600)
        with closing(open_local_hub(config)) as hub:
            fill(hub, Path(folder), size)
            print(f"{len(hub.tasks()):,} tasks, {len(hub.tasks(attention=True))} in trouble")
            slowest = time_pages(hub, config, PAGES)
    print(f"slowest answer: {slowest:.0f} ms")
    sys.exit(slowest >= LIMIT_MS)


if __name__ == "__main__":
    main()
