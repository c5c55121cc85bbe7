"""Commands that fetch pages: run and worker."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from crawlerhub.cli.connect import configuration, setting
from crawlerhub.cli.options import ParamOptions, SettingOptions, Task, parse_params
from crawlerhub.errors import UsageError

MOST_WORKERS = 64


def run(
    task: Task,
    params: ParamOptions = None,
    output: Annotated[
        str | None,
        typer.Option(
            "-O", "--output", metavar="FILE", help="Replace this file with the items at the end."
        ),
    ] = None,
    workers: Annotated[
        int, typer.Option(metavar="N", min=1, max=MOST_WORKERS, help="Processes that fetch.")
    ] = 1,
    settings: SettingOptions = None,
) -> None:
    """Crawl a task: join its unfinished run, or start one."""
    overrides = parse_params(settings, "-s") or {}
    raise typer.Exit(run_task(task, parse_params(params) or {}, output, workers, overrides))


def worker(settings: SettingOptions = None) -> None:
    """Wait for work from any task, until stopped."""
    from crawlerhub.crawl.run.launch import crawl

    raise typer.Exit(crawl(None, {}, settings=parse_params(settings, "-s")))


def run_task(
    task: str, params: dict[str, str], output: str | None, workers: int, settings: dict[str, str]
) -> int:
    """Crawl in this process and `workers - 1` children. Gives the exit status."""
    from crawlerhub.cli.processes import child_workers
    from crawlerhub.cli.progress import showing_progress
    from crawlerhub.connect import import_task, join_run, open_hub
    from crawlerhub.crawl.run.launch import crawl
    from crawlerhub.export import path_and_format
    from crawlerhub.extract import RuleExtractor, load_plugins
    from crawlerhub.rules import load
    from crawlerhub.text import summarise

    # A bad call is refused here, so that it starts no run and not every worker reports it.
    if output:
        path_and_format(output)
    config = configuration(settings)
    load_plugins(config.plugins)
    with closing(open_hub(config)) as hub:
        import_task(hub, config, task)
        # A remote hub may refuse this read, as a worker's token reads only the rules of a run.
        if not config.url:
            RuleExtractor(load(hub.bundle(task), params))
        started = hub.run(join_run(hub, config, task, params))
        # Workers are told the run, so that one that comes up late does not start another.
        ours = {"CRAWLERHUB_RUN": str(started.id), "CRAWLERHUB_SUMMARY": "0"}
        settings = {**quiet(settings), **settings, **ours}
        with showing_progress(config, started), child_workers(workers - 1, task, params, settings):
            status = crawl(task, params, output=output, settings=settings)
        if status != UsageError.exit_status:
            print(summarise(hub.run(started.id)), file=sys.stderr)
    return status


def quiet(settings: dict[str, str]) -> dict[str, str]:
    """The progress bar and the summary stand in for Scrapy's log, unless that goes to a file."""
    if setting("LOG_FILE", settings):
        return {}
    return {"LOG_LEVEL": "WARNING", "RETRY_GIVE_UP_LOG_LEVEL": "INFO"}
