"""Commands that fetch pages: run and worker."""

import sys
from contextlib import closing, nullcontext, suppress
from typing import Annotated

import typer

from crawlerhub.cli.connect import configuration, setting
from crawlerhub.cli.options import Every, ParamOptions, SettingOptions, Tags, Tasks, parse_params
from crawlerhub.cli.output import warn
from crawlerhub.cli.selection import Selection
from crawlerhub.errors import CrawlerhubError, UsageError

MOST_WORKERS = 64


def run(
    tasks: Tasks = None,
    tags: Tags = None,
    every: Every = False,
    params: ParamOptions = None,
    output: Annotated[
        str | None,
        typer.Option(
            "-O", "--output", metavar="FILE", help="Replace this file with the items at the end."
        ),
    ] = None,
    workers: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=1,
            max=MOST_WORKERS,
            help="Processes that fetch; with many tasks, one each.",
        ),
    ] = 1,
    settings: SettingOptions = None,
) -> None:
    """Crawl a task, or many: join its unfinished run, or start one."""
    selection, given = Selection.of(tasks, tags, every), parse_params(params) or {}
    overrides = parse_params(settings, "-s") or {}
    if task := selection.single:
        raise typer.Exit(run_task(task, given, output, workers, overrides))
    if output:
        raise UsageError("-O takes the items of one task. Use `crawlerhub export` for each.")
    raise typer.Exit(_run_many(selection, given, workers, overrides))


def _run_many(
    selection: Selection, params: dict[str, str], workers: int, settings: dict[str, str]
) -> int:
    """Crawl each task in a child process, since Scrapy runs only once in one."""
    from crawlerhub.cli.processes import run_children
    from crawlerhub.connect import open_hub
    from crawlerhub.text import counted, state_of

    config = configuration(settings)
    with closing(open_hub(config)) as hub:
        tasks = selection.runnable(hub, config)
        if not tasks:
            raise UsageError(f"There is no task to run, and no rule file in {config.rules}.")
        # A worker would wait for a paused task, and so hold up those after it.
        for task in tasks.copy():
            with suppress(UsageError):
                if state_of(hub.status(task, params)) == "paused":
                    warn(f"{task} is paused, so it is passed over.")
                    tasks.remove(task)
    statuses = run_children(__name__, [[task, params, settings] for task in tasks], workers)
    if failed := [task for task, status in zip(tasks, statuses, strict=False) if status]:
        warn(f"{len(failed):,} of {counted(len(tasks), 'task')} failed: {', '.join(failed)}")
    if left := tasks[len(statuses) :]:
        warn(f"Stopped before {counted(len(left), 'task')} had begun.")
    return max((status if status >= 0 else 1 for status in statuses), default=0)


def worker(settings: SettingOptions = None) -> None:
    """Wait for work from any task, until stopped."""
    from crawlerhub.crawl.run.launch import crawl

    raise typer.Exit(crawl(None, {}, settings=parse_params(settings, "-s")))


def run_task(
    task: str,
    params: dict[str, str],
    output: str | None,
    workers: int,
    settings: dict[str, str],
    show_progress: bool = True,
) -> int:
    """Crawl in this process and `workers - 1` children. Gives the exit status."""
    from crawlerhub.cli.processes import child_workers
    from crawlerhub.cli.progress import showing_progress
    from crawlerhub.connect import begin_run, open_hub
    from crawlerhub.crawl.run.launch import crawl
    from crawlerhub.export import path_and_format
    from crawlerhub.text import summarise

    # A bad call is refused here, so that it starts no run and not every worker reports it.
    if output:
        path_and_format(output)
    config = configuration(settings)
    with closing(open_hub(config)) as hub:
        started = hub.run(begin_run(hub, config, task, params))
        # Workers are told the run, so that one that comes up late does not start another.
        ours = {"CRAWLERHUB_RUN": str(started.id), "CRAWLERHUB_SUMMARY": "0"}
        settings = {**quiet(settings), **settings, **ours}
        progress = showing_progress(config, started) if show_progress else nullcontext()
        with progress, child_workers(workers - 1, task, params, settings):
            status = crawl(task, params, output=output, settings=settings)
        if status != UsageError.exit_status:
            print(summarise(hub.run(started.id)), file=sys.stderr)
    return status


def quiet(settings: dict[str, str]) -> dict[str, str]:
    """The progress bar and the summary stand in for Scrapy's log, unless that goes to a file."""
    if setting("LOG_FILE", settings):
        return {}
    return {"LOG_LEVEL": "WARNING", "RETRY_GIVE_UP_LOG_LEVEL": "INFO"}


def _run_as_child() -> int:
    from crawlerhub.cli.processes import arguments_from_parent

    task, params, settings = arguments_from_parent()
    try:
        return run_task(task, params, None, 1, settings, show_progress=False)
    except CrawlerhubError as error:
        warn(f"error: {task}: {error}")
        return error.exit_status


if __name__ == "__main__":
    sys.exit(_run_as_child())
