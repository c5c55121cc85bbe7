"""Runs a spider from any folder. A process can do so once, and only in its main thread."""

import gc
import os
from collections.abc import Mapping
from typing import Any

from scrapy import Spider
from scrapy.cmdline import execute
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings
from scrapy.utils.project import get_project_settings

from crawlerhub import settings as defaults
from crawlerhub.errors import CrawlerhubError


def crawl(
    task: str | None,
    params: Mapping[str, str] | None = None,
    *,
    output: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> int:
    """Does `scrapy crawl generic`, and gives its exit status."""
    arguments = {**(params or {}), **({} if task is None else {"task": task})}
    options = [f"-a{name}={value}" for name, value in arguments.items()]
    return run([*options, *([f"--overwrite-output={output}"] if output else [])], settings)


def run(options: list[str], overrides: Mapping[str, Any] | None = None) -> int:
    """With the options of `scrapy crawl`."""
    ours = {name: getattr(defaults, name) for name in ("SPIDER_MODULES", "COMMANDS_MODULE")}
    try:
        execute(["scrapy", "crawl", "generic", *options], _settings({**ours, **(overrides or {})}))
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def run_once(spider: type[Spider], overrides: Mapping[str, Any], **arguments: Any) -> Any:
    """Gives the result of a OneOffSpider, which may be the error that has ended it."""
    try:
        return run_spider(AsyncCrawlerProcess(_settings(overrides)), spider, arguments).result
    except CrawlerhubError as error:
        return error


def run_spider(
    process: AsyncCrawlerProcess, spider: type[Spider] | str, arguments: Mapping[str, Any]
) -> Any:
    """Gives the spider when it has closed, or raises what has kept it from opening."""
    crawler = process.create_crawler(spider)
    task = process.crawl(crawler, **arguments)
    gc.freeze()  # What is loaded by now stays for good.
    process.start()
    if task.done() and not task.cancelled():
        task.result()
    return crawler.spider


def _settings(overrides: Mapping[str, Any]) -> Settings:
    """Those of the folder's project if it is one, over ours."""
    settings = get_project_settings()
    # Scrapy crawls only within a project, and takes this variable as the sign of one.
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", defaults.__name__)
    settings.setmodule(defaults, "addon")
    settings.setdict(dict(overrides), "cmdline")
    return settings
