"""A run whose requests are slow to connect does not share its resolver with another."""

import asyncio

from crawlerhub.crawl.handler.multis import CROWD, Multis


def test_other_runs_avoid_a_crowded_multi_handle_until_it_is_free():
    async def scenario():
        multis = Multis()
        first = multis.choose(1)
        first.note_connecting(1, CROWD)
        assert multis.choose(1) is first
        assert multis.choose(2) is multis.choose(3) is not first
        first.note_connecting(1, -1)
        assert multis.choose(2) is first
        await multis.close()

    asyncio.run(scenario())
