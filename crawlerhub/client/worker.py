"""A worker that raises the error that has stopped it, where a command would print it."""

from typing import Any, Self

from scrapy.crawler import Crawler

from crawlerhub.crawl.commands.crawl import tune_process
from crawlerhub.crawl.run.launch import run_once
from crawlerhub.crawl.spider import GenericSpider


class _Spider(GenericSpider):
    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        # They come in one mapping, since a param may be named as an argument of `run_once` is.
        return super().from_crawler(crawler, **kwargs["arguments"])

    @property
    def result(self) -> BaseException | None:
        return self.hub_loop.error


def work(settings: dict[str, str], arguments: dict[str, str]) -> None:
    tune_process()
    if error := run_once(_Spider, settings, arguments=arguments):
        raise error
