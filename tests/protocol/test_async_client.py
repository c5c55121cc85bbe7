"""Calls reach the hub one at a time, and reports in batches that it accepts."""

import asyncio
import threading
from types import SimpleNamespace

import pytest

from crawlerhub.errors import UsageError
from crawlerhub.protocol.async_client import BATCH_BYTES, AsyncHub, ReportQueue, measured
from crawlerhub.protocol.messages import MAX_BATCH, Report
from crawlerhub.rules import Link


class PickyHub:
    inline = True

    def __init__(self):
        self.batches = []

    def report(self, worker, reports):
        if any(report.token in ("huge", "odd") and report.outcome == "done" for report in reports):
            raise UsageError("cannot store it")
        self.batches.append(reports)


@pytest.mark.slow
def test_batches_are_bounded_and_a_page_that_the_hub_refuses_fails_alone():
    hub = PickyHub()
    queue = ReportQueue(AsyncHub(hub), "worker")
    for number in range(MAX_BATCH + 1):
        queue.put(Report(str(number), "done"), 1)
    queue.put(Report("huge", "done"), 5 * BATCH_BYTES)
    queue.put(Report("last", "done"), 1)
    queue.put(Report("odd", "done"), 1)
    asyncio.run(queue.deliver())
    assert [len(batch) for batch in hub.batches] == [MAX_BATCH, 1, 1, 1, 1]
    assert [batch[0].outcome for batch in hub.batches] == [
        "done",
        "done",
        "failed",
        "done",
        "failed",
    ]
    assert not queue.waiting


def test_a_call_waits_for_the_one_before_it_unless_that_is_cancelled():
    async def scenario():
        hub, silence = AsyncHub(SimpleNamespace(inline=False)), threading.Event()
        silent = asyncio.create_task(hub.call(silence.wait))
        second = asyncio.create_task(hub.call(str, "answer"))
        done, _ = await asyncio.wait([second], timeout=0.05)
        silent.cancel()
        try:
            return bool(done), await asyncio.wait_for(second, 10)
        finally:
            silence.set()

    assert asyncio.run(scenario()) == (False, "answer")


def test_what_links_carry_counts_towards_a_batch():
    hub = PickyHub()
    queue = ReportQueue(AsyncHub(hub), "worker")
    links = [Link("http://shop.test/", "", {"text": "x" * (BATCH_BYTES // 3)})]
    for token in "abc":
        queue.put(*measured("worker", Report(token, "done", links=links), 1))
    asyncio.run(queue.deliver())
    assert [len(batch) for batch in hub.batches] == [2, 1]
