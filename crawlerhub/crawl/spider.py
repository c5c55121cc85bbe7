"""The one spider. It knows no site: rules and URLs come from the hub."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import BaseSettings

from crawlerhub.config import Config
from crawlerhub.connect import import_task, join_run, open_hub, relayed
from crawlerhub.crawl import addon as components
from crawlerhub.crawl import validation
from crawlerhub.crawl.loop import Worker
from crawlerhub.crawl.state import secrets
from crawlerhub.crawl.state.host_slots import HostSlots
from crawlerhub.errors import UsageError
from crawlerhub.extract import load_plugins
from crawlerhub.protocol.calls import Hub


class GenericSpider(Spider):
    """With `task`, works on that task's run until it ends. Without, on any run, for good."""

    name = "generic"

    task: str | None
    params: dict[str, str]
    hub: Hub
    worker: Worker

    @property
    def gates(self) -> HostSlots:
        return self.worker.gates

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        components.install(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        task = kwargs.pop("task", None)
        scrapyd = {"_job": kwargs.pop("_job")} if "_job" in kwargs else {}
        params = {name: str(value) for name, value in kwargs.items()}
        if params and task is None:
            raise UsageError(f"-a {min(params)}=... is a param of a task: add -a task=NAME")
        validation.check_values(crawler.settings)
        validation.check_components(crawler.settings)
        spider = super().from_crawler(crawler, *args, task=task, params=params, **scrapyd)
        spider._connect(Config.read(crawler.settings.get))
        return spider

    def _connect(self, config: Config) -> None:
        load_plugins(config.plugins)
        if config.sqlite_path and not config.url:
            self.logger.info("The hub's database is %s", config.sqlite_path.resolve())
        self.hub = hub = open_hub(config)
        run = self.settings.getint("CRAWLERHUB_RUN") or None
        try:
            if self.task is not None and run is None:
                import_task(hub, config, self.task)
                run = join_run(hub, config, self.task, self.params)
            self._relayed = relayed(hub, config, run)
            self.worker = Worker(self.crawler, self._relayed or hub, run)
        except BaseException:
            hub.close()
            raise

    def closed(self, reason: str) -> None:
        if self._relayed:
            self._relayed.close()

    async def start(self) -> AsyncIterator[Any]:
        secrets.hide_in_logs()
        try:
            # Scrapy cancels this on Ctrl-C, and the worker still has pages to report.
            await asyncio.shield(self.worker.start())
        finally:
            self.worker.stop()
        if self.worker.error:
            raise CloseSpider("error")
        return
        yield  # Scrapy demands a generator, but requests go straight to its downloader.
