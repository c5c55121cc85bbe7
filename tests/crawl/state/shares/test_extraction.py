"""A heavy page leaves the event loop, and gives what it would have given there."""

import asyncio
import os
import time
from dataclasses import dataclass

import pytest

from crawlerhub.crawl.state.failures import AbandonedError
from crawlerhub.crawl.state.shares import extraction
from crawlerhub.crawl.state.shares.extraction import Processes, RunReader
from crawlerhub.extract import load_plugins
from crawlerhub.extract.base import limits
from crawlerhub.rules import Link
from tests.extract.helpers import URL, extractor_for, items_of, page_of

pytestmark = pytest.mark.slow

TITLE = {"fields": {"title": "h1"}}


@dataclass(eq=False)
class Lease:
    processes: Processes
    abandoned: bool = False
    alone: bool = True


class Counted(Processes):
    calls = 0

    async def call(self, *arguments):
        self.calls += 1
        return await super().call(*arguments)


@pytest.fixture(scope="module")
def runner():
    with asyncio.Runner() as runner:
        yield runner


@pytest.fixture(scope="module")
def processes():
    yield (processes := Counted(1))
    for child in processes._idle:
        child.stop()


@pytest.fixture
def read(runner, processes):
    """Gives a page's extraction, and whether a child process has made it."""
    reader = RunReader()

    def read(extractor, page):
        before = processes.calls
        result = runner.run(reader.read(Lease(processes), extractor.extract_one, page))
        return result, processes.calls > before

    return read


@pytest.fixture
def pausing():
    """A rule whose cleaner sleeps for the title's seconds, and gives its process's id."""
    load_plugins(["tests.extract.sample_plugins"])
    return extractor_for({"fields": {"pid": {"css": "h1", "clean": ["pause"]}}})


@pytest.mark.parametrize(
    ("rest", "heavy"),
    [
        pytest.param("<p>text</p>" * 10_000, False, id="long"),
        pytest.param(f'<img src="data:{"A" * 200_000}">', False, id="data URL"),
        pytest.param(f"<!--{'x' * limits.TRIAL_BYTES}-->", True, id="large"),
        pytest.param("<div>" * 9_000, True, id="deep"),
        pytest.param(f"<p {' '.join(f'a{n}' for n in range(12_000))}>", True, id="attributes"),
    ],
)
def test_only_a_heavy_page_goes_to_a_process_and_gives_the_same(read, rest, heavy):
    extractor, page = extractor_for(TITLE | {"follow": "a"}), page_of(f"<h1>A</h1><a href=b>{rest}")
    assert read(extractor, page) == (extractor.extract(page), heavy)


def test_a_page_whose_trial_runs_out_is_read_whole_in_a_process(read, monkeypatch):
    monkeypatch.setattr(limits, "TRIAL_SECONDS", 1e-6)
    extractor = extractor_for({"each": "li", "fields": {"n": {"regex": r"\d+"}}})
    result, heavy = read(extractor, page_of("".join(f"<li>No. {n}" for n in range(500))))
    assert heavy
    assert items_of(result) == [{"n": str(n)} for n in range(500)]


def test_a_large_sitemap_gives_the_same_links_in_a_process(read):
    urls = "".join(f"<url><loc>http://shop.test/{n}</loc></url>" for n in range(50))
    body = f"<urlset>{urls}<!--{'x' * limits.TRIAL_BYTES}--></urlset>"
    page = page_of(body, "text/xml", Link(URL, "page", extra={"sitemap": True}))
    extractor = extractor_for({"match": "/"} | TITLE, {"start": URL})
    result, heavy = read(extractor, page)
    assert (result, heavy, len(result.links)) == (extractor.extract(page), True, 50)


def test_after_a_slow_plugin_its_pages_go_to_a_process_until_one_is_quick(
    read, pausing, monkeypatch
):
    def is_read_here(seconds):
        result, _ = read(pausing, page_of(f"<h1>{seconds}</h1>"))
        return items_of(result) == [{"pid": os.getpid()}]

    monkeypatch.setattr(extraction, "SLOW", 0.02)
    monkeypatch.setattr(extraction, "QUICK", 0)
    assert [is_read_here(0.03), is_read_here(0), is_read_here(0)] == [True, False, False]
    monkeypatch.setattr(extraction, "QUICK", 60)
    assert [is_read_here(0), is_read_here(0)] == [False, True]


def test_an_abandoned_lease_frees_its_process_for_the_next_page(runner, processes, read, pausing):
    def large(seconds):
        return page_of(f"<h1>{seconds}</h1><!--{'x' * limits.TRIAL_BYTES}-->")

    async def abandon():
        lease = Lease(processes)
        reading = asyncio.create_task(RunReader().read(lease, pausing.extract_one, large(600)))
        await asyncio.sleep(0.1)
        lease.abandoned = True
        processes.interrupt(lease)
        await reading

    [before] = items_of(read(pausing, large(0))[0])
    began = time.monotonic()
    with pytest.raises(AbandonedError):
        runner.run(abandon())
    assert time.monotonic() - began < limits.SECONDS
    assert items_of(read(pausing, large(0))[0]) != [before]


def test_an_unused_process_ends(runner, read, pausing, monkeypatch):
    monkeypatch.setattr(extraction, "IDLE", 0)
    result, _ = read(pausing, page_of(f"<h1>0</h1><!--{'x' * limits.TRIAL_BYTES}-->"))
    [item] = items_of(result)
    runner.run(asyncio.sleep(0.01))
    with pytest.raises(ProcessLookupError):
        os.kill(item["pid"], 0)
