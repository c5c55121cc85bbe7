"""Runs share a pool's places, and one that is alone gets them all."""

import asyncio
from collections import Counter

import pytest

from crawlerhub.crawl.state.shares import pool
from crawlerhub.crawl.state.shares.pool import FairPool


class Takers:
    """Takes places and keeps them. A review comes only when the test calls for one."""

    def __init__(self, size):
        self.pool, self.held, self.tasks = FairPool(size), Counter(), []

    async def want(self, run, count):
        self.tasks += [asyncio.create_task(self._take(run)) for _ in range(count)]
        await self.settle()

    async def give_back(self, run, count=1):
        for _ in range(count):
            self.held[run] -= 1
            self.pool.give_back(run)
        await self.settle()

    async def review(self, times):
        for _ in range(times):
            self.pool._review()
        await self.settle()

    async def settle(self):
        for _ in range(3):
            await asyncio.sleep(0)

    async def _take(self, run):
        await self.pool.take(run)
        self.held[run] += 1


@pytest.fixture(autouse=True)
def _no_timed_reviews(monkeypatch):
    monkeypatch.setattr(pool, "REVIEW", 3600)


def test_a_run_alone_gets_every_place_and_no_more():
    async def scenario():
        takers = Takers(8)
        await takers.want(1, 20)
        await takers.review(3)
        assert takers.held == {1: 8}

    asyncio.run(scenario())


def test_freed_places_go_to_the_run_that_holds_the_fewest():
    async def scenario():
        takers = Takers(8)
        await takers.want(1, 20)
        await takers.want(2, 20)
        await takers.give_back(1, 6)
        assert takers.held == {1: 4, 2: 4}

    asyncio.run(scenario())


def test_a_run_leaves_what_another_has_lately_wanted_and_takes_it_once_that_has_gone():
    async def scenario():
        takers = Takers(8)
        await takers.want(2, 2)
        await takers.give_back(2, 2)
        await takers.want(1, 3)
        await takers.review(1)
        await takers.want(1, 20)
        assert takers.held[1] == 6
        await takers.review(2)
        assert takers.held[1] == 8

    asyncio.run(scenario())


def test_places_that_are_held_for_long_are_made_up_for_until_they_come_back():
    async def scenario():
        takers = Takers(8)
        await takers.want(1, 20)
        await takers.want(2, 20)
        assert takers.held[2] == 0
        await takers.review(2)
        assert takers.held == {1: 8, 2: 4}
        await takers.give_back(1, 8)
        assert takers.held == {1: 4, 2: 4}

    asyncio.run(scenario())


def test_no_place_is_lost_to_those_that_are_cancelled():
    async def scenario():
        takers = Takers(1)
        await takers.want(1, 4)
        takers.tasks[1].cancel()
        takers.pool.give_back(1)
        takers.tasks[2].cancel()  # Its turn has just come.
        await takers.settle()
        assert [task.cancelled() for task in takers.tasks] == [False, True, True, False]
        assert takers.held[1] == 2

    asyncio.run(scenario())
