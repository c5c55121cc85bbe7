"""A worker keeps a run's rules and session until the run has ended, and no longer."""

import asyncio

from crawlerhub.config import Config
from crawlerhub.connect import open_hub
from crawlerhub.crawl.state import jobs as module
from crawlerhub.crawl.state.jobs import Jobs
from crawlerhub.protocol.async_client import AsyncHub
from tests.hub.driver import bundle


def test_what_is_kept_for_a_run_goes_when_it_ends_but_its_session_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "KEPT", 1)
    monkeypatch.setattr(module, "FIRST_IDLE", -1)
    monkeypatch.setattr(module, "LONGEST_IDLE", -1)

    async def scenario(hub):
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

    hub = open_hub(Config.read({"CRAWLERHUB_DB": f"sqlite:///{tmp_path}/hub.db"}.get))
    try:
        asyncio.run(scenario(hub))
    finally:
        hub.close()
