"""The parts of a client's calls that load the user's code or secrets, for a child process.

Each takes the client's settings first, which act as `-s` does, and imports only what it needs.
"""

from contextlib import closing
from pathlib import Path
from typing import Any

from crawlerhub.cli.connect import configuration, existing_hub, hub_with
from crawlerhub.config import Config
from crawlerhub.errors import CrawlerhubError, NotFoundError

Texts = dict[str, str]


def find_config(settings: Texts) -> Config:
    return configuration(settings).within(Path.cwd())


def start(settings: Texts, task: str, params: Texts | None) -> int:
    with hub_with(task, configuration(settings)) as hub:
        return hub.start(task, params)


def crawl(settings: Texts, task: str, params: Texts) -> int:
    """Join the task's unfinished run on an embedded hub, or start one, and fetch it."""
    from crawlerhub.connect import begin_run, open_hub

    config = configuration(settings)
    with closing(open_hub(config)) as hub:
        run = begin_run(hub, config, task, params)
    fetch(settings, run, task, params)
    return run


def fetch(settings: Texts, run: int, task: str, params: Texts) -> None:
    from crawlerhub.cli.commands.run import quiet
    from crawlerhub.client.worker import work

    work({**quiet(settings), **settings, "CRAWLERHUB_RUN": str(run)}, params | {"task": task})


def preview(
    settings: Texts, task: str, source: str, params: Texts | None, page: str | None
) -> dict[str, Any]:
    from crawlerhub.cli.commands.try_ import page_at
    from crawlerhub.cli.fixtures import result_of
    from crawlerhub.cli.output import warn
    from crawlerhub.connect import rule_folder
    from crawlerhub.extract import RuleExtractor, load_plugins
    from crawlerhub.extract.explain import noted
    from crawlerhub.rules import load

    config = configuration(settings)
    load_plugins(config.plugins)
    try:
        bundle = rule_folder(config).read(task)
    except NotFoundError:
        if not config.url:
            raise
        with existing_hub(config) as hub:
            bundle = hub.bundle(task)
    extractor = RuleExtractor(load(bundle, params), ordered=True)
    extraction = extractor.extract(page_at(extractor, source, None, page, settings))
    if extraction.failure:
        raise CrawlerhubError(f"The page failed: {extraction.failure}")
    for line in noted(extraction):
        warn(line)
    return result_of(extraction)
