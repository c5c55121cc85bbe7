"""Commands that give a task's items: export and changes."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from crawlerhub.cli.connect import existing_hub
from crawlerhub.cli.options import ParamOptions, Task, parse_params
from crawlerhub.cli.output import say_json, warn
from crawlerhub.errors import NotFoundError, UsageError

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
        items = all_items(hub, task, _dataset(hub, task, params, run), run)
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
) -> None:
    """Print the items that a run added, changed or removed, as JSON Lines."""
    with existing_hub() as hub:
        dataset = _dataset(hub, task, params, run)
        after = 0
        while batch := hub.changes(task, dataset, after, run=run):
            for change in batch:
                say_json({"change": change.change, "item": change.item, "before": change.before})
            after, run = batch[-1].seq, batch[-1].run


def _dataset(hub: "ManagedHub", task: str, params: list[str] | None, run: int | None) -> "Params":
    """The dataset's params. They are looked up once, as the latest dataset may change meanwhile."""
    from crawlerhub.text import dataset_name

    if run is None:
        return hub.status(task, parse_params(params)).params
    found = hub.run(run)
    wanted = hub.status(task, parse_params(params)).params if params else found.params
    if (found.task, found.params) != (task, wanted):
        owner, named = dataset_name(found.task, found.params), dataset_name(task, wanted)
        raise NotFoundError(f"Run {run} belongs to {owner}, not to {named if params else task}.")
    return found.params
