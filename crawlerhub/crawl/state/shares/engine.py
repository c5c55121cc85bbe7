"""Takes away the limits of Scrapy's engine that one run could use up for all."""

import sys

from scrapy.crawler import Crawler


def lift_shared_limits(crawler: Crawler) -> None:
    """The engine starts no request while its downloader or its scraper is full, whoever filled it.

    `HostSlots` and `Memory` keep such limits for each run. The settings stay as the user gave them.
    """
    downloader, scraper = crawler.engine.downloader, crawler.engine.scraper.slot
    assert scraper
    # Its slots are by name and not by port, and need room for a `FairPool`'s extra places.
    if downloader.domain_concurrency >= downloader.total_concurrency > 0:
        downloader.domain_concurrency *= 2
    downloader.total_concurrency = 0
    scraper.max_active_size = sys.maxsize
