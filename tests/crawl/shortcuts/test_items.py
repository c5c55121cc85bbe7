"""Each case runs on Scrapy's own code too, which shows that both behave alike."""

import asyncio

import pytest
from scrapy.core.scraper import Scraper

from crawlerhub.crawl.shortcuts.items import handle_output


class Recorder:
    """Stands for the scraper, and notes what is handed to the pipelines."""

    concurrent_items = 3

    def __init__(self):
        self.started, self.done, self.errors, self.most = [], [], [], 0

    async def _process_spidermw_output_async(self, output, response):
        self.started.append(output)
        self.most = max(self.most, len(self.started) - len(self.done))
        for _ in range(500 if output == "slow" else 5):
            await asyncio.sleep(0)
        self.done.append(output)

    def handle_spider_error(self, failure, request, response):
        self.errors.append(type(failure.value))


async def in_turn(outputs):
    for output in outputs:
        yield output


@pytest.fixture(params=[Scraper.handle_spider_output_async, handle_output])
def handle(request):
    def run(outputs):
        asyncio.run(request.param(scraper := Recorder(), outputs, None, None))
        return scraper

    return run


@pytest.mark.parametrize("form", [list, in_turn])
def test_items_start_in_order_up_to_the_limit_and_pass_a_slow_one(handle, form):
    scraper = handle(form(["slow", *range(10)]))
    assert (scraper.started, scraper.most) == (["slow", *range(10)], 3)
    assert scraper.done == [*range(10), "slow"]


@pytest.mark.parametrize("form", [iter, in_turn])
def test_the_items_before_an_error_are_finished(handle, form):
    scraper = handle(form(1 // number for number in (1, 2, 0, 3)))
    assert (scraper.done, scraper.errors) == ([1, 0], [ZeroDivisionError])
