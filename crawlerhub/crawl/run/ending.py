"""What `scrapy crawl` does after the crawl: the summary, -O and the exit status."""

import re
import signal
import sys
from collections.abc import Iterable, Mapping
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from scrapy.settings import BaseSettings

from crawlerhub import export
from crawlerhub.config import Config
from crawlerhub.connect import open_hub
from crawlerhub.crawl.spider import GenericSpider
from crawlerhub.errors import NotFoundError, UsageError
from crawlerhub.protocol.calls import Hub, all_items
from crawlerhub.protocol.messages import Run
from crawlerhub.rules import load
from crawlerhub.text import output_line, summarise


def conclude(spider: GenericSpider, outputs: list[tuple[str, str]]) -> int:
    loop = spider.hub_loop
    if loop.error:
        raise loop.error
    if loop.run is None:
        return 0
    with closing(open_hub(Config.read(spider.settings.get))) as hub:
        try:
            run = hub.run(loop.run)
        except NotFoundError:
            raise NotFoundError(f"Run {loop.run} has been deleted, so its crawl ends.") from None
        if spider.settings.getbool("CRAWLERHUB_SUMMARY"):
            print(summarise(run), file=sys.stderr)
        for path, format in outputs:
            # Scrapy's handler outlives its loop, and would let no long export be interrupted.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            _write(hub, run, path, format, spider.settings)
    for status in loop.outputs:
        print(output_line(status), file=sys.stderr)
    return int(run.state == "failed")


def output_of(text: str, arguments: Mapping[str, str]) -> tuple[str, str]:
    """The path and format of -O's FILE or FILE:FORMAT, checked before the crawl."""
    path, format = export.path_and_format(text)
    if "task" not in arguments:
        raise UsageError("-O writes the items of a task: add -a task=NAME, or use -o")
    now = datetime.now(UTC).isoformat(timespec="seconds").replace(":", "-")
    known = {**arguments, "name": "generic", "time": now}

    def fill(found: re.Match[str]) -> str:
        if found[1] not in known:
            raise UsageError(f"-O knows no {found[0]}. It knows: {', '.join(known)}.")
        return known[found[1]]

    return re.sub(r"%\((\w+)\)s", fill, path), format


def _write(hub: Hub, run: Run, path: str, format: str, settings: BaseSettings) -> None:
    """All of the task's items from the hub, and not only those that this crawl has read."""
    if run.state == "failed" and not run.items and Path(path).is_file():
        print(f"The run gave no item, so {path} is left as it was.", file=sys.stderr)
        return
    job = hub.job(run.id)
    items: Iterable[export.Item] = all_items(hub, run.task, run.params)
    columns = export.columns_of(load(job.bundle, job.params))
    if chosen := settings.getdictorlist("FEED_EXPORT_FIELDS"):
        names = chosen if isinstance(chosen, dict) else {name: name for name in chosen}
        items = ({new: item[old] for old, new in names.items() if old in item} for item in items)
        columns = {new: columns.get(old, export.Shape()) for old, new in names.items()}
    if path == "-":
        export.write(items, sys.stdout.buffer, columns, format)
    else:
        export.export(items, path, columns, format)
