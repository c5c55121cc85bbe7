"""Runs `scrapy crawl generic` in this process, from any folder."""

import os
from collections.abc import Mapping
from typing import Any

from scrapy.cmdline import execute
from scrapy.settings import Settings
from scrapy.utils.project import get_project_settings

from crawlerhub import settings as defaults


def crawl(
    task: str | None,
    params: Mapping[str, str] | None = None,
    *,
    output: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> int:
    """Gives the exit status. A process can crawl once, and only in its main thread."""
    arguments = {**(params or {}), **({} if task is None else {"task": task})}
    options = [f"-a{name}={value}" for name, value in arguments.items()]
    return run([*options, *([f"--overwrite-output={output}"] if output else [])], settings)


def project_settings() -> Settings:
    """Those of the folder's project if it is one, over ours."""
    settings = get_project_settings()
    # Scrapy crawls only within a project, and takes this variable as the sign of one.
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", defaults.__name__)
    settings.setmodule(defaults, "addon")
    return settings


def run(options: list[str], overrides: Mapping[str, Any] | None = None) -> int:
    """With the options of `scrapy crawl`."""
    settings = project_settings()
    for name in ("SPIDER_MODULES", "COMMANDS_MODULE"):
        settings.set(name, getattr(defaults, name), "cmdline")
    settings.setdict(dict(overrides or {}), "cmdline")
    try:
        execute(["scrapy", "crawl", "generic", *options], settings)
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0
