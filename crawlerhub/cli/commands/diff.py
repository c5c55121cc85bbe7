"""The command that shows what an edit of a rule file would change: diff."""

from typing import TYPE_CHECKING, Annotated

import typer

from crawlerhub.cli.connect import configuration, existing_hub, status_with_pages
from crawlerhub.cli.options import AsJson, ParamOptions, Task
from crawlerhub.cli.output import brief, say, say_json, say_table

if TYPE_CHECKING:
    from crawlerhub.learn.diff import Diff


def diff(
    task: Task,
    params: ParamOptions = None,
    version: Annotated[
        int | None, typer.Option(metavar="N", help="Compare with this version, not the current.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what the edited rule file would change on the stored pages. Nothing is published."""
    from crawlerhub.connect import rule_folder
    from crawlerhub.learn.diff import diff as compare
    from crawlerhub.protocol.calls import all_stored
    from crawlerhub.rules import load
    from crawlerhub.text import counted

    with existing_hub() as hub:
        status = status_with_pages(hub, task, params)
        published, edited = hub.bundle(task, version), rule_folder(configuration()).read(task)
        old, new = (load(bundle, status.params) for bundle in (published, edited))
        found = compare(old, new, all_stored(hub, task, status.params))
    number = version or status.version
    if as_json:
        fields = [
            vars(one) | {"examples": [e._asdict() for e in one.examples]} for one in found.fields
        ]
        say_json({"task": task, "version": number, "pages": found.pages, "fields": fields})
        return
    head = f"{edited.main} against version {number}, on {counted(found.pages, 'stored page')}"
    say(f"{head}:" if found.fields else f"{head}: no changes.")
    _show_diff(found)
    if published == edited and number > 1:
        say(f"The file is that version. To see what it changed, add: --version {number - 1}")


def _show_diff(found: "Diff") -> None:
    if found.fields:
        rows = ([f"{f.page}.{f.name}", f.changed, f.appeared, f.vanished] for f in found.fields)
        say_table(["field", "changed", "appeared", "vanished"], rows)
    for one in found.fields:
        say("")
        say(f"{one.page}.{one.name}")
        for url, before, after in one.examples:
            say(f"  {brief(before)} -> {brief(after)}  {url}")
