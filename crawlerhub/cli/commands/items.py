"""Commands that give a task's items: export and changes."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from crawlerhub.cli.connect import existing_hub
from crawlerhub.cli.datasets import (
    changes_of,
    dataset_of,
    named_dataset,
    picked_status,
)
from crawlerhub.cli.options import Default, ParamOptions, Task
from crawlerhub.cli.output import say_json, warn
from crawlerhub.errors import UsageError

if TYPE_CHECKING:
    from crawlerhub.protocol.calls import ManagedHub
    from crawlerhub.protocol.messages import Params


def export(
    task: Task,
    output: Annotated[
        str,
        typer.Option("-o", "-O", "--output", metavar="FILE", help="Replace this file; - prints."),
    ] = "-",
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="jsonl, json, csv, xml, xlsx or parquet. Default: by the ending."
        ),
    ] = None,
    run: Annotated[
        int | None, typer.Option(metavar="N", help="The items as they stood after this run.")
    ] = None,
    params: ParamOptions = None,
    default: Default = False,
    bom: Annotated[
        bool, typer.Option("--bom", help="CSV: start with a byte order mark, which Excel needs.")
    ] = False,
    raw: Annotated[
        bool, typer.Option("--raw", help="CSV: put no ' before text that looks like a formula.")
    ] = False,
) -> None:
    """Write a task's items as JSON Lines, JSON, CSV, XML, Excel or Parquet."""
    from crawlerhub import export as formats
    from crawlerhub.protocol.calls import all_items
    from crawlerhub.rules import load
    from crawlerhub.text import counted

    format = formats.format_of(output, format or ("jsonl" if output == "-" else None))
    if formats.FORMATS[format].binary and output == "-" and sys.stdout.isatty():
        raise UsageError(f"A terminal cannot show {format}. Name a file with -o.")
    with existing_hub() as hub:
        items = all_items(hub, task, _dataset(hub, task, named_dataset(params, default), run), run)
        columns = (
            formats.columns_of(load(hub.bundle(task)))
            if formats.FORMATS[format].has_columns
            else {}
        )
        if output == "-":
            formats.write(items, sys.stdout.buffer, columns, format, bom=bom, raw=raw)
        else:
            count = formats.export(items, output, columns, format, bom=bom, raw=raw)
            warn(f"Wrote {counted(count, 'item')} to {output}.")


def changes(
    task: Task,
    run: Annotated[
        int | None, typer.Option(metavar="N", help="Default: the last run that had any.")
    ] = None,
    params: ParamOptions = None,
    default: Default = False,
) -> None:
    """Print the items that a run added, changed or removed, as JSON Lines."""
    with existing_hub() as hub:
        dataset = _dataset(hub, task, named_dataset(params, default), run)
        for change in changes_of(hub, task, dataset, run):
            say_json(change)


def _dataset(hub: "ManagedHub", task: str, named: "Params | None", run: int | None) -> "Params":
    """Warns of a run that has not ended, which may be midway through its removals."""
    if run is None:
        status = picked_status(hub, task, named)
        params, shown = status.params, status.run
    else:
        params, shown = dataset_of(hub, task, named, run), hub.run(run)
    if shown and shown.ended is None:
        warn(f"Run {shown.id} has not ended, so it may still add, change and remove items.")
    return params
