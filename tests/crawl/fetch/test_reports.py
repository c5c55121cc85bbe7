"""A large report holds up no small one, and keeps its memory until the hub has it."""

import asyncio
import threading

import pytest

from crawlerhub.crawl.fetch.reports import QUICK_BYTES, Reports, WorkerHub
from crawlerhub.crawl.state.shares.memory import Hold, Memory
from crawlerhub.errors import UnavailableError
from crawlerhub.protocol.messages import Report
from crawlerhub.rules import Link


class SlowHub:
    """It takes until `may_end` over the report `large`, and fails at its first try."""

    inline = True

    def __init__(self):
        self.stored, self.may_end, self.failed = [], threading.Event(), False

    def report(self, worker, reports):
        if reports[0].token == "large":
            assert self.may_end.wait(60)
            if not self.failed:
                self.failed = True
                raise UnavailableError("the hub is down")
        self.stored += [report.token for report in reports]


async def nothing():
    pass


def test_small_reports_pass_a_large_one_which_outlasts_a_failure():
    async def scenario():
        hub, ended, memory = SlowHub(), asyncio.Event(), Memory(10 * QUICK_BYTES)
        reports = Reports(WorkerHub(hub), "worker", ended.set)
        (hold := Hold(memory, 1)).force(QUICK_BYTES + 1)
        link = Link("http://shop.test/", "", {"text": "x" * QUICK_BYTES})
        reports.put(Report("large", "done", links=[link]), 500, hold)
        await reports.deliver(nothing)
        reports.put(Report("small", "done"), 500)
        await reports.deliver(nothing)
        assert (hub.stored, reports.tokens) == (["small"], ["large"])
        hub.may_end.set()
        await ended.wait()
        with pytest.raises(UnavailableError):
            await reports.deliver(nothing)
        assert (reports.tokens, hold.released) == (["large"], False)
        async with asyncio.timeout(60) as limit:
            await reports.deliver_all(nothing, limit)
        assert (hub.stored, reports.tokens, memory.by_run) == (["small", "large"], [], {})

    asyncio.run(scenario())
