"""A run that works on the event loop pauses, and more so beside other runs."""

import asyncio

import pytest

from crawlerhub.crawl.state.shares import loop_time


@pytest.mark.parametrize(
    ("alone", "steps", "paused"),
    [
        (False, [0.001] * 100, 0),
        (False, [0.5] * 4, 1.5),
        (True, [0.5] * 4, 0.075),
        (False, [600, 0], loop_time.LONGEST_PAUSE),
    ],
)
def test_the_pauses_between_steps(monkeypatch, alone, steps, paused):
    passed = []

    async def sleep(seconds):
        passed.append(seconds + 1e-9)

    async def work():
        time = loop_time.LoopTime()
        for seconds in steps:
            await time.begin(alone)
            passed.append(seconds)
            time.end()

    monkeypatch.setattr(loop_time, "monotonic", lambda: sum(passed))
    monkeypatch.setattr(asyncio, "sleep", sleep)
    asyncio.run(work())
    assert sum(passed) - sum(steps) == pytest.approx(paused, abs=1e-6)
