"""A worker keeps a run's rules and session until the run has ended, and no longer."""

import asyncio
from contextlib import closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_hub
from crawlerhub.crawl.state import jobs as module
from crawlerhub.crawl.state.jobs import Jobs
from crawlerhub.protocol.async_client import AsyncHub
from tests.hub.driver import bundle


@pytest.fixture
def hub(tmp_path):
    config = Config.read({"CRAWLERHUB_DB": f"sqlite:///{tmp_path}/hub.db"}.get)
    with closing(open_hub(config)) as hub:
        yield hub


def test_what_is_kept_for_a_run_goes_when_it_ends_but_its_session_stays(hub, monkeypatch):
    monkeypatch.setattr(module, "KEPT", 1)
    monkeypatch.setattr(module, "FIRST_IDLE", -1)
    monkeypatch.setattr(module, "LONGEST_IDLE", -1)

    async def scenario():
        jobs, runs = Jobs(AsyncHub(hub), lambda _: None), {}
        for task in ("running", "paused", "stopped", "busy"):
            hub.publish(bundle(task))
            runs[task] = hub.start(task)
        first = {task: await jobs.get(run, 1) for task, run in runs.items()}
        for task, action in [("paused", "pause"), ("stopped", "stop"), ("busy", "stop")]:
            hub.control(task, action)
        await jobs.forget_ended({runs["busy"]})
        kept = [task for task, run in runs.items() if await jobs.get(run, 1) is first[task]]
        assert kept == ["running", "paused", "busy"]
        again = await jobs.get(hub.start("stopped"), 1)
        assert again.session is first["stopped"].session
        assert again.run is not first["stopped"].run

    asyncio.run(scenario())


def test_runs_are_forgotten_as_fast_as_they_come(hub, monkeypatch):
    now = 0.0
    monkeypatch.setattr(module, "monotonic", lambda: now)
    monkeypatch.setattr(module, "ASKED", 1)

    async def scenario():
        nonlocal now
        jobs, first = Jobs(AsyncHub(hub), lambda _: None), {}
        hub.publish(bundle("poll"))
        for _ in range(4):
            earlier = dict(first)
            for _ in range(5):
                run = hub.start("poll")
                first[run] = await jobs.get(run, 1)
                hub.control("poll", "stop")
            await jobs.forget_ended(())
            now += module.FIRST_IDLE + 1
        assert len(earlier) == 15
        assert [run for run, job in earlier.items() if await jobs.get(run, 1) is job] == []

    asyncio.run(scenario())
