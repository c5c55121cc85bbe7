import pytest

from crawlerhub.errors import UsageError
from crawlerhub.hub.calls import schedules
from tests.hub.driver import bundle


def act(hub, action, **which):
    results = hub.control_many(action, **which)
    return {one.task: one.error or [run.state for run in one.runs] for one in results}


def test_an_action_reaches_every_dataset_and_schedule(hub, local_hub):
    hub.publish(bundle("a", {"city": "A"}, tags="news"))
    hub.publish(bundle("b", schedule="@yearly", tags="news"))
    hub.publish(bundle("c"))
    schedules.work(local_hub.context)
    for params in ({}, {"city": "B"}):
        hub.start("a", params)
    assert act(hub, "pause", all=True) == {"a": ["paused", "paused"], "b": ["paused"], "c": []}
    assert act(hub, "pause", tag="news") == {"a": [], "b": []}
    assert act(hub, "resume", tag="news")["a"] == ["running", "running"]
    assert not hub.status("b").schedule_paused
    assert act(hub, "stop", tasks=["a"], params={"city": "B"}) == {"a": ["stopped"]}
    assert hub.status("a", {}).run.state == "running"


def test_one_tasks_error_stops_no_other(hub):
    hub.publish(bundle("empty", start=None))
    hub.publish(bundle("shop"))
    results = act(hub, "start", tasks=["nope", "empty", "shop"])
    assert "has no task 'nope'" in results["nope"] and "no URL to start" in results["empty"]
    assert results["shop"] == ["running"]


def test_naming_nothing_does_not_mean_all(hub):
    with pytest.raises(UsageError, match="Say which tasks to stop"):
        hub.control_many("stop", [])
