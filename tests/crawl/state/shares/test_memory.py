"""Runs share a worker's memory, and there is always a page that can go on."""

import asyncio

import pytest

from crawlerhub.crawl.state.failures import AbandonedError, PageFailure
from crawlerhub.crawl.state.shares import memory as module
from crawlerhub.crawl.state.shares.memory import SMALL, Hold, Memory

MB = 2**20


def fill(memory, run):
    """Holds of 1 MB, each for a page of its own, until one is refused."""
    holds = []
    while (hold := Hold(memory, run)).resize(MB):
        holds.append(hold)
    return holds


def test_each_run_leaves_room_for_another_and_all_of_it_comes_back():
    memory = Memory(64 * MB)
    holds = [hold for run in range(10) for hold in fill(memory, run)]
    assert [size // MB for size in memory.by_run.values()] == [32, 16, 8, 4, 2, 1]
    assert len(memory.beyond) == 1
    assert Hold(memory, 99).resize(SMALL)
    for hold in holds:
        hold.release()
    assert (memory.free, memory.by_run, memory.beyond) == (64 * MB - SMALL, {99: SMALL}, [])


def test_one_page_at_a_time_goes_beyond_the_total():
    memory = Memory(MB)
    first, other = Hold(memory, 1), Hold(memory, 1)
    assert first.resize(50 * MB)
    assert not other.resize(50 * MB)
    first.release()
    assert other.resize(50 * MB)


def test_one_brief_response_of_any_page_passes_the_page_that_is_beyond():
    memory = Memory(MB)
    page, first, second = (Hold(memory, 1) for _ in range(3))
    first.brief = second.brief = True
    assert [hold.resize(2 * MB) for hold in (page, first, second)] == [True, True, False]
    first.release()
    assert second.resize(2 * MB)


def test_a_wait_ends_with_room_with_its_lease_or_in_a_page_put_off(monkeypatch):
    monkeypatch.setattr(module, "POLL", 0)

    async def wait(event):
        memory = Memory(MB)
        first, second = Hold(memory, 1), Hold(memory, 1)
        first.force(2 * MB)
        await second.wait_for(2 * MB, lambda: event(first, second))
        return memory.beyond == [second]

    assert asyncio.run(wait(lambda first, _: first.release()))
    with pytest.raises(AbandonedError):
        asyncio.run(wait(lambda _, second: second.release()))
    monkeypatch.setattr(module, "PATIENCE", 0.01)
    with pytest.raises(PageFailure, match="CRAWLERHUB_MEMORY_MB") as caught:
        asyncio.run(wait(lambda *_: None))
    assert caught.value.outcome == "deferred"
