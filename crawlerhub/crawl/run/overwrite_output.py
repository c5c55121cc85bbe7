"""`-O`: all of a task's items from the hub, named and shaped as Scrapy's users expect."""

import re
import sys
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from scrapy.settings import BaseSettings

from crawlerhub import export
from crawlerhub.errors import UsageError
from crawlerhub.protocol.calls import Hub, all_items
from crawlerhub.protocol.messages import Run
from crawlerhub.rules import load


class OverwriteOutput(NamedTuple):
    path: str
    format: str


def output_of(text: str, arguments: Mapping[str, str]) -> OverwriteOutput:
    """Scrapy's FILE or FILE:FORMAT, checked before the crawl and not after it."""
    path, format = export.path_and_format(text)
    now = datetime.now(UTC).isoformat(timespec="seconds").replace(":", "-")
    known = {**arguments, "name": "generic", "time": now}

    def fill(found: re.Match[str]) -> str:
        if found[1] not in known:
            raise UsageError(f"-O knows no {found[0]}. It knows: {', '.join(known)}.")
        return known[found[1]]

    return OverwriteOutput(re.sub(r"%\((\w+)\)s", fill, path), format)


def write(hub: Hub, run: Run, output: OverwriteOutput, settings: BaseSettings) -> None:
    if run.state == "failed" and not run.items and Path(output.path).is_file():
        print(f"The run gave no item, so {output.path} is left as it was.", file=sys.stderr)
        return
    job = hub.job(run.id)
    items: Iterable[export.Item] = all_items(hub, run.task, run.params)
    columns = load(job.bundle, job.params).columns
    if chosen := settings.getdictorlist("FEED_EXPORT_FIELDS"):
        names = chosen if isinstance(chosen, dict) else {name: name for name in chosen}
        items = ({new: item[old] for old, new in names.items() if old in item} for item in items)
        columns = list(names.values())
    if output.path == "-":
        export.write(items, sys.stdout.buffer, columns, output.format)
    else:
        export.export(items, output.path, columns, output.format)
