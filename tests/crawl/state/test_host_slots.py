"""HostSlots share the worker's own limit between hosts and lose no slot."""

import asyncio
from time import monotonic

from crawlerhub.crawl.state.host_slots import HostSlots


def test_hosts_take_turns_when_the_worker_is_full():
    async def scenario():
        slots, order = HostSlots(1), []

        async def request(host):
            slot = slots.get(host, 4, 0)
            await slot.enter(1)
            order.append(host)
            await asyncio.sleep(0)
            slot.leave(1)

        await asyncio.gather(*map(request, "aaaabb"))
        return "".join(order)

    assert asyncio.run(scenario()) == "aababa"


def test_a_request_that_is_cancelled_as_its_turn_comes_frees_the_slot():
    async def scenario():
        slot = HostSlots(8).get("a", 1, 0)
        await slot.enter(1)
        waiting, admitted = (asyncio.create_task(slot.enter(1)) for _ in range(2))
        await asyncio.sleep(0)
        waiting.cancel()
        slot.leave(1)
        admitted.cancel()
        await asyncio.wait_for(slot.enter(1), 10)
        return slot.active

    assert asyncio.run(scenario()) == 1


def test_an_urgent_request_passes_one_that_waits_for_the_delay():
    async def scenario():
        slot, order = HostSlots(8).get("a", 8, 0.05), []

        async def request(name):
            await slot.enter(1, urgent=name == "urgent")
            order.append((name, monotonic()))

        await asyncio.gather(*map(request, ["first", "plain", "urgent"]))
        return order

    names, times = zip(*asyncio.run(scenario()), strict=True)
    assert names == ("first", "urgent", "plain")
    assert times[2] - times[0] > 0.09


def test_a_rest_holds_for_a_request_that_already_waits_for_the_worker():
    async def scenario():
        slots = HostSlots(1)
        other, resting = slots.get("other", 1, 0), slots.get("resting", 1, 0)
        await other.enter(1)
        waiting = asyncio.create_task(resting.enter(1))
        await asyncio.sleep(0)
        resting.rest(600)
        other.leave(1)
        await asyncio.wait_for(other.enter(1), 10)
        return waiting.done()

    assert not asyncio.run(scenario())
