"""Commands on the URL library: urls, add, remove, retry and why."""

import gc
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from crawlerhub.cli.connect import existing_hub, hub_with
from crawlerhub.cli.datasets import (
    named_dataset,
    picked_params,
    picked_status,
)
from crawlerhub.cli.options import AsJson, Default, ParamOptions, Task
from crawlerhub.cli.output import moment, say, say_json, warn
from crawlerhub.errors import UsageError
from crawlerhub.rules.urls.userinfo import hide_passwords

if TYPE_CHECKING:
    from crawlerhub.protocol.calls import ManagedHub
    from crawlerhub.protocol.messages import Url
    from crawlerhub.rules.base.url_lists import ListedUrl

Urls = Annotated[list[str] | None, typer.Argument(metavar="URL", show_default=False)]
UrlFile = Annotated[
    str | None,
    typer.Option("--file", "-f", metavar="FILE", help="A list of URLs; - is standard input."),
]


def urls(
    task: Task,
    params: ParamOptions = None,
    default: Default = False,
    state: Annotated[
        Literal["pending", "leased", "done", "failed", "skipped"] | None,
        typer.Option(help="Only URLs in this state."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List a task's URLs with their states."""
    from dataclasses import asdict

    with existing_hub() as hub:
        dataset = picked_status(hub, task, named_dataset(params, default)).params
        after = 0
        while batch := hub.urls(task, dataset, state, after):
            for url in batch:
                if as_json:
                    say_json(asdict(url))
                else:
                    line = f"{url.state:<7}  {url.page:<10}  {url.url}  {url.reason or ''}"
                    say(hide_passwords(line.rstrip()))
            after = batch[-1].id


def add(
    task: Task,
    urls: Urls = None,
    file: UrlFile = None,
    page: Annotated[
        str,
        typer.Option(metavar="TYPE", help="Their page type. Default: by `match`, or the first."),
    ] = "",
    start: Annotated[
        bool | None,
        typer.Option(help="If the task is idle, start a run of just these. Default: under serve."),
    ] = None,
    params: ParamOptions = None,
    default: Default = False,
) -> None:
    """Add URLs that seed every run of a task."""
    from crawlerhub.protocol.messages import MAX_BATCH
    from crawlerhub.rules import Link
    from crawlerhub.text import counted

    source = _Source(urls, file)
    named = named_dataset(params, default)
    # A batch holds no reference cycles, and the collector's search for them is slow.
    gc.set_threshold(20 * MAX_BATCH)
    new = known = 0
    with hub_with(task) as hub:
        dataset = picked_params(hub, task, named)
        for batch in source.batches():
            if not new + known and (columns := batch[-1].carry):
                _warn_of_columns(hub, task, dataset, columns)
            added = hub.add(task, [Link(row.url, page, row.carry) for row in batch], dataset, start)
            new += added.new
            known += added.known
            lines = {row.url: row.line for row in batch} if added.rejected else {}
            for url, reason in added.rejected:
                source.reject(lines.get(url, 0), url, reason)
    say(f"{task}: {counted(new, 'URL')} added, {known:,} known, {source.rejected:,} rejected.")
    if not new + known + source.rejected:
        warn("The list holds no URL: give one a line, or a column of them, each with its https://.")
    if not new + known:
        raise typer.Exit(UsageError.exit_status)


def _warn_of_columns(
    hub: "ManagedHub", task: str, params: dict[str, str] | None, columns: Iterable[str]
) -> None:
    from crawlerhub.rules import load
    from crawlerhub.rules.checks.warnings import miscased_columns

    # The rule may need a plug-in that only the hub and its workers have.
    with suppress(UsageError):
        for message in miscased_columns(load(hub.bundle(task), params), columns):
            warn(f"warning: {message}")


def remove(
    task: Task,
    urls: Urls = None,
    file: UrlFile = None,
    params: ParamOptions = None,
    default: Default = False,
) -> None:
    """Keep URLs out of this and later runs, until they are added again."""
    from crawlerhub.text import counted

    source = _Source(urls, file)
    named = named_dataset(params, default)
    with existing_hub() as hub:
        dataset = picked_params(hub, task, named)
        count = sum(hub.remove(task, [r.url for r in rows], dataset) for rows in source.batches())
    say(f"{task}: {counted(count, 'URL')} removed.")


def retry(
    task: Task, urls: Urls = None, params: ParamOptions = None, default: Default = False
) -> None:
    """Make the failed URLs, or those named, pending again."""
    from crawlerhub.text import counted

    with existing_hub() as hub:
        count = hub.retry(
            task, urls or None, picked_params(hub, task, named_dataset(params, default))
        )
        say(f"{task}: {counted(count, 'URL')} pending again.")
        if count and not hub.workers():
            warn("No worker is up to fetch them. Run the task again to do that.")


def why(
    task: Task,
    url: Annotated[str, typer.Argument(metavar="URL")],
    params: ParamOptions = None,
    default: Default = False,
    as_json: AsJson = False,
) -> None:
    """Tell why a URL was fetched, or was not."""
    from dataclasses import asdict

    with existing_hub() as hub:
        history = hub.why(task, url, picked_params(hub, task, named_dataset(params, default)))
    if as_json:
        say_json(asdict(history))
        return
    say(hide_passwords(url))
    for row in history.rows:
        say(f"  {_describe(row)}")
    if history.refusal:
        say(f"  outside the scope: {history.refusal}")
    elif not history.rows:
        say("  not in the URL library: it is in scope, but no link that the rule follows led to it")
    if len(history.path) > 1:
        say("  reached by:")
        for step in history.path:
            say(f"    {step}")


def _describe(url: "Url") -> str:
    from crawlerhub.text import counted

    facts = [f"type {url.page}", f"depth {url.depth}"]
    if url.added:
        facts.append("added")
    if url.run:
        facts.append(f"run {url.run}")
    if url.attempts:
        facts.append(counted(url.attempts, "attempt"))
    if url.expiries:
        facts.append(counted(url.expiries, "expired lease"))
    if url.fetched:
        facts.append(f"fetched {moment(url.fetched)}")
    state = f"{url.state}: {url.reason}" if url.reason else url.state
    return f"{state} ({', '.join(facts)})"


class _Source:
    """The URLs from a command's arguments and file. It lists those that are rejected."""

    def __init__(self, urls: list[str] | None, file: str | None) -> None:
        if not urls and not file:
            raise UsageError("Name some URLs, or a list of them with --file.")
        self._urls = urls or []
        self._file = "-" if urls == ["-"] and not file else file
        self.rejected = 0

    def batches(self) -> Iterator[list["ListedUrl"]]:
        from crawlerhub.protocol.messages.sizes import in_batches

        return in_batches(self._rows())

    def reject(self, line: int, url: str, reason: str) -> None:
        from crawlerhub.text import printable

        self.rejected += 1
        place = f"{'stdin' if self._file == '-' else self._file}:{line}: " if line else ""
        warn(printable(f"{place}rejected {url}: {reason}"))

    def _rows(self) -> Iterator["ListedUrl"]:
        from crawlerhub.rules.base.url_lists import ListedUrl

        yield from (ListedUrl(0, url.strip(), None, None) for url in self._urls if url != "-")
        for row in _read(self._file) if self._file else ():
            if row.problem:
                self.reject(row.line, row.url, row.problem)
            else:
                yield row


def _read(file: str) -> Iterator["ListedUrl"]:
    from pathlib import Path

    from crawlerhub.rules.base.url_lists import read_url_list

    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
            yield from read_url_list(stream)
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from error
