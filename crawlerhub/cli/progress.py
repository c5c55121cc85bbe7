"""A run's progress on standard error: a live bar on a terminal, plain lines elsewhere."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from crawlerhub.config import Config
from crawlerhub.connect import open_hub
from crawlerhub.errors import CrawlerhubError
from crawlerhub.protocol.messages import Run
from crawlerhub.text import counted, printable

BAR_SECONDS = 0.25
LINE_SECONDS = 10


@contextmanager
def showing_progress(config: Config, run: Run) -> Iterator[None]:
    live = sys.stderr.isatty()
    pause = BAR_SECONDS if live else LINE_SECONDS
    stopped = threading.Event()

    def watch(show: Callable[[Run], None]) -> None:
        while not stopped.wait(pause):
            # Errors are ignored here, because the worker already reports a hub that is down.
            with suppress(CrawlerhubError), closing(open_hub(config)) as hub:
                show(hub.run(run.id))
                while not stopped.wait(pause):
                    show(hub.run(run.id))

    with (_bar if live else _lines)(run) as show:
        watcher = threading.Thread(target=watch, args=[show], daemon=True)
        watcher.start()
        try:
            yield
        finally:
            stopped.set()
            watcher.join(timeout=2)


def _position(run: Run) -> tuple[int, int, str]:
    """The number of finished pages, the number of known pages, and a line that gives both."""
    total = sum(run.urls.values())
    settled = total - run.urls.get("pending", 0) - run.urls.get("leased", 0)
    facts = [f"{settled:,} of {counted(total, 'page')}", counted(run.items, "item")]
    if failed := run.urls.get("failed"):
        facts.append(f"{failed:,} failed")
    if run.state == "paused":
        facts.append("paused")
    return settled, total, ", ".join(facts)


@contextmanager
def _lines(run: Run) -> Iterator[Callable[[Run], None]]:
    yield lambda now: print(f"{printable(run.task)}: {_position(now)[2]}", file=sys.stderr)


@contextmanager
def _bar(run: Run) -> Iterator[Callable[[Run], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    progress = Progress(
        TextColumn("{task.description}", style="bold", markup=False),
        BarColumn(),
        TextColumn("{task.fields[facts]}", markup=False),
        TimeElapsedColumn(),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    bar = progress.add_task(printable(run.task), total=None, facts="")

    def show(now: Run) -> None:
        settled, total, facts = _position(now)
        progress.update(bar, completed=settled, total=total, facts=facts, refresh=True)

    with progress:
        show(run)
        yield show
