"""What a large folder of rule files costs a hub. Fails if one edit takes a second of CPU.

Usage: python benchmarks/rule_files.py [--small] [DATABASE_URL]

It measures a folder of 1,000 files, or of 200 with --small, and one a quarter that size. Linear
work makes the ratio 4, and quadratic work 16. Then every task runs, and it counts loads of rules.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from overview import RULE, WORKER, report

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.services.rule_folder import RuleFolderImporter
from crawlerhub.hub.state import rule_cache
from crawlerhub.protocol.messages import Ask
from crawlerhub.rules import RuleFolder

POLLS = 25  # A serving hub polls this often in 10 seconds.


def cpu(work: Callable[[], object], times: int = 1) -> float:
    began = time.process_time()
    for _ in range(times):
        work()
    return time.process_time() - began


def measure(hub: LocalHub, folder: Path, size: int) -> dict[str, float]:
    folder.mkdir()
    files = [folder / f"{folder.name}-{number}.yaml" for number in range(size)]
    for number, file in enumerate(files):
        file.write_text(RULE.format(number=number, tag="news"))
    found = {"first start": cpu(RuleFolderImporter(hub, RuleFolder(folder)).poll)}
    importer = RuleFolderImporter(hub, RuleFolder(folder))
    found["restart"] = cpu(importer.poll)
    found["10 idle seconds"] = cpu(importer.poll, POLLS)
    files[0].write_text(files[0].read_text().replace("h1", "h2"))
    found["one edit"] = cpu(importer.poll, 2)
    assert hub.status(files[0].stem).version == 2
    return found


def loads_while_running(hub: LocalHub, tasks: list[str]) -> int:
    """Start every task, and report one page of each."""
    with patch.object(rule_cache, "load", wraps=rule_cache.load) as load:
        for run in [hub.start(task) for task in tasks]:
            leases = hub.lease(Ask(WORKER, 1, run)).leases
            hub.report(WORKER.id, [report(lease, None) for lease in leases])
    return load.call_count


def main() -> None:
    size = 200 if "--small" in sys.argv else 1000
    given = [argument for argument in sys.argv[1:] if argument != "--small"]
    with tempfile.TemporaryDirectory() as folder:
        database = given[0] if given else f"sqlite:///{folder}/hub.db"
        with closing(open_local_hub(Config(db=database))) as hub:
            few = measure(hub, Path(folder, "few"), size // 4)
            many = measure(hub, Path(folder, "many"), size)
            loads = loads_while_running(hub, RuleFolder(Path(folder, "many")).tasks())
    print(f"{'seconds of CPU':16}{size // 4:>8,}{size:>8,}{'ratio':>8}")
    for name, seconds in many.items():
        print(f"{name:16}{few[name]:8.3f}{seconds:8.3f}{seconds / few[name]:8.1f}")
    print(f"rules loaded again while {size:,} tasks ran: {loads}")
    sys.exit(many["one edit"] >= 1 or loads > 0)


if __name__ == "__main__":
    main()
