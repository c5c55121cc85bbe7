"""The base of our Scrapy components, which Scrapy builds from a crawler."""

from typing import Self

from scrapy.crawler import Crawler


class Component:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
