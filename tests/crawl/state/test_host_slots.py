"""HostSlots share the worker's own limit between hosts and lose no slot."""

import asyncio

from crawlerhub.crawl.state.host_slots import HostSlots


def test_hosts_take_turns_when_the_worker_is_full():
    async def scenario():
        gates, order = HostSlots(1), []

        async def request(host):
            slot = gates.get(host, 4, 0)
            await slot.enter()
            order.append(host)
            await asyncio.sleep(0)
            slot.leave()

        await asyncio.gather(*map(request, "aaaabb"))
        return "".join(order)

    assert asyncio.run(scenario()) == "aababa"


def test_a_request_that_is_cancelled_as_its_turn_comes_frees_the_slot():
    async def scenario():
        gate = HostSlots(8).get("a", 1, 0)
        await gate.enter()
        waiting, admitted = (asyncio.create_task(gate.enter()) for _ in range(2))
        await asyncio.sleep(0)
        waiting.cancel()
        gate.leave()
        admitted.cancel()
        await asyncio.wait_for(gate.enter(), 10)
        return gate.active

    assert asyncio.run(scenario()) == 1
