"""The command that shows what an edit of a rule file would change: diff."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crawlerhub.cli.connect import configuration, existing_hub
from crawlerhub.cli.datasets import (
    named_dataset,
    status_with_pages,
)
from crawlerhub.cli.options import AsJson, Default, ParamOptions, Task
from crawlerhub.cli.output import brief, say, say_json, say_table

if TYPE_CHECKING:
    from crawlerhub.learn.diff import Diff

_WIDTH = 80
_CONTEXT = 20  # This many characters are shown before two long values begin to differ.


def diff(
    task: Task,
    params: ParamOptions = None,
    default: Default = False,
    version: Annotated[
        int | None, typer.Option(metavar="N", help="Compare with this version, not the current.")
    ] = None,
    examples: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, help="List this many values of each kind for a field, up to 200."
        ),
    ] = 3,
    as_json: AsJson = False,
) -> None:
    """Show what the edited rule file would change on the stored pages. Nothing is published."""
    from crawlerhub.connect import rule_folder
    from crawlerhub.learn.diff import diff_dataset
    from crawlerhub.rules import load
    from crawlerhub.text import counted

    with existing_hub() as hub:
        status = status_with_pages(hub, task, named_dataset(params, default))
        published, edited = hub.bundle(task, version), rule_folder(configuration()).read(task)
        old, new = (load(bundle, status.params) for bundle in (published, edited))
        found = diff_dataset(hub, status.params, old, new)
    number = version or status.version
    if as_json:
        say_json({"task": task, "version": number, **_as_json(found)})
        return
    head = f"{edited.main} against version {number}, on {counted(found.pages, 'stored page')}"
    say(f"{head}:" if found.differs else f"{head}: no changes.")
    _show_diff(found, examples)
    if published == edited and number > 1:
        say(f"The file is that version. To see what it changed, add: --version {number - 1}")


def _as_json(found: "Diff") -> dict[str, Any]:
    fields = [
        vars(one)
        | {"examples": [example._asdict() for example in one.examples]}
        | {"listed": {kind: [e._asdict() for e in some] for kind, some in one.listed.items()}}
        for one in found.fields
    ]
    keys, dropped = ([vars(one) for one in part] for part in (found.keys, found.dropped))
    return vars(found) | {"fields": fields, "keys": keys, "dropped": dropped}


def _show_diff(found: "Diff", most: int) -> None:
    if found.fields:
        rows = ([f"{f.page}.{f.name}", f.changed, f.appeared, f.vanished] for f in found.fields)
        say_table(["field", "changed", "appeared", "vanished"], rows)
    for keys in found.keys:
        say("")
        say(f"{keys.page}: {keys}")
        for key, count in keys.examples.items():
            say(f"  {count:,} items have the key {key}")
    for dropped in found.dropped:
        say("")
        say(f"{dropped.page}: {dropped}")
        _list(dropped.urls, dropped.pages, "pages", most)
    for one in found.fields:
        say("")
        say(f"{one.page}.{one.name}")
        for kind, listed in one.listed.items():
            lines = [f"{_change(before, after)}  {url}" for url, before, after in listed]
            _list(lines, getattr(one, kind), kind, most)
    if found.differs and found.remarks:
        say("")
    for remark in found.remarks:
        say(remark)


def _change(before: Any, after: Any) -> str:
    """Two values, each cut to fit a line. A long start that they share is left out."""
    texts = [json.dumps(value, ensure_ascii=False) for value in (before, after)]
    shared = next((n for n, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), 0)
    if shared < _WIDTH - _CONTEXT:
        return f"{brief(before, _WIDTH)} -> {brief(after, _WIDTH)}"
    rests = (text[shared - _CONTEXT :] for text in texts)
    return " -> ".join(f"...{rest[:_WIDTH]}{'...' if rest[_WIDTH:] else ''}" for rest in rests)


def _list(lines: list[str], total: int, what: str, most: int) -> None:
    for line in lines[:most]:
        say(f"  {line}")
    if left := total - len(lines[:most]):
        way = f"add --examples {len(lines)}" if len(lines) > most else f"{len(lines)} is the limit"
        say(f"  and {left:,} more {what}: {way}")
