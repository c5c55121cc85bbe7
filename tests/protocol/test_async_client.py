"""Reports go to the hub in batches that it accepts."""

import asyncio

import pytest

from crawlerhub.errors import UsageError
from crawlerhub.protocol.async_client import BATCH_BYTES, AsyncHub, ReportQueue
from crawlerhub.protocol.messages import MAX_BATCH, Report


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
    outbox = ReportQueue(AsyncHub(hub), "worker")
    for number in range(MAX_BATCH + 1):
        outbox.put(Report(str(number), "done"), 1)
    outbox.put(Report("huge", "done"), 5 * BATCH_BYTES)
    outbox.put(Report("last", "done"), 1)
    outbox.put(Report("odd", "done"), 1)
    asyncio.run(outbox.deliver())
    assert [len(batch) for batch in hub.batches] == [MAX_BATCH, 1, 1, 1, 1]
    assert [batch[0].outcome for batch in hub.batches] == [
        "done",
        "done",
        "failed",
        "done",
        "failed",
    ]
    assert not outbox.waiting
